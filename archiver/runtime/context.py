"""What Scrapy's components share while they run a crawl: the setup, and this process's worker."""

import asyncio
import gc
import logging
import math
import time
from collections import Counter
from collections.abc import Callable
from typing import Protocol
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler

from archiver.frontier import reasons
from archiver.frontier.entry import Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.store import Fenced
from archiver.report.figures import duration
from archiver.runtime.coordinator.base import TRIAL_FETCHES, Coordinator, Ending
from archiver.runtime.coordinator.client import CoordinatorClient
from archiver.runtime.coordinator.console import Console
from archiver.runtime.coordinator.local import LocalCoordinator
from archiver.runtime.failures import EXPECTED, RecoverableError, explain
from archiver.runtime.setup.crawl_setup import CrawlSetup
from archiver.runtime.setup.plan import Focuser
from archiver.runtime.worker.worker import Worker

logger = logging.getLogger(__name__)

PROBE = "_ARCHIVER_PROBE"  # set by `scrapy shell` and its like, whose crawl is not kept
YOUNG_OBJECTS = 50_000  # a page makes hundreds that their reference counts free, so collecting early is waste


class Engine(Protocol):
    def wake(self) -> None:
        """Ask the scheduler for the next request."""

    async def clear(self) -> None:
        """Break off the downloads under way, and wait until no response is being processed."""


class _Guard:
    """Every page passes seven, and contextlib's take five times as long."""

    def __init__(self, abort: Callable[[BaseException], None]) -> None:
        self._abort = abort

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, Exception):
            self._abort(error)
        return isinstance(error, Exception)


class CrawlContext:
    _all: WeakKeyDictionary[Crawler, "CrawlContext"] = WeakKeyDictionary()
    client: CoordinatorClient | None = None  # in a process that a Supervisor started

    @classmethod
    def of(cls, crawler: Crawler) -> "CrawlContext":
        if crawler not in cls._all:
            cls._all[crawler] = cls(crawler)
        return cls._all[crawler]

    @classmethod
    def started_by(cls, crawler: Crawler) -> "CrawlContext | None":
        return cls._all.get(crawler)

    def __init__(self, crawler: Crawler) -> None:
        self.setup = setup = CrawlSetup(crawler, self.client.assignment.crawl if self.client else None)
        self.options, self.plan, self.scope = setup.options, setup.plan, setup.scope
        if self.client:
            self.client.setup = setup
        self.is_probe = crawler.settings.getbool(PROBE)
        console = Console(is_on=False) if self.is_probe else Console.of(crawler.settings)
        self.coordinator: Coordinator = self.client or LocalCoordinator(setup, console)
        self.engine: Engine | None = None
        if setup.focuser:
            setup.focuser.attach(self)
        self.worker = self._new_worker()
        self.error: BaseException | None = None
        self.failure = "the crawl was cut short"  # why the command fails, until `close` says otherwise
        self._stats = crawler.stats
        self.counts: Counter[str] = Counter()  # on their way to Scrapy's stats, which are slow to add to
        self._guard = _Guard(self.abort)
        self._joining: asyncio.Task[None] | None = None
        self._fetches_left = math.inf if self.options.contact else TRIAL_FETCHES // self.options.processes
        self._last_work, self._has_fetched = time.monotonic(), False
        self._focusing: asyncio.Task[None] | None = None

    @property
    def frontier(self) -> Frontier:
        return self.worker.frontier

    def wake(self) -> None:
        if self.engine:
            self.engine.wake()

    async def open(self) -> None:
        with self.guard():
            await self.coordinator.prepare()
            await self.worker.start()
            if self.setup.focuser:
                self._focusing = asyncio.ensure_future(self._follow(self.setup.focuser))
            gc.freeze()  # what exists now stays, and need not be searched for cycles again
            gc.set_threshold(YOUNG_OBJECTS)

    async def close(self, reason: str) -> None:
        gc.unfreeze()
        self._update_stats()
        if reason == "finished" and not self._has_fetched and self.coordinator.stop_reason:
            reason = self.coordinator.stop_reason  # it was stopped while it waited for seeds
        self.coordinator.stop(reason)
        if self._focusing:
            self._focusing.cancel()
        if self._joining:
            await self._joining
        self.engine = None
        try:
            await (self.worker.stop() if self._is_sound else self.worker.halt())
        except Fenced:
            self.worker.files.release()
            with self.guard():
                await self._new_worker().recover()
        except Exception as error:
            self.abort(error)
        self.worker.files.release()
        if self.setup.focuser:
            with self.guard():
                self.setup.focuser.close(self._is_sound)
        for name, value in self.frontier.counters.totals().items():
            self._stats.set_value(f"archiver/{name}", value)
        ending = Ending(reason, explain(self.error) if self.error else "", self.frontier.outage.errors)
        try:
            self.failure = await self.coordinator.conclude(ending)
        finally:
            await self.setup.close()

    async def _follow(self, focuser: Focuser) -> None:
        with self.guard():
            await focuser.run()
        self._focusing = None
        self.wake()

    def _new_worker(self) -> Worker:
        return Worker(self.setup, self.coordinator, self.wake, self.abort)

    async def _rejoin(self, why: Fenced) -> None:
        """What the worker holds is out of date, so a new one starts from the store."""
        self.coordinator.say(f"Joining the crawl anew, since {why}.")
        try:
            await self.worker.halt()
            if self.engine:
                await self.engine.clear()
            self.worker.files.release()
            self.worker = self._new_worker()
            await self.coordinator.prepare()
            await self.worker.start()
        except Exception as error:
            self.error = self.error or error
        self._joining = None
        self.wake()

    # For the scheduler

    @property
    def has_work(self) -> bool:
        if self.error:
            return False
        if self.setup.shared.steering.pause:
            return True
        # A source or a focuser says when it is done.
        if self._joining or self.worker.has_work or self.plan.source or self._focusing:
            return True
        return time.monotonic() - self._last_work < self.options.idle_time

    def take(self) -> Entry | None:
        if self.error or self._joining or self.coordinator.stop_reason:
            return None
        try:
            entry = self.worker.take()
        except Exception as error:
            self.abort(error)
            return None
        if entry:
            self._has_fetched = True
            self._fetches_left -= 1
            if not self._fetches_left:
                self.coordinator.stop("trial")
        return entry

    def add(self, lead: Entry) -> None:
        self.frontier.router.send(lead)
        self.worker.notify()

    def reason_to_stop(self) -> str | None:
        """Called a few times a second."""
        self._update_stats()
        with self.guard():
            if self.worker.expects_work:
                self._last_work = time.monotonic()
            totals = self.frontier.counters.totals()
            self.coordinator.report(totals, self._network_remark(is_new_crawl=not totals.get("urls")))
        return "failed" if self.error else self.coordinator.stop_reason

    def _update_stats(self) -> None:
        while self.counts:
            self._stats.inc_value(*self.counts.popitem())

    def _network_remark(self, is_new_crawl: bool) -> str:
        outage = self.frontier.outage
        if self.setup.shared.steering.pause:
            outage.since = outage.since and time.time()  # nothing is tried, so this time says nothing
            return "Paused by a command."
        last_error = next(reversed(outage.errors.values()), "")
        if outage.is_offline(self.worker.is_idle, is_new_crawl) and self.worker.has_work:
            raise RecoverableError(f"the network seems to be down. {last_error}")
        if outage.since is None:
            return ""
        if (down := time.time() - outage.since) > self.options.outage_limit:
            raise RecoverableError(
                f"no host has answered for {duration(down)} (ARCHIVER_OUTAGE_LIMIT). {last_error}"
            )
        return f"Paused, as the network seems to be down. {last_error}"

    # When things go wrong

    @property
    def _is_sound(self) -> bool:
        return self.error is None or isinstance(self.error, RecoverableError)

    def abort(self, error: BaseException) -> None:
        """Stop the crawl, and fail the command. Scrapy alone would log the error and exit with 0."""
        if isinstance(error, Fenced):
            if not (self._joining or self.coordinator.stop_reason):
                self._joining = asyncio.ensure_future(self._rejoin(error))
        elif self.error is None:
            self.error = error
            if not self._is_sound:
                self.worker.freeze()  # what is in memory may be half changed, so only the last commit counts
            if not isinstance(error, EXPECTED):
                logger.error("The crawler failed", exc_info=error)

    def guard(self) -> "_Guard":
        """Ends the block, and the crawl, on any error."""
        return self._guard

    def drop(self, entry: Entry, by: str) -> None:
        self.frontier.skip(entry, f"{reasons.DROPPED}:{by}", time.time())
        self.wake()
