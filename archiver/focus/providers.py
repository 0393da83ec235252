"""Backlinks and a search by anchor text, from link records on disk.

Each question is one pass over the records, a batch at a time, so memory does not follow their number.
Nothing is shared between questions, so any thread may ask.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from archiver.collection.indexes.link_files import LinkFiles, find_link_files, unreadable
from archiver.errors import ArchiverError
from archiver.text.languages import DEFAULT_LANGUAGES
from archiver.text.terms import Analyzer
from archiver.web.link import ANCHOR, AREA, FEED_ITEM
from archiver.web.urls import normalize

BATCH_ROWS = 32_768
MAX_BACKLINKS = 1000
MAX_RESULTS = 50
MAX_CANDIDATES = 50_000  # targets in memory during a search; beyond it the weaker half goes

_KINDS = (ANCHOR, AREA, FEED_ITEM)
_COLUMNS = ("source_url", "target_url", "anchor_text", "kind")


class Backlinks:
    """Call it with a URL for the pages that link there, in the order of the records."""

    def __init__(self, path: Path) -> None:
        self._files = _link_files(path)

    def __call__(self, url: str) -> list[str]:
        import pyarrow.compute as pc

        url = normalize(url) or url
        sources: dict[str, None] = {}
        for batch in _batches(self._files, "source_url"):
            linking = batch["source_url"].filter(pc.equal(batch["target_url"], url))
            sources |= dict.fromkeys(one for one in linking.to_pylist() if one and one != url)
            if len(sources) >= MAX_BACKLINKS:
                break
        return list(sources)[:MAX_BACKLINKS]


class AnchorSearch:
    """Call it with a query for the URLs whose anchors hold its terms, best first.

    Targets with more of the terms come first. Among those, rare terms and many anchors count for more.
    """

    def __init__(self, path: Path, languages: Sequence[str] = DEFAULT_LANGUAGES) -> None:
        self._files, self._languages = _link_files(path), languages

    def __call__(self, query: str) -> list[str]:
        """A word with a minus before it rules out the targets whose anchors have it."""
        analyzer = Analyzer(self._languages)
        wanted = set(analyzer.terms(" ".join(word for word in query.split() if word[0] != "-")))
        unwanted = set(analyzer.terms(" ".join(word for word in query.split() if word[0] == "-"))) - wanted
        found: dict[str, Counter[str]] = {}
        frequencies: Counter[str] = Counter()

        def rank(url: str) -> tuple[int, float]:
            counts = found[url]
            return len(counts), sum(math.log1p(n) / math.log1p(frequencies[t]) for t, n in counts.items())

        for batch in _batches(self._files, "anchor_text") if wanted else ():
            for url, terms in _matches(batch, wanted | unwanted, analyzer):
                found.setdefault(url, Counter()).update(terms)
                frequencies.update(terms)
            if len(found) > MAX_CANDIDATES:
                found = {url: found[url] for url in heapq.nlargest(MAX_CANDIDATES // 2, found, key=rank)}
        allowed = (url for url in found if unwanted.isdisjoint(found[url]) and normalize(url))
        return heapq.nlargest(MAX_RESULTS, allowed, key=rank)


def _matches(batch: Any, terms: set[str], analyzer: Analyzer) -> Iterator[tuple[str, list[str]]]:
    """Only a batch's distinct words pass through Python, and then the anchors that have a good one."""
    import pyarrow as pa
    import pyarrow.compute as pc

    split = pc.utf8_split_whitespace(batch["anchor_text"])
    words = pc.list_flatten(split)
    good = [word for word in pc.unique(words).to_pylist() if not terms.isdisjoint(analyzer.terms(word))]
    is_good = pc.is_in(words, pa.array(good, words.type))
    rows = batch.take(pc.unique(pc.list_parent_indices(split).filter(is_good)))
    for url, text in zip(rows["target_url"].to_pylist(), rows["anchor_text"].to_pylist(), strict=True):
        if url:
            yield url, sorted(terms.intersection(analyzer.terms(text)))


def _link_files(path: Path) -> LinkFiles:
    files = find_link_files(path, _COLUMNS)
    if not files.records:
        raise ArchiverError(f"{path} has no link records: make them from WARCs with archiver links")
    return files


def _batches(files: LinkFiles, column: str) -> Iterator[Any]:
    """The target and `column` of the links between pages."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    ends = ("source_url", "target_url") if files.access else ()
    schema = pa.schema(dict.fromkeys(("target_url", "kind", column, *ends), pa.string()))
    for path in files.records:
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                for group in range(file.num_row_groups):
                    for batch in file.iter_batches(BATCH_ROWS, [group], schema.names, use_threads=False):
                        batch = batch.select(schema.names).cast(schema)
                        links = batch.filter(pc.is_in(batch["kind"], pa.array(_KINDS)))
                        yield files.access.shown(links, *ends)
        except (OSError, ValueError, pa.ArrowException) as error:
            raise unreadable(path, error) from None
