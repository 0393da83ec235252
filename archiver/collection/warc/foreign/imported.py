"""Reads an imported file as if we had written it: each capture in our form, then a metadata record."""

import os
import sys
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from archiver.collection.layout import Collection
from archiver.collection.times import iso_date
from archiver.collection.warc.foreign.blocks import size_of, with_head
from archiver.collection.warc.foreign.records import read_records
from archiver.collection.warc.foreign.rewriting import made_up_id
from archiver.collection.warc.foreign.table import SHOWN, Entry, entries
from archiver.collection.warc.record import Damage, Record
from archiver.web.urls import normalize

MISSING = "missing"  # what the metadata of a revisit says of an original that the collection lacks
CAPTURES = ("response", "revisit")
_PROFILE = "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
# These would be untrue of the record in our form, or name records that are left out.
_DROPPED = ("warc-block-digest", "warc-concurrent-to", "warc-warcinfo-id", "warc-segment-number")


def read_imported(file: BinaryIO, offset: int = 0, limit: int = sys.maxsize) -> Iterator[Record | Damage]:
    for entry in entries(_table_of(file), "offset >= ? AND offset < ? AND kind != ?", offset, limit, SHOWN):
        if not (record := record_of(file, entry)):
            yield Damage(entry.offset, entry.end, "the record is no longer the one that was imported")
            continue
        yield record
        if entry.kind in CAPTURES:
            yield _metadata(entry)


def imported_at(file: BinaryIO, offset: int) -> Record | None:
    found = list(entries(_table_of(file), "offset = ?", offset))
    return record_of(file, found[0]) if found else None


def url_of(text: str) -> str:
    """Empty unless it is http(s). Some tools put it in angle brackets."""
    return normalize(text.strip("<>")) or ""


def record_of(file: BinaryIO, entry: Entry) -> Record | None:
    def read(position: int, size: int) -> bytes:
        size = min(size, entry.end - entry.offset - position)
        return os.pread(file.fileno(), size, entry.offset + position) if size > 0 else b""

    stored = next((item for item in read_records(read) if isinstance(item, Record)), None)
    if not stored or size_of(stored.block) != entry.size:
        return None
    if entry.url != stored.url and entry.url != url_of(stored.url):
        return None
    fields, block = stored.fields, stored.block
    if entry.kind in CAPTURES:
        if entry.head:
            block = BytesIO(entry.head) if entry.kind == "revisit" else with_head(entry.head, block)
        fields = _in_our_form(fields, entry) | {"content-length": str(size_of(block))}
    return Record(entry.offset, entry.end, fields, entry.micros, block)


def _in_our_form(stored: dict[str, str], entry: Entry) -> dict[str, str]:
    fields = {name: value for name, value in stored.items() if name not in _DROPPED}
    fields |= _shared(entry) | {
        "warc-type": entry.kind,
        "warc-record-id": entry.id,
        "warc-payload-digest": entry.digest,
        "content-type": "application/http; msgtype=response",
    }
    if entry.kind == "response" and entry.is_flawed:
        fields.setdefault("warc-truncated", "unspecified")
    if entry.original_micros is not None:
        fields.pop("warc-refers-to", None)
        fields["warc-profile"] = _PROFILE
        fields["warc-refers-to-target-uri"] = entry.original_url
        fields["warc-refers-to-date"] = iso_date(entry.original_micros)
    return fields


def _metadata(entry: Entry) -> Record:
    text = f"{entry.metadata}imported: true\r\n"
    if entry.links:
        text += f"links: {zlib.decompress(entry.links).decode()}\r\n"
    if not entry.is_settled and entry.original_micros is None:
        text += f"original: {MISSING}\r\n"
    block = text.encode()
    fields = {
        "warc-type": "metadata",
        "warc-record-id": made_up_id(entry.id),
        **_shared(entry),
        "warc-concurrent-to": entry.id,
        "content-type": "application/warc-fields",
        "content-length": str(len(block)),
    }
    return Record(entry.end, entry.end, fields, entry.micros, BytesIO(block))


def _shared(entry: Entry) -> dict[str, str]:
    return {"warc-target-uri": entry.url, "warc-date": iso_date(entry.micros)}


def _table_of(file: BinaryIO) -> Path:
    path = Path(file.name)
    return Collection(path.parent.parent).table_path(path.name)
