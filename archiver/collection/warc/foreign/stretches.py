"""A file as stretches of unpacked bytes, which hides whether and how it was compressed.

A file without compression is one stretch, and so is one that was packed whole. With a gzip member or a
Zstandard frame for each record, each record is a stretch, so that damage to one cannot reach the next.
"""

import re
from collections.abc import Iterator

from archiver.collection.warc.foreign.headers import MAX_ARC_LINE, find_header, starts_record
from archiver.collection.warc.foreign.packings import CORRUPT, GZIP, Packing, Read, packing_of

SEARCH_STEP = 1 << 18
LOOKBACK = 8 << 20  # unpacked bytes that are kept; to go back further is to unpack the stretch again


class Stretch:
    """Bytes as they are in the file."""

    def __init__(self, file: Read) -> None:
        self._file = file
        self.fault = ""  # why the stretch ends early; known once `read` has reached its end

    @property
    def is_corrupt(self) -> bool:
        return self.fault == CORRUPT

    def read(self, position: int, size: int) -> bytes:
        return self._file(position, size)

    def locate(self, position: int) -> tuple[int, int]:
        """The offset in the file, and how far into the data unpacked from there."""
        return position, 0

    def end_at(self, position: int) -> int:
        """The offset in the file up to which it must be read, to get this far."""
        return position

    def reopened(self) -> "Stretch":
        """To read in without disturbing this one."""
        return self


class _Member:
    """One member or frame, being unpacked. Once it has no more pieces, it has an `end` or a `fault`."""

    def __init__(self, file: Read, offset: int, packing: Packing) -> None:
        self.packing = packing
        self.offset, self.end, self.fault = offset, offset, ""
        self._pieces = packing.unpack(file, offset)
        self.first = self._take()
        self._ahead = self._take()  # so that the fault of a small member is known from the start

    def next_piece(self) -> bytes:
        piece, self._ahead = self._ahead, self._take()
        return piece

    def _take(self) -> bytes:
        if self.fault or self.end > self.offset:
            return b""
        try:
            return next(self._pieces)
        except StopIteration as stop:
            self.end, self.fault = stop.value
            return b""


class _Packed(Stretch):
    """Members, up to one that is damaged or that starts a record."""

    def __init__(self, file: Read, member: _Member) -> None:
        super().__init__(file)
        self.offset, self._packing = member.offset, member.packing
        self.following: _Member | None = None
        self._size: int | None = None
        self._start(member)

    def read(self, position: int, size: int) -> bytes:
        if self._size is not None and position >= self._size:
            return b""
        if position < self._base:
            self._start(_Member(self._file, self.offset, self._packing))
        buffer = self._buffer
        while not self._is_over and self._base + len(buffer) < position + size:
            if (spent := min(len(buffer), position - self._base) - LOOKBACK) > 0:
                del buffer[:spent]
                self._base += spent
            buffer += self._next_piece()
        return bytes(memoryview(buffer)[position - self._base : position - self._base + size])

    def locate(self, position: int) -> tuple[int, int]:
        return self.offset, position

    def end_at(self, position: int) -> int:
        return self.last.end

    def reopened(self) -> Stretch:
        return _Packed(self._file, _Member(self._file, self.offset, self._packing))

    def _start(self, member: _Member) -> None:
        self.last = member
        self._buffer, self._base, self._is_over = bytearray(member.first), 0, False

    def _next_piece(self) -> bytes:
        if piece := self.last.next_piece():
            return piece
        self.fault = self.last.fault
        if not self.fault and self._file(self.last.end, len(self._packing.magic)) == self._packing.magic:
            member = _Member(self._file, self.last.end, self._packing)
            if not member.fault and not starts_record(member.first):
                self.last = member
                return member.first
            self.following = member
        self._is_over, self._size = True, self._base + len(self._buffer)
        return b""


def read_stretches(file: Read) -> Iterator[Stretch | tuple[int, str]]:
    """The stretches, each to be read to its end before the next, and the offset and cause of each gap."""
    member = None
    if packing := packing_of(file):
        member = _Member(file, packing.start, packing)
    elif not starts_record(file(0, MAX_ARC_LINE).lstrip()) and (member := _find_member(file, 0, GZIP)):
        yield 0, "these bytes are not gzip data"
    if not member:
        yield Stretch(file)
    while member:
        stretch, packing = _Packed(file, member), member.packing
        yield stretch
        last, member = stretch.last, stretch.following
        if last.fault:
            yield last.offset, last.fault.format(packing.name)
            member = _find_member(file, last.offset + 1, packing)
        elif not member and file(last.end, 1):
            yield last.end, f"these bytes are not {packing.name} data"
            member = _find_member(file, last.end, packing)


def _find_member(file: Read, offset: int, packing: Packing) -> _Member | None:
    """The next member in which a record starts."""
    while len(window := file(offset, SEARCH_STEP)) >= len(packing.magic):
        for magic in re.finditer(re.escape(packing.magic), window):
            member = _Member(file, offset + magic.start(), packing)
            if find_header(member.first) is not None:
                return member
        offset += len(window) - len(packing.magic) + 1
    return None
