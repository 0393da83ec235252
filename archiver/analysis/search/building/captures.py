"""Indexes the captures of one WARC, with their text."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from archiver.analysis.search.building.numbering import Numbering, Pages, hashes_of
from archiver.analysis.search.storage.manifest import Manifest
from archiver.analysis.search.storage.tables import NONE, TableWriter
from archiver.analysis.search.storage.types import type_of
from archiver.analysis.search.storage.words import WordWriter, whole
from archiver.collection.indexes.cdxj import is_plain
from archiver.collection.layout import Collection
from archiver.collection.times import parse_date
from archiver.errors import ArchiverError

BATCH = 1000
TEXT_COLUMNS = [
    "url",
    "crawl_time",
    "mime",
    "title",
    "language",
    "text",
    "headings",
    "margins",
    "offset",
    "parts",
]


class CaptureIndexer:
    def __init__(self, manifest: Manifest, tables: TableWriter, pages: Pages, words: WordWriter) -> None:
        self._manifest, self._tables, self._pages, self._words = manifest, tables, pages, words
        self._texts = Numbering(tables.read("texts", "hash"))

    def add(self, collection: Collection, warc: str, number: int, text: Path) -> None:
        """Captures without text are there to be found by their links, and to count as archived."""
        listed = dict(_listed(collection, warc))
        with_text: set[int] = set()
        with pq.ParquetFile(text) as file:
            for batch in file.iter_batches(BATCH, columns=TEXT_COLUMNS, use_threads=False):
                self._add_texts(batch, number, listed)
                with_text.update(
                    batch.filter(pc.invert(pc.match_substring(batch["url"], "#")))["offset"].to_pylist()
                )
        rest = (line for line in listed.items() if line[0] not in with_text)
        while lines := list(islice(rest, 50 * BATCH)):
            offsets, entries = zip(*lines, strict=True)
            urls, stamps, types = zip(*entries, strict=True)
            times = [parse_date(f"{stamp[:8].decode()}T{stamp[8:14].decode()}") // 10**6 for stamp in stamps]
            self._append(urls, times, types, text=NONE, warc=number, language=0, offset=offsets)

    def _add_texts(self, batch: Any, warc: int, listed: dict[int, Any]) -> None:
        urls, mimes, titles, languages, texts, headings, margins, offsets, parts = (
            batch[name].to_pylist() for name in TEXT_COLUMNS if name != "crawl_time"
        )
        versions = hashes_of([f"{title}\0{text}" for title, text in zip(titles, texts, strict=True)])
        hashes = versions ^ hashes_of(margins)
        numbers, new = self._texts.number(hashes)
        self._tables.append("texts", hash=hashes[new], version=versions[new])
        for at in new.tolist():
            self._words.add(
                int(numbers[at]),
                title=whole(titles[at] or ""),
                headings=whole(headings[at] or "").splitlines(),
                text=whole(texts[at] or ""),
                margins=whole(margins[at]),
                language=languages[at] or "",
            )
        loads = [(at, url.partition("#")[0]) for at, loaded in enumerate(parts) for url in loaded or ()]
        loads += [(at, url.partition("#")[0]) for at, url in enumerate(urls) if "#" in url]
        if loads:
            rows, loaded = zip(*loads, strict=True)
            captures = np.array(rows) + self._tables.rows["captures"]
            self._tables.append("loads", capture=captures, page=self._pages.number(loaded)[0])
        self._append(
            urls,
            batch["crawl_time"].cast(pa.int64()).fill_null(0).to_numpy() // 10**6,
            list(map(type_of, mimes)),
            text=numbers,
            warc=warc,
            language=_codes(self._manifest.languages, languages),
            offset=[offset if offset in listed else NONE for offset in offsets],  # a WET has no line
        )

    def _append(self, urls: Sequence[str], times: Any, types: Sequence[str], **columns: Any) -> None:
        self._tables.append(
            "captures",
            page=self._pages.number(urls)[0],
            url=self._tables.add_strings(urls),
            time=np.clip(times, 0, (1 << 32) - 1),
            type=_codes(self._manifest.types, types),
            **columns,
        )


def _listed(collection: Collection, warc: str) -> Iterable[tuple[int, tuple[str, bytes, str]]]:
    """By offset, the URL, time and type of each capture that is no error."""
    path = collection.index_path(warc)
    try:
        with path.open("rb") as index:
            for line in index:
                _, stamp, fields = line.split(b" ", 2)
                entry = orjson.loads(fields)
                if is_plain(entry) and (status := entry["status"]).startswith(("2", "3")):
                    kind = type_of(entry["mime"]) if status < "300" else "" if status == "304" else "redirect"
                    yield int(entry["offset"]), (entry["url"], stamp, kind)
    except (ValueError, LookupError, TypeError) as error:
        raise ArchiverError(f"{path} is damaged: run `archiver repair {collection.root}`") from error


def _codes(names: list[str], values: Sequence[str]) -> list[int]:
    """The places of the values in `names`, which gets those that it lacks."""
    names += sorted({value or "" for value in values} - set(names))
    return [names.index(value or "") for value in values]
