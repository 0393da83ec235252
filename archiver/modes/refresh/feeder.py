"""Gives a refresh its work: pages that are due and pages that were found, as fast as the budget allows.

Reading the history, planning and writing the view take long for a large collection, so they run in a thread.
"""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial

from archiver.collection.indexes.catalog import Catalog
from archiver.collection.layout import Collection
from archiver.collection.times import iso_second
from archiver.crawls import seeding
from archiver.crawls.seeding import SeedFile
from archiver.errors import ArchiverError
from archiver.files import try_lock
from archiver.frontier import keys
from archiver.frontier.entry import EMBED, Entry
from archiver.frontier.states import DONE
from archiver.frontier.store import Batch, Store, fingerprint
from archiver.modes.refresh.rules import UNPAID, Sizes, is_wanted, lead_for
from archiver.policies.limits import Limits
from archiver.policies.scope import Scope
from archiver.refresh.agenda import Agenda, RefreshTerms
from archiver.refresh.allowance import Allowance
from archiver.refresh.finds import Finds
from archiver.refresh.history import DAY, History, load_history
from archiver.refresh.state import RefreshState
from archiver.refresh.versions import MISSING
from archiver.refresh.view import check_view, publish_view
from archiver.runtime.setup.stores import totals_in
from archiver.terminal import counted

TURN = 0.2  # seconds
AT_ONCE = 2_000
# A batch spends a tenth of what is left at a time, so that new embeds are charged before the rest is gone.
PORTIONS = 10
LONGEST_STALL = 10.0  # seconds without progress, after which the next portion does not wait for the last
LEAST_REST = 1.0
REST_FACTOR = 9  # learning takes a tenth of the time at most
LONGEST_UNSEEN = 3600.0  # how long a new page counts against its quota before the history shows it
_CHARGED = "refresh/charged"


class Feeder:
    def __init__(
        self,
        collection: Collection,
        terms: RefreshTerms,
        is_inplace: bool,
        scope: Scope,
        limits: Limits,
        store: Store,
        say: Callable[[str], None],
    ) -> None:
        self.remark = ""
        self._collection, self._terms, self._is_inplace = collection, terms, is_inplace
        self._scope, self._limits, self._store, self._say = scope, limits, store, say
        self._files = ExitStack()
        self._asked: dict[str, float] = {}
        self._admitted: list[tuple[float, Entry]] = []
        self._is_finds_turn = False
        self._portion = 0
        self._progress: tuple[dict[str, float], float] = {}, 0.0  # the totals, and since when
        self._is_ending = asyncio.Event()
        self._learning: asyncio.Task[None] | None = None

    async def prepare(self, given: SeedFile | None) -> None:
        collection, terms = self._collection, self._terms
        with ExitStack() as files:
            if not (lock := try_lock(collection.crawls / ".refresh.lock")):
                raise ArchiverError(f"another refresh is running in {collection.root}")
            files.enter_context(lock)
            check_view(collection)
            self._catalog = files.enter_context(closing(Catalog(collection)))
            refresh_state = files.enter_context(closing(RefreshState(collection)))
            history = await self._replan()
            if (needed := len(history.pages) * DAY / terms.greatest_interval) > terms.budget * (1 + 1e-9):
                raise ArchiverError(
                    f"to visit {counted(len(history.pages), 'URL')} within max_interval takes "
                    f"{math.ceil(needed):,} fetches a day: raise the budget, or max_interval"
                )
            self._files = files.pop_all()
        now = time.time()
        self._finds = Finds(refresh_state)
        self._allowance = Allowance(refresh_state, terms.budget, terms.is_steady, now)
        self._charged = int(await self._store.value(_CHARGED) or 0)
        seeds = given.leads() if given else map(seeding.lead_of, self._scope.index.seeds.values())
        known = {url for page in (*history.pages, *history.retired) for url in (page.url, page.seed)}
        self._finds.offer((lead for lead in seeds if lead.url not in known), now)
        self._announce(history, now)

    async def run(self) -> None:
        self._learning = asyncio.ensure_future(self._keep_learning())
        while True:
            # A page's finds are stored before it is done, so after this no more can come unseen.
            is_over = not self._terms.is_steady and not (await self._store.commit(Batch())).has_work
            await self._charge_unpaid()
            if is_over or self._terms.is_steady or await self._is_stalled():
                share = 1 if self._terms.is_steady else PORTIONS
                self._portion = math.ceil(self._allowance.available(time.time()) / share)
            while await self._send_some(time.time()):
                is_over = False
                await asyncio.sleep(0)
            if is_over:
                return
            if self._learning.done():
                self._learning.result()
            await asyncio.sleep(TURN)

    async def conclude(self, is_finished: bool) -> None:
        with self._files:
            self._is_ending.set()
            if self._learning:
                await self._learning
            await self._charge_unpaid()
            due, found = self._agenda.count_due(time.time()), self._finds.count()
            if is_finished and not self._terms.is_steady and not self._allowance.available(time.time()):
                self._say(f"The budget is spent. Left for later: {due:,} due, {found:,} new.")
            if is_finished or self._is_inplace or self._terms.is_steady:
                folder = await asyncio.to_thread(publish_view, self._collection)
                self._say(f"The current view is in {folder}")

    def _announce(self, history: History, now: float) -> None:
        terms, agenda = self._terms, self._agenda
        self._say(
            f"Keeping {counted(len(history.pages), 'URL')} fresh ({len(history.retired):,} retired) with "
            f"{terms.budget:,.10g} fetches a day, by the policy {terms.policy}. "
            f"Expected freshness: {agenda.plan.freshness:.0%}."
        )
        due, found = agenda.count_due(now), self._finds.count()
        if due or found:
            self._say(f"Due now: {due:,} known, {found:,} new.")
        elif agenda.next_turn < math.inf:
            self._say(f"Nothing is due until {_date(agenda.next_turn)}.")
        else:
            self._say("Nothing is due: no live page is in scope.")

    # Fetches

    async def _send_some(self, now: float) -> bool:
        """False if there was nothing to send, or no budget for it."""
        room = min(self._allowance.available(now), self._portion, AT_ONCE)
        finds, revisits = self._choose(room, now) if room else ([], [])
        if not (finds or revisits):
            next_turn = max(self._agenda.next_turn, self._allowance.next_fetch)
            is_resting = self._terms.is_steady and now + 60 < next_turn < math.inf
            self.remark = f"Next revisit at {_date(next_turn)}" if is_resting else ""
            return False
        leads = await self._not_under_way([*filter(self._is_new, finds), *revisits])
        for lead in leads:
            if not lead.get(keys.KNOWN):
                self._judge_find(lead, now)
            elif lead.role == EMBED and self._catalog.is_stylesheet(lead.url):
                lead.set(keys.STYLESHEET, True)
        cost = sum(not lead.reason for lead in leads)
        self._allowance.spend(cost, now)
        self._portion -= cost
        await seeding.send_messages(self._store, leads)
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
            if (self._is_finds_turn or not self._agenda.count_due(now)) and (find := next(waiting, None)):
                finds.append(find)
            elif page := self._agenda.take(now):
                revisits.append(lead_for(page))
            else:
                break
        return finds, revisits

    def _is_new(self, find: Entry) -> bool:
        latest = self._catalog.latest(find.url)
        return not latest or latest.status in MISSING

    def _judge_find(self, lead: Entry, now: float) -> None:
        """One with a reason costs nothing: the frontier only logs it."""
        is_in, rule = self._scope.decide(lead)
        lead.reason = self._sizes.admit(lead) if is_in else rule
        lead.extra = {**(lead.extra or {}), keys.AGAIN: True, keys.PAID: True}
        if not lead.reason:
            self._admitted.append((now, lead))

    async def _not_under_way(self, leads: list[Entry]) -> list[Entry]:
        """Without those that still wait for a slow host, or that an earlier run of this batch has done."""
        wanted = []
        rows = await self._store.urls([(lead.host, fingerprint(lead.url)) for lead in leads])
        for lead, row in zip(leads, rows, strict=True):
            entry = Entry.decode(row) if row else Entry(lead.url, lead.host)
            has_had_turn = lead.get(keys.KNOWN) and (entry.state == DONE or entry.get(keys.KNOWN))
            if not entry.is_pending and (self._terms.is_steady or not has_had_turn):
                wanted.append(lead)
        return wanted

    async def _charge_unpaid(self) -> None:
        unpaid = int((await totals_in(self._store)).get(UNPAID, 0))
        if unpaid > self._charged:
            self._allowance.spend(unpaid - self._charged, time.time())
            self._charged = unpaid
            await self._store.commit(Batch(values={_CHARGED: str(unpaid)}))

    # Learning

    async def _keep_learning(self) -> None:
        before, after, rest = None, None, LEAST_REST
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._is_ending.wait(), rest)
                return
            # The catalog and the log follow a commit, so the last news takes one more round.
            totals, started = await totals_in(self._store), time.monotonic()
            if totals != before:
                if self._terms.is_steady:
                    await self._replan()
                if self._is_inplace:
                    await asyncio.to_thread(publish_view, self._collection)
            before, after, rest = after, totals, max(LEAST_REST, REST_FACTOR * (time.monotonic() - started))

    async def _replan(self) -> History:
        history, self._agenda, self._sizes, live = await asyncio.to_thread(self._study)
        recent = time.time() - LONGEST_UNSEEN
        self._admitted = [(at, lead) for at, lead in self._admitted if at > recent and lead.url not in live]
        for _, lead in self._admitted:
            self._sizes.admit(lead)
        return history

    def _study(self) -> tuple[History, Agenda, Sizes, set[str]]:
        history = load_history(self._collection, partial(is_wanted, self._scope))
        live = set(history.urls)
        with closing(RefreshState(self._collection)) as refresh_state:
            Finds(refresh_state).forget(live)
        sizes = Sizes(self._scope, self._limits, map(lead_for, history.pages))
        return history, Agenda(history, self._terms, self._asked), sizes, live


def _date(seconds: float) -> str:
    return iso_second(min(seconds, 2.0**37))
