"""Searches a folder of CDXJ files where they lie, while a crawl adds to it."""

import heapq
import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple, Self

from archiver.collection.layout import INDEX
from archiver.curation.replay.records import Place

MERGED_FROM = 20  # files; fewer are searched fast enough one by one
MERGED_AT_ONCE = 200
SETTLED_SECONDS = 3  # two changes within one tick of a file system's clock leave the same time
_READ_SIZE = 1 << 15

Stamp = tuple[Path, int, int]  # a file, its size and its time


class IndexLine(NamedTuple):
    key: str
    timestamp: str
    fields: dict[str, str]

    @classmethod
    def parse(cls, line: bytes) -> Self:
        key, timestamp, fields = line.decode().split(" ", 2)
        capture = cls(key, timestamp, json.loads(fields))
        if not (capture.url and capture.place().warc and timestamp.isdigit()):
            raise ValueError("not an index line")
        return capture

    @property
    def url(self) -> str:
        return self.fields["url"]

    @property
    def status(self) -> str:
        return self.fields.get("status", "")

    @property
    def digest(self) -> str:
        return self.fields.get("digest", "")

    @property
    def is_revisit(self) -> bool:
        return self.fields.get("mime") == "warc/revisit"

    def place(self, prefix: str = "") -> Place:
        warc, offset, length = (self.fields[prefix + name] for name in ("filename", "offset", "length"))
        return Place(warc, int(offset), int(length))

    def line(self, **changes: str) -> bytes:
        return f"{self.key} {self.timestamp} {json.dumps(self.fields | changes)}\n".encode()


class Index:
    """Safe for threads."""

    def __init__(self, folder: Path, patterns: Sequence[str] = (f"*{INDEX}",)) -> None:
        self._folder, self._patterns = folder, patterns
        self._lock = threading.Lock()
        self._listed_at: int | None = None
        self._single: list[Stamp] = []
        self._merged: dict[frozenset[Stamp], IO[bytes]] = {}

    def between(self, start: str, end: str) -> Iterator[IndexLine]:
        """In order, from key `start` up to key `end`. `archiver verify` reports the lines that it skips."""
        single, merged = self._files()
        bounds = start.encode(), end.encode()
        runs = [_lines(path, *bounds) for path, _, _ in single] + [_lines(file, *bounds) for file in merged]
        for line in heapq.merge(*runs):
            with suppress(ValueError, LookupError, TypeError):
                yield IndexLine.parse(line)

    def of(self, key: str) -> Iterator[IndexLine]:
        return self.between(key + " ", key + "!")

    def merge(self) -> None:
        """Joins many files into few temporary ones, as far as there is room. Searches go on meanwhile."""
        with suppress(OSError, subprocess.CalledProcessError):
            while len(batch := list(islice(self._files()[0], MERGED_AT_ONCE))) >= MERGED_FROM:
                if sum(size for _, size, _ in batch) > shutil.disk_usage(tempfile.gettempdir()).free // 4:
                    return
                file = tempfile.TemporaryFile()  # noqa: SIM115
                subprocess.run(
                    ["sort", "-m", f"--batch-size={MERGED_AT_ONCE}", *(path for path, _, _ in batch)],
                    env=os.environ | {"LC_ALL": "C"},
                    stdout=file,
                    stderr=subprocess.DEVNULL,
                    check=True,
                )
                with self._lock:
                    self._merged[frozenset(batch)], self._listed_at = file, None

    def _files(self) -> tuple[list[Stamp], list[IO[bytes]]]:
        """An index is only ever replaced by renaming, which the folder's time shows."""
        with self._lock:
            try:
                changed = self._folder.stat().st_mtime_ns
            except FileNotFoundError:  # a copy may have left an empty folder out
                return [], []
            if changed != self._listed_at:
                self._listed_at = changed if abs(time.time() - changed / 1e9) > SETTLED_SECONDS else None
                stamps = set(_stamps(self._folder, self._patterns))
                self._merged = {parts: file for parts, file in self._merged.items() if parts <= stamps}
                self._single = sorted(stamps.difference(*self._merged))
            return self._single, list(self._merged.values())


def _stamps(folder: Path, patterns: Sequence[str]) -> Iterator[Stamp]:
    for path in chain(*map(folder.glob, patterns)):
        with suppress(FileNotFoundError):
            status = path.stat()
            yield path, status.st_size, status.st_mtime_ns


def _lines(source: Path | IO[bytes], start: bytes, end: bytes) -> Iterator[bytes]:
    """No file stays open between reads, since a search may run over more files than can be open."""
    while batch := _batch(source, start, end):
        yield from batch
        start = batch[-1] + b"\0"


def _batch(source: Path | IO[bytes], start: bytes, end: bytes) -> list[bytes]:
    if not isinstance(source, Path):
        return _search(source.fileno(), start, end)
    try:
        with source.open("rb", buffering=0) as file:
            return _search(file.fileno(), start, end)
    except FileNotFoundError:
        return []


def _search(descriptor: int, start: bytes, end: bytes) -> list[bytes]:
    """The first few lines in a range, by bisection."""
    low, high = 0, os.fstat(descriptor).st_size
    while high - low > 1024:
        middle = (low + high) // 2
        line = next(_read_lines(descriptor, middle, 1024), start)
        low, high = (middle, high) if line < start else (low, middle)
    found, size = [], 0
    for line in _read_lines(descriptor, low, _READ_SIZE >> 3):
        if line >= end or size > _READ_SIZE:
            break
        if line >= start:
            found.append(line)
            size += len(line)
    return found


def _read_lines(descriptor: int, offset: int, step: int) -> Iterator[bytes]:
    """Whole lines after `offset`, without their ends. Threads share a descriptor, so it never seeks."""
    rest, skip = b"", offset > 0
    while data := os.pread(descriptor, max(step, len(rest)), offset):
        offset += len(data)
        *lines, rest = (rest + data).split(b"\n")
        yield from lines[skip:]
        skip = skip and not lines
