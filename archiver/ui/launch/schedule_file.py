"""The folder's own schedule.toml. The app runs it, with the same state, unless another timer does."""

import logging
import os
import time
from collections.abc import Sequence
from configparser import ConfigParser, Error
from functools import cache
from pathlib import Path

from django.conf import settings

from archiver.errors import ArchiverError
from archiver.files import write_atomically
from archiver.schedule.client import Node, NodeError, Unreachable
from archiver.schedule.folder import SCHEDULE, SCRAPYD_CONF, state_path
from archiver.schedule.jobs import Job, read_jobs
from archiver.schedule.local import LOOPBACK, LocalScrapyd
from archiver.schedule.state import StateFile
from archiver.schedule.timer import Timer
from archiver.ui.launch.queueing import contact

logger = logging.getLogger(__name__)

GRACE = 60  # seconds for which the app leaves the schedule to a timer that has gone, and may be restarting

_watched_since = time.time()


def schedule_path() -> Path:
    return Path(settings.FOLDER, SCHEDULE)


def schedule_state() -> StateFile:
    return StateFile(state_path(schedule_path()))


def last_problem() -> str:
    return _problem_path().read_text() if _problem_path().exists() else ""


def run_schedule_file() -> None:
    if not schedule_path().exists():
        return
    try:
        if _is_left_to_another():
            _scrapyd().release()
            problem = ""
        else:
            problem = _tick(read_jobs(schedule_path()))
    except ArchiverError as error:
        problem = str(error)
    if not _problem_path().exists() or problem != last_problem():
        write_atomically(_problem_path(), problem)


def _is_left_to_another() -> bool:
    """Also just after a reboot, when the app may be up before that timer and its scrapyd are."""
    seen = Path(settings.FOLDER, "var", "schedule.attended")
    if schedule_state().is_attended:
        seen.touch()
    elif seen.exists() and time.time() - max(seen.stat().st_mtime, _watched_since) > GRACE:
        seen.unlink()
    return seen.exists()


def _tick(jobs: Sequence[Job]) -> str:
    """Its scrapyd runs only while it has work, so that its port is free for `archiver schedule up`."""
    scrapyd = _scrapyd()
    own = scrapyd.find()
    timer = Timer(
        schedule_state(), logger.info, lambda url: own if own and _is_at(own.url, url) else Node(url)
    )
    records = timer.tick(jobs, time.time())
    runs = [run for job in jobs if (run := records[job.name].run)]
    needed = {worker.node for run in runs for worker in run.workers if worker.status.is_open}
    port = _configured_port()
    urls = [url for url in needed if _is_at(f"http://{LOOPBACK}:{port}", url)]
    if not urls:
        scrapyd.release()
    elif own:
        scrapyd.keep()
    elif _is_silent(urls[0]):
        login = (os.environ.get("SCRAPYD_USERNAME", ""), os.environ.get("SCRAPYD_PASSWORD", ""))
        scrapyd.start(port, login if all(login) else None, contact())
        return _tick(jobs)
    return next(iter(timer.problems), "")


def _is_at(own: str, url: str) -> bool:
    return url.replace("//localhost:", f"//{LOOPBACK}:") == own


def _is_silent(url: str) -> bool:
    try:
        Node(url).is_deployed()
    except NodeError as error:
        return isinstance(error, Unreachable)
    return False


def _configured_port() -> int:
    """Of the scrapyd that belongs to this folder, or 0 if it has none."""
    parser, path = ConfigParser(), Path(settings.FOLDER, SCRAPYD_CONF)
    try:
        return parser.getint("scrapyd", "http_port", fallback=6800) if parser.read(path) else 0
    except (Error, ValueError) as error:
        raise ArchiverError(f"{path}: {error}") from None


def _problem_path() -> Path:
    return Path(settings.FOLDER, "var", "schedule.problem.txt")


@cache
def _scrapyd() -> LocalScrapyd:
    return LocalScrapyd(Path(settings.FOLDER, "var", "schedule-scrapyd"), settings.FOLDER)
