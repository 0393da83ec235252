"""crawl.log: a line of Heritrix's twelve fields for every URL that the crawl has dealt with."""

import fcntl
import os
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from archiver.collection.times import iso_date, parse_date, timestamp, to_micros
from archiver.collection.warc.text import one_word
from archiver.files import WholeWrites, sync_folder
from archiver.frontier import reasons

FIELDS = 12
RENDER_CODES = (str(reasons.RENDERED), str(reasons.STATUS[reasons.UNRENDERED]))


class LogLine(NamedTuple):
    """Times are seconds since the epoch, and durations seconds."""

    time: float
    status: int
    size: int | None
    url: str
    hop_path: str
    via: str
    mime: str
    worker: int
    started: float | None
    duration: float | None
    digest: str
    seed: str
    annotations: tuple[str, ...]


def format_line(
    *,
    time: float,
    status: int,
    url: str,
    size: int | None = None,
    hop_path: str | None = None,
    via: str | None = None,
    mime: str | None = None,
    worker: int = 0,
    started: float | None = None,
    duration: float | None = None,
    digest: str | None = None,
    seed: str | None = None,
    annotations: Iterable[str] = (),
) -> str:
    """One line, with its line break."""
    fetch = None
    if started is not None:
        micros = to_micros(started)
        fetch = f"{timestamp(micros)}{micros // 1000 % 1000:03d}+{round((duration or 0) * 1000)}"
    fields = (
        iso_date(to_micros(time))[:-4] + "Z",
        str(status),
        None if size is None else str(size),
        url,
        hop_path,
        via,
        mime,
        f"#{worker:03d}",
        fetch,
        digest,
        seed,
        ",".join([note.replace(",", "%2C") for note in annotations if note]),
    )
    return " ".join([one_word(field) if field else "-" for field in fields]) + "\n"


def parse_line(line: str) -> LogLine | None:
    """None for a line that was torn by a crash, or is no log line."""
    try:
        time, status, size, url, hop_path, via, mime, worker, fetch, digest, seed, notes = (
            "" if field == "-" else field for field in line.split()
        )
        stamp, _, millis = fetch.partition("+")
        return LogLine(
            time=parse_date(time) / 1e6,
            status=int(status),
            size=int(size) if size else None,
            url=url,
            hop_path=hop_path,
            via=via,
            mime=mime,
            worker=int(worker.removeprefix("#")),
            started=parse_date(f"{stamp[:8]}T{stamp[8:14]}.{stamp[14:]}") / 1e6 if stamp else None,
            duration=int(millis) / 1000 if millis else None,
            digest=digest,
            seed=seed,
            annotations=tuple(notes.split(",")) if notes else (),
        )
    except ValueError:
        return None


def read_fields(path: Path) -> Iterator[list[str]]:
    """The fields of each line about a fetch, as text: `parse_line` would slow a pass down with its dates."""
    return (fields for fields in read_all(path) if fields[1] not in RENDER_CODES)


def read_renders(path: Path) -> Iterator[list[str]]:
    return (fields for fields in read_all(path) if fields[1] in RENDER_CODES)


def read_all(path: Path) -> Iterator[list[str]]:
    with suppress(FileNotFoundError), path.open(encoding="ascii", errors="replace") as log:
        for line in log:
            fields = line.split()
            if len(fields) == FIELDS and line[-1] == "\n" and fields[1].removeprefix("-").isdigit():
                yield fields


class CrawlLog:
    """The log file, which the threads and processes of one crawl share."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = WholeWrites(path, "a+")
        self._thread_lock = threading.Lock()  # flock does not tell threads apart
        sync_folder(path.parent)

    def size(self) -> int:
        """An offset that no later append will start before."""
        with self._locked() as size:
            return size

    def append(self, text: str) -> None:
        """Add whole lines: all of them or, if the disk fills, none."""
        if text:
            with self._locked() as size:
                self._write(self._line_break(size) + text.encode(), size)

    def restore(self, text: str, since: int) -> None:
        """Finish an append that a crash may have cut short. `since` is the size from before it."""
        missing = Counter(line + b"\n" for line in text.encode().splitlines())
        with self._locked() as size, self._path.open("rb") as log:
            log.seek(since)
            last = b"\n"
            for last in log:
                if last in missing:
                    missing[last] -= 1
            lines = list(missing.elements())
            torn = next((line for line in lines if line.startswith(last)), None)
            if torn and not last.endswith(b"\n"):
                lines.remove(torn)
                self._write(torn.removeprefix(last) + b"".join(lines), size)
            elif lines:
                self._write(self._line_break(size) + b"".join(lines), size)

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def _locked(self) -> Iterator[int]:
        """Keep other writers out, and give the file's size."""
        with self._thread_lock:
            fcntl.flock(self._file, fcntl.LOCK_EX)
            try:
                yield os.fstat(self._file.fileno()).st_size
            finally:
                fcntl.flock(self._file, fcntl.LOCK_UN)

    def _line_break(self, size: int) -> bytes:
        return b"\n" if size and os.pread(self._file.fileno(), 1, size - 1) != b"\n" else b""

    def _write(self, data: bytes, size: int) -> None:
        try:
            self._file.write(data)
        except OSError:
            self._file.truncate(size)
            raise
