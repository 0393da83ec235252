"""The background task that hands launches to the timer, and keeps a scrapyd for them."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from django.conf import settings

from archiver.crawls.control import Steering, read_commands
from archiver.crawls.folder import is_running
from archiver.errors import ArchiverError
from archiver.files import write_atomically
from archiver.schedule import decisions
from archiver.schedule.calendar import Once
from archiver.schedule.client import Node
from archiver.schedule.folder import SCRAPYD_CONF
from archiver.schedule.jobs import Job
from archiver.schedule.local import LocalScrapyd
from archiver.schedule.state import StateFile
from archiver.schedule.timer import Timer
from archiver.ui.base.models import Installation
from archiver.ui.launch.admission import admit
from archiver.ui.launch.endings import NOT_TAKEN, close, follow, tell
from archiver.ui.launch.environment import crawl_settings, given_scrapyd
from archiver.ui.launch.models import Launch

logger = logging.getLogger(__name__)

RESUME_AFTER = 15
# How sites are reached is as the operator has it now, also for a crawl that began before.
ROUTES = ("ARCHIVER_ALLOW_NETWORKS", "ARCHIVER_CONNECT_TO", "ARCHIVER_PROXY")
RECONSIDER_AFTER = 5  # seconds, for a launch that was told to wait

# It has a slot for every place in every lane, so nothing waits in its own queue.
CONFIGURATION = """\
[scrapyd]
application = archiver.node.service.application
launcher = archiver.node.service.Launcher
runner = archiver.node.runner
max_proc = 64
poll_interval = 0.25
jobs_to_keep = 1000
jobstorage = scrapyd.jobstorage.SqliteJobStorage

[services]
schedule.json = archiver.node.service.Schedule
cancel.json = archiver.node.service.Cancel
"""

_considered: dict[str, float] = {}


def run_launches() -> None:
    launches = list(Launch.objects.filter(is_open=True).select_related("harvest__collection"))
    admitted = [launch for launch in launches if launch.admitted]
    for launch in (launch for launch in launches if not launch.admitted):
        with _by_itself(launch):
            if launch.is_cancelled:
                close(launch)
            elif _is_time_to_consider(launch) and admit(launch, admitted):
                admitted.append(launch)
    state = StateFile(_home() / "launches.state.json")
    if not admitted:
        if state.path.exists():
            state.keep_only([])
        return
    try:
        if node := _node(admitted):
            _tick(state, node, admitted)
    except ArchiverError as error:
        for launch in admitted:
            if launch.is_cancelled and not is_running(launch.crawl_folder):
                close(launch)
            else:
                tell(launch, NOT_TAKEN % {"why": error})


@contextmanager
def _by_itself(launch: Launch) -> Iterator[None]:
    """One harvest whose files are damaged, or out of reach, must not hold up the others."""
    try:
        yield
    except (ArchiverError, OSError) as error:
        tell(launch, str(error))


def _is_time_to_consider(launch: Launch) -> bool:
    now = time.monotonic()
    for name in [name for name, moment in _considered.items() if now - moment > RECONSIDER_AFTER]:
        del _considered[name]
    return _considered.setdefault(launch.name, now) == now


def _tick(state: StateFile, node: Node, launches: list[Launch]) -> None:
    jobs = {launch: _job(launch, node.url) for launch in launches}
    state.keep_only(list(jobs.values()))
    timer = Timer(state, logger.info, lambda _url: node)
    ending = [job for launch, job in jobs.items() if launch.is_cancelled or _was_stopped(launch)]
    if ending:
        timer.tick(ending, time.time(), lambda _job, record, _now: decisions.cancel(record))
    records = timer.tick([job for job in jobs.values() if job not in ending], time.time())
    for launch in launches:
        if run := records[launch.name].run:
            with _by_itself(launch):
                follow(launch, run, next(iter(timer.problems), ""))


def _was_stopped(launch: Launch) -> bool:
    """Also if it was killed while it was stopping, which the timer would take for a crash."""
    folder = launch.crawl_folder
    with _by_itself(launch):
        return not is_running(folder) and Steering(read_commands(folder)).stops > launch.stops_before
    return False


def _job(launch: Launch, node: str) -> Job:
    assert launch.admitted
    files = {argument: str(launch.folder / name) for argument, name in launch.files.items()}
    given = crawl_settings()
    chosen = {} if launch.is_patch else given | launch.settings  # a patch takes its harvest's
    if "urls" in files:  # a curator chose them, so they do not get the networks that the harvest was allowed
        chosen["ARCHIVER_ALLOW_NETWORKS"] = ""
    chosen |= {name: given[name] for name in ROUTES if name in given}
    if contact := Installation.get().contact:
        chosen["ARCHIVER_CONTACT"] = contact
    return Job(
        name=launch.name,
        calendar=Once(moment=launch.admitted.timestamp()),
        spider=launch.spider,
        nodes=(node,),
        resume_after=RESUME_AFTER,
        arguments={**files, **launch.arguments, "collection": str(launch.harvest.root)},
        settings=chosen | {"REDIS_URL": ""},  # or the environment's would count
        crawl=launch.crawl,
    )


def _node(launches: list[Launch]) -> Node | None:
    if url := given_scrapyd():
        return Node(url)
    scrapyd = _scrapyd()
    scrapyd.keep()
    if node := scrapyd.find():
        return node
    if any(is_running(launch.crawl_folder) for launch in launches):
        return None  # scrapyd has died, and its crawls are still sealing their files
    write_atomically(_home() / SCRAPYD_CONF, CONFIGURATION)
    return scrapyd.start()


@cache
def _scrapyd() -> LocalScrapyd:
    return LocalScrapyd(_home(), _home())


def _home() -> Path:
    return Path(settings.FOLDER, "var", "scrapyd")
