"""Has warcio write records as they are given, each as a gzip member."""

import hashlib
from typing import BinaryIO

from isal import isal_zlib
from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

Fields = list[tuple[str, str]]

GZIP = 31  # zlib's `wbits` for a gzip member
_LEVEL = 2
_BUFFER_SIZE = 1 << 18


class Header(StatusAndHeaders):  # type: ignore[misc]
    """warcio's own would convert every field, and join them one by one."""

    def __init__(self, fields: Fields) -> None:
        self.headers = fields

    def to_bytes(self, filter_func: None = None, encoding: str = "utf-8") -> bytes:
        return "\r\n".join(["WARC/1.1", *map(": ".join, self.headers), "\r\n"]).encode(encoding)


class RawWriter(WARCWriter):  # type: ignore[misc]
    def ensure_digest(self, record: ArcWarcRecord, block: bool = True, payload: bool = True) -> None:
        """Records come with their digests. warcio would take a whole raw block for the payload."""


class GzipMembers:
    """warcio's output, compressed by isal. warcio flushes after each record, which ends the member."""

    def __init__(self, file: BinaryIO) -> None:
        self.length = 0
        self.hash = hashlib.sha256()
        self._file = file
        self._plain = bytearray()
        self._packed = bytearray()
        self._stream: isal_zlib.Compress | None = None  # for a record that outgrew the buffer

    def write(self, data: bytes) -> None:
        self._plain += data
        if len(self._plain) >= _BUFFER_SIZE:
            self._stream = self._stream or isal_zlib.compressobj(_LEVEL, wbits=GZIP)
            self._emit(self._stream.compress(self._plain))
            self.drain()

    def flush(self) -> None:
        if self._stream:
            self._emit(self._stream.compress(self._plain) + self._stream.flush())
            self._stream = None
        else:
            self._emit(isal_zlib.compress(self._plain, _LEVEL, GZIP))

    def drain(self) -> None:
        packed, self._packed = self._packed, bytearray()
        self._file.write(packed)
        self.hash.update(packed)

    def _emit(self, packed: bytes) -> None:
        self._plain.clear()
        self._packed += packed
        self.length += len(packed)
