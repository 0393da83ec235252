"""Opens a user's file, packed or not."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from archiver.errors import ArchiverError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_UNPACKERS: dict[tuple[bytes, ...], Callable[[Any], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\0",): lzma.open,
    (b"\x28\xb5\x2f\xfd",): zstd.open,
}


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    """The bytes of a plain, gzip, bzip2, xz or Zstandard file. A failure to read is an ArchiverError."""
    try:
        with path.open("rb") as file:
            start = file.peek(8)
            unpack = next((unpack for marks, unpack in _UNPACKERS.items() if start.startswith(marks)), None)
            yield io.BufferedReader(unpack(file)) if unpack else file
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise ArchiverError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
