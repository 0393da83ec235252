"""Reads a stored response, and writes it in the plain form that every replay program understands."""

import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from gzip import GzipFile
from http.client import responses
from io import SEEK_END, BytesIO
from pathlib import Path
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

from warcio.limitreader import LimitReader

from archiver.collection.indexes.captures import stored_head
from archiver.collection.indexes.search import imported_metadata
from archiver.collection.layout import Collection, is_imported
from archiver.collection.warc.reader import MAX_HEADER_SIZE, parse_fields, record_at
from archiver.web.http.codings import CUT
from archiver.web.http.content import MAX_SITEMAP_BYTES, read_body
from archiver.web.http.framing import MAX_HEAD, iter_payload
from archiver.web.http.head import Head

MAX_DECODED = MAX_SITEMAP_BYTES  # what `read_body` gives at most
RECORD_END = b"\r\n\r\n"
UNREADABLE = (OSError, EOFError, zlib.error, ValueError, LookupError)
_READ_SIZE = MAX_HEADER_SIZE + MAX_HEAD
FRAMING = ("content-length", "content-encoding", "transfer-encoding")
_TOKEN = re.compile(r"[a-z0-9!#$%&'*+.^_`|~-]+")
_CONTROLS = re.compile(r"[\0\r\n]")


class Place(NamedTuple):
    warc: str
    offset: int
    length: int


@dataclass(frozen=True)
class StoredResponse:
    """Only its start has been read, since it may be a film."""

    collection: Collection
    place: Place
    fields: dict[str, str]  # of the WARC record
    head: Head
    start: int  # of the block in the record

    @property
    def size(self) -> int:
        return int(self.fields["content-length"])

    @property
    def is_revisit(self) -> bool:
        return self.fields["warc-type"] == "revisit"

    @property
    def is_truncated(self) -> bool:
        return "warc-truncated" in self.fields and not self.is_revisit

    def read(self, skip: int = 0) -> Iterator[bytes]:
        """The block, after its first `skip` bytes."""
        at, first, end = 0, self.start + skip, self.start + self.size
        for data in _inflate(self.collection, self.place):
            yield data[max(first - at, 0) : max(end - at, 0)]
            at += len(data)


def read_stored(collection: Collection, place: Place) -> StoredResponse | None:
    try:
        header, _, block = next(_inflate(collection, place), b"").partition(RECORD_END)
        fields = parse_fields(header.decode(errors="replace"))
        head = stored_head(BytesIO(block[: int(fields["content-length"])]))
    except UNREADABLE:
        return None
    return StoredResponse(collection, place, fields, head, len(header) + len(RECORD_END))


def read_metadata(collection: Collection, place: Place) -> dict[str, str]:
    """The fields of the record that follows a response. Empty if it cannot be read."""
    if is_imported(place.warc):
        return imported_metadata(collection, Path(place.warc).name, place.offset)
    with suppress(OSError), collection.read_warc(Path(place.warc).name) as file:
        if record := record_at(file, place.offset + place.length):
            return parse_fields(record.block.read(MAX_HEADER_SIZE).decode(errors="replace"))
    return {}


def _inflate(collection: Collection, place: Place) -> Iterator[bytes]:
    with collection.read_warc(Path(place.warc).name) as file:
        if is_imported(place.warc):  # in any container, of which only the reader knows
            if not (record := record_at(file, place.offset)):
                return
            fields = record.fields | {"content-length": str(record.block.seek(0, SEEK_END))}
            record.block.seek(0)
            yield (
                "\r\n".join(map(": ".join, fields.items())).encode()
                + RECORD_END
                + record.block.read(MAX_HEAD)
            )
            yield from iter(partial(record.block.read, _READ_SIZE), b"")
            return
        file.seek(place.offset)
        with GzipFile(fileobj=LimitReader(file, place.length), mode="rb") as member:
            while data := member.read(_READ_SIZE):
                yield data


def plain_response(head: Head, content: StoredResponse) -> tuple[Head, int, Iterator[bytes]]:
    """A head, and the size and bytes of its body, free of chunks and compression unless it is too large.

    `content` holds the payload, which for a revisit is in another record than the head.
    """
    framing = {name: values for name, values in content.head.fields.items() if name in FRAMING}
    fields = {name: values for name, values in head.fields.items() if name not in FRAMING}
    size, body = content.size - content.head.size, content.read(content.head.size)
    if framing.keys() - {"content-length"} and size <= MAX_DECODED:
        block = BytesIO(b"".join(content.read()))
        data, notes = read_body(content.head, block, always=True)
        if CUT in notes:
            data = b"".join(iter_payload(block, content.head))
            framing.pop("transfer-encoding", None)
        else:
            framing = {}
        size, body = len(data), iter([data])
    if "transfer-encoding" not in framing:
        framing["content-length"] = [str(size)]
    return replace(head, fields=fields | framing), size, body


def head_bytes(head: Head) -> bytes:
    """Well-formed, whatever the server sent."""
    lines = [f"HTTP/1.1 {head.status} {responses.get(head.status, 'Unknown')}"]
    for name, values in head.fields.items():
        if _TOKEN.fullmatch(name):
            lines += (f"{name.title()}: {_CONTROLS.sub(' ', value)}" for value in values)
    return "\r\n".join([*lines, "\r\n"]).encode("latin-1", "replace")


def record_header(kind: str, url: str, date: str, size: int, more: Mapping[str, str] = {}) -> bytes:
    fields = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<urn:uuid:{uuid5(NAMESPACE_URL, f'{date} {url}')}>",
        "WARC-Target-URI": url,
        "WARC-Date": date,
        **more,
        "Content-Type": "application/http; msgtype=response",
        "Content-Length": str(size),
    }
    return "\r\n".join(["WARC/1.1", *map(": ".join, fields.items()), "\r\n"]).encode()
