"""The captures behind a file of link records. `archiver links` lists them, since a PDF may have no links.

A list is Parquet under another suffix, in a folder with an underscore, so no reader takes it for links.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from archiver.analysis.captures.rows import BATCH_ROWS, FORMAT_VERSION, SCHEMA
from archiver.collection.access import Access
from archiver.collection.indexes.captures import StoredCapture
from archiver.errors import ArchiverError
from archiver.files import Draft
from archiver.formats import refuse_newer

LISTS = "_captures"
_SCHEMA = pa.schema(map(SCHEMA.field, ("url", "crawl_time", "status", "mime")), SCHEMA.metadata)


def list_path(links: Path) -> Path:
    return links.parent / LISTS / f"{links.stem}.captures"


class CaptureList(ExitStack):
    """Writes the list for the file `links`. It appears, whole, at `publish`."""

    def __init__(self, links: Path) -> None:
        super().__init__()
        list_path(links).parent.mkdir(exist_ok=True)
        self._draft = self.enter_context(Draft(list_path(links)))
        self._parquet = self.enter_context(pq.ParquetWriter(self._draft.file, _SCHEMA, compression="zstd"))
        self._rows: list[tuple[Any, ...]] = []

    def add(self, capture: StoredCapture) -> None:
        """Renderings and POSTs are no pages."""
        if capture.is_rendering or "call" in capture.metadata:
            return
        record, head = capture.response, capture.head
        self._rows.append((record.url, record.micros, head.status, head.mime.encode(errors="replace")))
        if len(self._rows) >= BATCH_ROWS:
            self._flush()

    def add_batch(self, batch: Any) -> None:
        self._parquet.write_batch(batch)

    def publish(self) -> None:
        self._flush()
        self._parquet.close()
        self._draft.publish()

    def _flush(self) -> None:
        if self._rows:
            self.add_batch(pa.record_batch(list(map(list, zip(*self._rows, strict=True))), _SCHEMA))
            self._rows = []


def read_list(links: Path, access: Access) -> Iterator[Any]:
    path = list_path(links)
    try:
        with pq.ParquetFile(path) as file:
            refuse_newer(path, int(file.schema_arrow.metadata[b"archiver.format_version"]), FORMAT_VERSION)
            for batch in file.iter_batches(BATCH_ROWS, columns=_SCHEMA.names, use_threads=False):
                yield access.shown(batch, "url")
    except (OSError, ValueError, LookupError, TypeError, pa.ArrowException) as error:
        raise ArchiverError(f"{path} is damaged: run `archiver links` again, with --force") from error


def move_list(links: Path, target: Path, access: Access) -> None:
    """The list of `links`, if it has one, becomes that of `target`, without what is taken down."""
    if list_path(links).exists():
        with CaptureList(target) as shown:
            for batch in read_list(links, access):
                shown.add_batch(batch)
            shown.publish()
        if links != target:
            list_path(links).unlink()
