"""What a lead, a Vouch or a Rescore does to a URL, by the state that the URL is in."""

from typing import Any

from archiver.frontier import keys, reasons
from archiver.frontier.cache import Cache
from archiver.frontier.entry import EMBED, PAGE, Entry
from archiver.frontier.host import Host
from archiver.frontier.lifecycle import Lifecycle
from archiver.frontier.recorder import OutcomeRecorder
from archiver.frontier.router import MessageRouter
from archiver.frontier.rules import Order, Rules
from archiver.frontier.states import DONE, HELD, TAKEN
from archiver.web.urls import host_of


class Intake:
    def __init__(
        self,
        lifecycle: Lifecycle,
        cache: Cache,
        router: MessageRouter,
        recorder: OutcomeRecorder,
        order: Order,
        rules: Rules,
    ) -> None:
        self._lifecycle, self._cache, self._router, self._recorder = lifecycle, cache, router, recorder
        self._order, self._rules = order, rules

    def receive(self, lead: Entry, host: Host, now: float) -> bool:
        """Compare a lead with what is known of its URL. True if the host's queue may have changed."""
        known = host.queue.entries.get(lead.url)
        if known is None and lead.path and (seed := self._rules.unqueued_seed(lead.url)):
            self._lifecycle.admit(seed, host, now)  # as a link, it would not be followed and judged as a seed
            self.receive(lead, host, now)
        elif known is None:
            if alias := lead.extra and lead.get(keys.ALIAS):
                self._meet_alias(alias, lead, host)
            self._lifecycle.admit(lead, host, now)
        elif known.state == DONE:
            if lead.extra is None and known.extra is None and lead.path:
                return False  # most links end here
            self._meet_done(known, lead, host, now)
        elif known.state == HELD:
            return self._meet_held(known, lead, host, now)
        elif lead.extra and keys.REQUEST in lead.extra:
            return self._meet_request(known, lead, host, now)
        else:
            return self._meet_pending(known, lead, host, now)
        return True

    def vouch(self, entry: Entry, host: Host, now: float) -> None:
        if not _drop_doubt(entry, keys.DOUBTFUL):
            return
        if entry.is_pending:
            self._lifecycle.rerank(entry, host)
        elif reasons.cause_of(entry.reason) == reasons.TRAP:
            self._lifecycle.wake(entry, host, now)

    def rescore(self, entry: Entry, host: Host, score: float) -> None:
        if entry.is_pending:
            entry.score = score
            self._lifecycle.rerank(entry, host)

    def _meet_alias(self, alias: str, lead: Entry, host: Host) -> None:
        """Of the URLs that differ only in a session id, all but the first are repeats."""
        if alias in host.queue.entries:
            lead.set(keys.REPEAT, True)
        elif not lead.reason:
            host.queue.entries[alias] = mark = Entry(alias, host.name, state=DONE)
            self._cache.change(mark, host)

    def _meet_done(self, entry: Entry, lead: Entry, host: Host, now: float) -> None:
        if not lead.path:
            self._recorder.known_seed(lead)
        is_unseen_page = entry.has(keys.AS_DATA) and lead.role == PAGE and not lead.is_guess
        if (lead.get(keys.AGAIN) or is_unseen_page) and not lead.reason:
            self._lifecycle.readmit(entry, lead, host, now)
            return
        self._lifecycle.leave_unanswered(lead, lead.reason)
        links = entry.get(keys.LINKS) or ()
        if is_late_seed := entry.depth and not (lead.path or lead.depth):
            self._recorder.late_seed()
        if is_late_seed or (links and lead.depth < entry.depth):
            entry.depth, entry.path = lead.depth, lead.path
            self._cache.change(entry, host)
            for url, role, hop, seed, hops in links:
                path, depth = entry.path_after(hop), entry.depth + hops
                self._router.send(Entry(url, host_of(url), role, path, entry.url, seed, depth))

    def _meet_held(self, entry: Entry, lead: Entry, host: Host, now: float) -> bool:
        if not lead.reason:
            if lead.path and entry.has(keys.REPLACED):  # the other scheme leads back here
                self._lifecycle.wake(entry, host, now)
                return True
            if lead.get(keys.AGAIN) or self._may_get_further(lead, entry):
                self._lifecycle.readmit(entry, lead, host, now)
                return True
        if lead.extra:
            is_duplicate = entry.has(keys.REQUEST) and not lead.get(keys.AGAIN)
            self._lifecycle.leave_unanswered(lead, "" if is_duplicate else lead.reason or entry.reason)
        return False

    def _meet_request(self, entry: Entry, lead: Entry, host: Host, now: float) -> bool:
        """A spider asks for a URL that is pending."""
        can_join = not (entry.has(keys.REQUEST) or entry.state == TAKEN)
        if lead.reason or not (can_join or lead.has(keys.AGAIN)):
            self._lifecycle.leave_unanswered(lead, lead.reason)
        elif not can_join:  # it needs a fetch of its own
            lead.url += f"#{next(self._lifecycle.serials)}"
            self._lifecycle.admit(lead, host, now)
            return True
        else:
            entry.extra = {**(lead.extra or {}), **(entry.extra or {})}
            self._cache.change(entry, host)
        return self._meet_pending(entry, lead, host, now)

    def _meet_pending(self, entry: Entry, lead: Entry, host: Host, now: float) -> bool:
        """The entry gains the lead's evidence and better path, and loses the doubts that the lead lacks."""
        was_guess = "X" in entry.path and entry.is_guess  # the quick test first: most links come here
        is_guess = "X" in lead.path and lead.is_guess
        if lead.reason or not (lead.path or entry.path) or (is_guess and not was_guess):
            return False
        if entry.extra and keys.SCRIPTED in entry.extra and lead.role == PAGE != entry.role:
            entry.set(keys.LINKED, lead.encode())
            self._cache.change(entry, host)
            return False
        is_changed = False
        if is_credited := self._order.weighs_links:
            entry.add_evidence(lead)
            self._order.credit(entry, lead)
        if is_confirmed := was_guess and not is_guess:
            entry.role, entry.extra = lead.role, {**(entry.extra or {}), **(lead.extra or {})} or None
            _drop_doubt(entry, keys.POSTPONED)
        is_embedded = lead.role == EMBED and entry.role == PAGE
        if is_confirmed or is_embedded or lead.depth < entry.depth or not lead.path:
            seed = entry.seed
            if lead.get(keys.BARE):
                entry.set(keys.BARE, True)
            entry.path, entry.via, entry.seed = lead.path, lead.via, lead.seed
            entry.depth = min(entry.depth, lead.depth)
            entry.role = EMBED if lead.role == EMBED else entry.role
            self._lifecycle.move_account(entry, host, seed)
            is_changed = True
        if lead.role == EMBED and self._has_other_rules(lead, entry):
            entry.set(keys.OTHER_SEED, lead.seed)
            is_changed = True
        if entry.extra and not lead.get(keys.DOUBTFUL):
            is_changed |= _drop_doubt(entry, keys.DOUBTFUL)
            is_changed |= not lead.get(keys.MARKED) and _drop_doubt(entry, keys.MARKED)
        if lead.path[-1:] == "M" and not entry.get(keys.MAPPED):
            entry.set(keys.MAPPED, True)
            _drop_doubt(entry, keys.POSTPONED)
            is_changed = True
        if is_changed:
            self._lifecycle.rerank(entry, host)
        elif is_credited:
            self._lifecycle.credit(entry, host, now)
        return (is_changed or is_credited) and entry.state != TAKEN

    def _has_other_rules(self, lead: Entry, known: Entry) -> bool:
        has_account = self._rules.has_account
        return lead.seed != known.seed and (has_account(lead.seed) or has_account(known.seed))

    def _may_get_further(self, lead: Entry, held: Entry) -> bool:
        """Whether a URL that a rule kept out deserves a new look, now that it is reached in another way."""
        if lead.is_guess != held.is_guess:
            return held.is_guess
        cause, is_embed = reasons.cause_of(held.reason), lead.role == EMBED
        if held.path and lead.has(keys.BARE) and cause in reasons.UNREACHED:
            return True  # as a seed, it is also tried over http
        if cause == reasons.SCOPE or (is_embed and held.reason == reasons.OFF_TOPIC):
            return True
        if cause in reasons.BY_SEED and is_embed and self._has_other_rules(lead, held):
            return True
        if cause not in (reasons.DEPTH, reasons.QUOTA, reasons.TRAP):
            return False
        if not lead.path or (is_embed and held.role == PAGE):
            return True
        if cause == reasons.TRAP:
            is_vouched = held.has(keys.DOUBTFUL) and not lead.has(keys.DOUBTFUL)
            return is_vouched or lead.path.endswith("M")
        if cause == reasons.DEPTH:
            return lead.depth < held.depth or len(lead.path) < len(held.path)
        return is_embed and host_of(lead.via) != host_of(held.via)


def _drop_doubt(entry: Entry, doubt: keys.Key[Any]) -> bool:
    """Drop a key that delayed the entry, and so its delay. False if it has no such key."""
    if entry.pop(doubt) is None:
        return False
    entry.pop(keys.POSTPONED)
    return True
