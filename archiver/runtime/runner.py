"""Runs the crawl in one process: opens it, hands out its URLs, rejoins after a lost lease, and ends it."""

import asyncio
import gc
import logging
import math
import time
from collections import Counter
from typing import Protocol

from scrapy.statscollectors import StatsCollector

from archiver.errors import RecoverableError
from archiver.frontier.entry import Entry
from archiver.frontier.store import Fenced
from archiver.report.figures import duration
from archiver.runtime.coordinator.base import TRIAL_FETCHES, Coordinator, Ending
from archiver.runtime.failures import EXPECTED, Guard, explain
from archiver.runtime.setup.crawl_setup import CrawlSetup
from archiver.runtime.worker.current import CurrentWorker
from archiver.runtime.worker.worker import Worker

logger = logging.getLogger(__name__)

YOUNG_OBJECTS = 50_000  # a page makes hundreds that their reference counts free, so collecting early is waste


class Engine(Protocol):
    def wake(self) -> None:
        """Ask the scheduler for the next request."""

    async def clear(self) -> None:
        """Break off the downloads under way, and wait until no response is being processed."""


class Runner:
    def __init__(self, setup: CrawlSetup, coordinator: Coordinator, stats: StatsCollector) -> None:
        self._setup, self._coordinator, self._stats = setup, coordinator, stats
        self._options, self._plan, self._mode = setup.options, setup.plan, setup.mode
        self._shared = setup.shared
        self.engine: Engine | None = None
        self.guard = Guard(self._abort)
        self.current = CurrentWorker(self._new_worker(), self.wake)
        setup.mode.enter(setup.crawl, coordinator.number, coordinator.say)
        setup.mode.attach(self.current)
        self.error: BaseException | None = None
        self.failure = "the crawl was cut short"  # why the command fails, until `close` says otherwise
        self.counts: Counter[str] = Counter()  # on their way to Scrapy's stats, which are slow to add to
        self._joining: asyncio.Task[None] | None = None
        self._fetches_left = math.inf if self._options.contact else TRIAL_FETCHES // self._options.processes
        self._last_work, self._has_fetched = time.monotonic(), False
        self._mode_task: asyncio.Task[None] | None = None

    @property
    def _worker(self) -> Worker:
        return self.current.worker

    @property
    def _is_paused(self) -> bool:
        return bool(self._shared.steering.pause)

    def wake(self) -> None:
        if self.engine:
            self.engine.wake()

    async def open(self) -> None:
        with self.guard:
            await self._coordinator.prepare()
            await self._worker.start()
            self._mode_task = asyncio.ensure_future(self._run_mode())
            gc.freeze()  # what exists now stays, and need not be searched for cycles again
            gc.set_threshold(YOUNG_OBJECTS)

    async def close(self, reason: str) -> None:
        gc.unfreeze()
        self._update_stats()
        if reason == "finished" and not self._has_fetched and self._coordinator.stop_reason:
            reason = self._coordinator.stop_reason  # it was stopped while it waited for seeds
        self._coordinator.stop(reason)
        if self._mode_task:
            self._mode_task.cancel()
        if self._joining:
            await self._joining
        self.engine = None
        try:
            await (self._worker.stop() if self._is_sound else self._worker.halt())
        except Fenced:
            self._worker.release()
            with self.guard:
                await self._new_worker().recover()
        except Exception as error:
            self._abort(error)
        self._worker.release()
        with self.guard:
            self._mode.close(self._is_sound)
        for name, value in self._worker.totals().items():
            self._stats.set_value(f"archiver/{name}", value)
        ending = Ending(reason, explain(self.error) if self.error else "", self._worker.outage.errors)
        try:
            self.failure = await self._coordinator.conclude(ending)
        finally:
            await self._setup.close()

    async def _run_mode(self) -> None:
        with self.guard:
            await self._mode.work()
        self._mode_task = None
        self.wake()

    def _new_worker(self) -> Worker:
        return Worker(self._setup, self._coordinator.number, self._coordinator.say, self.wake, self._abort)

    async def _rejoin(self, why: Fenced) -> None:
        """What the worker holds is out of date, so a new one starts from the store."""
        self._coordinator.say(f"Joining the crawl anew, since {why}.")
        try:
            await self._worker.halt()
            if self.engine:
                await self.engine.clear()
            self._worker.release()
            self.current.worker = self._new_worker()
            await self._coordinator.prepare()
            await self._worker.start()
        except Exception as error:
            self.error = self.error or error
        self._joining = None
        self.wake()

    # For the scheduler

    @property
    def has_work(self) -> bool:
        if self.error:
            return False
        if self._is_paused:
            return True
        if self._joining or self._worker.has_work or self._plan.picks_urls or self._mode_task:
            return True
        return time.monotonic() - self._last_work < self._options.idle_time

    def take(self) -> Entry | None:
        if self.error or self._joining or self._coordinator.stop_reason:
            return None
        try:
            entry = self._worker.take()
        except Exception as error:
            self._abort(error)
            return None
        if entry:
            self._has_fetched = True
            self._fetches_left -= 1
            if not self._fetches_left:
                self._coordinator.stop("trial")
        return entry

    def reason_to_stop(self) -> str | None:
        """Called a few times a second."""
        self._update_stats()
        with self.guard:
            if self._worker.expects_work:
                self._last_work = time.monotonic()
            totals = self._worker.totals()
            self._coordinator.report(totals, self._network_remark(is_new_crawl=not totals.get("urls")))
        return "failed" if self.error else self._coordinator.stop_reason

    def _update_stats(self) -> None:
        while self.counts:
            self._stats.inc_value(*self.counts.popitem())

    def _network_remark(self, is_new_crawl: bool) -> str:
        outage = self._worker.outage
        if self._is_paused:
            outage.since = outage.since and time.time()  # nothing is tried, so this time says nothing
            return "Paused by a command."
        last_error = next(reversed(outage.errors.values()), "")
        if outage.is_offline(self._worker.is_idle, is_new_crawl) and self._worker.has_work:
            raise RecoverableError(f"the network seems to be down. {last_error}")
        if outage.since is None:
            return ""
        if (down := time.time() - outage.since) > self._options.outage_limit:
            raise RecoverableError(
                f"no host has answered for {duration(down)} (ARCHIVER_OUTAGE_LIMIT). {last_error}"
            )
        return f"Paused, as the network seems to be down. {last_error}"

    # When things go wrong

    @property
    def _is_sound(self) -> bool:
        return self.error is None or isinstance(self.error, RecoverableError)

    def _abort(self, error: BaseException) -> None:
        """Stop the crawl, and fail the command. Scrapy alone would log the error and exit with 0."""
        if isinstance(error, Fenced):
            if not (self._joining or self._coordinator.stop_reason):
                self._joining = asyncio.ensure_future(self._rejoin(error))
        elif self.error is None:
            self.error = error
            if not self._is_sound:
                self._worker.freeze()  # what is in memory may be half changed, so only the last commit counts
            if not isinstance(error, EXPECTED):
                logger.error("The crawler failed", exc_info=error)
