"""How a machine takes its place in a refresh: what it brings in, and whom the plan waits for."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, closing
from typing import BinaryIO

from archiver.collection.layout import crawl_of
from archiver.crawls.folder import Crawl, crawls_of, is_on_redis, own_totals, state_of, summary_of
from archiver.crawls.losses import ELSEWHERE, accepted_losses
from archiver.crawls.shared_scope import SharedScope
from archiver.errors import ArchiverError
from archiver.files import try_lock
from archiver.frontier.store import Batch, Store
from archiver.modes.refresh.machines import TURN, Machines
from archiver.policies.scope import Scope
from archiver.refresh.elsewhere import Extent
from archiver.refresh.lists import Inherited, pool_lists
from archiver.refresh.state import RefreshState
from archiver.terminal import counted

_RUNNING, _COUNT, _COUNTED_IN = "machines/crawl", "machines/count", "machines/counted-in"
_STAGE, _PLANNED, _OVER = "refresh/stage", "planned", "over"


class Team:
    def __init__(
        self, crawl: Crawl, store: Store, scope: Scope, lease_seconds: float, say: Callable[[str], None]
    ) -> None:
        self._is_finished = False
        self._crawl, self._store, self._scope, self._say = crawl, store, scope, say
        self._seconds, self._is_shared = lease_seconds, is_on_redis(crawl.folder)
        self._shared, self._said = SharedScope(store, scope), {""}

    @asynccontextmanager
    async def joined(self, inherited: Inherited) -> AsyncIterator[Machines]:
        """With the news of the machines that are there."""
        self._inherited = inherited
        with closing(RefreshState(self._crawl.collection)) as self._state:
            lock, is_only_run = self._lock()
            with lock:
                if self._is_shared:
                    await self._store.commit(
                        Batch(values=pool_lists(self._state, inherited, self._scope.index))
                    )
                self._machines = machines = Machines(self._crawl.collection, self._store, self._seconds)
                try:
                    await machines.join(is_only_run)
                    await machines.catch_up()
                    await self._shared.refresh()
                    self._deadline = time.monotonic() + self._seconds * self._is_shared
                    yield machines
                    if self._is_finished:
                        self._remember_count(len(machines.others))
                finally:
                    await machines.leave(self._is_finished)

    async def gather(self) -> set[str] | None:
        """Wait for the machines that should come. Returns who is there, or None if the batch is over."""
        machines = self._machines
        while True:
            present = set(machines.others)
            await machines.catch_up()
            while not machines.are_level:
                await asyncio.sleep(TURN)
                await machines.catch_up()
            await self._shared.refresh()
            unheard = await self._unheard()
            need, lack = self._need(unheard), self._describe(unheard)
            if need:
                if await self._store.value(_STAGE) == _OVER:
                    self._say("The other machines have finished this refresh.")
                    return None
                self._say_once(f"Waiting for other machines, as this one {need}")
            elif lack and time.monotonic() < self._deadline:
                self._say_once(f"Waiting up to {self._seconds:g} s for other machines, as this one {lack}.")
            else:
                break
            while machines.others.keys() <= present and (need or time.monotonic() < self._deadline):
                await asyncio.sleep(TURN)
        self._say_once(lack and f"The plan may be incomplete, as this machine {lack}.")
        await self._store.commit(Batch(values={_STAGE: _PLANNED}))
        return present

    async def end_batch(self) -> None:
        await self._store.commit(Batch(values={_STAGE: _OVER}))
        await self._machines.show(is_over=True)

    async def finish(self) -> None:
        """A refresh whose time ran out while it waited has not finished."""
        if not await self._store.value(_STAGE) and (need := self._need(await self._unheard())):
            raise ArchiverError(f"nothing was refreshed, as this machine {need}")
        self._is_finished = True

    def _need(self, unheard: Counter[str]) -> str:
        """What no plan can do without. Goes after "this machine"."""
        if not (self._is_shared and self._inherited.harvests):
            return ""
        advice = "Start the refresh on all its machines"
        for name in (name for name in self._inherited.harvests if name in unheard):
            return (
                f"has not heard of {counted(unheard[name], 'capture')} of the harvest {name}. {advice}. "
                "If one is lost, merge the others' collections, run `archiver repair --accept-losses` "
                "on the result, and refresh that."
            )
        if self._inherited.has_seeds and type(self._scope) is Scope and not self._scope.index.seeds:
            return f"lacks the harvest's seed list. {advice}, or give -a seeds=FILE."
        return ""

    def _remember_count(self, others: int) -> None:
        """A machine that runs a finished refresh again, alone, must still wait for the others in the next."""
        if self._state.get(_COUNTED_IN) == self._crawl.name:
            others = max(others, int(self._state.get(_COUNT) or 0))
        self._state.set_all([(_COUNT, str(others)), (_COUNTED_IN, self._crawl.name)])

    def _say_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._say(text)

    async def _unheard(self) -> Counter[str]:
        """Captures, by their crawl."""
        made = self._made_by_machines()
        return made - _fetches_by_crawl(await self._machines.extents()) if made else made

    def _describe(self, unheard: Counter[str]) -> str:
        """Goes after "this machine"."""
        for name, lacking in unheard.items():
            return f"has not heard of {counted(lacking, 'capture')} of the crawl {name}"
        absent = int(self._state.get(_COUNT) or 0) - len(self._machines.others)
        is_missed = self._is_shared and absent > 0
        return f"has not heard from {counted(absent, 'machine')} of the last refresh" if is_missed else ""

    def _made_by_machines(self) -> Counter[str]:
        """How many captures each earlier crawl on Redis has made."""
        return Counter(
            {
                folder.name: own_totals(summary_of(folder)).get("urls", 0) - accepted_losses(folder)
                for folder in crawls_of(self._crawl.collection)
                if folder != self._crawl.folder and (is_on_redis(folder) or state_of(folder).get(ELSEWHERE))
            }
        )

    def _lock(self) -> tuple[BinaryIO, bool]:
        """Only the commands of one crawl may share a collection. Also says whether this is the only one."""
        collection, name = self._crawl.collection, self._crawl.name
        with collection.locked():
            if only := try_lock(path := collection.crawls / ".refresh.lock"):
                only.close()
                self._state.set(_RUNNING, name)
            if self._state.get(_RUNNING) != name or not (lock := try_lock(path, is_shared=True)):
                raise ArchiverError(f"another refresh is running in {collection.root}")
        return lock, bool(only)


def _fetches_by_crawl(extents: Mapping[str, Extent]) -> Counter[str]:
    fetches: Counter[str] = Counter()
    for warc, extent in extents.items():
        fetches[crawl_of(warc) or ""] += extent.fetches
    return fetches
