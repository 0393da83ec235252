"""Scratch WARCs that an export reads in place of a file of the collection."""

import os
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from archiver.collection.warc.reader import record_at, record_before

COPY_SIZE = 1 << 20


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
