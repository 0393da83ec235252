"""Indexes the text of one WARC's links. A menu that is on every page of a site is one anchor."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from archiver.analysis.search.building.numbering import Pages
from archiver.analysis.search.storage.tables import Array, TableWriter
from archiver.analysis.search.storage.words import WordWriter, whole
from archiver.web.link import ANCHOR, AREA

BATCH = 200_000
COLUMNS = ["source_url", "target_url", "anchor_text", "kind", "crawl_time"]


def add_anchors(path: Path, warc: int, tables: TableWriter, pages: Pages, words: WordWriter) -> None:
    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(BATCH, columns=COLUMNS, use_threads=False):
            is_link = pc.is_in(batch["kind"], pa.array([ANCHOR, AREA]))
            links = batch.filter(pc.and_(is_link, pc.not_equal(batch["anchor_text"], "")))
            if links.num_rows:
                _add(links, warc, tables, pages, words)


def _add(links: Any, warc: int, tables: TableWriter, pages: Pages, words: WordWriter) -> None:
    source, site = _pages_of(links["source_url"], pages)
    target, _ = _pages_of(links["target_url"], pages)
    texts = links["anchor_text"].dictionary_encode()
    label = texts.indices.to_numpy()
    time = np.clip(links["crawl_time"].cast(pa.int64()).to_numpy() // 10**6, 0, (1 << 32) - 1)

    order = np.flatnonzero(source != target)  # a page's table of contents says nothing new of it
    order = order[np.lexsort((site[order], label[order].astype("i8") << 32 | target[order]))]
    source, site, target, label, time = (column[order] for column in (source, site, target, label, time))
    is_first = _changes(label) | _changes(target) | _changes(site)
    firsts = np.flatnonzero(is_first)
    labels = np.flatnonzero(_changes(label[firsts]))
    names = texts.dictionary.take(label[firsts][labels]).to_pylist()
    for number, name in enumerate(names, tables.rows["labels"]):
        words.add(number, text=whole(name))
    tables.append(
        "labels",
        first=labels + tables.rows["anchors"],
        count=np.diff(labels, append=len(firsts)),
        warc=warc,
        words=[name.count(" ") + 1 for name in names],
    )
    tables.append(
        "anchors",
        target=target[firsts],
        source=source[firsts],
        time=time[firsts],
        more=firsts - np.arange(len(firsts)) + tables.rows["links"],
        count=np.diff(firsts, append=len(order)) - 1,
    )
    tables.append("links", source=source[~is_first], time=time[~is_first])


def _pages_of(urls: Any, pages: Pages) -> tuple[Array, Array]:
    encoded = urls.dictionary_encode()
    numbers, sites = pages.number(encoded.dictionary.to_pylist())
    rows = encoded.indices.to_numpy()
    return numbers[rows], sites[rows]


def _changes(column: Array) -> Array:
    return np.asarray(np.diff(column, prepend=-1) != 0)
