"""One response, stored and digested while it arrives."""

import contextlib
import hashlib
import io
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

from archiver.web.http.digests import label
from archiver.web.http.exchange import Truncation
from archiver.web.http.framing import BodyParser, HeadParser
from archiver.web.http.head import Head

MAX_IN_MEMORY = 512 << 10

Wanted = Callable[[Head], bool]


class Recording:
    """`max_size` counts the body as sent; 0 is no limit. `head` and `body` come with the head's end."""

    def __init__(self, method: str, max_size: int, wanted: Wanted | None, spool_dir: Path) -> None:
        self._method, self._max_size, self._wanted, self._spool_dir = method, max_size, wanted, spool_dir
        self._head_parser = HeadParser()
        self._block = hashlib.sha1(usedforsecurity=False)
        self._payload = hashlib.sha1(usedforsecurity=False)
        self.head: Head | None = None
        self.body: BodyParser | None = None
        self.file: IO[bytes] = io.BytesIO()
        self.size = 0
        self.truncated: Truncation | None = None
        self.unwanted = False

    def feed(self, data: bytes) -> None:
        """Raises BadResponse, or OSError when the spool cannot be written."""
        if self.body is None:
            self.head = head = self._head_parser.feed(data)
            if head is None:
                return
            self.body = BodyParser(head, self._method)
            data = bytes(self._head_parser.data)
            self._store(data[: head.size])
            data = data[head.size :]
            if self._wanted and not self.body.done and not self._wanted(head):
                self.truncated, self.unwanted = "unspecified", True
                return
        if self._max_size and self.body.size + len(data) > self._max_size:
            data, self.truncated = data[: self._max_size - self.body.size], "length"
        self._store(data)
        self._payload.update(self.body.feed(data))

    @property
    def block_digest(self) -> str:
        return label(self._block.digest())

    @property
    def payload_digest(self) -> str:
        return label(self._payload.digest())

    def has_plain_framing(self) -> bool:
        assert self.head and self.body
        self.file.seek(0)
        head = self.file.read(self.head.size)
        self.file.seek(0)
        return head.startswith(b"HTTP/") and head.endswith(b"\r\n\r\n") and self.body.is_plain

    def discard(self) -> None:
        with contextlib.suppress(OSError):  # closing flushes, which fails again on a full disk
            self.file.close()

    def _store(self, data: bytes) -> None:
        self.size += len(data)
        if self.size > MAX_IN_MEMORY and isinstance(memory := self.file, io.BytesIO):
            self.file = tempfile.TemporaryFile(dir=self._spool_dir)  # noqa: SIM115 (the Exchange takes it)
            self.file.write(memory.getvalue())
        self.file.write(data)
        self._block.update(data)
