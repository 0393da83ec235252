"""One worker's view of the frontier.

`take` hands out an entry, and exactly one of `finish`, `requeue`, `retry`, `fail` and `skip` takes it
back. Those only touch memory. All reading from the store happens in `settle` and Maintenance.maintain,
and a single task calls them and `snapshot`, in turn.
"""

import asyncio
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from archiver.frontier import keys, reasons
from archiver.frontier.cache import Cache
from archiver.frontier.counters import Counters
from archiver.frontier.delivery import Delivery
from archiver.frontier.dispatch import Dispatch
from archiver.frontier.entry import RENDER, ROBOTS, Entry
from archiver.frontier.host import Domain, Host
from archiver.frontier.intake import Intake
from archiver.frontier.lifecycle import Lifecycle
from archiver.frontier.messages import Vote
from archiver.frontier.outage import Outage
from archiver.frontier.pauses import RETRIES, Pauses
from archiver.frontier.prerequisites import FAILURE_LIFETIME, Prerequisites, is_probe, is_retried, probe
from archiver.frontier.recorder import Journal, OutcomeRecorder
from archiver.frontier.reports import FetchReport
from archiver.frontier.router import MessageRouter
from archiver.frontier.rules import Budgets, Order, Rules
from archiver.frontier.store import Batch, Store
from archiver.frontier.waiting import Waiting
from archiver.frontier.workbench import Workbench
from archiver.web.urls import origin_of

BUSY_ANSWERS = 30  # in a row, hours at the default pauses; then the origin is given up
STRIKES_BEFORE_CHECK = 3  # then robots.txt is asked for again, to see whether the whole origin is down
MESSAGES_AT_ONCE = 5_000


class Frontier:
    def __init__(
        self,
        store: Store,
        counters: Counters,
        journal: Journal,
        order: Order,
        rules: Rules,
        pauses: Pauses,
        now: float,
        budgets: Budgets | None = None,
        outage: Outage | None = None,
    ) -> None:
        self.store, self.counters, self.pauses = store, counters, pauses
        self.outage = outage or Outage()
        self.cache, self.router = Cache(store, counters), MessageRouter()
        self.workbench = Workbench(order)
        self.inherited: dict[int, float] = {}  # when each shard came from another worker, or a crashed run
        self.values: dict[str, str] = {}  # for the store, with the next commit
        self._order = order
        self._recorder = OutcomeRecorder(counters, self.cache, journal, rules.has_account)
        self._lifecycle = Lifecycle(self.cache, self.router, self._recorder, order, rules, now)
        intake = Intake(self._lifecycle, self.cache, self.router, self._recorder, order, rules)
        self._prerequisites = Prerequisites(pauses, self.router.send)
        self.waiting = Waiting(self.cache, self.router, intake, self._lifecycle)
        self._budgets = budgets
        self._delivery = Delivery(
            self.cache, self.workbench, intake, self._lifecycle, self._prerequisites, self.waiting, budgets
        )
        self.dispatch = Dispatch(
            workbench=self.workbench,
            cache=self.cache,
            router=self.router,
            lifecycle=self._lifecycle,
            prerequisites=self._prerequisites,
            outage=self.outage,
            pauses=pauses,
            rules=rules,
            budgets=budgets,
        )
        self.take, self.unanswered = self.dispatch.take, self._lifecycle.unanswered
        self._reports: list[FetchReport] = []
        self._started: set[Host] = set()

    def host(self, entry: Entry) -> Host:
        return self.cache.hosts[entry.host]

    def neighbours(self, entry: Entry) -> Mapping[str, Entry]:
        """The entries of its host that are in memory, by URL."""
        return self.host(entry).queue.entries

    def cookies_changed(self, domain: Domain) -> None:
        self.cache.changed_domains.add(domain)

    @contextmanager
    def changing_delays(self, now: float) -> Iterator[None]:
        """Delays that are changed within this block also hold for the pauses that have begun."""
        before = [(host, self.pauses.least(host)) for host in self.cache.hosts.values()]
        yield
        for host, old in before:
            new = self.pauses.least(host)
            if new < old and not (host.strikes or host.dns_failures or host.refusals.is_banned):
                host.due -= old - new
            host.due = max(host.due, host.ended + new)
            self.cache.changed_hosts.add(host)
            if not host.asleep:
                self.workbench.place(host, now)

    # DNS

    def resolved(self, host: Host, addresses: Sequence[str], lifetime: float, now: float) -> None:
        host.addresses, host.resolved_until = list(addresses), now + lifetime
        host.dns_error, host.dns_failures = "", 0
        self._free(host, now)

    def unresolved(self, host: Host, cause: str, error: str, local: bool, now: float) -> None:
        was_down = self.outage.since is not None
        self._count_failure(host, next(iter(host.robots), f"http://{host.name}"), cause, error, local, now)
        # A name that worked before and is gone now may be our own name server's fault.
        is_passing = cause == reasons.DNS or (cause == reasons.NO_SUCH_HOST and host.answered)
        if was_down:
            host.due = now + self.pauses.retry_delay
        elif is_passing and host.dns_failures < RETRIES:
            host.dns_failures += 1
            host.due = now + self.pauses.before_retry(host.dns_failures)
        else:
            host.addresses, host.dns_failures = [], 0
            host.dns_error, host.resolved_until = cause, now + FAILURE_LIFETIME
        self._free(host, now)

    # A fetch

    def started(self, entry: Entry, now: float) -> None:
        address = self.host(entry).addresses[0]
        self.workbench.open_address(address, now + self.pauses.at_address(address), now)
        self._started.add(self.host(entry))

    def answered(
        self,
        entry: Entry,
        duration: float,
        now: float,
        is_busy: bool = False,
        retry_after: float | None = None,
    ) -> None:
        """The host sent a response; `is_busy` if it says that it has too much to do."""
        host = self.host(entry)
        self.outage.answered(host, origin_of(entry.url))
        host.strikes = host.strikes + 1 if is_busy else 0
        if host.strikes >= BUSY_ANSWERS:
            self._give_up(entry, now + (retry_after or 0))
        backoff = self.pauses.backoff(host.strikes, retry_after) if is_busy else 0.0
        host.ended, host.due = now, now + max(self.pauses.after(host, duration), backoff)

    def refused(self, entry: Entry, now: float) -> bool:
        """The answer was a refusal. True if the entry will be tried again; else it is still the caller's."""
        refusals, retries = self.host(entry).refusals, entry.get(keys.REFUSED, 0)
        refusals.refused(bool(retries))
        if refusals.needs_control:
            entry.set(keys.CONTROL, refusals.control)
            self.requeue(entry, now, now)
            return True
        if refusals.is_hopeless:
            self._give_up(entry, now)
        if (wait := refusals.wait_before_retry(retries)) is None:
            return False
        entry.set(keys.REFUSED, retries + 1)
        self.requeue(entry, now + wait * self.pauses.retry_delay, now)
        return True

    def controlled(self, entry: Entry, is_refused: bool, now: float) -> None:
        """The host's control URL was fetched in the entry's place."""
        host = self.host(entry)
        host.refusals.controlled(is_refused)
        if host.refusals.is_banned:
            host.due = max(host.due, now + self.pauses.backoff(host.refusals.ban_pauses))
            entry.set(keys.CONTROL, host.refusals.control)
        self.requeue(entry, now, now)

    def finish(self, report: FetchReport) -> None:
        """The host is released when `settle` has taken in the report's links."""
        self._reports.append(report)

    def requeue(self, entry: Entry, not_before: float, now: float) -> None:
        host = self.host(entry)
        if entry.role == ROBOTS:
            host.due = max(host.due, not_before)
        elif entry.role == RENDER and entry.has(keys.AWAITED):
            self._lifecycle.suspend(entry, host)
        else:
            self._lifecycle.requeue(entry, host, not_before, now)
        self._release(entry, now)

    def retry(self, entry: Entry, reason: str, now: float, limit: int = RETRIES) -> bool:
        """Try again later, unless the retries are spent; then the entry is still the caller's."""
        if entry.attempts >= (min(limit, 1) if entry.is_guess else limit):
            return False
        if entry.role == ROBOTS:
            self.skip(entry, reason, now)  # its origins count the failure, and ask again
        else:
            entry.attempts += 1
            self.requeue(entry, now + self.pauses.before_retry(entry.attempts), now)
        return True

    def fail(self, entry: Entry, cause: str, error: str, local: bool, duration: float, now: float) -> None:
        """No response came."""
        host, origin = self.host(entry), origin_of(entry.url)
        was_down = self.outage.since is not None
        self._count_failure(host, origin, cause, error, local, now)
        host.ended, host.due = now, now + self.pauses.after(host, duration)
        if scripted := entry.get(keys.SCRIPTED):
            is_repeatable = scripted["method"] != "POST" or cause in (reasons.DNS, reasons.CONNECT)
            if not is_repeatable or (cause == reasons.TIMEOUT and entry.attempts):  # a long poll, perhaps
                self.skip(entry, cause, now)
                return
        if was_down or is_probe(entry):
            host.due = max(host.due, now + self.pauses.retry_delay)
            self.requeue(entry, now, now)
            return
        if entry.role != ROBOTS and not entry.attempts and is_retried(cause):
            host.strikes += 1
            if host.strikes >= STRIKES_BEFORE_CHECK and origin in host.robots:
                host.robots[origin].expires = 0.0
        if not is_retried(cause) or entry.get(keys.BARE) or not self.retry(entry, cause, now):
            self.skip(entry, cause, now)

    def skip(self, entry: Entry, reason: str, now: float) -> None:
        host = self.host(entry)
        if entry.role == ROBOTS:
            host.prerequisites.remove(entry)
            self._prerequisites.answer(entry, error=reason)
        else:
            self._lifecycle.hold(entry, host, reason, now)
        self._release(entry, now)

    def _give_up(self, entry: Entry, since: float) -> None:
        if robots := self.host(entry).robots.get(origin_of(entry.url)):
            robots.error, robots.expires = reasons.BUSY, since + FAILURE_LIFETIME

    def _count_failure(
        self, host: Host, origin: str, cause: str, error: str, local: bool, now: float
    ) -> None:
        if self.outage.failed(host, origin, cause, error, local, now):
            self.router.send_all(probe(*witness) for witness in self.outage.witnesses.values())

    def _release(self, entry: Entry, now: float) -> None:
        host = self.host(entry)
        if entry.role == RENDER:
            host.rendering = tuple(other for other in host.rendering if other is not entry)
            self.cache.changed_hosts.add(host)
            self.workbench.place(host, now)
            return
        if host in self._started:
            self._started.remove(host)
        else:
            self.workbench.open_address(host.addresses[0], now, now)
        if entry.role != ROBOTS:
            self.dispatch.use_payment(host, now)
        host.taken = None
        self.dispatch.fetching.discard(host)
        self._free(host, now)

    def _free(self, host: Host, now: float) -> None:
        host.busy = False
        self.cache.changed_hosts.add(host)
        self.workbench.place(host, now)

    # The store

    @property
    def is_settled(self) -> bool:
        return not (self._reports or self.router.inbox or self.dispatch.unread)

    async def settle(self, now: float) -> None:
        """Take in finished fetches and messages, with one read from the store for each kind of record."""
        reports, self._reports = self._reports, []
        self._order.settle()  # the last commit may have brought other workers' counts
        # A robots.txt that redirects to one that has just come must find its answer there.
        for report in sorted(reports, key=lambda report: bool(report.robots and report.robots.redirect)):
            self._absorb(report, now)
        while self.router.inbox:
            messages = self.router.inbox[:MESSAGES_AT_ONCE]
            del self.router.inbox[:MESSAGES_AT_ONCE]
            await self.load_hosts({message.host for message in messages}, now)
            await self._delivery.deliver(messages, now)
            if len(messages) == MESSAGES_AT_ONCE:  # a page with very many links must not stall the loop
                self.cache.encode_changes()
                await asyncio.sleep(0)
        self._order.settle()
        unread = self.dispatch.unread[:]
        fetched = (self.host(report.entry) for report in reports)
        await self.cache.read_queues([host for host in (*unread, *fetched) if host.queue.needs_reading])
        del self.dispatch.unread[: len(unread)]
        for host in unread:
            self._free(host, now)
        for report in reports:
            self._release(report.entry, now)

    def snapshot(self, credits_until: float = math.inf) -> Batch:
        """Everything since the last snapshot, but later credits and reports that wait for `settle`."""
        self.cache.take_credits(credits_until)
        batch = self.cache.snapshot(self.workbench)
        self.router.add_to(batch)
        batch.values, self.values = batch.values | self.values, {}
        return batch

    async def load_hosts(self, names: Sequence[str] | set[str], now: float) -> None:
        for host in await self.cache.load_hosts(names):
            host.due = self.pauses.on_loading(host, self.inherited.get(host.domain.shard), now)
            host.used = now
            if not host.asleep:
                self.workbench.place(host, now)

    def _is_idle(self, name: str) -> bool:
        """Of another process's host we cannot tell."""
        host = self.cache.hosts.get(name)
        return host is not None and not (host.queue.needs_reading or host.queue.peek())

    def _absorb(self, report: FetchReport, now: float) -> None:
        entry, host = report.entry, self.host(report.entry)
        if entry.role == RENDER:
            self._recorder.rendered(entry, host, report.fetch, now)
        elif not report.left_out:
            self._recorder.captured(entry, host, report.fetch, now)
        if report.left_out:
            self._lifecycle.hold(entry, host, report.left_out, now, report.fetch)
        elif result := report.robots:
            host.prerequisites.remove(entry)
            if result.redirect:
                self._prerequisites.redirect(entry, result.redirect)
            else:
                self._prerequisites.answer(entry, result.rules, result.delay, result.error)
        elif entry.role == RENDER:
            self._lifecycle.finish(entry, host)
        else:
            self._lifecycle.finish(entry, host, report.leads)
            if self.pauses.delay and (wait := self.pauses.for_signed(host, report.leads, self._is_idle)):
                host.due = max(host.due, now + wait)
        self._recorder.outside(report.outside, now)
        self.router.send_all(report.leads)
        self.router.send_all(report.messages)
        if self._budgets and (chosen := self._budgets.vote(host.domain, report.leads)):
            self.cache.changed_domains.add(host.domain)
            self.router.send_all(map(Vote, chosen))
