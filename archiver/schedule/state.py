"""What the timer remembers, and the file that holds it."""

import fcntl
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, BinaryIO

from archiver.errors import ArchiverError
from archiver.files import write_json
from archiver.formats import refuse_newer
from archiver.schedule.jobs import Job

FORMAT_VERSION = 1


class Status(StrEnum):
    """A run has the first of these that any of its workers has."""

    RUNNING = "running"
    PENDING = "pending"  # in scrapyd's queue
    WAITING = "waiting"  # to be sent to scrapyd
    FINISHED = "finished"
    CANCELLED = "cancelled"
    STOPPED = "stopped"  # at a limit of the job's own
    FAILED = "failed"

    @property
    def is_on_node(self) -> bool:
        return self in (Status.RUNNING, Status.PENDING)

    @property
    def is_open(self) -> bool:
        return self.is_on_node or self is Status.WAITING


@dataclass(frozen=True)
class NodeJob:
    """A run's part on one node. Each attempt is one scrapyd job."""

    node: str
    spider: str
    at: float  # when a waiting worker may start, or else when it did
    status: Status = Status.WAITING
    attempt: int = 1
    failures: int = 0  # in a row
    detail: str = ""
    totals: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    """One occurrence of a job: one crawl."""

    crawl: str
    workers: tuple[NodeJob, ...]
    is_cancelled: bool = False
    outlasted: float = 0  # the last occurrence that fell due while it was seen running

    @property
    def status(self) -> Status:
        return next(status for status in Status if any(worker.status is status for worker in self.workers))

    def job_id(self, worker: NodeJob) -> str:
        """The same for every timer, which is how each recognises what another has started."""
        return f"{self.crawl}-{worker.attempt}"


@dataclass(frozen=True)
class JobRecord:
    calendar: str
    since: float  # occurrences up to this moment are dealt with
    run: Run | None = None


class StateFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def locked(self) -> BinaryIO:
        """Timers that share the file take turns."""
        return self._lock("lock", fcntl.LOCK_EX)

    def attended(self) -> BinaryIO:
        """Held by each timer that keeps running, so that the web app leaves the schedule to it."""
        return self._lock("timers", fcntl.LOCK_SH)

    @property
    def is_attended(self) -> bool:
        with self._lock("timers", fcntl.LOCK_UN) as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def keep_only(self, jobs: Sequence[Job]) -> None:
        """For jobs that run once, on one node: forgets the others, and follows the node to a new address."""
        with self.locked():
            records = self.load()
            kept = {job.name: _on(job.nodes[0], records[job.name]) for job in jobs if job.name in records}
            if kept != records:
                self.save(kept)

    def _lock(self, suffix: str, mode: int) -> BinaryIO:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            file = self.path.with_name(f"{self.path.name}.{suffix}").open("ab")
            fcntl.flock(file, mode)
            return file
        except OSError as error:
            raise ArchiverError(f"cannot write to {self.path.parent}: {error.strerror}") from None

    def load(self) -> dict[str, JobRecord]:
        try:
            document = json.loads(self.path.read_bytes())
            refuse_newer(self.path, int(document["format_version"]), FORMAT_VERSION)
            return {name: _record(**record) for name, record in document["jobs"].items()}
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise ArchiverError(f"cannot read {self.path}: {error.strerror}") from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ArchiverError(
                f"{self.path} is damaged ({error}). Without it the timer starts afresh, and resumes nothing"
            ) from None

    def save(self, records: Mapping[str, JobRecord]) -> None:
        jobs = {name: asdict(record) for name, record in records.items()}
        try:
            write_json(self.path, {"format_version": FORMAT_VERSION, "jobs": jobs})
        except OSError as error:
            raise ArchiverError(f"cannot write {self.path}: {error.strerror}") from None


def _on(node: str, record: JobRecord) -> JobRecord:
    if not (run := record.run):
        return record
    return replace(record, run=replace(run, workers=tuple(replace(one, node=node) for one in run.workers)))


def _record(calendar: str, since: float, run: dict[str, Any] | None) -> JobRecord:
    if run is None:
        return JobRecord(calendar, float(since))
    workers = tuple(NodeJob(**worker | {"status": Status(worker["status"])}) for worker in run["workers"])
    return JobRecord(
        calendar, float(since), Run(run["crawl"], workers, run["is_cancelled"], run["outlasted"])
    )
