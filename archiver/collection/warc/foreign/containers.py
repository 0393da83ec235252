"""Opens a file by its content: a WARC or an ARC as it is, a WACZ for the archives inside it."""

import io
import lzma
import os
import re
import stat
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from archiver.collection.warc.foreign.headers import MAX_ARC_LINE, starts_record
from archiver.collection.warc.foreign.packings import OUTPUT_STEP, Read, packing_of
from archiver.collection.warc.foreign.records import Flaw, read_records
from archiver.collection.warc.foreign.stretches import Stretch, read_stretches
from archiver.collection.warc.record import Record

MAX_EXPANSION = 1100  # of a compressed member of a WACZ, which goes to a temporary file; deflate stays below
MAX_NESTING = 4  # of WACZ files in each other

_NAME = re.compile(r"\.(?:w?arc(?:\.gz|\.zstd?)?|wacz)\Z", re.IGNORECASE)
_ZIP_MAGIC = b"PK\x03\x04"
_ZIP_ENTRY = struct.Struct("<26xHH")  # ends in the sizes of the name and the extra field that follow it
_ZIP_ERRORS = (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error, lzma.LZMAError)


def is_archive(path: Path) -> bool:
    """Whether a file is a WARC, an ARC or a WACZ, by its name or else by its first bytes."""
    if _NAME.search(path.name):
        return True
    with suppress(*_ZIP_ERRORS):
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(MAX_ARC_LINE)
            if start.startswith(_ZIP_MAGIC):
                return bool(_warcs_in(ZipFile(file)))
            if packing_of(whole := _Part.of(file).read_at):
                start = _unpacked_start(whole)
        # Lines of a CDX index or a log can look like ARC headers, but do not start a file with this one.
        return start.startswith((b"WARC/", b"filedesc:")) and starts_record(start)
    return False


def _unpacked_start(file: Read) -> bytes:
    for stretch in read_stretches(file):
        if not isinstance(stretch, Stretch):
            break
        if start := stretch.read(0, MAX_ARC_LINE):  # the first frame may be empty
            return start
    return b""


def read_archive(path: Path) -> Iterator[Record | Flaw]:
    """Every readable record, and all damage. That a file cannot be read is damage too.

    A record's offset is in the file itself. Records that were packed together share theirs.
    """
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            yield Flaw(None, "it is not a regular file")
            return
        with path.open("rb") as file:
            yield from _read(_Part.of(file), MAX_EXPANSION, MAX_NESTING)
    except OSError as error:
        yield Flaw(None, f"it cannot be read: {error.strerror or error}", is_of_system=True)


class _Part(io.RawIOBase):
    """Some bytes of a file, as a file of their own."""

    def __init__(self, descriptor: int, start: int, size: int) -> None:
        self._descriptor, self._start, self.size, self._position = descriptor, start, size, 0

    @classmethod
    def of(cls, file: IO[bytes]) -> "_Part":
        return cls(file.fileno(), 0, os.fstat(file.fileno()).st_size)

    def part(self, start: int, size: int) -> "_Part":
        return _Part(self._descriptor, self._start + start, min(size, self.size - start))

    def read_at(self, offset: int, size: int) -> bytes:
        size = min(size, self.size - offset)
        return os.pread(self._descriptor, size, self._start + offset) if size > 0 and offset >= 0 else b""

    def read(self, size: int = -1) -> bytes:
        data = self.read_at(self._position, self.size if size < 0 else size)
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self.size)[whence])
        return self._position

    def seekable(self) -> bool:
        return True


def _read(file: _Part, growth: float, nesting: int) -> Iterator[Record | Flaw]:
    """`growth` and `nesting` are what the WACZ files around this one have left of the limits."""
    if file.read_at(0, len(_ZIP_MAGIC)) != _ZIP_MAGIC:
        yield from read_records(file.read_at)
    elif not nesting:
        yield Flaw(None, f"more than {MAX_NESTING} ZIP files lie inside each other")
    else:
        yield from _read_wacz(file, growth, nesting - 1)


def _read_wacz(file: _Part, growth: float, nesting: int) -> Iterator[Record | Flaw]:
    try:
        members = _warcs_in(package := ZipFile(file))
        if sum(member.compress_size for member in members) > file.size:
            raise ValueError("it lists more than the file holds")
    except _ZIP_ERRORS as error:
        yield Flaw(None, f"the ZIP directory cannot be read ({error}), so the file is searched for records")
        yield from read_records(file.read_at)
        return
    if not members:
        yield Flaw(None, "the ZIP file holds no WARC or ARC")
    for member in members:
        for item in _read_member(file, package, member, growth, nesting):
            yield (
                replace(item, cause=f"in {member.filename}: {item.cause}") if isinstance(item, Flaw) else item
            )


def _read_member(
    file: _Part, package: ZipFile, member: ZipInfo, growth: float, nesting: int
) -> Iterator[Record | Flaw]:
    entry = file.read_at(max(0, member.header_offset), _ZIP_ENTRY.size)
    if member.compress_type == ZIP_STORED and entry.startswith(_ZIP_MAGIC) and len(entry) == _ZIP_ENTRY.size:
        start = max(0, member.header_offset) + _ZIP_ENTRY.size + sum(_ZIP_ENTRY.unpack(entry))
        for item in _read(file.part(start, member.compress_size), growth, nesting):
            if isinstance(item, Record):
                item.offset, item.end = start + item.offset, start + item.end
            yield item
        return
    room = growth * member.compress_size
    with TemporaryFile() as copy:
        try:
            with package.open(member) as packed:
                while data := packed.read1(OUTPUT_STEP):  # type: ignore[attr-defined]
                    copy.write(data)
                    if copy.tell() > room:
                        raise ValueError(f"it grows more than {MAX_EXPANSION:,} times")
        except _ZIP_ERRORS as error:
            yield Flaw(
                copy.tell(), f"it cannot be unpacked further ({error})", bool(getattr(error, "errno", 0))
            )
        copy.flush()
        for item in _read(_Part.of(copy), room / max(1, copy.tell()), nesting):
            if isinstance(item, Record):
                item.offset = item.end = member.header_offset
            yield item


def _warcs_in(package: ZipFile) -> list[ZipInfo]:
    return [
        member
        for member in package.infolist()
        if member.file_size
        and (member.filename.startswith("archive/") or _NAME.search(member.filename))
        and not member.filename.startswith("__MACOSX/")  # what the Finder adds for each file
    ]
