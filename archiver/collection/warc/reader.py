"""A strict WARC reader that names what is damaged, and goes on after it, in flat memory."""

import io
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import IO, BinaryIO

from isal import isal_zlib

from archiver.collection.layout import is_imported
from archiver.collection.times import parse_date
from archiver.collection.warc.foreign.imported import imported_at, read_imported
from archiver.collection.warc.members import GZIP
from archiver.collection.warc.record import Damage as Damage
from archiver.collection.warc.record import Record as Record

MAX_HEADER_SIZE = 1 << 20
MAX_BLOCK_IN_MEMORY = 4 << 20
_READ_SIZE = 1 << 14
_INFLATE_SIZE = 1 << 18
_GZIP_MAGIC = b"\x1f\x8b\x08"
_BREAK = b"\r\n\r\n"
_REQUIRED_FIELDS = ("warc-type", "warc-record-id", "warc-date", "content-length")
_parse_date = lru_cache(1)(parse_date)  # the records of a capture share their date


class _Unreadable(Exception):
    pass


def read_records(file: BinaryIO, offset: int = 0, quick: bool = False) -> Iterator[Record | Damage]:
    """Account for every byte of a WARC that has a gzip member per record, from `offset` on.

    Of an imported file, which is known by the name that it was opened by, give the captures in our form.
    `quick` inflates with isal. Otherwise it is zlib, so that another implementation checks what isal wrote.
    """
    if _is_imported(file):
        yield from read_imported(file, offset)
        return
    descriptor = file.fileno()
    size = os.fstat(descriptor).st_size
    previous = None
    while offset < size:
        item: Record | Damage
        try:
            item = previous = _read_record(descriptor, offset, quick)
        except _Unreadable as error:
            item = Damage(offset, _find_record(descriptor, offset + 1, size, previous) or size, str(error))
        yield item
        offset = item.end


def record_at(file: BinaryIO, offset: int) -> Record | None:
    """None if it is damaged. Unlike `read_records`, this does not search on for the next."""
    if _is_imported(file):
        return imported_at(file, offset)
    try:
        return _read_record(file.fileno(), offset)
    except _Unreadable:
        return None


def find_record(file: BinaryIO, start: int, limit: int) -> int | None:
    """The first offset in this range at which a record can be read. It may lie inside another record."""
    return _find_record(file.fileno(), start, limit, None)


def record_before(file: BinaryIO, offset: int, within: int = _INFLATE_SIZE) -> Record | None:
    """The record that ends there, if it takes no more bytes than `within`."""
    start = max(offset - within, 0)
    window = os.pread(file.fileno(), offset - start, start)
    place = len(window)
    while (place := window.rfind(_GZIP_MAGIC, 0, place)) >= 0:
        if (record := record_at(file, start + place)) and record.end <= offset:
            return record if record.end == offset else None
    return None


def stated_length(file: BinaryIO, offset: int) -> int:
    """Of the block of the record there, without reading that. 0 if it is damaged."""
    if _is_imported(file):
        record = imported_at(file, offset)
        return int(record.fields["content-length"]) if record else 0
    with suppress(_Unreadable, KeyError, ValueError):
        header = next(iter(_Member(file.fileno(), offset))).partition(_BREAK)[0]
        return int(parse_fields(header.decode(errors="replace"))["content-length"])
    return 0


def parse_fields(text: str) -> dict[str, str]:
    fields = {}
    for line in text.split("\r\n"):
        name, colon, value = line.partition(":")
        if colon:
            fields[name.lower()] = value.strip()
    return fields


def _is_imported(file: BinaryIO) -> bool:
    return is_imported(str(file.name).rpartition("/")[2])


def _read_record(descriptor: int, offset: int, quick: bool = False) -> Record:
    member = _Member(descriptor, offset, quick)
    pieces, size, tail = [], 0, b""
    for data in member:
        if size < MAX_BLOCK_IN_MEMORY:
            pieces.append(data)
        size += len(data)
        tail = (tail + data[-4:])[-4:]
    kept = b"".join(pieces)
    header_end = kept.find(_BREAK, 0, MAX_HEADER_SIZE)
    if not kept.startswith((b"WARC/1.1\r\n", b"WARC/1.0\r\n")) or header_end < 0:
        raise _Unreadable("the gzip member holds no WARC header")
    fields = parse_fields(kept[:header_end].decode(errors="replace"))
    for name in _REQUIRED_FIELDS:
        if name not in fields:
            raise _Unreadable(f"the record has no {name}")
    start = header_end + len(_BREAK)
    length = size - start - len(_BREAK)
    if length < 0 or fields["content-length"] != str(length) or tail != _BREAK:
        raise _Unreadable("the record does not end where its Content-Length says")
    try:
        micros = _parse_date(fields["warc-date"])
    except ValueError:
        raise _Unreadable("the record's WARC-Date is not a date") from None
    block: IO[bytes]
    if len(kept) == size:
        block = io.BytesIO(kept[start : start + length])
    else:
        block = io.BufferedReader(_LargeBlock(member, start, length))
    return Record(offset, member.end, fields, micros, block)


def _find_record(descriptor: int, start: int, limit: int, previous: Record | None) -> int | None:
    """The offset of the next readable record.

    An archived .warc.gz does not compress, so its records can lie verbatim inside one of ours. They are
    told apart by the warcinfo record that they refer to.
    """
    while len(window := os.pread(descriptor, min(_INFLATE_SIZE, limit - start), start)) >= len(_GZIP_MAGIC):
        for match in re.finditer(_GZIP_MAGIC, window):
            try:
                record = _read_record(descriptor, start + match.start())
            except _Unreadable:
                continue
            if previous is None or record.warcinfo_id == previous.warcinfo_id:
                return record.offset
        start += len(window) - len(_GZIP_MAGIC) + 1
    return None


class _Member:
    """One gzip member. Iterating inflates it, checks its CRC and finds its `end`."""

    def __init__(self, descriptor: int, offset: int, quick: bool = False) -> None:
        self._descriptor, self._quick = descriptor, quick
        self._offset = self.end = offset

    def __iter__(self) -> Iterator[bytes]:
        inflater = isal_zlib.decompressobj(GZIP) if self._quick else zlib.decompressobj(GZIP)
        position = self._offset
        while not inflater.eof:
            if not (packed := inflater.unconsumed_tail):
                packed = os.pread(self._descriptor, _READ_SIZE, position)
                position += len(packed)
            try:
                data = inflater.decompress(packed, _INFLATE_SIZE)
            except (zlib.error, isal_zlib.error) as error:  # type: ignore[misc]
                raise _Unreadable(f"bad gzip data ({str(error).rpartition(': ')[2]})") from None
            if not packed and not data:
                raise _Unreadable("the file ends inside a record")
            yield data
        self.end = position - len(inflater.unused_data)


class _LargeBlock(io.RawIOBase):
    """A block too large to keep, inflated again as it is read. Seeking back starts from the top."""

    def __init__(self, member: _Member, start: int, length: int) -> None:
        self._member, self._start, self._length = member, start, length
        self._position = 0
        self._chunks, self._chunk, self._chunk_at = iter(member), b"", -start

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._length)[whence]
        return self._position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if self._position >= self._length:
            return 0
        if self._position < self._chunk_at:
            self._chunks, self._chunk, self._chunk_at = iter(self._member), b"", -self._start
        while self._position >= self._chunk_at + len(self._chunk):
            self._chunk_at += len(self._chunk)
            self._chunk = next(self._chunks)
        skip = self._position - self._chunk_at
        data = self._chunk[skip : skip + min(len(buffer), self._length - self._position)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
