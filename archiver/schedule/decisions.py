"""What is due, and what to resume. Pure: each function is handed `now` and what the nodes showed.

A job never starts twice, because
- a run is recorded before it is sent, and its scrapyd job ids follow from its occurrence;
- an id is sent only to a node that has just shown no trace of it, and no other run of the job;
- a node that does not answer is taken to be still running whatever it ran.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from archiver.schedule.endings import Cause, JobEnding
from archiver.schedule.jobs import Job
from archiver.schedule.state import JobRecord, NodeJob, Run, Status

LONGEST_PAUSE = 3600
HEALTHY_RUN = 3600  # a crash after this long is a first failure again
FAILURES_TO_GIVE_WAY = 3

_FINAL = {Cause.FINISHED: Status.FINISHED, Cause.LIMIT: Status.STOPPED, Cause.CANCELLED: Status.CANCELLED}


@dataclass(frozen=True)
class Sighting:
    """What a node showed of a worker's attempt. With neither status nor ending, it has no trace of it."""

    status: Status | None = None
    ending: JobEnding | None = None
    is_busy: bool = False  # with another attempt or run of the same job


Sightings = Mapping[str, Sighting]  # by node; one that did not answer is left out


def crawl_name(job: Job, occurrence: float) -> str:
    return f"{job.name}-{datetime.fromtimestamp(occurrence, UTC):%Y%m%dT%H%M%SZ}"


def is_id_of(job: Job, job_id: str) -> bool:
    return bool(re.fullmatch(rf"{re.escape(job.name)}-\d{{8}}T\d{{6}}Z-\d+", job_id))


def current(job: Job, record: JobRecord | None, now: float) -> JobRecord:
    """The record under the job's present calendar. A changed calendar counts from now."""
    calendar = str(job.calendar)
    if record is None:
        return JobRecord(calendar, job.calendar.counts_from(now))
    if record.calendar != calendar:
        return replace(record, calendar=calendar, since=max(record.since, job.calendar.counts_from(now)))
    return record


def step(job: Job, record: JobRecord, sightings: Sightings, now: float) -> JobRecord:
    """Follow the open run, or else begin the latest that is due. Look again and repeat until it settles."""
    due, run = job.calendar.latest(record.since, now), record.run
    if not run or not run.status.is_open:
        return replace(record, since=due, run=_new_run(job, due, now)) if due else record
    workers = tuple(_follow(job, worker, sightings.get(worker.node), now) for worker in run.workers)
    if due and any(sighting.status for sighting in sightings.values()):
        run = replace(run, outlasted=due)
    if workers == run.workers:  # so the sightings are of these very attempts
        workers = tuple(_close(job, run, worker, sightings.get(worker.node), bool(due)) for worker in workers)
    run = replace(run, workers=workers)
    # Whoever cancels a late run does not want the one behind it to start at once.
    since = max(record.since, run.outlasted) if run.status is Status.CANCELLED else record.since
    return replace(record, since=since, run=run)


def to_start(run: Run, sightings: Sightings, now: float) -> list[NodeJob]:
    return [
        worker
        for worker in run.workers
        if worker.status is Status.WAITING and worker.at <= now and sightings.get(worker.node) == Sighting()
    ]


def to_cancel(run: Run, sightings: Sightings) -> list[NodeJob]:
    """A worker that is still queued when the others finish would open their crawl again."""
    return [
        worker
        for worker in run.workers
        if worker.node in sightings
        and (
            (run.is_cancelled and worker.status.is_on_node)
            or (_is_complete(run) and worker.status is Status.PENDING)
        )
    ]


def sent(worker: NodeJob, now: float) -> NodeJob:
    return replace(worker, status=Status.PENDING, at=now, detail="")


def refused(job: Job, worker: NodeJob, why: str, now: float) -> NodeJob:
    """The attempt keeps its number, as the node may have taken it after all."""
    return _set_back(job, worker, worker.failures + 1, why, now)


def start_now(job: Job, record: JobRecord, now: float) -> JobRecord:
    """On an operator's word: continue the last run unless it finished, and otherwise begin one."""
    run = record.run
    if not run or run.status is Status.FINISHED or not any(w.node in job.nodes for w in run.workers):
        return record if run and run.status.is_open else replace(record, run=_new_run(job, now, now))

    def wake(worker: NodeJob) -> NodeJob:
        if worker.status.is_on_node or worker.status is Status.FINISHED:
            return worker
        attempt = worker.attempt + (worker.status is not Status.WAITING)
        return replace(worker, status=Status.WAITING, attempt=attempt, at=now, failures=0, detail="")

    return replace(record, run=replace(run, workers=tuple(map(wake, run.workers)), is_cancelled=False))


def cancel(record: JobRecord) -> JobRecord:
    run = record.run
    return replace(record, run=replace(run, is_cancelled=True)) if run and run.status.is_open else record


def _new_run(job: Job, occurrence: float, now: float) -> Run:
    return Run(crawl_name(job, occurrence), tuple(NodeJob(node, job.spider, now) for node in job.nodes))


def _is_complete(run: Run) -> bool:
    """Workers share one crawl, so it is finished when any of them says so."""
    return any(worker.status is Status.FINISHED for worker in run.workers)


def _follow(job: Job, worker: NodeJob, sighting: Sighting | None, now: float) -> NodeJob:
    if not worker.status.is_open or sighting is None:
        return worker
    if sighting.status:
        return replace(worker if worker.status.is_on_node else sent(worker, now), status=sighting.status)
    if sighting.ending:
        return _ended(job, worker, sighting.ending, now)
    if worker.status is Status.PENDING:
        return _ended(job, worker, JobEnding(Cause.CANCELLED, "taken out of scrapyd's queue"), now)
    if worker.status is Status.RUNNING:
        return _ended(job, worker, JobEnding(Cause.CRASHED, "the node has lost it"), now)
    return replace(worker, spider=job.spider)


def _ended(job: Job, worker: NodeJob, ending: JobEnding, now: float) -> NodeJob:
    worker = replace(worker, detail=ending.detail, totals=ending.totals or worker.totals)
    if ending.cause in _FINAL:
        return replace(worker, status=_FINAL[ending.cause])
    again = replace(worker, status=Status.WAITING, attempt=worker.attempt + 1, at=now)
    if ending.cause is Cause.INTERRUPTED:
        return again
    was_healthy = worker.status is Status.RUNNING and now - worker.at >= HEALTHY_RUN
    return _set_back(job, again, 1 if was_healthy else worker.failures + 1, ending.detail, now)


def _set_back(job: Job, worker: NodeJob, failures: int, why: str, now: float) -> NodeJob:
    pause = min(job.resume_after * 2 ** min(failures - 1, 32), max(LONGEST_PAUSE, job.resume_after))
    return replace(worker, at=now + pause, failures=failures, detail=why)


def _close(job: Job, run: Run, worker: NodeJob, sighting: Sighting | None, is_next_due: bool) -> NodeJob:
    """Give up a worker that waits, or whose node is silent, once there is no point in it."""
    if not worker.status.is_open or (sighting and sighting.status):
        return worker
    if worker.node not in job.nodes:
        return replace(worker, status=Status.FAILED, detail="the node has left the schedule")
    if _is_complete(run):
        return replace(worker, status=Status.FAILED, detail="the other nodes finished the crawl without it")
    if worker.status is not Status.WAITING:
        return worker
    if run.is_cancelled:
        return replace(worker, status=Status.CANCELLED, detail="")
    has_begun = any(other.attempt > 1 or other.status is not Status.WAITING for other in run.workers)
    if is_next_due and not has_begun:
        return replace(worker, status=Status.FAILED, detail="it could not start before the next run was due")
    is_alone = not any(other.status.is_on_node for other in run.workers)
    if is_next_due and is_alone and (worker.failures >= FAILURES_TO_GIVE_WAY or _is_left_over(run, sighting)):
        return replace(worker, status=Status.FAILED, detail=f"given up for the next run: {worker.detail}")
    return worker


def _is_left_over(run: Run, sighting: Sighting | None) -> bool:
    """A silent node must not hold up the job for ever when other nodes can do it."""
    return sighting is None and len(run.workers) > 1
