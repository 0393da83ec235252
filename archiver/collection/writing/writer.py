"""Writes one worker's captures into a series of WARCs.

Two sides may run at once, each in its own thread. `write` and `add_links`, which the caller keeps apart,
only append. `sync` and `seal` read a WARC's length, and finish only WARCs that are full and wholly
committed. So a capture's links must be added before the commit that covers it.
"""

import re
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from archiver.collection.indexes.captures import Visit
from archiver.collection.layout import Collection, WarcName, check_crawl_name, new_warc_name, parse_warc_name
from archiver.collection.warc.records import Provenance, RenderingRecords, Revisit, Role
from archiver.collection.writing.open_warc import OpenWarc
from archiver.errors import ArchiverError
from archiver.web.http.exchange import Exchange
from archiver.web.link import Link

__all__ = ["ArchiveWriter", "Position", "Provenance", "Role", "WarcName", "parse_warc_name"]


class Position(NamedTuple):
    """Where a capture ends: the length to commit for its WARC."""

    warc: str
    end: int


class ArchiveWriter:
    def __init__(
        self,
        collection: Collection,
        crawl: str,
        worker: str,
        info: Mapping[str, str],
        max_size: int = 1_000_000_000,
    ) -> None:
        check_crawl_name(crawl)
        if not re.fullmatch(r"[0-9a-f]{8}", worker):
            raise ValueError(f"a worker is named by 8 hexadecimal digits, not {worker!r}")
        self._collection = collection
        self._crawl = crawl
        self._worker = worker
        self._info = info
        self._max_size = max_size
        self._serial = 0
        self._current: OpenWarc | None = None
        self._warcs: dict[str, OpenWarc] = {}
        self._visits: deque[Visit] = deque()
        self._taken: list[Visit] = []
        self._uncataloged: dict[str, tuple[Visit, ...]] = {}
        self._listing = threading.Lock()
        self._finishing = threading.RLock()  # no file is closed while it is synced or sealed
        self._no_writes: str | None = None  # why not
        self._no_syncs: str | None = None

    def write(self, exchange: Exchange, provenance: Provenance, revisit: Revisit | None = None) -> Position:
        """Append a capture. It is safe from a power cut after the next `sync`."""
        return self._append(lambda warc: [warc.write(exchange, provenance, revisit)])

    def write_rendering(self, rendering: RenderingRecords, provenance: Provenance) -> Position:
        """The same for a rendering, with its links."""
        return self._append(lambda warc: warc.write_rendering(rendering, provenance))

    def uncataloged(self, url: str) -> tuple[Visit, ...]:
        """The captures of a URL that the catalog may not have yet."""
        return self._uncataloged.get(url, ())

    def _append(self, write: Callable[[OpenWarc], list[Visit]]) -> Position:
        _refuse(self._no_writes)
        warc = self._current
        try:
            if warc is None or warc.length >= self._max_size:
                warc = self._start_warc()
            for visit in write(warc):
                with self._listing:
                    self._uncataloged[visit.url] = (*self.uncataloged(visit.url), visit)
                self._visits.append(visit)
        except BaseException as error:
            self._spoil(warc, error)
            raise
        return Position(warc.name, warc.length)

    def add_links(self, position: Position, exchange: Exchange, links: Sequence[Link]) -> None:
        _refuse(self._no_writes)
        warc = self._warcs[position.warc]
        try:
            warc.add_links(exchange, links)
        except BaseException as error:
            self._spoil(warc, error)
            raise

    def take_visits(self, committed: Mapping[str, int]) -> list[Visit]:
        """The captures within these lengths that have not been taken yet, for the catalog."""
        with self._listing:
            for visit in self._taken:  # which the catalog has by now
                if later := self._uncataloged[visit.url][1:]:
                    self._uncataloged[visit.url] = later
                else:
                    del self._uncataloged[visit.url]
        visits = self._taken = []
        while self._visits and self._visits[0].offset < committed.get(self._visits[0].warc, 0):
            visits.append(self._visits.popleft())
        return visits

    def sync(self) -> None:
        """Make durable all that `write` has returned. This still works after a failed write."""
        with self._finishing:
            _refuse(self._no_syncs)
            try:
                for warc in list(self._warcs.values()):
                    warc.sync()
            except OSError as error:
                # The kernel drops the pages it could not write, and a second fsync would report success.
                self._no_writes = self._no_syncs = f"an earlier sync failed ({error})"
                raise

    def seal(self, committed: Mapping[str, int]) -> None:
        """Finish the full WARCs that are wholly committed. Lengths are remembered from call to call."""
        with self._finishing:
            for warc in list(self._warcs.values()):
                warc.committed = max(warc.committed, committed.get(warc.name, 0))
                if warc.full and warc.committed >= warc.length:
                    self._warcs.pop(warc.name).seal()

    def close(self, committed: Mapping[str, int]) -> None:
        """Finish every WARC at its committed length. If that fails, the rest is left for recovery."""
        with self._finishing:
            try:
                self.seal(committed)
                for name in list(self._warcs):
                    self._warcs.pop(name).seal()
            finally:
                self.abandon()

    def abandon(self) -> None:
        """Let go of the open WARCs as they are, for recovery to finish. Never raises."""
        with self._finishing:
            self._no_writes = self._no_syncs = "the writer is closed"
            while self._warcs:
                self._warcs.popitem()[1].release()

    def _start_warc(self) -> OpenWarc:
        while True:
            name = new_warc_name(self._crawl, self._serial, self._worker)
            self._serial += 1
            if (
                not self._collection.open_path(name).exists()
                and not self._collection.warc_path(name).exists()
            ):
                break
        warc = self._warcs[name] = OpenWarc(self._collection, name, self._info)
        if self._current:
            self._current.full = True
        self._current = warc
        return warc

    def _spoil(self, warc: OpenWarc | None, error: BaseException) -> None:
        self._no_writes = f"an earlier write failed ({error})"
        if warc:
            warc.spoiled = True


def _refuse(reason: str | None) -> None:
    if reason:
        raise ArchiverError(f"Cannot write to the archive: {reason}")
