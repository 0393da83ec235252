"""Undoing gzip, deflate, br and zstd, within a limit, keeping whatever a damaged stream still gives."""

import sys
from collections.abc import Callable
from io import BytesIO
from typing import NamedTuple, Protocol, cast

import brotli
from isal import igzip_lib

from archiver.web.http.sniff import GZIP_MAGIC, is_text

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

INPUT_STEP = 8 * 1024
OUTPUT_STEP = 1024 * 1024
MAX_MEMBERS = 20_000
MAX_ZSTD_WINDOW_LOG = 25  # 32 MiB; browsers stop at 8 MiB

CUT = "body-limit"
DAMAGED = "coding-damaged"
ABSENT = "coding-absent"

# isal's type stubs take its error class for an instance.
_ERRORS = (cast(type[Exception], igzip_lib.IsalError), brotli.error, zstd.ZstdError)


class Body(NamedTuple):
    data: bytes
    notes: tuple[str, ...] = ()


class _Decoder(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


class _Brotli:
    unused_data = b""

    def __init__(self) -> None:
        self._decoder = brotli.Decompressor()
        self.eof = False
        self.needs_input = True

    def decompress(self, data: bytes, max_length: int, /) -> bytes:
        output: bytes = self._decoder.process(data, output_buffer_limit=max_length)
        self.eof = self._decoder.is_finished()
        self.needs_input = not output and self._decoder.can_accept_more_data()
        return output


def _gzip_or_deflate(data: bytes) -> _Decoder:
    """Servers mix up the three wrappings, so the first bytes decide."""
    if data.startswith(GZIP_MAGIC):
        return igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
    if data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0:
        return igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_ZLIB)
    return igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_DEFLATE)


def _zstd(_: bytes) -> _Decoder:
    return zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: MAX_ZSTD_WINDOW_LOG})


DECODERS: dict[str, Callable[[bytes], _Decoder]] = {
    "gzip": _gzip_or_deflate,
    "x-gzip": _gzip_or_deflate,
    "deflate": _gzip_or_deflate,
    "br": lambda _: _Brotli(),
    "zstd": _zstd,
}


class _CorruptError(Exception):
    def __init__(self, offset: int) -> None:
        self.offset = offset


def decode(data: bytes, coding: str, limit: int) -> Body:
    """At most `limit` bytes of `data` with `coding`, one of DECODERS, undone."""
    if not data:
        return Body(data)
    output, careful_from, note = BytesIO(), len(data), DAMAGED
    for _ in range(2):
        try:
            note = _decode_into(output, data, coding, limit, careful_from)
            break
        except _CorruptError as error:
            if careful_from < len(data):
                break
            # The failing step took its output with it. Go again, and take that step byte by byte.
            output, careful_from = BytesIO(), error.offset
    # Plain text can pass for a damaged stream, or for an empty one: in br, that is the one byte ";".
    is_empty = not output.tell()
    if (note == DAMAGED and is_empty) or ((note == DAMAGED or is_empty) and len(data) > 1 and is_text(data)):
        return Body(data, (ABSENT,))
    output.truncate(min(limit, output.tell()))
    return Body(output.getvalue(), (note,) if note else ())


def _decode_into(output: BytesIO, data: bytes, coding: str, limit: int, careful_from: int) -> str:
    """Returns the note that the outcome calls for, if any."""
    offset = 0
    for _ in range(MAX_MEMBERS):
        decoder = DECODERS[coding](data)
        while not decoder.eof:
            piece = b""
            if decoder.needs_input:
                piece = data[offset : offset + (INPUT_STEP if offset < careful_from else 1)]
                if not piece:
                    return DAMAGED
                offset += len(piece)
            try:
                output.write(decoder.decompress(piece, min(OUTPUT_STEP, limit + 1)))
            except _ERRORS:
                raise _CorruptError(max(0, offset - INPUT_STEP)) from None
            if output.tell() > limit:
                return CUT
        offset -= len(decoder.unused_data)
        # Another gzip member or zstd frame may follow. Anything else is padding, which browsers ignore.
        if not (offset < len(data) if coding == "zstd" else data.startswith(GZIP_MAGIC, offset)):
            return ""
    return CUT
