"""The two ways in which archives are compressed: as gzip members, and as Zstandard frames."""

import sys
from collections.abc import Callable, Generator
from functools import partial
from typing import NamedTuple, cast

from isal import igzip_lib

from archiver.collection.warc.foreign.headers import MAX_ARC_LINE

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Read = Callable[[int, int], bytes]  # (offset, size) -> bytes, fewer only at the end
# The data of one member, in pieces that are not empty. Returns its end, and its fault if any.
Pieces = Generator[bytes, None, tuple[int, str]]

INPUT_STEP = 1 << 15
OUTPUT_STEP = 1 << 18
MAX_DICTIONARY = 32 << 20  # the specification of .warc.zst asks for 8 MiB

CUT_OFF = "the file ends inside its {} data"
CORRUPT = "the {} data is corrupt"

_FRAME = b"\x28\xb5\x2f\xfd"
_DICTIONARY_FRAME = b"\x5d\x2a\x4d\x18"
_SKIPPABLE_FRAMES = tuple(bytes([first]) + b"\x2a\x4d\x18" for first in range(0x50, 0x60))
_IsalError = cast(type[Exception], igzip_lib.IsalError)  # its type stubs take the class for an instance


class Packing(NamedTuple):
    name: str
    magic: bytes  # that each member starts with
    unpack: Callable[[Read, int], Pieces]
    start: int = 0  # of the first member


def packing_of(file: Read) -> Packing | None:
    """By the file's first bytes."""
    start = file(0, 4)
    if start.startswith((_FRAME, *_SKIPPABLE_FRAMES)):
        return Packing("Zstandard", _FRAME, partial(_unpack_zstd, _dictionary(file)), _skip_frames(file, 0))
    return GZIP if start.startswith(GZIP.magic) else None


def _unpack_gzip(file: Read, offset: int) -> Pieces:
    given, failed_at = 0, None
    while True:
        inflater, position, made = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP), offset, 0
        packed, pending = b"", b""
        try:
            while not inflater.eof:
                if is_hungry := inflater.needs_input:
                    is_careful = failed_at is not None and position >= failed_at
                    if not (packed := file(position, 8 if is_careful else INPUT_STEP)):
                        break
                    position += len(packed)
                data = inflater.decompress(packed if is_hungry else b"", OUTPUT_STEP)
                pending += data[max(0, given - made) :]
                made += len(data)
                if len(pending) >= MAX_ARC_LINE:  # enough to tell whether a record starts here
                    given, piece, pending = made, pending, b""
                    yield piece
            fault = "" if inflater.eof else CUT_OFF
        except _IsalError:
            if failed_at is None:  # the failing step took its output with it: take it again in small steps
                failed_at = position - len(packed)
                continue
            fault = CORRUPT
        if pending:
            yield pending
        return position - len(inflater.unused_data), fault


GZIP = Packing("gzip", b"\x1f\x8b\x08", _unpack_gzip)


def _unpack_zstd(dictionary: zstd.ZstdDict | None, file: Read, offset: int) -> Pieces:
    position, pending = offset, b""
    try:
        frame = zstd.ZstdDecompressor(dictionary)
        while not frame.eof:
            packed = file(position, INPUT_STEP) if frame.needs_input else b""
            if frame.needs_input and not packed:
                break
            position += len(packed)
            pending += frame.decompress(packed, OUTPUT_STEP)
            if len(pending) >= MAX_ARC_LINE:
                yield pending
                pending = b""
        ending = (_skip_frames(file, position - len(frame.unused_data)), "" if frame.eof else CUT_OFF)
    except zstd.ZstdError:
        ending = (position, CORRUPT)
    if pending:
        yield pending
    return ending


def _dictionary(file: Read) -> zstd.ZstdDict | None:
    """It may be compressed itself. Without it, the frames that need it are found corrupt."""
    if file(0, 4) != _DICTIONARY_FRAME:
        return None
    data = file(8, min(int.from_bytes(file(4, 4), "little"), MAX_DICTIONARY))
    try:
        is_packed = data.startswith(_FRAME)
        return zstd.ZstdDict(zstd.ZstdDecompressor().decompress(data, MAX_DICTIONARY) if is_packed else data)
    except (zstd.ZstdError, ValueError):
        return None


def _skip_frames(file: Read, offset: int) -> int:
    """Past the whole frames here that hold no records."""
    while (header := file(offset, 8)).startswith(_SKIPPABLE_FRAMES):
        end = offset + 8 + int.from_bytes(header[4:], "little")
        if not file(end - 1, 1):
            break
        offset = end
    return offset
