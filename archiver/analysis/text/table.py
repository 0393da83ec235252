"""The text of an archive file as Parquet: one row for each capture that has some."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from archiver.analysis.archives.reading import Place
from archiver.analysis.text.documents import RENDERED, Document
from archiver.collection.access import Access
from archiver.files import Draft

FORMAT_VERSION = 1
ROW_GROUP_TEXT = 4 << 20  # characters
ROW_GROUP_SIZE = 8192

_TEXTS = ("mime", "title", "language", "text", "headings", "margins", "digest", "origin", "warc")
SCHEMA = pa.schema(
    [
        *[("url", pa.string()), ("crawl_time", pa.timestamp("us", "UTC"))],
        *[(name, pa.string()) for name in _TEXTS],
        *[("offset", pa.int64()), ("parts", pa.list_(pa.string()))],
    ],
    metadata={"archiver.format_version": str(FORMAT_VERSION)},
)


class Text(NamedTuple):
    """What the captures of one payload share."""

    document: Document
    mime: str
    digest: str


class TextWriter:
    """The file appears, whole, at `publish`."""

    def __init__(self, path: Path, warc: str = "") -> None:
        self._draft, self._warc = Draft(path), warc.encode(errors="replace").decode()
        self._parquet = pq.ParquetWriter(
            self._draft.file,
            SCHEMA,
            compression="zstd",
            use_dictionary=["mime", "language", "origin", "warc"],
            write_statistics=["crawl_time"],
            write_page_checksum=True,
        )
        self._rows: list[tuple[object, ...]] = []
        self._size = self.count = 0

    def add(self, place: Place, text: Text, parts: Sequence[str] = ()) -> bool:
        """False if it has no words, and so gets no row."""
        document = text.document
        if not (document.text or document.title):
            return False
        words = (document.title, document.language, document.text, document.headings, document.margins)
        where = (text.digest, document.origin, self._warc, place.offset, parts)
        self._rows.append((place.url, place.micros, text.mime, *words, *where))
        self._size += len(document.text) + len(document.margins) + len(place.url)
        self.count += 1
        if self._size >= ROW_GROUP_TEXT or len(self._rows) >= ROW_GROUP_SIZE:
            self._flush()
        return True

    def add_rows(self, rows: Any) -> None:
        if len(rows):
            self._parquet.write_table(rows)
            self.count += len(rows)

    def publish(self) -> None:
        self._flush()
        self._parquet.close()
        self._draft.publish()

    def close(self) -> None:
        """Drop all that was not published. Never raises."""
        with suppress(Exception):
            self._parquet.close()
        self._parquet.is_open = False  # or it would try again when collected
        self._draft.discard()

    def _flush(self) -> None:
        if self._rows:
            self._parquet.write_table(pa.table(list(zip(*self._rows, strict=True)), schema=SCHEMA))
            self._rows, self._size = [], 0


def row_groups(path: Path, columns: list[str] | None = None) -> Iterator[Any]:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        for number in range(file.num_row_groups):
            yield file.read_row_group(number, columns, use_threads=False)


def places_of(rows: Any) -> list[Place]:
    columns = rows["offset"], rows["url"], rows["crawl_time"].cast(pa.int64())
    return list(map(Place, *(column.to_pylist() for column in columns)))


def texts_at(path: Path, places: Collection[Place]) -> Iterator[tuple[Place, Text]]:
    """Those of the payloads at these places that the file still has."""
    with suppress(OSError, pa.ArrowException), pq.ParquetFile(path, page_checksum_verification=True) as file:
        for number in range(file.num_row_groups if places else 0):
            held = places_of(file.read_row_group(number, ["offset", "url", "crawl_time"], use_threads=False))
            if not (wanted := [n for n, place in enumerate(held) if place in places]):
                continue
            rows = file.read_row_group(number, list(_TEXTS), use_threads=False).take(wanted).to_pylist()
            for n, row in zip(wanted, rows, strict=True):
                if row["origin"] != RENDERED:
                    document = Document(*(row[name] for name in Document._fields[:-1]))
                    yield held[n], Text(document, row["mime"], row["digest"])


def hide(access: Access, written: Path, target: Path) -> int:
    """Move the file to `target`, which may be where it is, without what is taken down. Counts those rows."""
    judged = row_groups(written, ["url", "parts"]) if access else ()
    if not (hidden := sum(_is_shown(access, rows).count(False) for rows in judged)):
        written.replace(target)
        return 0
    with closing(TextWriter(target)) as writer:
        for rows in row_groups(written):
            writer.add_rows(rows.filter(_is_shown(access, rows)))
        writer.publish()
    if written != target:
        written.unlink()
    return hidden


def _is_shown(access: Access, rows: Any) -> list[bool]:
    hidden = set(filter(access.hides, pc.unique(pc.list_flatten(rows["parts"])).to_pylist()))
    pairs = zip(rows["url"].to_pylist(), rows["parts"].to_pylist(), strict=True)
    return [hidden.isdisjoint(parts) and not access.hides(url) for url, parts in pairs]
