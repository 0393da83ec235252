"""Finds captures in the indexes without reading those line by line, and reads their responses."""

import json
import mmap
import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from archiver.collection.indexes.captures import read_captures, stored_head
from archiver.collection.layout import INDEX, Collection
from archiver.collection.times import parse_date
from archiver.collection.warc.reader import Record, read_records
from archiver.errors import ArchiverError
from archiver.web.http.content import read_body
from archiver.web.urls import resolve
from archiver.web.urls.surt import surt

_DIGEST = re.compile(rb'"digest": "(\w+)"')

Text = mmap.mmap | bytes


class Indexed(NamedTuple):
    url: str
    time: float
    status: int
    mime: str
    digest: str
    warc: str
    offset: int


@contextmanager
def mapped(path: Path) -> Iterator[Text]:
    """A file's bytes; none if it is missing."""
    try:
        with path.open("rb") as file:
            text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (FileNotFoundError, ValueError):  # an empty file cannot be mapped
        yield b""
    except OSError as error:
        raise ArchiverError(f"Cannot read {path}: {error.strerror}") from error
    else:
        with text:
            yield text


def indexed(collection: Collection, url: str) -> list[Indexed]:
    """The captures that share a URL's index key, oldest first."""
    found = starting_with(collection, f"{surt(url)} ")
    return sorted(found, key=lambda capture: (capture.time, capture.warc, capture.offset))


def starting_with(collection: Collection, start: str) -> Iterator[Indexed]:
    """The captures whose index line starts so."""
    key = start.encode()
    for path in collection.indexes.glob(f"*{INDEX}"):
        with mapped(path) as index:
            place = bisect_left(range(len(index)), key, key=partial(line_at, index))
            while (line := line_at(index, place)).startswith(key):
                yield from _parsed(line)
                place += len(line) + 1


def with_digests(collection: Collection, digests: Container[str]) -> Iterator[Indexed]:
    for path in sorted(collection.indexes.glob(f"*{INDEX}")):
        with mapped(path) as index:
            places = [match.start() for match in _DIGEST.finditer(index) if match[1].decode() in digests]
            for place in places:
                yield from _parsed(line_at(index, place))


def original_of(collection: Collection, revisit: Indexed) -> Indexed | None:
    digest = f'"digest": "{revisit.digest}"'.encode()
    for path in collection.indexes.glob(f"*{INDEX}"):
        with mapped(path) as index:
            place = -1
            while (place := index.find(digest, place + 1)) >= 0:
                for capture in _parsed(line_at(index, place)):
                    if capture.mime != revisit.mime:
                        return capture
    return None


def line_at(text: Text, place: int) -> bytes:
    end = text.find(b"\n", place)
    return text[text.rfind(b"\n", 0, place) + 1 : len(text) if end < 0 else end]


def _parsed(line: bytes) -> Iterator[Indexed]:
    with suppress(ValueError, LookupError, TypeError):  # damage is for `verify` to report
        _, stamp, rest = line.decode().split(" ", 2)
        row, time = json.loads(rest), parse_date(f"{stamp[:8]}T{stamp[8:]}") / 1e6
        yield Indexed(
            row["url"],
            time,
            int(row["status"]),
            row["mime"],
            row["digest"],
            row["filename"],
            int(row["offset"]),
        )


def imported_metadata(collection: Collection, warc: str, offset: int) -> dict[str, str]:
    """What the import found out about a capture. Empty if its file cannot be read."""
    with suppress(OSError), collection.read_warc(warc) as file:
        return next((capture.metadata for capture in read_captures(read_records(file, offset))), {})
    return {}


class Response(NamedTuple):
    location: str | None = None
    truncated: str | None = None
    body: bytes = b""
    mime: str = ""


def read_response(collection: Collection, capture: Indexed, with_body: bool = False) -> Response:
    """Empty if the record cannot be read."""
    with suppress(OSError), collection.warc_path(capture.warc).open("rb") as file:
        if isinstance(record := next(read_records(file, capture.offset), None), Record):
            head = stored_head(record.block)
            target = head.get("location") if 300 <= head.status < 400 else ""
            return Response(
                resolve(target, capture.url) if target else None,
                record.fields.get("warc-truncated") if record.kind == "response" else None,
                read_body(head, record.block, always=True).data if with_body else b"",
                head.mime,
            )
    return Response()
