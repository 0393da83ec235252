"""Hands out URLs: for the host whose turn it is, first DNS, then robots.txt, then its best URL.

A URL is handed out only when its host and its address are both due, and a host has one at a time.
"""

import heapq
import itertools

from archiver.frontier import keys, reasons
from archiver.frontier.cache import Cache
from archiver.frontier.entry import ROBOTS, Entry
from archiver.frontier.host import Host
from archiver.frontier.lifecycle import Lifecycle
from archiver.frontier.messages import Wake
from archiver.frontier.outage import Outage
from archiver.frontier.pauses import Pauses
from archiver.frontier.prerequisites import ROBOTS_PATH, Prerequisites, is_probe
from archiver.frontier.queue import URGENT
from archiver.frontier.renders import MAX_STALLED, STALLED
from archiver.frontier.router import MessageRouter
from archiver.frontier.rules import NO_DOUBT, Budgets, Rules
from archiver.frontier.workbench import Key, Workbench
from archiver.web.urls import origin_of

MAX_UNREAD = 32  # hosts passed over, at most, while their queues are read from the store
QUOTA_RECHECK = 0.1


class Dispatch:
    def __init__(
        self,
        *,
        workbench: Workbench,
        cache: Cache,
        router: MessageRouter,
        lifecycle: Lifecycle,
        prerequisites: Prerequisites,
        outage: Outage,
        pauses: Pauses,
        rules: Rules,
        budgets: Budgets | None,
    ) -> None:
        self.fetching: set[Host] = set()
        self.unread: list[Host] = []
        self._unresolved: list[tuple[Key, int, Host]] = []
        self._arrivals = itertools.count()
        self._workbench, self._cache, self._router = workbench, cache, router
        self._lifecycle, self._prerequisites = lifecycle, prerequisites
        self._outage, self._pauses, self._rules, self._budgets = outage, pauses, rules, budgets

    def take(self, now: float) -> Entry | None:
        while len(self.unread) < MAX_UNREAD and (host := self._workbench.pop(now)):
            if host.domain.shard not in self._router.shards:
                continue  # on its way to another worker
            host.used = now
            self._cache.changed_hosts.add(host)
            entry = self._next_at(host, now)
            if entry is None:
                self._workbench.place(host, now)
            elif not self._pauses.at_address(host.addresses[0]) or self._workbench.claim_address(host, now):
                if entry.role != ROBOTS:
                    entry.move("take")
                host.taken, host.busy = entry, True
                self.fetching.add(host)
                return entry
        return None

    def take_render(self, now: float) -> Entry | None:
        while queue := self._workbench.pop_renders():
            if queue.domain.shard not in self._router.shards:
                continue
            queue.used = queue.ended = now
            self._cache.changed_hosts.add(queue)
            if render := queue.queue.peek():
                stalled = [url for url in queue.patterns.get(STALLED, ()) if url != render.url]
                if len(stalled) >= MAX_STALLED and not render.has(keys.PROGRESS):
                    continue
                queue.patterns[STALLED] = stalled
                render.move("take")
                queue.rendering += (render,)
                if before := render.pop(keys.PASSED_BEFORE):
                    self._router.send(Wake(queue.name, before))
                    self._cache.change(render, queue)
                self._workbench.place(queue, now)
                return render
            if queue.queue.needs_reading:
                queue.busy = True
                self.unread.append(queue)
        return None

    def take_unresolved(self) -> Host | None:
        return heapq.heappop(self._unresolved)[2] if self._unresolved else None

    @property
    def is_preparing(self) -> bool:
        return bool(self.unread or self._unresolved)

    def use_payment(self, host: Host, now: float) -> None:
        if host.paid:
            host.paid = False
            self._workbench.open_domain(host, now)

    def _next_at(self, host: Host, now: float) -> Entry | None:
        """One step at a host: its next fetch, or None after putting something else in order."""
        is_down = self._outage.holds_back(host, self._pauses.retry_delay, now)
        if host.prerequisites:
            return self._next_prerequisite(host, is_down, now)
        if is_down:
            host.due = now + self._pauses.retry_delay
            return None
        while entry := host.queue.peek():
            reason = self._lifecycle.judge(entry, host) or self._known_failure(entry, host, now)
            doubt = NO_DOUBT if reason or entry.has(keys.WAITERS) else self._rules.doubt(entry, host)
            if doubt.tier > entry.get(keys.POSTPONED, 0):
                entry.set(keys.POSTPONED, doubt.tier)
                self._lifecycle.requeue(entry, host)
            elif reason or doubt.reason:
                self._lifecycle.hold(entry, host, reason or doubt.reason, now)
                self.use_payment(host, now)
            else:
                return entry if self._is_cleared(entry, host, now) else None
        if host.queue.needs_reading:
            host.busy = True
            self.unread.append(host)
        return None

    def _next_prerequisite(self, host: Host, is_down: bool, now: float) -> Entry | None:
        if is_down:
            prerequisite = next(filter(is_probe, host.prerequisites), None)
            if prerequisite is None:
                host.due = now + self._pauses.retry_delay
                return None
        else:
            prerequisite = host.prerequisites[0]
            error = self._rules.judge(prerequisite, host) or (
                host.dns_error if host.resolved_until > now else ""
            )
            if error or is_probe(prerequisite):
                host.prerequisites.remove(prerequisite)
                self._prerequisites.answer(prerequisite, error=error)
                return None
        return prerequisite if self._is_resolved(host, now) else None

    def _known_failure(self, entry: Entry, host: Host, now: float) -> str:
        robots = host.robots.get(origin_of(entry.url))
        if host.dns_error and host.resolved_until > now:
            error = host.dns_error
        elif not robots or not robots.error:
            return ""
        elif reasons.cause_of(robots.error) == reasons.ROBOTS_UNREACHABLE:
            error = robots.error if robots.expires > now and self._rules.obeys_robots(entry) else ""
        else:
            error = robots.error if robots.expires > now or entry.get(keys.BARE) else ""
        return f"{error}:{reasons.GIVEN_UP}" if error and robots and robots.rules is not None else error

    def _is_cleared(self, entry: Entry, host: Host, now: float) -> bool:
        if self._rules.may_overrun(entry, host, self.fetching):
            host.due = now + QUOTA_RECHECK
            return False
        # Embeds and redirects are free, but not those that open yet another host.
        if self._budgets and not host.paid and (entry.rank > URGENT or not host.answered):
            self._charge(host, self._budgets, now)
        return self._is_resolved(host, now) and self._has_robots(entry, host, now)

    def _charge(self, host: Host, budgets: Budgets, now: float) -> None:
        domain, host.paid = host.domain, True
        self._workbench.shut_domain(host, now)
        if domain.period < self._workbench.period:
            domain.period, domain.spent = self._workbench.period, 0
        is_further_host = not host.answered and domain.counts.get("pages", 0) > 0
        domain.spent += 1 + is_further_host  # its robots.txt is a fetch too
        if domain.spent >= budgets.pages(domain):
            domain.period, domain.spent = domain.period + 1, 0
        self._cache.changed_domains.add(domain)

    def _is_resolved(self, host: Host, now: float) -> bool:
        if host.resolved_until > now and host.addresses:
            return True
        host.busy = True
        heapq.heappush(self._unresolved, (self._workbench.key(host), next(self._arrivals), host))
        return False

    def _has_robots(self, entry: Entry, host: Host, now: float) -> bool:
        origin = origin_of(entry.url)
        robots = host.robots.get(origin)
        if robots and robots.expires > now:
            if entry.url == origin + ROBOTS_PATH and entry.role != ROBOTS and entry.path:
                self._lifecycle.finish(entry, host)  # the prerequisite has just archived it
                return False
            return True
        if not robots or not (robots.asking or robots.retry_at > now):
            self._prerequisites.ask(host, origin, entry)
        elif reasons.cause_of(robots.error) == reasons.ROBOTS_UNREACHABLE and not self._rules.obeys_robots(
            entry
        ):
            return True
        elif robots.asking or robots.rules is not None:
            self._prerequisites.block(host, robots)
        else:  # an origin that never answered must not hold up the host's others
            self._lifecycle.requeue(entry, host, robots.retry_at, now)
            self.use_payment(host, now)
        return False
