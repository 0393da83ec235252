"""The last steps in the life of an open WARC. The caller holds its lock.

The rename comes last. Until then the WARC counts as open, and recovery does all of this again.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, BinaryIO, NamedTuple

from archiver.collection.indexes.captures import read_captures
from archiver.collection.indexes.links import LinkWriter
from archiver.collection.indexes.sorting import SortedLines
from archiver.collection.layout import Collection
from archiver.collection.warc.fixity import record_checksum, sha256_of
from archiver.collection.warc.moves import read_moves
from archiver.collection.warc.reader import Damage, Record, read_records
from archiver.files import sync_folder


class Derived(NamedTuple):
    """What the index and link records say of one capture."""

    line: bytes
    lines_for_304: list[bytes]
    source: tuple[str, int]
    links: Sequence[tuple[Any, ...]]  # the fields of each Link: plain tuples are far quicker to pickle
    is_rendering: bool


def derive(collection: Collection, warc: str, records: Iterable[Record | Damage]) -> Iterator[Derived]:
    moves = read_moves(collection, warc)
    for capture in read_captures(records):
        lines = capture.index_line(warc), capture.lines_for_304(moves)
        yield Derived(*lines, capture.link_source, list(map(tuple, capture.links())), capture.is_rendering)


def rebuild(
    collection: Collection, warc: str, file: BinaryIO, full_length: int, is_damaged: bool = False
) -> int:
    """Write the index and link records of every readable capture, and return how many there are.

    `full_length` is the length that the WARC has if nothing is lost.
    """
    return write_derived(
        collection, warc, derive(collection, warc, read_records(file)), full_length, is_damaged
    )


def write_derived(
    collection: Collection, warc: str, captures: Iterable[Derived], full_length: int, is_damaged: bool = False
) -> int:
    count = 0
    with (
        closing(SortedLines(collection.indexes)) as index,
        closing(SortedLines(collection.indexes)) as index_304,
        closing(LinkWriter(collection.links_path(warc))) as links,
    ):
        for capture in captures:
            index.add(capture.line)
            links.add(*capture.source, capture.links)
            for line in capture.lines_for_304:
                index_304.add(line)
            count += not capture.is_rendering
        index.publish(collection.index_path(warc))
        if index_304:
            index_304.publish(collection.index_304_path(warc))
        else:
            collection.index_304_path(warc).unlink(missing_ok=True)
        links.publish(warc, full_length, is_damaged)
    return count


def mark_sealed(collection: Collection, warc: str, file: BinaryIO) -> None:
    os.fsync(file.fileno())
    collection.open_path(warc).rename(collection.warc_path(warc))
    sync_folder(collection.archive)


def cut_and_seal(collection: Collection, warc: str, file: BinaryIO, length: int) -> int:
    """Seal the first `length` bytes and return how many captures they hold. With 0, remove the WARC."""
    if not length:
        for path in (*collection.derived_paths(warc), collection.open_path(warc)):
            if path.exists():
                path.unlink()
                sync_folder(path.parent)
        return 0
    file.truncate(length)
    count = rebuild(collection, warc, file, length)
    record_checksum(collection, warc, sha256_of(collection.open_path(warc)))
    mark_sealed(collection, warc, file)
    return count
