"""How URLs enter and leave the queues."""

import itertools
import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from archiver.frontier import keys, reasons
from archiver.frontier.cache import Cache
from archiver.frontier.entry import DONE, EMBED, HELD, PAGE, QUEUED, SITEMAP, TAKEN, WAITING, Entry
from archiver.frontier.host import Host
from archiver.frontier.messages import Wake
from archiver.frontier.queue import URGENT, rank_in_tier, rank_of
from archiver.frontier.recorder import Fetch, OutcomeRecorder
from archiver.frontier.router import MessageRouter
from archiver.frontier.rules import Order, Rules
from archiver.web.urls import host_of
from archiver.web.urls.signed import is_signed

_BY_SEED = (reasons.EXCLUDED, reasons.DISALLOWED, reasons.QUOTA)
_UNREACHED = (reasons.CONNECT, reasons.LOST, reasons.TIMEOUT, reasons.ROBOTS_UNREACHABLE)


class Intake:
    def __init__(
        self,
        cache: Cache,
        router: MessageRouter,
        recorder: OutcomeRecorder,
        order: Order,
        rules: Rules,
        now: float,
    ):
        self._cache, self._router, self._recorder, self._order, self._rules = (
            cache,
            router,
            recorder,
            order,
            rules,
        )
        self._serials = itertools.count(int(now * 1e6))  # goes on rising after a restart
        # A spider's own requests that will get no response, and why; a duplicate has no reason.
        self.unanswered: deque[tuple[Entry, str]] = deque()

    def receive(self, lead: Entry, host: Host, now: float) -> bool:
        """Compare a lead with what is known of its URL. True if the host's queue may have changed."""
        known = host.queue.entries.get(lead.url)
        if known is None:
            if alias := lead.extra and lead.get(keys.ALIAS):
                self._meet_alias(alias, lead, host)
            self._admit(lead, host, now)
        elif known.state == DONE:
            if lead.extra is None and known.extra is None and lead.path:
                return False
            if lead.reason or not lead.get(keys.AGAIN):
                self._turn_away(lead, lead.reason)
            self._meet_finished(known, lead, host, now)
        elif known.state == HELD and lead.path and not lead.reason and known.get(keys.REPLACED):
            self.wake(known, host, now)  # the other scheme leads back here
        elif known.state == HELD:
            if lead.reason or not (lead.get(keys.AGAIN) or self._may_get_further(lead, known)):
                if lead.extra:
                    is_duplicate = known.get(keys.REQUEST) and not lead.get(keys.AGAIN)
                    self._turn_away(lead, "" if is_duplicate else lead.reason or known.reason)
                return False
            self._recorder.released(known, host)
            self._admit(_in_place_of(known, lead), host, now, logged=known.reason)
        elif lead.extra and keys.REQUEST in lead.extra:
            return self._meet_request(known, lead, host, now)
        else:
            return self._meet_pending(known, lead, host)
        return True

    def wake(self, entry: Entry, host: Host, now: float) -> None:
        if entry.state == WAITING:
            self._enqueue(entry, host)
        elif entry.state == HELD:
            self._recorder.released(entry, host)
            if entry.pop(keys.REPLACED):
                entry.pop(keys.BARE)  # http has had its turn
            if reasons.cause_of(entry.reason) in reasons.FAILURES:
                host.forget_failures()
            logged, entry.reason, entry.attempts, entry.cash = entry.reason, "", 0, 0.0
            self._admit(entry, host, now, logged)

    def judge(self, entry: Entry, host: Host) -> str:
        """Ask the rules about a pending entry, which they may give to another seed."""
        seed = entry.seed
        reason = self._rules.judge(entry, host)
        if entry.seed != seed:
            self._move_account(entry, host, seed)
        return reason

    def postpone(self, entry: Entry, host: Host, tier: int) -> None:
        entry.set(keys.POSTPONED, tier)
        self._enqueue(entry, host)

    def vouch(self, entry: Entry, host: Host, now: float) -> None:
        if not _forget(entry, keys.DOUBTFUL):
            return
        if entry.is_pending:
            self._rerank(entry, host)
        elif reasons.cause_of(entry.reason) == reasons.TRAP:
            self.wake(entry, host, now)

    def rescore(self, entry: Entry, host: Host, score: float) -> None:
        if entry.is_pending:
            entry.score = score
            self._rerank(entry, host)

    def requeue(self, entry: Entry, host: Host, not_before: float, now: float) -> None:
        if not_before <= now:
            self._enqueue(entry, host)
        else:
            entry.state = WAITING
            self._cache.change(entry, host)
            self._router.send(Wake(entry.host, entry.url), not_before)

    def finish(self, entry: Entry, host: Host, leads: Iterable[Entry]) -> None:
        links = entry.get(keys.LINKS)
        if entry.depth and not links and self._rules.keeps_links(entry):
            links = [
                (lead.url, lead.role, lead.path[-1:], lead.seed, lead.depth - entry.depth)
                for lead in leads
                if not lead.reason
            ]
        if entry.pop(keys.WANTS_RECHECK):
            # It is captured. However the second fetch ends, that ends the entry as done.
            entry.set(keys.RECHECK, True)
            entry.set(keys.UNCONDITIONAL, True)
            entry.set(keys.LINKS, links)
            entry.attempts = 0
            self._enqueue(entry, host)
        else:
            self._retire(entry, host)
            entry.state, entry.extra = DONE, {keys.LINKS: links} if links else None

    def hold(self, entry: Entry, host: Host, reason: str, now: float) -> None:
        """End a pending entry without a capture, unless another seed wants it that has other rules."""
        if entry.get(keys.RECHECK):
            self.finish(entry, host, ())
            return
        if entry.extra and reasons.cause_of(reason) in _BY_SEED and (heir := entry.pop(keys.HEIR)):
            seed, entry.seed = entry.seed, heir
            self._move_account(entry, host, seed)
            self._enqueue(entry, host)
            return
        self._retire(entry, host)
        entry.state, entry.reason = HELD, reason
        if entry.extra and reasons.cause_of(reason) in _UNREACHED:
            self._try_other_scheme(entry, entry.extra)
        self._recorder.held(entry, host, now)
        self._turn_away(entry, reason)

    def leave_out(self, entry: Entry, host: Host, reason: str, fetch: Fetch, now: float) -> None:
        """End an entry that was fetched, and is not stored."""
        if entry.get(keys.RECHECK):
            self.finish(entry, host, ())
            return
        self._retire(entry, host)
        entry.state, entry.reason = HELD, reason
        self._recorder.left_out(entry, host, fetch, now)

    def _try_other_scheme(self, entry: Entry, extra: dict[keys.Key[Any], Any]) -> None:
        """A bare host goes to http as soon as https fails, and back if http never answers either."""
        if extra.get(keys.BARE):
            extra[keys.REPLACED] = True
            url = "http" + entry.url.removeprefix("https")
            self._router.send(Entry(url, entry.host, seed=entry.seed, extra={keys.REPLACES: entry.url}))
        elif original := extra.pop(keys.REPLACES, None):
            extra[keys.REPLACED] = True
            self._router.send(Wake(entry.host, str(original)))

    def _admit(self, entry: Entry, host: Host, now: float, logged: str = "") -> None:
        host.queue.entries[entry.url] = entry
        entry.reason = entry.reason or self._rules.judge(entry, host)
        if entry.reason:
            entry.state = HELD
            self._cache.change(entry, host)
            self._recorder.held(entry, host, now, is_news=entry.reason != logged)
            if entry.reason != logged or entry.get(keys.AGAIN):
                self._turn_away(entry, entry.reason)
            return
        entry.serial = next(self._serials)
        self._recorder.count(entry, host, "pending")
        self._order.admit(entry)
        self._enqueue(entry, host)

    def _enqueue(self, entry: Entry, host: Host) -> None:
        entry.state, entry.rank = QUEUED, self._rank(entry)
        host.queue.push(entry)
        self._cache.change(entry, host)

    def _retire(self, entry: Entry, host: Host) -> None:
        self._recorder.count(entry, host, "pending", -1)
        self._order.retire(entry)
        self._cache.change(entry, host)

    def _rank(self, entry: Entry) -> int:
        extra = entry.extra or {}
        tier = extra.get(keys.POSTPONED, 0)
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

    def _turn_away(self, entry: Entry, reason: str) -> None:
        if entry.extra and keys.REQUEST in entry.extra:
            self.unanswered.append((entry, reason))

    def _meet_request(self, entry: Entry, lead: Entry, host: Host, now: float) -> bool:
        """A spider asks for a URL that is pending."""
        if lead.reason or (not lead.get(keys.AGAIN) and (entry.has(keys.REQUEST) or entry.state == TAKEN)):
            self._turn_away(lead, lead.reason)
        elif entry.has(keys.REQUEST) or entry.state == TAKEN:  # it needs a fetch of its own
            lead.url += f"#{next(self._serials)}"
            self._admit(lead, host, now)
            return True
        else:
            entry.extra = {**(lead.extra or {}), **(entry.extra or {})}
            self._cache.change(entry, host)
        return self._meet_pending(entry, lead, host)

    def _meet_pending(self, entry: Entry, lead: Entry, host: Host) -> bool:
        was_guess = "X" in entry.path and entry.is_guess  # the quick test first: most links come here
        is_guess = "X" in lead.path and lead.is_guess
        if lead.reason or not (lead.path or entry.path) or (is_guess and not was_guess):
            return False
        if is_changed := self._order.weighs_links:
            entry.add_evidence(lead)
            self._order.credit(entry, lead)
        if is_confirmed := was_guess and not is_guess:
            entry.role, entry.extra = lead.role, {**(entry.extra or {}), **(lead.extra or {})} or None
            _forget(entry, keys.POSTPONED)
        is_embedded = lead.role == EMBED and entry.role == PAGE
        if is_confirmed or is_embedded or lead.depth < entry.depth or not lead.path:
            seed = entry.seed
            entry.path, entry.via, entry.seed = lead.path, lead.via, lead.seed
            entry.depth = min(entry.depth, lead.depth)
            entry.role = EMBED if lead.role == EMBED else entry.role
            self._move_account(entry, host, seed)
            is_changed = True
        if lead.role == EMBED and lead.seed != entry.seed and self._has_other_rules(lead, entry):
            entry.set(keys.HEIR, lead.seed)
            is_changed = True
        if entry.extra and not lead.get(keys.DOUBTFUL):
            is_changed |= _forget(entry, keys.DOUBTFUL)
            is_changed |= not lead.get(keys.MARKED) and _forget(entry, keys.MARKED)
        if lead.path[-1:] == "M" and not entry.get(keys.MAPPED):
            entry.set(keys.MAPPED, True)
            _forget(entry, keys.POSTPONED)
            is_changed = True
        if is_changed:
            self._rerank(entry, host)
        return is_changed and entry.state != TAKEN

    def _rerank(self, entry: Entry, host: Host) -> None:
        self._cache.change(entry, host)
        if entry.state == QUEUED and entry.rank != (rank := self._rank(entry)):
            entry.rank = rank
            host.queue.push(entry)

    def _meet_alias(self, alias: str, lead: Entry, host: Host) -> None:
        """Of the URLs that differ only in a session id, all but the first are repeats."""
        if alias in host.queue.entries:
            lead.set(keys.REPEAT, True)
        elif not lead.reason:
            host.queue.entries[alias] = mark = Entry(alias, host.name, state=DONE)
            self._cache.change(mark, host)

    def _meet_finished(self, entry: Entry, lead: Entry, host: Host, now: float) -> None:
        if not lead.path:
            self._recorder.known_seed(lead)
        if lead.get(keys.AGAIN) and not lead.reason:
            self._admit(_in_place_of(entry, lead), host, now)
        elif lead.depth < entry.depth and entry.extra:
            entry.depth, entry.path = lead.depth, lead.path
            self._cache.change(entry, host)
            for url, role, hop, seed, hops in entry.extra[keys.LINKS]:
                path, depth = entry.path_after(hop), entry.depth + hops
                self._router.send(Entry(url, host_of(url), role, path, entry.url, seed, depth))

    def _move_account(self, entry: Entry, host: Host, old_seed: str) -> None:
        if entry.seed != old_seed:
            self._recorder.count(replace(entry, seed=old_seed), host, "pending", -1)
            self._recorder.count(entry, host, "pending")

    def _has_other_rules(self, lead: Entry, known: Entry) -> bool:
        return self._rules.has_account(lead.seed) or self._rules.has_account(known.seed)

    def _may_get_further(self, lead: Entry, held: Entry) -> bool:
        """Whether a URL that a rule kept out deserves a new look, now that it is reached in another way."""
        if lead.is_guess != held.is_guess:
            return held.is_guess
        cause, is_embed = reasons.cause_of(held.reason), lead.role == EMBED
        if cause == reasons.SCOPE or (is_embed and held.reason == reasons.OFF_TOPIC):
            return True
        if cause in _BY_SEED and is_embed and lead.seed != held.seed and self._has_other_rules(lead, held):
            return True
        if cause not in (reasons.DEPTH, reasons.QUOTA, reasons.TRAP):
            return False
        if not lead.path or (is_embed and held.role == PAGE):
            return True
        if cause == reasons.TRAP:
            is_vouched = held.get(keys.DOUBTFUL) and not lead.get(keys.DOUBTFUL)
            return bool(is_vouched or lead.path.endswith("M"))
        if cause == reasons.DEPTH:
            return lead.depth < held.depth or len(lead.path) < len(held.path)
        return is_embed and host_of(lead.via) != host_of(held.via)


def _in_place_of(known: Entry, lead: Entry) -> Entry:
    """A revisit is no shorter path to a page."""
    if lead.get(keys.REVISIT):
        lead.depth, lead.seed = known.depth, known.seed or lead.seed
    return lead


def _forget(entry: Entry, doubt: keys.Key[Any]) -> bool:
    """Drop a note that delayed the entry, and so its delay. False if it has no such note."""
    if not entry.extra or entry.extra.pop(doubt, None) is None:
        return False
    entry.pop(keys.POSTPONED)
    return True
