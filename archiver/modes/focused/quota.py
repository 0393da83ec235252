"""A seed's `max_pages` and `max_bytes`, when its pages lie on many hosts and with several workers.

The shared count lags behind, so a worker first claims fetches in the store. It writes its claim before it
reads the others', so two workers never count on the same one. A dead worker's claims lapse with its lease.
"""

import json
import math
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from archiver.frontier.counters import Counters
from archiver.frontier.entry import PAGE, Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.host import Host
from archiver.frontier.reasons import DROPPED
from archiver.frontier.recorder import BYTES_LEFT_OUT
from archiver.frontier.store import Batch, Store
from archiver.seeds import Seed

LEFT_OUT = f"held/{DROPPED}"
PAGES, BYTES = ("pages", LEFT_OUT), ("bytes", BYTES_LEFT_OUT)
# A response's size is not known beforehand. It is taken to be this, or twice the seed's mean if that is more.
LEAST_SIZE = 1_000_000
_CLAIMS = "focus/claims/"
KEPT_UNUSED = 2.0  # seconds


class Quota(NamedTuple):
    seed: str
    counted: tuple[str, str]
    limit: int
    cost: float  # of one fetch

    @property
    def name(self) -> str:
        return f"{self.counted[0]} {self.seed}"

    def room(self, counts: Mapping[str, float]) -> int:
        """For how many more fetches. The last may cross the limit."""
        return math.ceil((self.limit - sum(counts.get(name, 0) for name in self.counted)) / self.cost)

    def under_way(self, fetching: Collection[Host]) -> int:
        taken = (host.taken for host in fetching if host.taken and host.taken.seed == self.seed)
        return sum(entry.role == PAGE or self.counted == BYTES for entry in taken)


def quotas_of(entry: Entry, seed: Seed, counts: Mapping[str, float]) -> Iterator[Quota]:
    if seed.max_pages is not None and entry.role == PAGE:
        yield Quota(seed.url, PAGES, seed.max_pages, 1)
    if seed.max_bytes is not None:
        size, fetches = (sum(counts.get(name, 0) for name in names) for names in (BYTES, ("urls", LEFT_OUT)))
        yield Quota(seed.url, BYTES, seed.max_bytes, max(LEAST_SIZE, 2 * size / max(fetches, 1)))


class Claims:
    def __init__(self, counters: Counters) -> None:
        self._counters = counters
        self._quotas: dict[str, Quota] = {}  # by name, as are the rest
        self._spare: Counter[str] = Counter()  # fetches that are claimed, and not begun
        self._wanted: dict[str, float] = {}  # when a URL last asked
        self._told: Mapping[str, int] = {}

    def take(self, quotas: Sequence[Quota]) -> bool:
        """Whether a URL that falls under these may be fetched now."""
        for quota in quotas:
            self._quotas[quota.name], self._wanted[quota.name] = quota, time.monotonic()
        if is_granted := all(self._spare[quota.name] for quota in quotas):
            self._spare.subtract(quota.name for quota in quotas)
        return is_granted

    async def renew(self, frontier: Frontier, worker: str) -> None:
        """Give up what is no longer needed, and claim more of the quotas that have run out."""
        store, recent = frontier.store, time.monotonic() - KEPT_UNUSED
        self._wanted = {name: asked_at for name, asked_at in self._wanted.items() if asked_at > recent}
        self._spare = Counter({name: self._spare[name] for name in self._wanted})
        self._quotas = {name: self._quotas[name] for name in (*self._wanted, *self._told)}
        if short := [self._quotas[name] for name in self._wanted if not self._spare[name]]:
            workers, held = len(await store.live_workers()) or 1, self._held(frontier)
            asked = Counter({quota.name: self._share(quota, workers) for quota in short})
            await self._tell(store, worker, held + asked)
            held += await _claims_of_others(store, worker)
            # After the claims, which shrink as these grow.
            stored = await store.tallies([*{quota.seed for quota in short}])
            for quota in short:
                room = quota.room(stored.get(quota.seed, {})) - held[quota.name]
                self._spare[quota.name] = max(0, min(asked[quota.name], room))
                self._counters.add("pages", 0, quota.seed)  # so that the next commit brings the others' count
        await self._tell(store, worker, self._held(frontier))

    def _share(self, quota: Quota, workers: int) -> int:
        return max(0, math.ceil(quota.room(self._counters.totals(quota.seed)) / (2 * workers)))

    def _held(self, frontier: Frontier) -> Counter[str]:
        """The fetches that this worker may yet add to the count in the store."""
        held: Counter[str] = Counter()
        for name in self._told:
            quota = self._quotas[name]
            unstored = sum(self._counters.unstored(counter, quota.seed) for counter in quota.counted)
            begun = quota.under_way(frontier.dispatch.fetching) + math.ceil(unstored / quota.cost)
            held[name] = self._spare[name] + begun
        return +held

    async def _tell(self, store: Store, worker: str, claims: Mapping[str, int]) -> None:
        if dict(claims) != self._told:
            await store.commit(Batch(values={_CLAIMS + worker: json.dumps(claims)}))
            self._told = dict(claims)


async def _claims_of_others(store: Store, worker: str) -> Counter[str]:
    claims: Counter[str] = Counter()
    for other in await store.live_workers():
        if other != worker:
            claims.update(json.loads(await store.value(_CLAIMS + other) or "{}"))
    return claims
