"""What a frontier needs of the place where it is kept.

A store knows nothing of crawling: it keeps records that it does not read, a queue per host, messages,
named values, counters and leases. Domains are leased in shards. Only a shard's owner writes its URLs, hosts
and domains; anyone may send it messages.
"""

from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import xxhash

from archiver.errors import ArchiverError
from archiver.frontier.counters import Tallies
from archiver.frontier.queue import Place

FORMAT_VERSION = 4  # each only adds to the one before, which becomes this when it is opened for writing
SHARDS = 256


def fingerprint(text: str) -> int:
    """64 bits, signed. URLs are told apart per host, so a collision needs billions of URLs on one."""
    return xxhash.xxh3_64_intdigest(text.encode()) - (1 << 63)


def shard_of(domain: str) -> int:
    return fingerprint(domain) % SHARDS


class UrlRow(NamedTuple):
    host: str
    key: int
    data: str
    rank: int | None = None  # with `serial`, its place while it is queued
    serial: int | None = None
    held: str | None = None  # the cause, while it is held


UrlFields = tuple[str, int, str, int | None, int | None, str | None]  # those of a UrlRow


class HostRow(NamedTuple):
    name: str
    shard: int
    data: str
    period: int
    rank: int | None  # None unless it has work and is awake


class OutgoingMessage(NamedTuple):
    shard: int
    due: float
    body: str


class IncomingMessage(NamedTuple):
    """It arrives again until a commit lists it as read."""

    shard: int
    id: int | str
    body: str


@dataclass
class Batch:
    """What one commit makes durable, all or nothing."""

    urls: list[UrlFields] = field(default_factory=list)
    hosts: list[HostRow] = field(default_factory=list)
    domains: list[tuple[str, str]] = field(default_factory=list)
    sent: list[OutgoingMessage] = field(default_factory=list)
    read: list[IncomingMessage] = field(default_factory=list)
    tallies: Tallies = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)  # by name: what the workers share, such as the scope


class Leases(NamedTuple):
    owned: frozenset[int]
    inherited: frozenset[int]  # those of `owned` that were just taken over, and had an owner before
    surplus: frozenset[int]  # those of `owned` that are due to another worker
    workers: int
    period: int | None  # the lowest that any worker has reported


class Receipt(NamedTuple):
    tallies: Tallies  # the crawl's totals, and those of the accounts in the batch
    has_work: bool  # anywhere in the crawl
    next_message: float | None


class Fenced(ArchiverError):
    """What this worker holds is out of date: its domains have passed to others, or the store went back."""


class Store(Protocol):
    async def open(self) -> None: ...

    def hurry(self, seconds: float) -> None:
        """From now on, wait no longer than this for a store that is away."""

    async def value(self, name: str) -> str | None: ...

    async def values(self, prefix: str = "") -> dict[str, str]: ...

    async def tallies(self, accounts: Collection[str] | None = None) -> Tallies: ...

    async def hosts(self, names: Sequence[str]) -> list[str | None]: ...

    async def domains(self, names: Sequence[str]) -> list[str | None]: ...

    async def urls(self, keys: Sequence[tuple[str, int]]) -> list[str | None]: ...

    async def queues(self, wanted: Sequence[tuple[str, Place, int]]) -> list[list[str]]:
        """For each (host, place, count): that many queued entries from that place on, in order."""

    async def queue_lengths(self, hosts: Sequence[str]) -> list[int]: ...

    def queue_sample(self, host: str, step: int) -> AsyncIterator[list[str]]:
        """About one in `step` of a host's queued entries, from all along its queue, in batches."""

    def all_hosts(self) -> AsyncIterator[list[str]]: ...

    async def best_hosts(self, shards: Collection[int], limit: int) -> tuple[list[str], bool]:
        """About `limit` hosts with the lowest period and rank, and whether there are more."""

    async def messages(
        self, shards: Collection[int], now: float, limit: int, since: float = 0
    ) -> list[IncomingMessage]:
        """Those that are due from `since` to `now`."""

    def held(self, causes: Collection[str]) -> AsyncIterator[list[str]]:
        """All entries held for these causes, in batches."""

    def all_domains(self) -> AsyncIterator[list[tuple[str, str]]]: ...

    async def live_workers(self) -> list[str]:
        """Those whose lease has not run out."""

    async def lease(
        self,
        worker: str,
        seconds: float,
        release: Collection[int] = (),
        period: int | None = None,
        expected: int = 1,
    ) -> Leases:
        """Join or stay for `seconds` more, give up `release`, and take free shards up to an even share.

        While fewer than `expected` workers have joined, shares are kept for them.
        """

    async def dismiss(self, workers: Collection[str]) -> None:
        """Free the shards of workers that are leaving or known to be dead."""

    async def commit(self, batch: Batch, worker: str = "", shards: Collection[int] = ()) -> Receipt:
        """Raises Fenced, and writes nothing, unless `worker` still owns all `shards`."""

    async def attend(self, member: str, note: str, seconds: float) -> dict[str, str]:
        """Be present for `seconds` more, or leave with 0. Returns the notes of all, in order of arrival."""

    async def reserve(self, gaps: Mapping[str, float]) -> list[float]:
        """Reserve a start at each address, and keep the next a gap away. Returns the seconds until each."""

    async def close(self) -> None: ...
