"""A refresh from start to end on one machine. Every machine learns, but only one at a time gives out work."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, closing

from archiver.crawls import seeding
from archiver.crawls.folder import Crawl
from archiver.crawls.seeding import SeedFile
from archiver.frontier.store import Store
from archiver.modes.refresh.learning import Learner
from archiver.modes.refresh.sending import Sender, date_of
from archiver.modes.refresh.team import Team
from archiver.policies.scope import Scope
from archiver.refresh.agenda import RefreshTerms
from archiver.refresh.elsewhere import WholeCatalog
from archiver.refresh.finds import Finds
from archiver.refresh.history import History
from archiver.refresh.lists import Inherited
from archiver.refresh.state import RefreshState
from archiver.refresh.view import check_view, publish_view
from archiver.runtime.setup.options import Options
from archiver.runtime.setup.stores import totals_in
from archiver.terminal import counted

TURN = 0.2  # seconds
LEAST_REST = 1.0
REST_FACTOR = 9  # learning takes a tenth of the time at most


class Feeder:
    def __init__(
        self,
        crawl: Crawl,
        terms: RefreshTerms,
        is_inplace: bool,
        scope: Scope,
        options: Options,
        store: Store,
        say: Callable[[str], None],
    ) -> None:
        self._collection, self._terms, self._is_inplace = crawl.collection, terms, is_inplace
        self._scope, self._store, self._say = scope, store, say
        self._team = Team(crawl, store, scope, options.lease_seconds, say)
        self._learner = Learner(crawl.collection, terms, scope, options.limits)
        self._sender: Sender | None = None
        self._is_ending = asyncio.Event()
        self._learning: asyncio.Task[None] | None = None

    @property
    def remark(self) -> str:
        return self._sender.remark if self._sender else ""

    async def prepare(self, given: SeedFile | None, inherited: Inherited) -> None:
        collection, self._given = self._collection, given
        async with AsyncExitStack() as files:
            check_view(collection)
            self._machines = await files.enter_async_context(self._team.joined(inherited))
            self._catalog = files.enter_context(closing(WholeCatalog(collection)))
            self._state = files.enter_context(closing(RefreshState(collection)))
            self._finds = Finds(self._state)
            await self._replan()
            self._learner.check_budget()
            self._files = files.pop_all()
        if not self._machines.term:
            self._say("Another machine plans this refresh. This one takes over if that stops.")

    async def run(self) -> None:
        self._learning, machines = asyncio.ensure_future(self._keep_learning()), self._machines
        planned_with: set[str] = set()
        while not any(other.is_over for other in machines.others.values()):
            sender = self._valid_sender
            if sender and machines.others.keys() <= planned_with:
                if await sender.take_turn() and sender.is_valid:
                    await self._team.end_batch()
                    return
            elif machines.term:
                if (present := await self._team.gather()) is None:
                    return
                planned_with = present
                await self._take_over()
                continue
            if self._learning.done():
                self._learning.result()
            await asyncio.sleep(TURN)

    async def conclude(self, is_finished: bool) -> None:
        async with self._files:
            self._is_ending.set()
            if self._learning:
                await self._learning
            if is_finished:
                await self._team.finish()
            if sender := self._valid_sender:
                await sender.charge_unpaid()
                due, found = self._learner.agenda.count_due(time.time()), self._finds.count()
                if is_finished and not self._terms.is_steady and sender.is_spent:
                    self._say(f"The budget is spent. Left for later: {due:,} due, {found:,} new.")
            if is_finished or self._is_inplace or self._terms.is_steady:
                folder = await asyncio.to_thread(publish_view, self._collection)
                whose = " of this machine's captures" if self._catalog.has_others() else ""
                self._say(f"The current view{whose} is in {folder}")

    @property
    def _valid_sender(self) -> Sender | None:
        return self._sender if self._sender and self._sender.is_valid else None

    async def _take_over(self) -> None:
        """Also when a machine has joined, since it may know more."""
        if self._studied != await self._changes():
            await self._replan()
        history, now = self._learner.history, time.time()
        seeds = self._given.leads() if self._given else map(seeding.lead_of, self._scope.index.seeds.values())
        known = {url for page in (*history.pages, *history.retired) for url in (page.url, page.seed)}
        self._finds.offer((lead for lead in seeds if lead.url not in known), now)
        if self._machines.term and not self._valid_sender:
            sender = Sender(
                self._terms, self._learner, self._machines, self._store, self._catalog, self._state
            )
            await sender.open()
            self._sender = sender
            self._announce(history, now)

    def _announce(self, history: History, now: float) -> None:
        terms, agenda = self._terms, self._learner.agenda
        self._say(
            f"Keeping {counted(len(history.pages), 'URL')} fresh ({len(history.retired):,} retired) with "
            f"{terms.budget:,.10g} fetches a day, by the policy {terms.policy}. "
            f"Expected freshness: {agenda.plan.freshness:.0%}."
        )
        due, found = agenda.count_due(now), self._finds.count()
        if due or found:
            self._say(f"Due now: {due:,} known, {found:,} new.")
        elif agenda.next_turn < math.inf:
            self._say(f"Nothing is due until {date_of(agenda.next_turn)}.")
        else:
            self._say("Nothing is due: no live page is in scope.")

    async def _keep_learning(self) -> None:
        before, after, rest = None, None, LEAST_REST
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._is_ending.wait(), rest)
                return
            # The catalog and the log follow a commit, so the last news takes one more round.
            totals, started = await self._changes(), time.monotonic()
            if totals != before:
                if self._terms.is_steady:
                    await self._replan()
                if self._is_inplace:
                    await asyncio.to_thread(publish_view, self._collection)
            before, after, rest = after, totals, max(LEAST_REST, REST_FACTOR * (time.monotonic() - started))

    async def _changes(self) -> tuple[dict[str, float], int, int]:
        """Differs whenever there is something new to learn from."""
        return await totals_in(self._store), self._machines.rows_heard, len(self._scope.index.seeds)

    async def _replan(self) -> None:
        self._studied = await self._changes()
        await self._learner.replan()
