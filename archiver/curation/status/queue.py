"""What a crawl has queued and fetched, read in bounded time: all of it if it is little, or else a sample."""

import heapq
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from archiver.crawls.log import FIELDS
from archiver.frontier.entry import Entry
from archiver.frontier.store import SHARDS, Store
from archiver.frontier.unqueued import Pack, stored_packs, url_in
from archiver.web.urls.domains import RENDER_MARK

HOSTS_READ = 20_000
SECONDS_FOR_HOSTS = 2.0
SECONDS_FOR_URLS = 3.0
SECONDS_FOR_SEEDS = 10.0
FEWEST = 5  # URLs read of a host that has as many
BATCH = 500  # hosts in one call, which is all that a crawl on Redis has to wait for
LOG_BYTES = 16 << 20
LOG_STRETCHES = 512


class Sample(NamedTuple):
    urls: list[tuple[str, float]]  # each with the number of URLs that it stands for
    is_whole: bool

    def joined(self, other: "Sample") -> "Sample":
        return Sample(self.urls + other.urls, self.is_whole and other.is_whole)


async def sample_queue(store: Store, most: int, site: str = "") -> Sample:
    """About `most` URLs from all along the queues, as traps lie last. Only of hosts with `site` in them."""
    lengths, is_whole = await _lengths(store, site)
    step = max(round(sum(lengths.values()) / most), 1)
    urls: list[tuple[str, float]] = []
    deadline = time.monotonic() + SECONDS_FOR_URLS
    for host, length in lengths.items():
        if urls and time.monotonic() > deadline:
            return Sample(urls, False)
        own_step = min(step, max(length // FEWEST, 1))
        found = [Entry.decode(data).url async for part in store.queue_sample(host, own_step) for data in part]
        urls += ((url, length / len(found) if own_step > 1 else 1) for url in found)
    return Sample(urls, is_whole and step == 1)


async def sample_unqueued(store: Store, most: int, site: str = "") -> Sample:
    """Of the seeds that wait in packs, those with `site` in them. Shards are alike, so some stand for all."""
    urls: list[str] = []
    deadline = time.monotonic() + SECONDS_FOR_SEEDS
    for read in range(1, SHARDS + 1):
        packs = (Pack.decode(sent) for sent in await stored_packs(store, [read - 1]) if site in sent.body)
        urls += (url_in(line) for pack in packs for line in pack.lines if site in line)
        if len(urls) >= most or time.monotonic() > deadline:
            break
    return Sample([(url, SHARDS / read) for url in urls], read == SHARDS)


async def _lengths(store: Store, site: str) -> tuple[dict[str, int], bool]:
    """Of the longest queues, and whether those are all. The hosts that are next go first."""
    lengths: dict[str, int] = {}
    deadline = time.monotonic() + SECONDS_FOR_HOSTS

    async def add(names: list[str]) -> bool:
        names = [
            name
            for name in names
            if site in name and name not in lengths and not name.startswith(RENDER_MARK)
        ]
        for start in range(0, len(names), BATCH):
            if lengths and time.monotonic() > deadline:
                return False
            batch = names[start : start + BATCH]
            lengths.update(zip(batch, await store.queue_lengths(batch), strict=True))
        return True

    is_whole = await add((await store.best_hosts(range(SHARDS), HOSTS_READ))[0])
    async for names in store.all_hosts():  # also those that rest after a failure
        if not (is_whole := await add(names) and time.monotonic() < deadline + SECONDS_FOR_HOSTS):
            break
    busy = [pair for pair in lengths.items() if pair[1]]
    return dict(heapq.nlargest(HOSTS_READ, busy, lambda pair: pair[1])), is_whole and len(busy) <= HOSTS_READ


def sample_log(path: Path, most_bytes: int = LOG_BYTES) -> Sample:
    """The URLs that got an answer. Of a long log, stretches are read at even distances."""
    size = path.stat().st_size if path.exists() else 0
    if size <= most_bytes:
        return Sample([(url, 1) for url in _answered(path, [0], size)] if size else [], True)
    starts = [size * n // LOG_STRETCHES for n in range(LOG_STRETCHES)]
    urls = _answered(path, starts, most_bytes // LOG_STRETCHES)
    return Sample([(url, size / most_bytes) for url in urls], False)


def _answered(path: Path, starts: list[int], length: int) -> Iterator[str]:
    with path.open("rb") as log:
        for start in starts:
            log.seek(start)
            if start:
                log.readline()
            while log.tell() <= start + length and (line := log.readline()):
                fields = line.decode("ascii", "replace").split()
                if len(fields) == FIELDS and fields[1].isdigit() and int(fields[1]) >= 100:
                    yield fields[3]
