"""One pass over the schedule: look at the nodes, decide, record, and only then act."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from archiver.schedule import decisions
from archiver.schedule.client import Node, NodeError
from archiver.schedule.decisions import Sighting
from archiver.schedule.jobs import Job
from archiver.schedule.report import describe_worker
from archiver.schedule.state import JobRecord, NodeJob, Run, StateFile

Wish = Callable[[Job, JobRecord, float], JobRecord]


class Timer:
    def __init__(
        self, state: StateFile, say: Callable[[str], None], reach: Callable[[str], Node] = Node
    ) -> None:
        self._state, self._say, self._reach = state, say, reach
        self._records: dict[str, JobRecord] = {}
        self._silent: set[str] = set()
        self.problems: list[str] = []  # of the last pass

    def tick(self, jobs: Sequence[Job], now: float, wish: Wish | None = None) -> dict[str, JobRecord]:
        """`wish` is an operator's change to each of the jobs, made once their records are up to date."""
        known, self.problems, self._silent = self.problems, [], set()
        with self._state.locked():
            self._records = self._state.load()
            for job in jobs:
                self._keep(job, decisions.current(job, self._records.get(job.name), now), now)
                sightings = self._settle(job, now)
                if wish:
                    self._keep(job, wish(job, self._records[job.name], now), now)
                    sightings = self._settle(job, now)
                self._act(job, sightings, now)
        for problem in self.problems:
            if problem not in known:
                self._say(problem)
        return self._records

    def _settle(self, job: Job, now: float) -> dict[str, Sighting]:
        while True:
            record = self._records[job.name]
            sightings = self._look(job, record.run) if record.run else {}
            if not self._keep(job, decisions.step(job, record, sightings, now), now):
                return sightings

    def _look(self, job: Job, run: Run) -> dict[str, Sighting]:
        sightings = {}
        for worker in run.workers:
            if worker.status.is_open and worker.node not in self._silent:
                try:
                    sightings[worker.node] = self._reach(worker.node).look(job, run, worker)
                except NodeError as error:
                    self._silent.add(worker.node)
                    self.problems.append(str(error))
        if any(sighting.is_busy for sighting in sightings.values()):
            problem = f"{job.name}: {run.crawl} waits for a run of this job that another timer started"
            self.problems += [problem] * (problem not in self.problems)
        return sightings

    def _act(self, job: Job, sightings: dict[str, Sighting], now: float) -> None:
        if not (run := self._records[job.name].run):
            return
        for worker in decisions.to_start(run, sightings, now):
            try:
                self._reach(worker.node).start(job, run, worker)
            except NodeError as error:
                self.problems.append(str(error))
                self._replace(job, decisions.refused(job, worker, str(error), now), now)
            else:
                self._replace(job, decisions.sent(worker, now), now)
        for worker in decisions.to_cancel(run, sightings):
            try:
                self._reach(worker.node).cancel(run.job_id(worker))
            except NodeError as error:
                self.problems.append(str(error))

    def _replace(self, job: Job, worker: NodeJob, now: float) -> None:
        record = self._records[job.name]
        assert record.run
        workers = tuple(worker if other.node == worker.node else other for other in record.run.workers)
        self._keep(job, replace(record, run=replace(record.run, workers=workers)), now)

    def _keep(self, job: Job, record: JobRecord, now: float) -> bool:
        """Save and tell what has changed, if anything has."""
        before = self._records.get(job.name)
        if record == before:
            return False
        self._records[job.name] = record
        self._state.save(self._records)
        told = _lines(job, before, now)
        for line in _lines(job, record, now):
            if line not in told:
                self._say(line)
        return True


def _lines(job: Job, record: JobRecord | None, now: float) -> list[str]:
    run = record.run if record else None
    return [describe_worker(job, run, worker, now) for worker in run.workers] if run else []
