"""For whose sake each embed, redirect target and sitemap of a search index was fetched."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from archiver.analysis.search.storage.index import SearchIndex
from archiver.analysis.search.storage.tables import Array
from archiver.collection.layout import Collection, crawl_of, is_imported
from archiver.crawls.folder import LOG
from archiver.crawls.log import read_fields
from archiver.ui.replay.provenance import LOADING, fetched_for, harvest_of


class Dependents(NamedTuple):
    """Pairs of a capture and a URL that it was fetched for."""

    urls: list[str]
    capture: Array
    url: Array  # a place in `urls`


def read_dependents(index: SearchIndex, hops: Array) -> Dependents:
    """`hops` has the `dependent_hops` of each capture."""
    tables, collection = index.tables, index.collection
    vias = _vias(collection, index.manifest.warcs)
    anywhere = {url: via for own in vias.values() for url, via in own.items()}  # a refresh names none
    of_warc = [vias[harvest_of(collection, crawl_of(warc))] for warc in index.manifest.warcs]

    def via_of(url: str) -> str:
        return own.get(url) or anywhere.get(url, "")

    numbers: dict[str, int] = {}
    captures, urls = array("q"), array("q")
    for row in np.flatnonzero(hops).tolist():
        own = of_warc[tables["captures.warc"][row]]
        for url in fetched_for(
            tables.string(tables["captures.url"][row]).partition("#")[0], hops[row], via_of
        ):
            captures.append(row)
            urls.append(numbers.setdefault(url, len(numbers)))
    return Dependents(list(numbers), np.array(captures, "i8"), np.array(urls, "i8"))


def _vias(collection: Collection, warcs: list[str]) -> dict[str, dict[str, str]]:
    """By harvest and URL. Logs and link records are much quicker to read than the WARCs."""
    vias: dict[str, dict[str, str]] = defaultdict(dict)
    logged = set()
    for warc in warcs:
        crawl = crawl_of(warc)
        own = vias[harvest_of(collection, crawl)]
        if not crawl or is_imported(warc) or not (log := collection.crawl_dir(crawl) / LOG).exists():
            own.update(_loaded(collection, warc))
        elif log not in logged:
            logged.add(log)
            for _, status, _, url, hop_path, via, *_ in read_fields(log):
                if status[0] != "-" and via != "-" and hop_path[-1] in "ERXM":
                    own[url] = via
    return vias


def _loaded(collection: Collection, warc: str) -> Iterator[tuple[str, str]]:
    if (path := collection.links_path(warc)).exists():
        links = pq.read_table(path, columns=["target_url", "source_url"], filters=[("kind", "in", LOADING)])
        yield from zip(*(column.to_pylist() for column in links.columns), strict=True)
