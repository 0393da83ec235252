"""ARCHIVER_PROCESSES: this process coordinates, and runs its own command again for each worker."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from collections import deque
from contextlib import closing

from archiver.crawls.log import CrawlLog
from archiver.fetch.proxies import hide_login
from archiver.frontier.store import Batch
from archiver.runtime.coordinator.base import Ending
from archiver.runtime.coordinator.client import ENVIRONMENT_NAME, Assignment
from archiver.runtime.coordinator.local import LocalCoordinator
from archiver.runtime.failures import EXPECTED, explain
from archiver.runtime.setup.crawl_setup import CrawlSetup
from archiver.runtime.setup.stores import totals_in
from archiver.runtime.worker.recovery import recover_workers

WATCH_INTERVAL = 0.25
MAX_DEATHS = 5  # of one worker, within DEATH_WINDOW
DEATH_WINDOW = 60.0
LEAST_PATIENCE = 15.0  # a process takes a while to start


class Supervisor:
    def __init__(self, setup: CrawlSetup, coordinator: LocalCoordinator) -> None:
        self._setup, self._coordinator = setup, coordinator
        self._sockets: dict[int, asyncio.StreamWriter] = {}
        self._remarks: dict[int, str] = {}
        self._endings: list[Ending] = []
        self._totals: dict[str, float] = {}

    async def run(self) -> str:
        """Returns why the command should exit non-zero, or ""."""
        try:
            try:
                ending = await self._crawl()
            except EXPECTED as error:
                ending = Ending("failed", explain(error))
            return await self._coordinator.conclude(ending)
        finally:
            await self._setup.close()

    async def _crawl(self) -> Ending:
        await self._coordinator.prepare()
        while True:
            await self._recover()
            await self._run_workers()
            errors = {cause: error for ending in self._endings for cause, error in ending.errors.items()}
            if failure := next((ending.failure for ending in self._endings if ending.failure), ""):
                return Ending("failed", failure, errors)
            await self._recover()
            reasons = {ending.reason for ending in self._endings}
            if "finished" in reasons and not (await self._setup.store.commit(Batch())).has_work:
                return Ending("finished", errors=errors)
            if reason := self._coordinator.stop_reason or min(reasons - {"finished"}, default=None):
                return Ending(reason, errors=errors)
            # Seeds have come in while the workers were leaving.

    async def _run_workers(self) -> None:
        workers = asyncio.gather(*map(self._keep_running, range(self._setup.options.processes)))
        counting = asyncio.ensure_future(self._count())
        while not workers.done():
            await asyncio.wait([workers], timeout=WATCH_INTERVAL)
            try:
                self._coordinator.report(self._totals, max(self._remarks.values(), default=""))
            except EXPECTED as error:
                self._fail(explain(error))
            while self._coordinator.stop_reason and self._sockets:
                self._sockets.popitem()[1].write(f"{self._coordinator.stop_reason}\n".encode())
        counting.cancel()
        await asyncio.gather(counting, return_exceptions=True)
        workers.result()

    async def _recover(self) -> None:
        crawl = self._setup.crawl
        with closing(CrawlLog(crawl.log_path)) as log:
            await recover_workers(crawl, self._setup.store, log, self._coordinator.say)

    async def _count(self) -> None:
        while True:
            self._totals = await totals_in(self._setup.store)
            await self._setup.shared.refresh()
            await asyncio.sleep(WATCH_INTERVAL)

    def _fail(self, failure: str) -> None:
        self._endings.append(Ending("failed", failure))
        self._coordinator.stop("failed")

    async def _keep_running(self, number: int) -> None:
        deaths: deque[float] = deque(maxlen=MAX_DEATHS)
        while not self._coordinator.stop_reason:
            ending, status = await self._run_worker(number)
            if ending and (ending.reason != "shutdown" or self._coordinator.stop_reason):
                self._endings.append(ending)
                if ending.failure:
                    self._coordinator.stop("failed")
                return
            deaths.append(time.monotonic())
            if len(deaths) == MAX_DEATHS and deaths[-1] - deaths[0] < DEATH_WINDOW:
                self._fail(
                    f"worker {number} has died {MAX_DEATHS} times in a minute, last with status {status}"
                )
            elif not self._coordinator.stop_reason:
                self._coordinator.say(f"Worker {number} ended with status {status}, and is replaced.")

    async def _run_worker(self, number: int) -> tuple[Ending | None, int]:
        ours, theirs = socket.socketpair()
        with theirs:
            assignment = Assignment(self._setup.crawl.name, number, theirs.fileno())
            words, hidden = hide_login(sys.orig_argv[1:])
            process = subprocess.Popen(
                [sys.executable, *words],
                stdin=subprocess.DEVNULL,
                env=os.environ | hidden | {ENVIRONMENT_NAME: json.dumps(assignment)},
                pass_fds=[theirs.fileno()],
            )
        reader, writer = await asyncio.open_connection(sock=ours, limit=1 << 24)
        patience = max(self._setup.options.lease_seconds, LEAST_PATIENCE)
        self._sockets[number], ending = writer, None
        try:
            while line := await asyncio.wait_for(reader.readline(), patience):
                message = json.loads(line) if line.endswith(b"\n") else {}
                if "say" in message:
                    self._coordinator.say(message["say"])
                elif "remark" in message:
                    self._remarks[number] = message["remark"]
                elif "ending" in message:
                    ending = Ending(*message["ending"])
        except TimeoutError:  # it is frozen: a live one sends something every second
            process.kill()
        except ConnectionError:
            pass
        self._sockets.pop(number, None)
        self._remarks.pop(number, None)
        status = await asyncio.to_thread(process.wait)
        writer.close()
        return ending, status
