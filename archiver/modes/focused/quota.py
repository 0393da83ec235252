"""A seed's `max_pages` when its pages lie with several workers.

The shared count lags behind, so a worker first claims pages in the store. It writes its claim before it reads
the others', so two workers never count on the same page. The claims of a dead worker lapse with its lease.
"""

import json
import math
import time
from collections import Counter
from collections.abc import Mapping

from archiver.frontier.counters import Counters
from archiver.frontier.entry import PAGE
from archiver.frontier.frontier import Frontier
from archiver.frontier.reasons import DROPPED
from archiver.frontier.store import Batch, Store

LEFT_OUT = f"held/{DROPPED}"
_COUNTED = ("pages", LEFT_OUT)
_CLAIMS = "focus/claims/"
KEPT_UNUSED = 2.0  # seconds


class PageClaims:
    def __init__(self, counters: Counters) -> None:
        self._counters = counters
        self._spare: Counter[str] = Counter()  # by seed: pages that are claimed, and not begun
        self._wanted: dict[str, tuple[int, float]] = {}  # its limit, and when a page last asked
        self._told: Mapping[str, int] = {}

    def take(self, seed: str, limit: int) -> bool:
        """Whether a page of this seed may be fetched now."""
        self._wanted[seed] = limit, time.monotonic()
        if not self._spare[seed]:
            return False
        self._spare[seed] -= 1
        return True

    async def renew(self, frontier: Frontier, worker: str) -> None:
        """Give up what is no longer needed, and claim more for the seeds that have run out."""
        store, recent = frontier.store, time.monotonic() - KEPT_UNUSED
        self._wanted = {seed: want for seed, want in self._wanted.items() if want[1] > recent}
        self._spare = Counter({seed: self._spare[seed] for seed in self._wanted})
        if limits := {seed: limit for seed, (limit, _) in self._wanted.items() if not self._spare[seed]}:
            workers, held = len(await store.live_workers()) or 1, self._held(frontier)
            asked = Counter({seed: self._share(seed, limit, workers) for seed, limit in limits.items()})
            await self._tell(store, worker, held + asked)
            held += await _claims_of_others(store, worker)
            stored = await store.tallies([*limits])  # after the claims, which shrink as these grow
            for seed, limit in limits.items():
                used = int(sum(stored.get(seed, {}).get(name, 0) for name in _COUNTED))
                self._spare[seed] = max(0, min(asked[seed], limit - used - held[seed]))
                self._counters.add("pages", 0, seed)  # so that the next commit brings the others' count
        await self._tell(store, worker, self._held(frontier))

    def _share(self, seed: str, limit: int, workers: int) -> int:
        left = limit - sum(self._counters.get(name, seed) for name in _COUNTED)
        return max(0, math.ceil(left / (2 * workers)))

    def _held(self, frontier: Frontier) -> Counter[str]:
        """The pages that this worker may yet add to the count in the store."""
        taken = (host.taken for host in frontier.dispatch.fetching)
        held = self._spare + Counter(entry.seed for entry in taken if entry and entry.role == PAGE)
        for seed in self._told:
            held[seed] += int(sum(self._counters.unstored(name, seed) for name in _COUNTED))
        return +Counter({seed: held[seed] for seed in self._told})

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
