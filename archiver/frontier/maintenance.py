"""Between commits: keep the best hosts in the cache, and the cache within bounds however large the crawl."""

from collections.abc import Collection
from dataclasses import dataclass

from archiver.frontier.frontier import Frontier
from archiver.frontier.host import Host
from archiver.frontier.messages import Wake
from archiver.frontier.queue import FIRST_READ
from archiver.frontier.unqueued import PACK, UNQUEUED, Pack, lead_in, stored_packs
from archiver.web.urls.domains import RENDER_MARK

KEPT_SHARE = 0.75  # evicting well below a limit makes it rare
RECALL_INTERVAL = 10.0
LONG_WAIT = 30.0
MESSAGES_PER_READ = 10_000


@dataclass(frozen=True)
class CacheLimits:
    hosts: int = 20_000
    entries: int = 150_000  # besides the next few of each host
    hosts_at_address: int = 200
    untried_seeds: int = 5_000  # of a long list: enough to last from one commit to the next


class Maintenance:
    def __init__(self, frontier: Frontier, limits: CacheLimits | None = None) -> None:
        self._frontier, self._limits = frontier, limits or CacheLimits()
        self._cache, self._workbench = frontier.cache, frontier.workbench
        self._has_spilled = True  # the store may hold hosts with work that are not in memory
        self._recalled = 0.0

    def expect_hosts(self) -> None:
        self._has_spilled, self._recalled = True, 0.0

    async def maintain(self, now: float, is_hungry: bool) -> None:
        """Call when no commit is under way. `is_hungry`: there was room for a fetch, and none was due."""
        frontier, shards = self._frontier, self._frontier.router.shards
        self._trim(now)
        if self._has_spilled and (is_hungry or now - self._recalled > RECALL_INTERVAL):
            limit = int(self._limits.hosts * KEPT_SHARE)
            names, self._has_spilled = await frontier.store.best_hosts(shards, limit)
            await frontier.load_hosts(names, now)
            self._recalled = now
        # A host that waits for DNS cannot be evicted, and messages can bring more faster than they resolve.
        if len(busy := [host for host in self._cache.hosts.values() if host.busy]) >= self._limits.hosts:
            return
        frontier.router.receive(await frontier.store.messages(shards, now, MESSAGES_PER_READ))
        if frontier.counters.get(UNQUEUED) and frontier.outage.since is None:
            await self._unpack_seeds(busy)

    def lowest_period(self, now: float) -> int | None:
        """The budget period that work in memory has reached. Hosts in a long pause hold nobody up."""
        placed = (
            host
            for host in self._cache.hosts.values()
            if host.place
            and host.due - host.ended <= LONG_WAIT
            and host.blocked_until <= now
            and host.name[0] != RENDER_MARK
        )
        hosts, period_of = (*placed, *self._frontier.dispatch.fetching), self._frontier.workbench.period_of
        return min((period_of(host, host.first_place()[0]) for host in hosts), default=None)

    def idle_shards(self, shards: Collection[int]) -> set[int]:
        """Those of these shards in which nothing is under way."""
        return set(shards) - {host.domain.shard for host in self._cache.hosts.values() if _is_in_use(host)}

    def resume(self, shards: Collection[int], now: float) -> None:
        """Go on at the hosts in memory of shards that were not handed over after all."""
        for host in self._cache.hosts.values():
            if host.domain.shard in shards and not host.asleep:
                self._workbench.place(host, now)

    def forget(self, shards: Collection[int]) -> None:
        self._evict([host for host in self._cache.hosts.values() if host.domain.shard in shards])

    async def _unpack_seeds(self, busy: list[Host]) -> None:
        """Seeds that wait for a retry, an address or a budget leave room for others."""
        frontier = self._frontier
        hosts = (*self._workbench.ready_hosts(), *busy)
        firsts = (host.queue.peek() for host in hosts if not host.ended)
        room = self._limits.untried_seeds - sum(not first.path for first in firsts if first)
        for message in await stored_packs(frontier.store, frontier.router.shards, max(room // PACK, 0)):
            pack = Pack.decode(message)
            frontier.router.replace(message, map(lead_in, pack.lines))
            frontier.counters.add(UNQUEUED, -len(pack.lines))
            frontier.counters.add("pending", -pack.pending)

    def _trim(self, now: float) -> None:
        hosts = self._cache.hosts
        if self._has_spilled:
            self._put_to_sleep(now)
        if len(hosts) > self._limits.hosts:
            self._evict(self._least_needed(len(hosts) - int(self._limits.hosts * KEPT_SHARE)))
        surplus = sum(len(host.queue.entries) - FIRST_READ for host in hosts.values()) - self._limits.entries
        if surplus > 0:
            surplus += int(self._limits.entries * (1 - KEPT_SHARE))
            for host in sorted(hosts.values(), key=lambda host: host.used):
                surplus -= len(host.queue.entries)
                host.queue.shrink()
                host.domain.known_backers.clear()
                if (surplus := surplus + len(host.queue.entries)) <= 0:
                    break
        self._workbench.tidy(now)

    def _least_needed(self, count: int) -> list[Host]:
        changed = self._cache.changed_hosts.union(self._cache.credited_hosts)
        clean = [host for host in self._cache.hosts.values() if not _is_in_use(host) and host not in changed]
        idle = sorted(
            (host for host in clean if host.asleep or not host.has_work), key=lambda host: host.used
        )
        if len(idle) >= count:
            return idle[:count]
        self._has_spilled = True
        working = sorted(
            (host for host in clean if not host.asleep and host.has_work), key=self._workbench.key
        )
        return idle + working[len(idle) - count :]

    def _evict(self, hosts: list[Host]) -> None:
        for host in hosts:
            self._workbench.remove(host)
        self._cache.evict(hosts)

    def _put_to_sleep(self, now: float) -> None:
        """Hosts that cannot go for a long time would keep the place of hosts in the store that can."""
        if len(self._cache.hosts) < self._limits.hosts * KEPT_SHARE:
            return
        for host in self._cache.hosts.values():
            if len(host.place) == 1 and host.place[0] > now + LONG_WAIT:
                self._sleep(host, host.place[0])
        for gate, crowd in self._workbench.crowds(self._limits.hosts_at_address):
            for host in crowd:
                gap = self._frontier.pauses.at_address(host.addresses[0])
                gate.booked = max(gate.booked, now + gap * self._limits.hosts_at_address / 2) + gap
                self._sleep(host, gate.booked)
                # Or robots.txt would take every turn, and have expired again when its page gets one.
                if host.prerequisites or all(robots.expires < gate.booked for robots in host.robots.values()):
                    gate.booked += gap

    def _sleep(self, host: Host, until: float) -> None:
        host.asleep = True
        self._workbench.remove(host)
        self._cache.changed_hosts.add(host)
        self._frontier.router.send(Wake(host.name), until)


def _is_in_use(host: Host) -> bool:
    return host.busy or bool(host.rendering)
