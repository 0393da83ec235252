"""The records of a WARC or an ARC, with every stretch of bytes that is not one named as damage."""

import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import IO

from archiver.collection.warc.foreign.blocks import joined
from archiver.collection.warc.foreign.dates import likely_date, stated_date
from archiver.collection.warc.foreign.headers import (
    MAX_ARC_LINE,
    MAX_HEADER,
    Header,
    find_header,
    parse_header,
    starts_record,
)
from archiver.collection.warc.foreign.packings import Read
from archiver.collection.warc.foreign.stretches import SEARCH_STEP, Stretch, read_stretches
from archiver.collection.warc.record import Record

MAX_BLOCK = 64 << 20  # of a larger block, the rest is read when it is asked for
USUAL_HEADER = 2048
MAX_GAP = 8  # blank bytes between records; with more, a wrong length may have landed inside a page

_BLANKS = re.compile(rb"(?:\xef\xbb\xbf)?\s*+")


@dataclass(frozen=True)
class Flaw:
    offset: int | None
    cause: str
    is_of_system: bool = False  # a failing or full disk, so the file itself may be sound


def read_records(file: Read) -> Iterator[Record | Flaw]:
    items = _read_items(file)
    yield next(items, Flaw(0, "the file is empty"))
    yield from items


def _read_items(file: Read) -> Iterator[Record | Flaw]:
    scanner = _Scanner()
    for stretch in read_stretches(file):
        if isinstance(stretch, Stretch):
            yield from scanner.scan(stretch)
        else:
            yield Flaw(*stretch)


class _Scanner:
    def __init__(self) -> None:
        self._micros: int | None = None  # the last valid date

    def scan(self, stretch: Stretch) -> Iterator[Record | Flaw]:
        position, header = _header_at(stretch, 0)
        while header or stretch.read(position, 1):
            if header:
                position, header = yield from self._read_record(stretch, position, header)
                continue
            is_cut = starts_record(stretch.read(position, MAX_ARC_LINE))
            following = _next_start(stretch, position + 1)
            if not _ends_in_fault(stretch, following):
                cause = (
                    "the record's header is cut off" if is_cut else "these bytes are no WARC or ARC record"
                )
                yield _flaw(stretch, position, cause)
            position, header = _header_at(stretch, following)

    def _read_record(
        self, stretch: Stretch, position: int, header: Header
    ) -> Generator[Record | Flaw, None, tuple[int, Header | None]]:
        """Returns the position and the header of what follows."""
        start, length = position + header.size, header.length
        end = start + (length or 0)
        block = stretch.read(start, min(end - start, MAX_BLOCK))
        following, next_header = _header_at(stretch, end)
        fits = length is not None and bool(next_header or _is_end(stretch, end, following))
        is_terminated = length is not None and stretch.read(end, len(header.terminator)) == header.terminator
        if not (fits and is_terminated and following - end <= MAX_GAP):
            found = _next_start(stretch, start)
            # A block that is whole may be closed sloppily, or followed by damage, which is named there.
            if found < end or not (fits or is_terminated):
                block = stretch.read(start, min(found - start, MAX_BLOCK))
                if found < end:
                    header.fields.setdefault("warc-truncated", "unspecified")
                if not _ends_in_fault(stretch, found):
                    yield _flaw(stretch, position, _wrong_length(stretch, length, end, found))
                end = found
                following, next_header = _header_at(stretch, found)
        if position == 0 and stretch.is_corrupt and not next_header:
            return following, None  # its own checksum says that this record is not as it was written
        if (micros := stated_date(date := header.fields.get("warc-date", ""))) is None:
            micros, source = likely_date(date, block, self._micros)
            yield _flaw(stretch, position, f"the record has no valid date, and takes {source}")
        else:
            self._micros = micros
        if not header.fields["warc-type"]:
            yield _flaw(stretch, position, "the record has no WARC-Type")
        offset = stretch.locate(position)[0]
        whole = _whole_block(stretch, block, start, end)
        yield Record(offset, stretch.end_at(following), header.fields, micros, whole)
        return following, next_header


def _whole_block(stretch: Stretch, first: bytes, start: int, end: int) -> IO[bytes]:
    if len(first) < MAX_BLOCK:
        return BytesIO(first)
    own, rest = stretch.reopened(), start + len(first)
    return joined(first, lambda position, size: own.read(rest + position, size), end - rest)


def _header_at(stretch: Stretch, position: int) -> tuple[int, Header | None]:
    """The first position from here on that is not blank, and the header there if there is one."""
    data = stretch.read(position, USUAL_HEADER)
    while (blanks := _BLANKS.match(data)) and blanks.end():
        position += blanks.end()
        data = stretch.read(position, USUAL_HEADER)
    header = parse_header(data)
    if not header and len(data) == USUAL_HEADER:
        header = parse_header(stretch.read(position, MAX_HEADER))
    return position, header


def _next_start(stretch: Stretch, position: int) -> int:
    """Where the next record starts, or else where the stretch ends."""
    overlap = 2 * MAX_ARC_LINE
    while True:
        data = stretch.read(position, SEARCH_STEP + overlap)
        found, is_last = find_header(data), len(data) < SEARCH_STEP + overlap
        if found is not None and (is_last or found < SEARCH_STEP):
            return position + found
        if is_last:
            return position + len(data)
        position += SEARCH_STEP


def _is_end(stretch: Stretch, end: int, following: int) -> bool:
    """Whether a block that ends at `end` is all there, with nothing after it."""
    return not stretch.read(following, 1) and bool(stretch.read(end - 1, 1))


def _ends_in_fault(stretch: Stretch, position: int) -> bool:
    """If so, what is amiss just before `position` is named with that fault, and not a second time."""
    return not stretch.read(position, 1) and bool(stretch.fault)


def _wrong_length(stretch: Stretch, length: int | None, end: int, found: int) -> str:
    if length is None:
        return "the record states no valid length"
    if found < end and not stretch.read(found, 1):
        return f"the record is cut off {end - found:,} bytes before its stated end"
    return f"the record does not end where its length of {length:,} says"


def _flaw(stretch: Stretch, position: int, cause: str) -> Flaw:
    offset, within = stretch.locate(position)
    return Flaw(offset, f"{cause} (at byte {within:,} of the data unpacked from here)" if within else cause)
