"""The part of one host's URLs that is in memory.

Invariant: a queued entry is either in `_heap`, or only in the store and then no better than `cutoff`.
So the top of the heap is the host's best URL whenever it is at or before the cutoff.
"""

import heapq
import struct
from collections.abc import Iterable
from typing import Any

from archiver.frontier.entry import Entry
from archiver.frontier.states import QUEUED, TAKEN

Place = tuple[int, int]  # an entry's rank and serial
END: Place = (2**63 - 1, 0)
URGENT = 1 - 2**63  # ranks before that of any priority
AWAITED = URGENT - 1  # a render waits for it
_FIRST_TIER = 0x7FF1 << 48  # past infinity, among the bits that no number has

FIRST_READ = 4
LARGEST_READ = 256

_as_bytes, _as_integer = struct.Struct("d").pack, struct.Struct("q").unpack
_integer_bytes, _as_float = struct.Struct("q").pack, struct.Struct("d").unpack


def rank_of(priority: float) -> int:
    """An integer that falls as the priority rises. Unlike a float, every store keeps it exactly."""
    bits: int = _as_integer(_as_bytes(0.0 - priority))[0]
    return bits if bits >= 0 else bits ^ (2**63 - 1)


def priority_of(rank: int) -> float:
    """The inverse of `rank_of`. A rank that is urgent or in a tier gives NaN."""
    negated: float = _as_float(_integer_bytes(rank if rank >= 0 else rank ^ (2**63 - 1)))[0]
    return -negated


def rank_in_tier(tier: int, rank: int = 0) -> int:
    """After every priority and every lower tier. Within the tier, ranks keep their order, coarsely."""
    return _FIRST_TIER + (tier << 48) + ((rank + 2**63) >> 16)


class HostQueue:
    __slots__ = ("_heap", "changed", "credited", "cutoff", "encoded", "entries", "read_size")

    def __init__(self, cutoff: Place = END) -> None:
        self.entries: dict[str, Entry] = {}  # in any state; newer than the store
        self.changed: dict[str, Entry] = {}  # since the last snapshot
        self.encoded: dict[str, Any] = {}  # changes that were made ready for the next snapshot
        self.credited: set[str] = set()  # only their evidence is newer than the store's, which can wait
        self.cutoff = cutoff
        self.read_size = FIRST_READ
        self._heap: list[tuple[int, int, str]] = []

    def push(self, entry: Entry) -> None:
        """Queue an entry, or move it after its rank changed."""
        heapq.heappush(self._heap, (entry.rank, entry.serial, entry.url))
        if len(self._heap) > 2 * len(self.entries) + 16:
            self._rebuild()

    def best(self) -> Place:
        """Where the best queued entry stands, at best; END if there is none."""
        heap, entries = self._heap, self.entries
        while heap:
            rank, serial, url = heap[0]
            entry = entries[url]
            if entry.state == QUEUED and entry.rank == rank and entry.serial == serial:
                return min((rank, serial), self.cutoff)
            heapq.heappop(heap)
        return self.cutoff

    def peek(self) -> Entry | None:
        """The best queued entry, or None if the queue is empty or must first be read from the store."""
        best = self.best()
        if self._heap and self._heap[0][:2] == best:
            return self.entries[self._heap[0][2]]
        return None

    @property
    def needs_reading(self) -> bool:
        return self.cutoff != END and self.peek() is None

    def adopt(self, entry: Entry) -> None:
        """Take in an entry from the store, unless a newer version is here."""
        if self.entries.setdefault(entry.url, entry) is entry and entry.state == QUEUED:
            self.push(entry)

    def extend(self, stored: list[Entry]) -> None:
        """Take in the store's answer to: the first `read_size` queued entries from the cutoff on."""
        for entry in stored:
            self.adopt(entry)
        self.cutoff = (stored[-1].rank, stored[-1].serial) if len(stored) == self.read_size else END
        self.read_size = min(2 * self.read_size, LARGEST_READ)

    def shrink(self) -> None:
        """Forget what the store already has, but for the next few entries."""
        queued = sorted(self._places(self.entries.values()))
        kept = self.credited.union(self.changed, self.encoded, (url for _, _, url in queued[:FIRST_READ]))
        if len(queued) > FIRST_READ:
            self.cutoff = min(self.cutoff, queued[FIRST_READ][:2])
        self.entries = {
            url: entry for url, entry in self.entries.items() if url in kept or entry.state == TAKEN
        }
        self.read_size = FIRST_READ
        self._rebuild()

    def _rebuild(self) -> None:
        self._heap = self._places(self.entries.values())
        heapq.heapify(self._heap)

    @staticmethod
    def _places(entries: Iterable[Entry]) -> list[tuple[int, int, str]]:
        return [(entry.rank, entry.serial, entry.url) for entry in entries if entry.state == QUEUED]
