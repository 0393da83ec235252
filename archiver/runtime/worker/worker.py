"""One worker: a frontier, a series of WARCs, and the commits that keep the two in step.

A URL is done only after its records are on disk. About once a second the WARC is synced, and then one
transaction stores the finished URLs, their links, and the WARC's length. The crawl goes on meanwhile.
"""

import asyncio
import contextlib
import math
import secrets
import time
from collections.abc import Callable, Mapping

from archiver.frontier.counters import Counters
from archiver.frontier.entry import Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.maintenance import Maintenance
from archiver.frontier.outage import Outage
from archiver.frontier.reports import FetchReport
from archiver.frontier.store import Batch, Leases, Receipt
from archiver.policies.budgets import Star
from archiver.policies.traps import Traps
from archiver.runtime.rendering.renderer import Renderer
from archiver.runtime.setup.crawl_setup import CrawlSetup
from archiver.runtime.worker.files import WorkerFiles
from archiver.runtime.worker.journal import NOTE_PREFIX, Checkpoint, WorkerJournal
from archiver.runtime.worker.leases import LeaseManager
from archiver.runtime.worker.lookups import Lookups
from archiver.runtime.worker.monitor import Monitor
from archiver.runtime.worker.pacing import Pacing
from archiver.runtime.worker.recovery import recover_workers, worker_lock_path
from archiver.runtime.worker.reservations import AddressReservations
from archiver.runtime.worker.reviews import Reviews, recall_graph
from archiver.seeds import Exclusions

COMMIT_INTERVAL = 1.0
IDLE_COMMIT_INTERVAL = 0.05  # with nothing to fetch, a commit is what brings more work, or the end
RENDER_COMMIT_INTERVAL = 0.1  # while a page's requests and their answers travel between workers
CREDIT_DELAY = 5.0  # a site's pages link to the same queued URLs, which are then stored once
POLL_INTERVAL = 0.25  # for what other workers send
LEAST_LOOKUPS = 50
TRIAL_HOSTS = 100
TRIAL_WAIT = 5.0


class Worker:
    def __init__(
        self,
        setup: CrawlSetup,
        number: int,
        say: Callable[[str], None],
        wake: Callable[[], None],
        abort: Callable[[BaseException], None],
    ) -> None:
        """`number` counts the workers on this machine, from 0."""
        options, crawl, counters = setup.options, setup.crawl, Counters()
        self.id = secrets.token_hex(4)
        not_traps = Exclusions([*options.not_traps, *setup.scope.index.not_traps])
        self.traps = Traps(options.trap_patience, not_traps) if options.trap_patience else None
        self.rules = setup.mode.make_rules(counters, self.traps)
        self.policy = setup.make_policy(self.rules, counters)
        self._journal = WorkerJournal(number)
        self._pacing = Pacing(options, setup.shared, setup.scope.index)
        self._monitor = Monitor(crawl.collection.root, options.min_free_bytes)
        budgets = Star(counters) if options.has_budgets else None
        self.outage = Outage(enabled=options.outage_limit > 0)
        self.frontier = Frontier(
            setup.store,
            counters,
            self._journal,
            self.policy,
            self.rules,
            self._pacing.pauses,
            time.time(),
            budgets,
            self.outage,
        )
        self.files = WorkerFiles(crawl, self.id, setup.warcinfo, options.warc_size)
        self._options, self._crawl, self._store, self._shared = options, crawl, setup.store, setup.shared
        self._number, self._say, self._wake, self._abort = number, say, wake, abort
        self._counters, self._concurrency = counters, setup.concurrency
        self._maintenance = Maintenance(self.frontier)
        self._lease_manager = LeaseManager(
            self.id, self.frontier, self._maintenance, options.lease_seconds, options.processes
        )
        self._reservations = AddressReservations(self.frontier, wake, self._task_ended)
        self._lookups = Lookups(
            setup.resolver, self.frontier, max(options.concurrency, LEAST_LOOKUPS), self._task_ended
        )
        self._reviews = (
            Reviews(self.policy, self.frontier.router, setup.scope, self.notify)
            if self.policy.needs_graph
            else None
        )
        self._renderer = Renderer(
            setup, self.frontier, self.rules, self.files, say, self.notify, self._task_ended
        )
        self._notified = asyncio.Event()
        self._senders: list[asyncio.Event] = []
        self._timer: asyncio.TimerHandle | None = None
        self._receipt = Receipt({}, has_work=True, next_message=None)
        self._commit: asyncio.Task[tuple[Receipt, Leases | None]] | None = None
        self._commit_loop: asyncio.Task[None] | None = None
        self._committed = Checkpoint({})
        self._last_commit = self._last_finish = 0.0
        self._planned_commit = -math.inf  # what the commit loop sleeps until, unless one is under way
        self._is_out_of_urls, self._is_stopping = True, False

    async def recover(self) -> None:
        await recover_workers(self._crawl, self._store, self.files.log, self._say)

    async def start(self) -> None:
        """Recover what dead workers on this machine left, and join the crawl."""
        await self.recover()
        await self.files.load_originals(self._options.baseline, is_first=self._number == 0)
        if self._reviews:
            await asyncio.to_thread(recall_graph, self._crawl, self.policy)
        self.files.lock()
        if self._number == 0:
            await self._renderer.wake_held()
        self._begin_commit(time.time())
        await self._end_commit()
        await self.frontier.settle(time.time())
        self._commit_loop = asyncio.ensure_future(self._keep_committing())
        self._commit_loop.add_done_callback(self._task_ended)

    async def stop(self) -> None:
        """Commit what is finished, seal the WARCs, and leave the crawl."""
        await self.halt()
        if not self._commit_loop:
            return
        self._commit_loop.result()
        await self.frontier.settle(time.time())
        self._begin_commit(time.time())
        assert self._commit
        await self._commit
        await asyncio.to_thread(self.files.seal, self._committed)
        note = {NOTE_PREFIX + self.id: Checkpoint(self._committed.warcs).encode()}
        await self._store.commit(Batch(values=note))
        await self._store.dismiss([self.id])
        worker_lock_path(self._crawl, self.id).unlink()

    def freeze(self) -> None:
        """Hand out nothing more, and begin no further commit."""
        self._is_stopping = True
        self._lookups.cancel()
        self._reservations.cancel()
        self.notify()

    async def halt(self) -> None:
        self.freeze()
        if self._commit_loop:
            await asyncio.wait([self._commit_loop])
        for sender in self._senders:
            sender.set()
        await self._renderer.close()
        if self._commit:
            await asyncio.gather(self._commit, return_exceptions=True)

    def release(self) -> None:
        self.files.release()

    def totals(self) -> Mapping[str, float]:
        return self._counters.totals()

    # Fetches

    def take(self) -> Entry | None:
        frontier, now = self.frontier, time.time()
        if self._is_stopping or self._shared.steering.pause or now > self._lease_manager.valid_until:
            return None
        if self._reservations.due:
            return self._reservations.due.popleft()
        while True:
            if len(frontier.dispatch.fetching) >= self._concurrency:
                return None
            entry = frontier.take(now)
            if not (entry and self._lease_manager.workers > 1 and self._reservations.reserve(entry)):
                break
        # A trial of a long list would otherwise spend all its fetches on robots.txt.
        is_rationed = not self._options.contact and self._lookups.started >= TRIAL_HOSTS
        if not is_rationed or not (
            frontier.dispatch.fetching or frontier.workbench.next_due() < now + TRIAL_WAIT
        ):
            self._lookups.start()
        self._is_out_of_urls = entry is None
        if entry is None:
            self._wake_after(frontier.workbench.next_due() - now)
            if not frontier.is_settled or (self.is_idle and self._next_commit() < self._planned_commit):
                self.notify()
        return entry

    def finish(self, report: FetchReport) -> None:
        self.frontier.finish(report)
        self._last_finish = time.time()
        self.notify()

    def settled(self) -> asyncio.Event:
        """Set when the frontier has taken in what was sent until now, or never will."""
        self._senders.append(asyncio.Event())
        if self._is_stopping:
            self._senders[-1].set()
        self.notify()
        return self._senders[-1]

    def notify(self) -> None:
        self._notified.set()

    @property
    def is_idle(self) -> bool:
        """Whether nothing is under way. Hosts may still be pausing."""
        dispatch = self.frontier.dispatch
        return self._renderer.is_idle and not (
            dispatch.fetching or dispatch.is_preparing or self._lookups.under_way
        )

    @property
    def has_work(self) -> bool:
        """Whether anything is left to do, for this worker or another."""
        return self._receipt.has_work or bool(self._commit) or self._has_changes or not self.is_idle

    @property
    def last_commit(self) -> float:
        """`has_work` may not know of what was sent to the store after this time."""
        return self._last_commit

    @property
    def expects_work(self) -> bool:
        return self._receipt.has_work

    @property
    def _has_changes(self) -> bool:
        frontier = self.frontier
        return bool(frontier.cache.changed_hosts) or not frontier.router.is_empty

    def _wake_after(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        if seconds < math.inf:  # the loop's clock counts whole milliseconds, and may fire early
            self._timer = asyncio.get_running_loop().call_later(max(seconds, 0) + 0.001, self._wake)

    def _task_ended(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            self._abort(error)
        self._wake()

    # Commits

    async def _keep_committing(self) -> None:
        while not self._is_stopping:
            self._notified.clear()
            if self._commit and self._commit.done():
                await self._end_commit()
            if self._reviews:
                self._reviews.advance()
            senders, self._senders = self._senders, []
            await self.frontier.settle(time.time())
            for sender in senders:
                sender.set()
            await self._renderer.advance(not (self._is_stopping or self._shared.steering.pause))
            now = time.time()
            if not (self._commit or self._is_stopping) and now >= self._next_commit():
                self._begin_commit(now)
            self._wake()
            self._planned_commit = -math.inf if self._commit else self._next_commit()
            timeout = None if self._commit else self._planned_commit - now
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    await self._notified.wait()
        if self._commit:
            await self._commit

    def _next_commit(self) -> float:
        regular = self._last_commit + min(COMMIT_INTERVAL, self._options.lease_seconds / 4)
        if self._lease_manager.workers > 1 and self._renderer.is_lively(self._last_commit):
            return min(regular, self._last_commit + RENDER_COMMIT_INTERVAL)
        if not self.is_idle or self.frontier.workbench.next_due() < regular:
            return regular
        soon = self._last_commit + IDLE_COMMIT_INTERVAL
        if self._has_changes:
            return soon
        if self._lease_manager.workers > 1:
            # Just after its own work, a message or the crawl's end is likely to be near.
            wait = min(POLL_INTERVAL, (self._last_commit - self._last_finish) / 4)
            return min(regular, max(soon, self._last_commit + wait))
        next_message = self._receipt.next_message
        return min(regular, next_message) if next_message and next_message > self._last_commit else regular

    def _begin_commit(self, now: float) -> None:
        self._lease_manager.prepare(now)
        is_last = self._is_stopping or self._lease_manager.is_handing_over
        batch = self.frontier.snapshot(math.inf if is_last else now - CREDIT_DELAY)
        checkpoint = self._journal.drain(self.files.log.size())
        batch.values[NOTE_PREFIX + self.id] = checkpoint.encode()
        batch.values |= self._monitor.heartbeat(
            self.frontier, len(self._pacing.steering.commands), now
        ).as_note(self.id)
        self._last_commit = now
        self._commit = asyncio.ensure_future(self._write(batch, checkpoint))
        self._commit.add_done_callback(lambda _: self.notify())

    async def _write(self, batch: Batch, checkpoint: Checkpoint) -> tuple[Receipt, Leases | None]:
        await asyncio.to_thread(self.files.sync)
        receipt = await self._store.commit(batch, self.id, self._lease_manager.owned)
        self._committed = checkpoint
        self._counters.refresh(receipt.tallies)
        await asyncio.to_thread(self.files.publish, checkpoint)
        return receipt, None if self._is_stopping else await self._lease_manager.renew()

    async def _end_commit(self) -> None:
        assert self._commit
        receipt, leases = await self._commit
        if leases:
            await self._lease_manager.apply(leases, time.time())
        await self._maintenance.maintain(time.time(), self._is_out_of_urls)
        await self._shared.refresh()
        self._pacing.follow(self.frontier, time.time())
        self._receipt, self._commit = receipt, None
        if error := self._monitor.check_disk():
            self._abort(error)
