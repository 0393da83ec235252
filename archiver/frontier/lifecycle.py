"""Moves a URL through the states of states.py, and keeps the queue, the counts and the log in step."""

import itertools
import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from archiver.frontier import keys, reasons
from archiver.frontier.cache import Cache
from archiver.frontier.entry import EMBED, RENDER, SITEMAP, Entry
from archiver.frontier.host import Host
from archiver.frontier.messages import Ended, Wake
from archiver.frontier.queue import AWAITED, URGENT, rank_in_tier, rank_of
from archiver.frontier.recorder import Fetch, OutcomeRecorder
from archiver.frontier.renders import STALLED
from archiver.frontier.router import MessageRouter
from archiver.frontier.rules import Order, Rules
from archiver.frontier.states import HELD, NEW, QUEUED, WAITING, Event
from archiver.web.urls.signed import is_signed


class Lifecycle:
    def __init__(
        self,
        cache: Cache,
        router: MessageRouter,
        recorder: OutcomeRecorder,
        order: Order,
        rules: Rules,
        now: float,
    ) -> None:
        self._cache, self._router, self._recorder = cache, router, recorder
        self._order, self._rules = order, rules
        self.serials = itertools.count(int(now * 1e6))  # goes on rising after a restart
        # A spider's own requests that will get no response, and why; a duplicate has no reason.
        self.unanswered: deque[tuple[Entry, str]] = deque()

    # Events

    def admit(self, lead: Entry, host: Host, now: float, logged: str = "") -> None:
        """Queue a lead, or hold it. `logged` is the reason that the log already has for its URL."""
        host.queue.entries[lead.url] = lead
        if not (lead.reason or lead.role == RENDER):  # its page has passed the rules
            lead.reason = self._rules.judge(lead, host)
        if lead.reason:
            lead.move("hold", NEW)
            self._cache.change(lead, host)
            self._recorder.held(lead, host, now, is_news=lead.reason != logged)
            if lead.reason != logged or lead.get(keys.AGAIN):
                self.leave_unanswered(lead, lead.reason)
        else:
            lead.serial = next(self.serials)
            self._recorder.count(lead, host, "pending")
            if lead.role != RENDER:
                self._order.admit(lead)
            lead.move("admit", NEW)
            self._enqueue(lead, host)

    def requeue(self, entry: Entry, host: Host, not_before: float = 0.0, now: float = 0.0) -> None:
        if not_before <= now:
            entry.move("requeue")
            self._enqueue(entry, host)
        else:
            entry.move("wait")
            self._cache.change(entry, host)
            self._router.send(Wake(entry.host, entry.url), not_before)
            self._tell_waiters(entry, is_delayed=True)

    def suspend(self, render: Entry, queue: Host) -> None:
        """It waits for what it lists as AWAITED."""
        render.move("wait")
        if render.has(keys.PROGRESS) and not render.has(keys.HAS_SHOWN):
            queue.patterns[STALLED] = [*queue.patterns.get(STALLED, ()), render.url]
        self._cache.change(render, queue)

    def wake(self, entry: Entry, host: Host, now: float) -> None:
        """A Wake may come late or twice, so it does nothing in other states."""
        if entry.state == WAITING:
            entry.move("wake")
            self._enqueue(entry, host)
        elif entry.state == HELD:
            logged = self._reopen(entry, host)
            if entry.pop(keys.REPLACED):
                entry.pop(keys.BARE)  # http has had its turn
            if reasons.cause_of(logged) in reasons.FAILURES:
                host.forget_failures()
            entry.reason, entry.attempts, entry.cash = "", 0, 0.0
            self.admit(entry, host, now, logged)

    def readmit(self, known: Entry, lead: Entry, host: Host, now: float) -> None:
        """A lead takes the place of an entry that is held or done."""
        if lead.get(keys.REVISIT):
            lead.depth, lead.seed = known.depth, known.seed or lead.seed
        self.admit(lead, host, now, self._reopen(known, host))

    def finish(self, entry: Entry, host: Host, leads: Iterable[Entry] = ()) -> None:
        links = entry.get(keys.LINKS)
        if entry.depth and not links and self._rules.keeps_links(entry):
            links = [
                (lead.url, lead.role, lead.path[-1:], lead.seed, lead.depth - entry.depth)
                for lead in leads
                if not lead.reason
            ]
        if entry.pop(keys.WANTS_RECHECK):
            entry.set(keys.RECHECK, True)
            entry.set(keys.UNCONDITIONAL, True)
            entry.set(keys.LINKS, links)
            entry.attempts = 0
            self._tell_waiters(entry)
            self.requeue(entry, host)
        else:
            self._end(entry, host, "finish")
            if (is_data := entry.has(keys.AS_DATA)) and (linked := entry.get(keys.LINKED)):
                self._router.send(Entry.decode(linked))
            entry.extra = {keys.LINKS: links} if links else {keys.AS_DATA: True} if is_data else None

    def hold(self, entry: Entry, host: Host, reason: str, now: float, fetch: Fetch | None = None) -> None:
        """End a pending entry without a capture. With a `fetch`, a response came and is not stored."""
        cause = reasons.cause_of(reason)
        if entry.get(keys.RECHECK):  # the first fetch has captured it, however the second ends
            self.finish(entry, host)
        elif fetch:
            self._end(entry, host, "hold", reason)
            self._recorder.left_out(entry, host, fetch, now)
        elif cause in reasons.BY_SEED and (other_seed := entry.pop(keys.OTHER_SEED)):
            seed, entry.seed = entry.seed, other_seed
            self.move_account(entry, host, seed)
            self.requeue(entry, host)
        else:
            self._end(entry, host, "hold", reason)
            if cause in reasons.UNREACHED:
                self._try_other_scheme(entry)
            self._recorder.held(entry, host, now)
            self.leave_unanswered(entry, reason)

    # Changes within a state

    def judge(self, entry: Entry, host: Host) -> str:
        """Ask the rules about a pending entry, which they may give to another seed."""
        seed = entry.seed
        reason = self._rules.judge(entry, host)
        if entry.seed != seed:
            self.move_account(entry, host, seed)
        return reason

    def rerank(self, entry: Entry, host: Host) -> None:
        self._cache.change(entry, host)
        self._move(entry, host)

    def credit(self, entry: Entry, host: Host, now: float) -> None:
        """`rerank`, if only its evidence has changed."""
        before = entry.rank
        self._move(entry, host)
        # A queue is read from its best rank on, so the store must never have a better one.
        if self._order.defers_evidence and entry.rank <= before:
            self._cache.credit(entry, host, now)
        else:
            self._cache.change(entry, host)

    def move_account(self, entry: Entry, host: Host, old_seed: str) -> None:
        if entry.seed != old_seed:
            self._recorder.count(replace(entry, seed=old_seed), host, "pending", -1)
            self._recorder.count(entry, host, "pending")

    def leave_unanswered(self, entry: Entry, reason: str) -> None:
        if entry.extra and keys.REQUEST in entry.extra:
            self.unanswered.append((entry, reason))

    # Steps that events share

    def _move(self, entry: Entry, host: Host) -> None:
        if entry.state == QUEUED and entry.rank != (rank := self._rank(entry)):
            entry.rank = rank
            host.queue.push(entry)

    def _enqueue(self, entry: Entry, host: Host) -> None:
        entry.rank = self._rank(entry)
        host.queue.push(entry)
        self._cache.change(entry, host)

    def _end(self, entry: Entry, host: Host, event: Event, reason: str = "") -> None:
        entry.move(event)
        self._recorder.count(entry, host, "pending", -1)
        if entry.role != RENDER:
            self._order.retire(entry)
        entry.reason = reason
        self._cache.change(entry, host)
        if entry.extra:
            self._tell_waiters(entry)

    def _tell_waiters(self, entry: Entry, is_delayed: bool = False) -> None:
        for render in (entry.get(keys.WAITERS) if is_delayed else entry.pop(keys.WAITERS)) or ():
            self._router.send(Ended.of(render, entry.url, entry.reason, is_delayed))

    def _reopen(self, entry: Entry, host: Host) -> str:
        """Returns the reason for which it was held, if it was."""
        was_held = entry.state == HELD
        entry.move("reopen")
        if was_held:
            self._recorder.released(entry, host)
        return entry.reason if was_held else ""

    def _try_other_scheme(self, entry: Entry) -> None:
        """A bare host goes to http as soon as https fails, and back if http never answers either."""
        if entry.get(keys.BARE):
            entry.set(keys.REPLACED, True)
            url = "http" + entry.url.removeprefix("https")
            self._router.send(Entry(url, entry.host, seed=entry.seed, extra={keys.REPLACES: entry.url}))
        elif original := entry.pop(keys.REPLACES):
            entry.set(keys.REPLACED, True)
            self._router.send(Wake(entry.host, original))

    def _rank(self, entry: Entry) -> int:
        extra = entry.extra or {}
        tier = extra.get(keys.POSTPONED, 0)
        if entry.role == RENDER:
            return rank_of(keys.PROGRESS in extra)  # those that have begun, then in order of discovery
        if keys.WAITERS in extra:
            return AWAITED
        if entry.role == SITEMAP:
            return rank_in_tier(0)  # links show a site's structure, and sitemaps fill in the rest
        if entry.role == EMBED or entry.path[-1:] == "R" or keys.RECHECK in extra:
            return URGENT  # what completes a page should be as close to it in time as can be
        if not tier and entry.path and is_signed(entry.url):
            return URGENT
        if tier and entry.get(keys.DOUBTFUL):
            return rank_in_tier(tier)  # in order of discovery, since depth is what a trap offers
        priority = self._order.priority(entry)
        rank = rank_of(-math.inf if priority != priority else priority)
        return rank_in_tier(tier, rank) if tier else rank
