"""The files of a graph, read as batches of sources and targets."""

import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from archiver.analysis.captures.crawled import captures_behind, of_harvests, unlisted
from archiver.analysis.captures.period import ALWAYS, Period
from archiver.analysis.captures.rows import TIME
from archiver.analysis.captures.span import Span
from archiver.analysis.graphs.memory import Budget
from archiver.analysis.graphs.sources.edge_text import ends_under, read_text
from archiver.collection.access import Access
from archiver.collection.indexes.link_files import check_version, collection_at, parquet_in
from archiver.collection.layout import LINKS
from archiver.collection.warc.foreign.containers import is_archive
from archiver.errors import ArchiverError
from archiver.web.link import EMBEDS, SITEMAPS, STYLESHEET

BATCH_ROWS = 1 << 17
NOT_BETWEEN_PAGES = EMBEDS | SITEMAPS
_RECORD_COLUMNS = ["source_url", "target_url", "kind"]
_HTML = ["text/html", "application/xhtml+xml"]

Batches = Iterator[tuple[Any, Any]]
Role = Literal["fetched", "page", "stylesheet"]


class Reader:
    """Raises OSError, ValueError and Arrow's errors, with `path` at the file to blame."""

    def __init__(self, path: Path, period: Period = ALWAYS) -> None:
        self._source, self._period = path, period
        self._collection = collection_at(path)
        self._access = Access.around(path)
        self.path = self._collection.links if self._collection else path
        self.arcs = 0  # read so far, with repeats
        self.span = Span(period)  # of those arcs
        self.is_dated = True  # whether every link has a time, as far as it has read
        self.warnings: list[str] = []

    def survey(self, budget: Budget) -> bool:
        """Whether these are link records. Refuses an edge list that declares too many rows."""
        kinds, rows = set(), 0
        for path in self._files():
            if file := _open_parquet(path):
                with file:
                    check_version(path, file.schema_arrow)
                    kinds.add(set(_RECORD_COLUMNS) <= set(file.schema_arrow.names))
                    rows += file.metadata.num_rows
                    self.is_dated &= _has_times(file.schema_arrow)
            elif is_archive(path):
                raise _needs_links(path, "is an archive file")
        if len(kinds) > 1:
            raise ValueError("some of its files are link records, and others are not")
        are_records = True in kinds or bool(self._collection)
        if not are_records:
            budget.check(0, rows, 0)
        self.is_dated &= are_records
        if self._period.is_bounded and not self.is_dated:
            raise ValueError("a period needs link records with a timestamp in crawl_time")
        return are_records

    def edges(self) -> Batches:
        for path in self._files():
            file = _open_parquet(path)
            for sources, targets in _parquet_edges(file) if file else read_text(path):
                self.arcs += len(sources)
                yield sources, targets

    def records(self, observe: Callable[[Role, Any], object]) -> Iterator[tuple[Any, Any, Any]]:
        """The sources, targets and times of the links between pages. The times count only if `is_dated`.

        On the way, `observe` is told what else is known of arrays of URLs. A style sheet has embeds as a page
        has, so what is both is no page.
        """
        columns = [*_RECORD_COLUMNS, "crawl_time"] if self.is_dated else _RECORD_COLUMNS
        has_gaps = False
        for path in self._files():
            with _open_parquet(path) as file:
                for batch in file.iter_batches(BATCH_ROWS, columns=columns, use_threads=False):
                    batch = self._access.shown(self._timed(batch), "source_url", "target_url")
                    sources, targets, kinds = (
                        batch[name].cast(pa.large_string()) for name in _RECORD_COLUMNS
                    )
                    if sources.null_count or targets.null_count:
                        raise ValueError("a row does not have both a source and a target")
                    is_page = pc.invert(pc.ends_with(sources, "/robots.txt"))
                    observe("fetched", pc.unique(sources))
                    observe(
                        "page",
                        pc.unique(sources.filter(pc.and_not(is_page, pc.is_in(kinds, pa.array(SITEMAPS))))),
                    )
                    observe("stylesheet", pc.unique(targets.filter(pc.equal(kinds, STYLESHEET))))
                    is_arc = pc.and_not(is_page, pc.is_in(kinds, pa.array(NOT_BETWEEN_PAGES)))
                    self.arcs += is_arc.true_count
                    times = batch["crawl_time"].filter(is_arc)
                    if self.is_dated:
                        self.span.add(times)
                    has_gaps |= bool(times.null_count)
                    yield sources.filter(is_arc), targets.filter(is_arc), times.cast(pa.int64()).fill_null(0)
        self.is_dated &= not has_gaps
        self._observe_captures(observe)

    def _timed(self, batch: Any) -> Any:
        """The rows of the period, with a `crawl_time` of one type."""
        times = batch["crawl_time"] if self.is_dated else pa.repeat(0, len(batch))
        batch = batch.select(_RECORD_COLUMNS).append_column("crawl_time", times.cast(TIME, safe=False))
        return self._period.within(batch)

    def _observe_captures(self, observe: Callable[[Role, Any], object]) -> None:
        """A PDF or an image has no links, and a page may have none."""
        files = list(self._files())
        self.warnings += filter(None, [unlisted(self._source, files)])
        for batch in captures_behind(self._source, files, self._access, self._period):
            if "method" in batch.schema.names:
                batch = batch.filter(pc.equal(batch["method"], "GET"))
            urls = batch["url"].cast(pa.large_string())
            is_html = pc.and_(pc.equal(batch["status"], 200), pc.is_in(batch["mime"], pa.array(_HTML)))
            observe("fetched", urls)
            observe("page", urls.filter(pc.and_not(is_html, pc.ends_with(urls, "/robots.txt"))))

    def _files(self) -> Iterator[Path]:
        whole = self.path
        paths = [whole]
        if whole.is_dir() or self._collection:
            paths = parquet_in(whole)
        if not paths and not self._collection:
            if any(map(is_archive, whole.rglob("*"))):
                raise _needs_links(whole, "holds archive files")
            raise ValueError("it holds no Parquet files")
        for path in of_harvests(self._source, paths, self._period):
            self.path = path
            yield path
        self.path = whole


def _needs_links(path: Path, what: str) -> ArchiverError:
    command = shlex.join(["archiver", "links", str(path), "--out", "links"])
    return ArchiverError(f"{path} {what}, not a graph. Run `{command}`, and give the folder `links` instead")


def _has_times(schema: Any) -> bool:
    return "crawl_time" in schema.names and pa.types.is_timestamp(schema.field("crawl_time").type)


def _is_gzipped(path: Path) -> bool:
    if path.exists() and not path.is_file():
        raise ValueError("it is not a file; save it as one first")
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def _open_parquet(path: Path) -> Any:
    """None for a file of another kind."""
    is_gzipped = _is_gzipped(path)
    with pa.input_stream(path, "gzip" if is_gzipped else None) as stream:
        start = stream.read(4)
        if start != b"PAR1" and path.suffix != LINKS:
            return None
        source = pa.BufferReader(start + stream.read()) if is_gzipped else path
    return pq.ParquetFile(source, page_checksum_verification=True, pre_buffer=False)


def _parquet_edges(file: Any) -> Batches:
    with file:
        names = file.schema_arrow.names
        source, target = (names[end] for end in ends_under(names))
        for batch in file.iter_batches(BATCH_ROWS, columns=[source, target], use_threads=False):
            yield batch[source], batch[target]
