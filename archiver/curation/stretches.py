"""Reads one WARC on all cores, a stretch at a time, and gives what one reader would have found."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from archiver.collection.layout import is_imported
from archiver.collection.warc.foreign.imported import read_imported
from archiver.collection.warc.reader import Damage, Record, find_record, read_records
from archiver.cores import Cores

Result = TypeVar("Result")
Records = Iterator[Record | Damage]
Reading = Callable[[BinaryIO, Records], Result]  # must take all the records

STRETCH_SIZE = 2 << 20
MAX_INFLATED = 32 << 20  # ends a stretch early, which bounds the size of its result


def read_stretches(cores: Cores, path: Path, read: Reading[Result], quick: bool = False) -> Iterator[Result]:
    """What `read` makes of each stretch, in order. A capture's records stay together.

    A worker has to guess where its first record starts, and an archived WARC can mislead it. So a
    stretch counts only if it starts where the one before has ended.
    """
    size, position = path.stat().st_size, 0
    starts = range(0, size or 1, STRETCH_SIZE)
    calls = ((path, read, quick, start, start + STRETCH_SIZE) for start in starts)
    for start, guessed in zip(starts, cores.map(_try_reading, calls), strict=True):
        if guessed and guessed[0] == position:
            _, position, result = guessed
            yield result
        while position < min(limit := start + STRETCH_SIZE, size):
            _, position, result = cores.start(_read, path, read, quick, position, limit, False)()
            yield result


def _try_reading(
    path: Path, read: Reading[Result], quick: bool, start: int, limit: int
) -> tuple[int | None, int, Result] | None:
    """An archived WARC's records may hold anything. An error in our own comes again when they are read."""
    with suppress(Exception) if start else nullcontext():
        return _read(path, read, quick, start, limit, is_guess=start > 0)
    return None


def _read(
    path: Path, read: Reading[Result], quick: bool, start: int, limit: int, is_guess: bool
) -> tuple[int | None, int, Result]:
    """Also returns where the stretch starts and ends."""
    first: int | None = start
    end = path.stat().st_size

    def own_records() -> Records:
        nonlocal first, end
        inflated, offset = 0, find_record(file, start, limit) if is_guess else start
        first = None if is_guess else start
        before: Record | Damage | None = None
        for record in () if offset is None else read_records(file, offset, quick):
            if before and _may_part(before, record):
                first = record.offset if first is None else first
                if before.offset >= limit or inflated > MAX_INFLATED:
                    end = record.offset
                    return
            if first is not None:
                inflated += _length(record)
                yield record
            before = record

    def imported_records() -> Records:
        """Its table says where they start. A capture's metadata is made up, and takes no room."""
        nonlocal end
        inflated = 0
        for record in read_imported(file, start, limit):
            if inflated > MAX_INFLATED and record.end > record.offset:
                end = record.offset
                return
            inflated += _length(record)
            yield record
        end = limit

    with path.open("rb") as file:
        result = read(file, imported_records() if is_imported(path.name) else own_records())
    return first, end, result


def _may_part(before: Record | Damage, after: Record | Damage) -> bool:
    if isinstance(before, Damage) or isinstance(after, Damage):
        return False
    return before.kind != "request" and after.kind != "metadata"


def _length(record: Record | Damage) -> int:
    stated = record.fields.get("content-length", "") if isinstance(record, Record) else ""
    return int(stated) if stated.isdecimal() else 0
