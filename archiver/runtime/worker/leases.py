"""One worker's leases: gaining shards, and handing them over without two workers at one host."""

import math
import time

from archiver.frontier.frontier import Frontier
from archiver.frontier.maintenance import Maintenance
from archiver.frontier.store import Fenced, Leases

RENEWAL_INTERVAL = 0.9
TIME_TO_JOIN = 5.0  # for the other processes of this machine, which start at the same time


class LeaseManager:
    def __init__(
        self, worker: str, frontier: Frontier, maintenance: Maintenance, seconds: float, expected: int
    ) -> None:
        self.owned: frozenset[int] = frozenset()
        self.workers = 1
        self.valid_until = 0.0
        self._worker, self._seconds, self._maintenance = worker, seconds, maintenance
        self._frontier, self._router, self._store = frontier, frontier.router, frontier.store
        self._expected, self._expected_until = expected, time.time() + TIME_TO_JOIN
        self._renewed = -math.inf
        self._leaving: set[int] = set()
        self._period: int | None = None

    @property
    def is_handing_over(self) -> bool:
        return bool(self._leaving)

    def prepare(self, now: float) -> None:
        """Just before a snapshot: see which surplus shards that commit will leave with nothing unsaved."""
        if surplus := self.owned - self._router.shards:
            self._leaving = self._maintenance.idle_shards(surplus)
        self._period = self._maintenance.lowest_period(now)

    async def renew(self) -> Leases | None:
        """After that commit. None if the last renewal is recent enough."""
        started = time.time()
        if not self._leaving and started < self._renewed + min(RENEWAL_INTERVAL, self._seconds / 4):
            return None
        expected = self._expected if started < self._expected_until else 1
        leases = await self._store.lease(self._worker, self._seconds, self._leaving, self._period, expected)
        if not self.owned - self._leaving <= leases.owned:
            raise Fenced("its lease has run out")
        self._renewed, self.valid_until = started, started + self._seconds
        return leases

    async def apply(self, leases: Leases, now: float) -> None:
        frontier = self._frontier
        if self._leaving:
            self._maintenance.forget(self._leaving)
        if leases.owned - (self.owned - self._leaving):
            frontier.inherited |= dict.fromkeys(leases.inherited, now)
            frontier.counters.refresh(await self._store.tallies())
            self._maintenance.expect_hosts()
        regained = (leases.owned - leases.surplus) - self._router.shards
        self.owned, self.workers, self._leaving = leases.owned, leases.workers, set()
        self._router.shards = leases.owned - leases.surplus
        frontier.workbench.period = max(frontier.workbench.period, leases.period or 0)
        if regained:
            self._maintenance.resume(regained, now)
