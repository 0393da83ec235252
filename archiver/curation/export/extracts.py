"""Scratch WARCs that an export reads in place of a file of the collection."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import BinaryIO

from archiver.collection.warc.reader import Damage, Record, read_records, record_at, record_before

COPY_SIZE = 1 << 20
MAX_REQUEST = 64 << 20


def records_of(file: BinaryIO, offset: int) -> Iterator[Record | Damage]:
    """A capture in one of our WARCs, with its request and its metadata. All three must be readable."""
    if not (before := record_before(file, offset) or record_before(file, offset, MAX_REQUEST)):
        yield Damage(offset, offset, "the record before a capture cannot be read")
    elif before.kind == "request":
        yield before
    for record in islice(read_records(file, offset), 2):
        if record.offset == offset or isinstance(record, Damage) or record.kind == "metadata":
            yield record


def copied(file: BinaryIO, offsets: Iterable[int]) -> Iterator[bytes]:
    """One of our WARCs with only these captures, each with its request and its metadata."""
    spans = [(0, warcinfo.end)] if (warcinfo := record_at(file, 0)) else []
    for offset in sorted(offsets):
        if response := record_at(file, offset):
            before, after = record_before(file, offset), record_at(file, response.end)
            start = before.offset if before and before.kind == "request" else offset
            spans.append((start, after.end if after and after.kind == "metadata" else response.end))
    for start, end in spans:
        for position in range(start, end, COPY_SIZE):
            yield os.pread(file.fileno(), min(COPY_SIZE, end - position), position)
