"""Blocks that are read as they are needed."""

import io
import os
from typing import IO

from archiver.collection.warc.foreign.packings import Read


class _Joined(io.RawIOBase):
    def __init__(self, start: bytes, rest: Read, size: int) -> None:
        self._start, self._rest, self._size, self._position = start, rest, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        at = self._position
        if (size := min(len(buffer), self._size - at)) <= 0:
            return 0
        data = self._start[at : at + size] or self._rest(at - len(self._start), size)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def joined(start: bytes, rest: Read, rest_size: int) -> IO[bytes]:
    return io.BufferedReader(_Joined(start, rest, len(start) + rest_size))


def with_head(head: bytes, body: IO[bytes]) -> IO[bytes]:
    def read(position: int, size: int) -> bytes:
        body.seek(position)
        return body.read(size)

    return joined(head, read, size_of(body))


def size_of(block: IO[bytes]) -> int:
    """Leaves the block at its start."""
    size = block.seek(0, os.SEEK_END)
    block.seek(0)
    return size
