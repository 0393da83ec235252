"""What the `archiver schedule` commands do with one schedule."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from archiver.errors import ArchiverError, did_you_mean
from archiver.schedule import decisions
from archiver.schedule.client import Node, NodeError, Unreachable
from archiver.schedule.coverage import describe_unselected, unselected
from archiver.schedule.folder import find_schedule, running_scrapyd, state_path
from archiver.schedule.jobs import Job
from archiver.schedule.report import describe_job, job_facts
from archiver.schedule.state import StateFile
from archiver.schedule.timer import Timer, Wish

SCRAPYD_START = 30  # seconds to wait for it
POLL_INTERVAL = 0.1


class Service:
    def __init__(
        self,
        file: Path | None,
        state: Path | None,
        read_jobs: Callable[[Path], list[Job]],
        say: Callable[[str], None],
    ) -> None:
        """`read_jobs` also checks each job's arguments, which takes Scrapy."""
        self.path, self._read_jobs, self._say = find_schedule(file), read_jobs, say
        self._jobs, self._state = read_jobs(self.path), StateFile(state or state_path(self.path))

    def document(self) -> dict[str, Any]:
        records, now = self._state.load(), time.time()
        facts = [job_facts(job, records.get(job.name), now) for job in self._jobs]
        return {"jobs": facts, "unselected_seeds": unselected(self.path, self._jobs)}

    def describe(self) -> list[str]:
        records, now = self._state.load(), time.time()
        lines = [line for job in self._jobs for line in describe_job(job, records.get(job.name), now)]
        return [*lines, *describe_unselected(unselected(self.path, self._jobs))]

    def once(self, name: str | None = None) -> tuple[list[str], bool]:
        """Does what is due, or starts the named job. Returns how the jobs stand, and if anything failed."""
        return self._tick(name, None if name is None else decisions.start_now)

    def cancel(self, name: str) -> tuple[list[str], bool]:
        return self._tick(name, lambda _job, record, _now: decisions.cancel(record))

    def deploy(self, keeps_trying: Callable[[], bool] = lambda: False) -> bool:
        """Returns whether every node has the project."""
        nodes = dict.fromkeys(node for job in self._jobs for node in job.nodes)
        deployed = [self._deploy_to(url, keeps_trying) for url in nodes]
        return all(deployed)

    def run(self, interval: float, is_over: Callable[[], bool]) -> None:
        with self._state.attended():
            self._run(interval, is_over)

    def _run(self, interval: float, is_over: Callable[[], bool]) -> None:
        timer, mistake = Timer(self._state, self._say), ""
        for line in self.describe():
            self._say(line)
        while not is_over():
            timer.tick(self._jobs, time.time())
            wake = time.monotonic() + interval
            while time.monotonic() < wake and not is_over():
                time.sleep(POLL_INTERVAL)
            try:
                edited, mistake = self._read_jobs(self.path), ""
            except ArchiverError as error:
                if str(error) != mistake:
                    self._say(f"{(mistake := str(error))}. The timer keeps the schedule that it had.")
            else:
                if edited != self._jobs:
                    self._say(f"Read the changes in {self.path}.")
                self._jobs = edited

    def run_with_scrapyd(self, interval: float, is_stopped: Callable[[], bool]) -> None:
        with self._state.attended(), running_scrapyd(self.path.parent) as scrapyd:

            def is_over() -> bool:
                if scrapyd.poll() is not None:
                    raise ArchiverError("scrapyd has ended, for the reason above")
                return is_stopped()

            deadline = time.monotonic() + SCRAPYD_START
            self.deploy(lambda: not is_over() and time.monotonic() < deadline)
            self.run(interval, is_over)
            self._say("Stopping scrapyd and its crawls. They resume at the next start.")

    def _tick(self, name: str | None, wish: Wish | None) -> tuple[list[str], bool]:
        if not (chosen := [job for job in self._jobs if name in (None, job.name)]):
            names = (job.name for job in self._jobs)
            raise ArchiverError(f"there is no job {name}{did_you_mean(str(name), names)}")
        timer, now = Timer(self._state, self._say), time.time()
        records = timer.tick(chosen, now, wish)
        lines = [line for job in chosen for line in describe_job(job, records[job.name], now)]
        return lines, bool(timer.problems)

    def _deploy_to(self, url: str, keeps_trying: Callable[[], bool]) -> bool:
        while True:
            try:
                self._say(f"Deployed to {url}, which has the spiders {', '.join(Node(url).deploy())}.")
                return True
            except NodeError as error:
                if not (isinstance(error, Unreachable) and keeps_trying()):
                    self._say(str(error))
                    return False
            time.sleep(POLL_INTERVAL)
