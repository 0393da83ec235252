"""A frontier driven on a made-up clock, against a web that is a dict of links."""

import heapq
import itertools
import math
from dataclasses import dataclass

from archiver.crawls.seeding import lead_of, send_messages
from archiver.frontier.counters import Counters
from archiver.frontier.entry import ROBOTS, Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.maintenance import Maintenance
from archiver.frontier.pauses import Pauses
from archiver.frontier.recorder import Fetch
from archiver.frontier.reports import FetchReport, RobotsResult
from archiver.policies.leads import leads_of
from archiver.policies.limits import Limits
from archiver.policies.rules import CrawlRules
from archiver.policies.scope import Scope
from archiver.policies.traversal import BreadthFirst
from archiver.seeds import Seed
from archiver.web.link import Link


@dataclass
class Visit:
    entry: Entry
    address: str
    start: float
    end: float


class Everything(Scope):
    def cover(self, entry):
        return "all"


class DryRun:
    """One worker. `committed` holds the URLs whose capture a commit has made durable."""

    def __init__(self, store, web, *, policy=None, limits=None, room=None, pauses=None, budgets=None, **more):
        self.store, self.web, self.now = store, web, more.get("now", 1000.0)
        self.name, self.concurrency = more.get("name", "w"), more.get("concurrency", 4)
        self.credit_delay = more.get("credit_delay", 0)
        self.address_of = more.get("address_of", lambda host: host)
        self.duration_of = more.get("duration_of", lambda url: 0.1)
        self.visits, self.committed, self.reasons, self._captured, self._running = [], [], {}, [], []
        self.counters, self.policy = Counters(), policy or BreadthFirst()
        self.policy.bind(self.counters)
        rules = CrawlRules(more.get("scope") or Everything(), limits or Limits(), self.counters)
        budgets = budgets and budgets(self.counters)
        pauses = pauses or Pauses(0, 0, 1, 0)
        self.frontier = Frontier(store, self.counters, self, self.policy, rules, pauses, self.now, budgets)
        self.maintenance, self.has_work = Maintenance(self.frontier, room), True
        self._numbers, self._next_commit = itertools.count(), 0

    def captured(self, entry, fetch, now):
        self._captured.append(entry.url)

    def held(self, entry, now):
        self.reasons[entry.url] = entry.reason

    @property
    def pages(self):
        return [visit.entry.url for visit in self.visits if visit.entry.role != ROBOTS]

    async def join(self, seeds=(), workers=1):
        await send_messages(self.store, [lead_of(Seed(url)) for url in seeds])
        self.frontier.router.shards = (await self.store.lease(self.name, 3600, expected=workers)).owned
        self.counters.refresh(await self.store.tallies())
        return self

    async def commit(self):
        batch = self.frontier.snapshot(self.now - self.credit_delay)
        captured, self._captured = self._captured, []
        receipt = await self.store.commit(batch, self.name, self.frontier.router.shards)
        self.committed += captured
        self.counters.refresh(receipt.tallies)
        self.frontier.workbench.period = max(
            self.frontier.workbench.period, self.maintenance.lowest_period(self.now) or 0
        )
        await self.maintenance.maintain(self.now, is_hungry=len(self._running) < self.concurrency)
        self.has_work, self._next_commit = receipt.has_work, self.now + 1

    async def run(self, fetches=math.inf):
        while self.has_work and len(self.visits) < fetches:
            await self.step()
        return self

    async def step(self):
        frontier = self.frontier
        if self.now >= self._next_commit:
            await self.commit()
        await frontier.settle(self.now)
        while len(self._running) < self.concurrency:
            if entry := frontier.take(self.now):
                self._start(entry)
            elif frontier.is_settled and not frontier.dispatch.is_preparing:
                break
            while host := frontier.dispatch.take_unresolved():
                frontier.resolved(host, [self.address_of(host.name)], 1e6, self.now)
            await frontier.settle(self.now)
        due = frontier.workbench.next_due() if len(self._running) < self.concurrency else math.inf
        self.now = min(due, self._next_commit, self._running[0][0] if self._running else math.inf)
        while self._running and self._running[0][0] <= self.now:
            self.complete(heapq.heappop(self._running)[2])
        await frontier.settle(self.now)

    def _start(self, entry):
        self.frontier.started(entry, self.now)
        visit = Visit(entry, self.address_of(entry.host), self.now, self.now + self.duration_of(entry.url))
        self.visits.append(visit)
        heapq.heappush(self._running, (visit.end, next(self._numbers), visit))

    def complete(self, visit):
        entry = visit.entry
        self.frontier.answered(entry, visit.end - visit.start, self.now)
        if entry.role == ROBOTS:
            self.frontier.finish(FetchReport(entry, Fetch(404, 0), robots=RobotsResult()))
        else:
            targets = self.web(entry.url) if callable(self.web) else self.web.get(entry.url, ())
            leads = leads_of(entry, [Link(url, "a") for url in targets])
            self.policy.appraise(entry, leads)
            self.frontier.finish(FetchReport(entry, Fetch(200, 100), leads))


def random_web(rng, domains=8, hosts=3, pages=12, links=4):
    urls = [f"http://h{h}.d{d}.nl/{p}" for d in range(domains) for h in range(hosts) for p in range(pages)]
    return {url: rng.sample(urls, rng.randint(0, 2 * links)) for url in urls}


def distances(web, seeds):
    found, queue = dict.fromkeys(seeds, 0), list(seeds)
    for url in queue:
        for target in web.get(url, ()):
            if target not in found:
                found[target] = found[url] + 1
                queue.append(target)
    return found
