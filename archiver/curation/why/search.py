"""Finds one URL in logs and indexes without reading them line by line."""

import json
import mmap
import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from archiver.collection.layout import INDEX, Collection
from archiver.collection.times import parse_date
from archiver.collection.warc.text import one_word
from archiver.crawls.log import LogLine, parse_line
from archiver.errors import ArchiverError
from archiver.web.urls.surt import surt

FIRST_WINDOW = 4096  # bytes before a line in which its parent is sought first

_DIGEST = re.compile(rb'"digest": "(\w+)"')

Text = mmap.mmap | bytes


class Logged(NamedTuple):
    offset: int
    line: LogLine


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


def logged(log: Text, url: str, start: int = 0, end: int | None = None) -> list[Logged]:
    """The lines about a URL, oldest first."""
    word, end = f" {one_word(url)} ".encode(), len(log) if end is None else end
    if (first := log.find(word, start, end)) < 0:
        return []
    # A seed or a menu page is named on very many lines, in other fields.
    as_subject = re.compile(re.escape(word) + rb"\S++ \S++ \S++ #")
    places = [log.rfind(b"\n", 0, match.start()) + 1 for match in as_subject.finditer(log, first, end)]
    lines = ((place, parse_line(_line_at(log, place).decode(errors="replace"))) for place in places)
    return [Logged(place, line) for place, line in lines if line]


def logged_near(log: Text, url: str, offset: int) -> Logged | None:
    """The last line about a URL before `offset`, or else the first after it. A long path costs one pass."""
    end, window = offset, FIRST_WINDOW
    while end > 0:
        start = log.rfind(b"\n", 0, max(0, end - window)) + 1
        if found := logged(log, url, start, end):
            return found[-1]
        end, window = start, window * 2
    return next(iter(logged(log, url, offset)), None)


def indexed(collection: Collection, url: str) -> list[Indexed]:
    """The captures that share a URL's index key, oldest first."""
    found = starting_with(collection, f"{surt(url)} ")
    return sorted(found, key=lambda capture: (capture.time, capture.warc, capture.offset))


def starting_with(collection: Collection, start: str) -> Iterator[Indexed]:
    """The captures whose index line starts so."""
    key = start.encode()
    for path in collection.indexes.glob(f"*{INDEX}"):
        with mapped(path) as index:
            place = bisect_left(range(len(index)), key, key=partial(_line_at, index))
            while (line := _line_at(index, place)).startswith(key):
                yield from _parsed(line)
                place += len(line) + 1


def with_digests(collection: Collection, digests: Container[str]) -> Iterator[Indexed]:
    for path in sorted(collection.indexes.glob(f"*{INDEX}")):
        with mapped(path) as index:
            places = [match.start() for match in _DIGEST.finditer(index) if match[1].decode() in digests]
            for place in places:
                yield from _parsed(_line_at(index, place))


def original_of(collection: Collection, revisit: Indexed) -> Indexed | None:
    digest = f'"digest": "{revisit.digest}"'.encode()
    for path in collection.indexes.glob(f"*{INDEX}"):
        with mapped(path) as index:
            place = -1
            while (place := index.find(digest, place + 1)) >= 0:
                for capture in _parsed(_line_at(index, place)):
                    if capture.mime != revisit.mime:
                        return capture
    return None


def _line_at(text: Text, place: int) -> bytes:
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
