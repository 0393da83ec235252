"""Finds the head, the payload and the end of an HTTP/1 response. No I/O, and as lenient as a browser.

Feed bytes to a HeadParser until it returns a Head, and the rest to a BodyParser. Neither alters what is
stored, and neither depends on how the bytes are split.

The payload is all that follows the head, less chunk framing. Content-Length says when to stop reading, not
what the payload is, so `iter_payload` finds in a stored response exactly what the BodyParser found live.
"""

import re
from collections.abc import Iterator
from typing import IO

from archiver.web.http.chunks import EMPTY_LINE, Dechunker
from archiver.web.http.head import Head

MAX_HEAD = 1 << 20
MAX_INTERIM_RESPONSES = 100
READ_SIZE = 64 << 10

# Browsers look past blank lines, and past up to four stray bytes such as a byte order mark.
_BLANKS = re.compile(rb"[\r\n \t]{0,1024}")
_PROTOCOL = re.compile(rb".{0,4}?(?=HTTP/)|(?=(?:HTTP|ICY) {1,4}\d)", re.IGNORECASE | re.DOTALL)
_ENOUGH_TO_TELL = len(b"....HTTP/")
_STATUS_LINE = re.compile(r"(HTTP/[0-9.]{0,8}|HTTP|ICY)[ \t]+([1-9][0-9][0-9])(?![0-9])", re.IGNORECASE)
_FOLD = re.compile(r"\r?\n[ \t]+")
_LENGTH = re.compile(r"0*([0-9]{1,18})")


class BadResponse(Exception):
    """The bytes cannot be a response. The message says what they are, to follow "the server sent"."""


def parse_head(data: bytes) -> Head:
    """The head that `data` starts with, whole or not. Without a status line it is empty: all is body."""
    start = _find_status_line(data, _skip_blanks(data))
    if start is None:
        return Head(200, {}, 0, "")
    end = EMPTY_LINE.search(data, start)
    return _parse(data, start, end.end() if end else len(data))


def read_head(response: IO[bytes]) -> Head | None:
    """The head of a stored response, or None without a whole one. Its size includes any 1xx before it."""
    response.seek(0)
    parser = HeadParser()
    try:
        while data := response.read(READ_SIZE):
            if head := parser.feed(data):
                return Head(head.status, head.fields, parser.skipped + head.size, head.version)
    except BadResponse:
        pass
    return None


def iter_payload(response: IO[bytes], head: Head) -> Iterator[bytes]:
    """The body of a stored response, without chunk framing but with its content coding."""
    response.seek(head.size)
    body = BodyParser(head)
    while data := response.read(READ_SIZE):
        if payload := body.feed(data):
            yield payload


class HeadParser:
    """Collects bytes up to the end of the final head, leaving out 1xx responses."""

    __slots__ = ("_interim", "_searched", "data", "skipped")

    def __init__(self) -> None:
        self.data: bytes | bytearray = b""  # from the final response's first byte; may run into its body
        self.skipped = 0  # bytes of 1xx responses
        self._searched = self._interim = 0

    def feed(self, data: bytes) -> Head | None:
        if isinstance(self.data, bytearray):
            self.data += data
        else:  # most heads arrive in one piece, which needs no copy
            self.data = bytearray(self.data + data) if self.data else data
        while (head := self._next_head()) and head.status < 200:
            self._interim += 1
            if self._interim > MAX_INTERIM_RESPONSES:
                raise BadResponse(f"more than {MAX_INTERIM_RESPONSES} interim (1xx) responses")
            self.data, self._searched = self.data[head.size :], 0
            self.skipped += head.size
        return head

    def _next_head(self) -> Head | None:
        data = self.data
        first = _skip_blanks(data)
        start = _find_status_line(data, first)
        if start is None:
            if len(data) - first < _ENOUGH_TO_TELL:
                return None
            if self._interim or any(
                byte < 32 and byte not in b"\t\r\n" for byte in data[first : first + _ENOUGH_TO_TELL]
            ):
                raise BadResponse("something other than HTTP")
            return Head(200, {}, 0, "")
        if end := EMPTY_LINE.search(data, max(start, self._searched), MAX_HEAD):
            return _parse(data, start, end.end())
        if len(data) >= MAX_HEAD:
            raise BadResponse(f"more than {MAX_HEAD >> 20} MiB of headers")
        self._searched = len(data) - 2
        return None


class BodyParser:
    """Yields the payload, and knows when the response is over. Bytes after that are surplus."""

    __slots__ = ("_bodiless", "_chunks", "_head", "_length", "size")

    def __init__(self, head: Head, method: str = "GET") -> None:
        self._head = head
        self._chunks = Dechunker() if head.is_chunked else None
        self._bodiless = method == "HEAD" or head.status in (204, 304)
        self._length = 0 if self._bodiless else _content_length(head)
        self.size = 0  # bytes fed, framing included

    def feed(self, data: bytes) -> bytes:
        self.size += len(data)
        return self._chunks.feed(data) if self._chunks else data

    @property
    def done(self) -> bool:
        """Whether the response is known to be over, without waiting for the connection to close."""
        if chunks := self._framing:
            return chunks.done
        return self._length is not None and self.size >= self._length

    @property
    def surplus(self) -> bool:
        if chunks := self._framing:
            return chunks.surplus
        return self._length is not None and self.size > self._length

    @property
    def may_close(self) -> bool:
        """Whether the body is whole if the connection closes now."""
        if chunks := self._framing:
            return chunks.saw_last_chunk or chunks.broken
        return self._length is None or self.done

    @property
    def reusable(self) -> bool:
        """Whether the connection is fit for another request."""
        if not self.done or self.notes or (self._framing and "content-length" in self._head.fields):
            return False
        options = self._head.get_list("connection")
        return "close" not in options and (self._head.version == "HTTP/1.1" or "keep-alive" in options)

    @property
    def is_plain(self) -> bool:
        """False if the body is said to be chunked, and is not whole, sound chunks."""
        return self._chunks is None or (
            self._chunks.done and not self._chunks.broken and not self._chunks.loose
        )

    @property
    def notes(self) -> list[str]:
        """What was wrong with the framing, for the crawl log."""
        notes = []
        if not self._head.version:
            notes.append("no-status-line")
        if self._chunks and self._chunks.broken:
            notes.append("broken-chunks" if self._chunks.saw_chunk else "not-chunked")
        if self._length is None and not self._framing and "content-length" in self._head.fields:
            notes.append("bad-content-length")
        if self.surplus:
            notes.append("surplus-bytes")
        return notes

    @property
    def _framing(self) -> Dechunker | None:
        """The chunks, if they delimit the body. After a false claim of chunks, the length does."""
        chunks = self._chunks
        if chunks is None or self._bodiless or (chunks.broken and not chunks.saw_chunk):
            return None
        return chunks


def _skip_blanks(data: bytes | bytearray) -> int:
    blanks = _BLANKS.match(data)
    return blanks.end() if blanks else 0


def _find_status_line(data: bytes | bytearray, at: int) -> int | None:
    protocol = _PROTOCOL.match(data, at)
    return protocol.end() if protocol else None


def _parse(data: bytes | bytearray, start: int, end: int) -> Head:
    status_line, _, lines = data[start:end].decode("latin-1").partition("\n")
    if "\n " in lines or "\n\t" in lines:
        lines = _FOLD.sub(" ", lines)
    fields: dict[str, list[str]] = {}
    for line in lines.split("\n"):
        name, colon, value = line.partition(":")
        if colon and (name := name.strip(" \t")):
            fields.setdefault(name.lower(), []).append(value.strip(" \t\r"))
    if status := _STATUS_LINE.match(status_line):
        return Head(int(status[2]), fields, end, status[1].upper())
    return Head(200, fields, end, "")


def _content_length(head: Head) -> int | None:
    """The declared length, if all declarations are numbers and agree."""
    if len(values := head.get_all("content-length")) == 1 and (number := _LENGTH.fullmatch(values[0])):
        return int(number[1])
    numbers = map(_LENGTH.fullmatch, head.get_list("content-length"))
    lengths = {int(number[1]) if number else None for number in numbers}
    return lengths.pop() if len(lengths) == 1 else None
