"""Link records: one Parquet row for each link of each capture."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from archiver.files import Draft
from archiver.web.extract import EXTRACTOR

FORMAT_VERSION = 1
ROW_GROUP_SIZE = 32_768
ROW_GROUP_TEXT = 8 << 20  # characters; ends a row group of very long URLs early
COLUMNS = ("source_url", "target_url", "anchor_text", "kind", "crawl_time", "nofollow")
_EXTRACTOR = b"archiver.extractor"
_WARC_NAME = b"archiver.warc_name"
_WARC_LENGTH = b"archiver.warc_length"
_WARC_DAMAGED = b"archiver.warc_damaged"

Row = tuple[str, str, str, str, int, bool]  # COLUMNS, with the time in microseconds


class UnreadableLinks(Exception):
    pass


class LinkWriter:
    """Writes one Parquet file in row groups. The file appears, whole, at `publish`."""

    def __init__(self, path: Path) -> None:
        self._draft = Draft(path)
        self._parquet: Any = None
        self._columns: list[list[Any]] = [[] for _ in COLUMNS]
        self._text_size = 0

    def add(self, source_url: str, micros: int, links: Sequence[tuple[Any, ...]]) -> None:
        """Each link is a Link, or its fields."""
        if not links:
            return
        targets, kinds, texts, nofollows = zip(*links, strict=True)
        sources, times = [source_url] * len(links), [micros] * len(links)
        values: list[Sequence[object]] = [sources, targets, texts, kinds, times, nofollows]
        for column, more in zip(self._columns, values, strict=True):
            column += more
        self._text_size += len(source_url) * len(links) + sum(map(len, targets + texts))
        if len(self._columns[0]) >= ROW_GROUP_SIZE or self._text_size >= ROW_GROUP_TEXT:
            self._write_row_group()

    def publish(self, warc: str = "", warc_length: int = 0, is_damaged: bool = False) -> None:
        """`warc_length` is kept in the file: it shows later if the WARC has lost its end."""
        self._write_row_group()
        self._parquet.add_key_value_metadata({_EXTRACTOR: EXTRACTOR})
        if warc:
            self._parquet.add_key_value_metadata({_WARC_NAME: warc, _WARC_LENGTH: str(warc_length)})
        if is_damaged:
            self._parquet.add_key_value_metadata({_WARC_DAMAGED: "true"})
        self._parquet.close()
        self._draft.publish()

    def close(self) -> None:
        """Drop all that was not published. Never raises."""
        if self._parquet:
            with suppress(Exception):
                self._parquet.close()
            self._parquet.is_open = False  # or it would try again when collected
        self._draft.discard()

    def _write_row_group(self) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        schema = _schema()
        if not self._parquet:
            self._parquet = pq.ParquetWriter(
                self._draft.file,
                schema,
                compression="zstd",
                use_dictionary=["kind"],
                write_statistics=["crawl_time"],
                write_page_checksum=True,
            )
        if self._columns[0]:
            self._parquet.write_table(pa.table(self._columns, schema=schema))
            self._columns, self._text_size = [[] for _ in COLUMNS], 0


def read_rows(path: Path) -> Iterator[Row]:
    import pyarrow as pa

    with opened(path) as file:
        for group in range(file.num_row_groups):
            for batch in file.iter_batches(8192, row_groups=[group], use_threads=False):
                columns = [c.cast(pa.int64()) if pa.types.is_timestamp(c.type) else c for c in batch]
                yield from zip(*(column.to_pylist() for column in columns), strict=True)


def links_to(
    path: Path, kinds: Collection[str], choose: Callable[[list[str]], list[str]]
) -> Iterator[tuple[str, str]]:
    """The source and target of the links of these kinds, to the targets that are chosen."""
    import pyarrow as pa
    import pyarrow.compute as pc

    with opened(path) as file:
        for group in range(file.num_row_groups):
            rows = file.read_row_group(group, ["source_url", "target_url", "kind"], use_threads=False)
            is_of_kind = pc.is_in(rows["kind"], pa.array(kinds))
            if chosen := choose(rows["target_url"].filter(is_of_kind).unique().to_pylist()):
                rows = rows.filter(pc.and_(is_of_kind, pc.is_in(rows["target_url"], pa.array(chosen))))
                yield from zip(rows["source_url"].to_pylist(), rows["target_url"].to_pylist(), strict=True)


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """As a ParquetFile. Whatever goes wrong in reading it raises UnreadableLinks."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            if not file.schema_arrow.equals(_schema()):
                raise UnreadableLinks("its columns are not those of link records")
            yield file
    except (OSError, ValueError, pa.ArrowException) as error:
        raise UnreadableLinks(" ".join(str(error).split())) from error


def recorded_warc_length(path: Path, warc: str) -> int:
    """How long the WARC of these link records should be, or 0 if they cannot tell."""
    metadata = _metadata(path)
    length = metadata.get(_WARC_LENGTH, b"")
    return int(length) if length.isdigit() and metadata.get(_WARC_NAME) == warc.encode() else 0


def has_other_extractor(path: Path) -> bool:
    """Whether these link records come from a version that may read an odd page differently."""
    return _metadata(path).get(_EXTRACTOR) != EXTRACTOR.encode()


def is_of_damaged_warc(path: Path) -> bool:
    """Then they may lack rows, also once the WARC has been restored."""
    return _WARC_DAMAGED in _metadata(path)


def _metadata(path: Path) -> dict[bytes, bytes]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return pq.read_metadata(path).metadata or {}
    except (OSError, ValueError, pa.ArrowException):
        return {}


def _schema() -> Any:
    import pyarrow as pa

    types = (pa.string(), pa.string(), pa.string(), pa.string(), pa.timestamp("us", "UTC"), pa.bool_())
    metadata = {"archiver.format_version": str(FORMAT_VERSION)}
    return pa.schema(list(zip(COLUMNS, types, strict=True)), metadata=metadata)
