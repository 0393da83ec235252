"""Gives out a refresh's work: pages that are due and pages that were found, as fast as the budget allows."""

import asyncio
import json
import math
import time

from archiver.collection.times import iso_second
from archiver.frontier import keys
from archiver.frontier.entry import EMBED, Entry
from archiver.frontier.messages import encode_message
from archiver.frontier.states import DONE
from archiver.frontier.store import Batch, Store, fingerprint
from archiver.modes.refresh.learning import Learner
from archiver.modes.refresh.machines import Machines
from archiver.modes.refresh.rules import UNPAID, lead_for
from archiver.refresh.agenda import RefreshTerms
from archiver.refresh.allowance import Allowance, adopt_clock, clock_of
from archiver.refresh.elsewhere import WholeCatalog
from archiver.refresh.finds import Finds
from archiver.refresh.state import RefreshState
from archiver.refresh.versions import MISSING
from archiver.runtime.setup.stores import totals_in

AT_ONCE = 2_000
# A batch spends a tenth of what is left at a time, so that new embeds are charged before the rest is gone.
PORTIONS = 10
LONGEST_STALL = 10.0  # seconds without progress, after which the next portion does not wait for the last
_CHARGED, _CLOCK = "refresh/charged", "refresh/clock"


class Sender:
    """For one term in which this machine plans."""

    def __init__(
        self,
        terms: RefreshTerms,
        learner: Learner,
        machines: Machines,
        store: Store,
        catalog: WholeCatalog,
        state: RefreshState,
    ) -> None:
        self.remark = ""
        self._terms, self._learner, self._store, self._catalog = terms, learner, store, catalog
        self._machines, self._term = machines, machines.term
        self._state, self._finds = state, Finds(state)
        self._is_finds_turn = False
        self._portion = 0
        self._progress: tuple[dict[str, float], float] = {}, 0.0  # the totals, and since when

    async def open(self) -> None:
        """Go on from what the last planner has spent."""
        if clock := await self._store.value(_CLOCK):
            adopt_clock(self._state, json.loads(clock))
        self._allowance = Allowance(self._state, self._terms.budget, self._terms.is_steady, time.time())
        self._charged = int(await self._store.value(_CHARGED) or 0)

    @property
    def is_valid(self) -> bool:
        return bool(self._term) and self._term == self._machines.term

    @property
    def is_spent(self) -> bool:
        return not self._allowance.available(time.time())

    async def take_turn(self) -> bool:
        """True if the batch is finished."""
        is_over = not self._terms.is_steady and not (await self._store.commit(Batch())).has_work
        if is_over:  # a page's finds are stored before it is done, so after this no more can come unseen
            await self._machines.catch_up()
        await self.charge_unpaid()
        if is_over or self._terms.is_steady or await self._is_stalled():
            share = 1 if self._terms.is_steady else PORTIONS
            self._portion = math.ceil(self._allowance.available(time.time()) / share)
        while await self._send_some(time.time()):
            is_over = False
            await asyncio.sleep(0)
        return is_over

    async def _send_some(self, now: float) -> bool:
        """False if there was nothing to send, or no budget for it."""
        room = min(self._allowance.available(now), self._portion, AT_ONCE)
        finds, revisits = self._choose(room, now) if room else ([], [])
        if not (finds or revisits):
            next_turn = max(self._learner.agenda.next_turn, self._allowance.next_fetch)
            is_resting = self._terms.is_steady and now + 60 < next_turn < math.inf
            self.remark = f"Next revisit at {date_of(next_turn)}" if is_resting else ""
            return False
        leads = await self._not_under_way([*filter(self._is_new, finds), *revisits])
        if not self.is_valid:
            return False
        for lead in leads:
            if not lead.get(keys.KNOWN):
                self._learner.judge_find(lead, now)
            elif lead.role == EMBED and self._catalog.is_stylesheet(lead.url):
                lead.set(keys.STYLESHEET, True)
        cost = sum(not lead.reason for lead in leads)
        self._allowance.spend(cost, now)
        self._portion -= cost
        await self._store.commit(Batch(sent=[*map(encode_message, leads)], values=self._spending()))
        self._finds.remove(finds, now)
        return True

    async def _is_stalled(self) -> bool:
        """A host in trouble must not keep the others waiting."""
        totals, now = await totals_in(self._store), time.monotonic()
        before, since = self._progress
        is_stalled = totals == before and now - since > LONGEST_STALL
        if is_stalled or totals != before:
            self._progress = totals, now
        return is_stalled

    def _choose(self, room: int, now: float) -> tuple[list[Entry], list[Entry]]:
        """New and known pages take turns, so that neither can starve the other."""
        waiting, finds, revisits = iter(self._finds.oldest(room)), [], []
        for _ in range(room):
            self._is_finds_turn = not self._is_finds_turn
            if (self._is_finds_turn or not self._learner.agenda.count_due(now)) and (
                find := next(waiting, None)
            ):
                finds.append(find)
            elif page := self._learner.agenda.take(now):
                revisits.append(lead_for(page))
            else:
                break
        return finds, revisits

    def _is_new(self, find: Entry) -> bool:
        latest = self._catalog.latest(find.url)
        return not latest or latest.status in MISSING

    async def _not_under_way(self, leads: list[Entry]) -> list[Entry]:
        """Without those that still wait for a slow host, or that an earlier run of this batch has done."""
        wanted = []
        rows = await self._store.urls([(lead.host, fingerprint(lead.url)) for lead in leads])
        for lead, row in zip(leads, rows, strict=True):
            entry = Entry.decode(row) if row else Entry(lead.url, lead.host)
            has_had_turn = entry.state == DONE or (lead.get(keys.KNOWN) and entry.get(keys.KNOWN))
            if not entry.is_pending and (self._terms.is_steady or not has_had_turn):
                wanted.append(lead)
        return wanted

    async def charge_unpaid(self) -> None:
        unpaid = int((await totals_in(self._store)).get(UNPAID, 0))
        if unpaid > self._charged and self.is_valid:
            self._allowance.spend(unpaid - self._charged, time.time())
            self._charged = unpaid
            await self._store.commit(Batch(values=self._spending()))

    def _spending(self) -> dict[str, str]:
        """For the machine that plans next."""
        return {_CHARGED: str(self._charged), _CLOCK: json.dumps(clock_of(self._state))}


def date_of(seconds: float) -> str:
    return iso_second(min(seconds, 2.0**37))
