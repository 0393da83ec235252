"""An imported harvest has no log. Its captures stand in for one, as far as they go."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

from archiver.collection.indexes.captures import StoredCapture, read_captures
from archiver.collection.layout import Collection
from archiver.collection.warc.reader import read_records
from archiver.crawls.log import format_line
from archiver.errors import ArchiverError

NOTE = (
    "This harvest was imported, so the census counts its captures. Its files do not tell what became of "
    "links that were not fetched, how DNS answered, how deep pages lay or how fast the crawler ran."
)


@contextmanager
def log_of_captures(collection: Collection, name: str, spill: Path | None) -> Iterator[Path]:
    with NamedTemporaryFile("w", encoding="utf-8", dir=spill, suffix=".log") as log:
        for warc in collection.sealed_warcs(name):
            try:
                file = collection.read_warc(warc)
            except OSError as error:
                raise ArchiverError(f"cannot read the imported file {warc}: {error.strerror}") from error
            with file:
                log.writelines(map(_line, read_captures(read_records(file))))
        log.flush()
        yield Path(log.name)


def _line(capture: StoredCapture) -> str:
    record, head = capture.response, capture.head
    line = partial(
        format_line,
        time=record.micros / 1e6,
        status=head.status,
        url=record.url,
        hop_path="P" if capture.metadata.get("role") == "robots" else "L",
        mime=head.mime,
    )
    if record.kind == "revisit":
        return line(annotations=["duplicate:digest"])
    size = record.block.seek(0, io.SEEK_END) - head.size
    return line(size=size, annotations=["truncated:"] if "warc-truncated" in record.fields else [])
