"""`archiver schedule`."""

import signal
import time
from collections.abc import Callable
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from archiver.errors import ArchiverError, did_you_mean
from archiver.terminal import print_json, printable

if TYPE_CHECKING:
    from archiver.schedule.jobs import Job
    from archiver.schedule.state import StateFile
    from archiver.schedule.timer import Wish

SCRAPYD_START = 30  # seconds to wait for it

File = Annotated[
    Path | None,
    typer.Argument(metavar="[FILE]", help="The schedule. Default: schedule.toml, here or in deploy/."),
]
State = Annotated[Path | None, typer.Option(help="The timer's state file. Default: in var/, beside FILE.")]
Interval = Annotated[float, typer.Option(min=0.1, max=3600, help="Seconds between looks at the nodes.")]

schedule = typer.Typer(no_args_is_help=True, help="Run crawls on scrapyd, by a schedule.")


@schedule.command()
def init(folder: Annotated[Path, typer.Argument(metavar="FOLDER")]) -> None:
    """Write a schedule, and configuration for scrapyd, Redis and systemd. Nothing is overwritten."""
    from archiver.schedule.folder import copy_templates

    for line in [f"Wrote {path}" for path in copy_templates(folder)] or [f"{folder} has them all already."]:
        print(printable(line))


@schedule.command()
def up(file: File = None, state: State = None, interval: Interval = 10) -> None:
    """Start scrapyd in the schedule's folder, deploy, and run the timer. Ctrl-C stops all cleanly."""
    from archiver.schedule.folder import running_scrapyd

    if not find_spec("scrapyd"):
        raise ArchiverError("scrapyd is not installed: install archiver with its `scrapyd` extra")
    path, jobs, state_file = _open(file, state)
    stop = _Stop()
    with running_scrapyd(path.parent) as scrapyd:

        def is_over() -> bool:
            if scrapyd.poll() is not None:
                raise ArchiverError("scrapyd has ended, for the reason above")
            return stop()

        deadline = time.monotonic() + SCRAPYD_START
        _deploy(jobs, is_patient=lambda: not is_over() and time.monotonic() < deadline)
        _keep_time(path, jobs, state_file, interval, is_over)
        _say("Stopping scrapyd and its crawls. They resume at the next start.")


@schedule.command()
def deploy(file: File = None) -> None:
    """Register archiver on every node of the schedule."""
    raise typer.Exit(0 if _deploy(_open(file, None)[1], is_patient=lambda: False) else 1)


@schedule.command()
def run(file: File = None, state: State = None, interval: Interval = 10) -> None:
    """Run the timer until it is stopped. Crawls go on without it."""
    _keep_time(*_open(file, state), interval, _Stop())


@schedule.command()
def once(
    file: File = None,
    state: State = None,
    job: Annotated[
        str | None, typer.Option(help="Start only this job, now. Its last run is resumed unless it finished.")
    ] = None,
) -> None:
    """Do what is due, and exit."""
    from archiver.schedule.decisions import start_now

    _pass(file, state, job, start_now if job is not None else None)


@schedule.command()
def cancel(
    job: Annotated[str, typer.Option(help="The job's name.")], file: File = None, state: State = None
) -> None:
    """Stop a job's run cleanly on all its nodes. `once --job` resumes it."""
    from archiver.schedule import decisions

    _pass(file, state, job, lambda _job, record, _now: decisions.cancel(record))


@schedule.command("list")
def list_jobs(
    file: File = None,
    state: State = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check the schedule, and show each job's next time and its last run as the timer last saw it."""
    path, jobs, state_file = _open(file, state)
    from archiver.schedule.coverage import describe_unselected, unselected
    from archiver.schedule.report import describe_job, job_facts

    records, now = state_file.load(), time.time()
    left_out = unselected(path, jobs)
    if as_json:
        facts = [job_facts(job, records.get(job.name), now) for job in jobs]
        print_json({"jobs": facts, "unselected_seeds": left_out})
    else:
        lines = [line for job in jobs for line in describe_job(job, records.get(job.name), now)]
        for line in (*lines, *describe_unselected(left_out)):
            print(printable(line))


class _Stop:
    """Whether a signal has come. A pass is never cut short by one."""

    def __init__(self) -> None:
        self._is_asked = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, lambda *_: setattr(self, "_is_asked", True))

    def __call__(self) -> bool:
        return self._is_asked


def _say(text: str) -> None:
    print(f"{datetime.now().astimezone():%Y-%m-%dT%H:%M:%S%z} [timer] {printable(text)}", flush=True)


def _open(file: Path | None, state: Path | None) -> tuple[Path, list["Job"], "StateFile"]:
    from archiver.node.check import read_checked_jobs
    from archiver.schedule.folder import find_schedule, state_path
    from archiver.schedule.state import StateFile

    path = find_schedule(file)
    return path, read_checked_jobs(path), StateFile(state or state_path(path))


def _pass(file: Path | None, state: Path | None, name: str | None, wish: "Wish | None") -> None:
    _, jobs, state_file = _open(file, state)
    from archiver.schedule.report import describe_job
    from archiver.schedule.timer import Timer

    chosen = [job for job in jobs if name in (None, job.name)]
    if not chosen:
        raise ArchiverError(f"there is no job {name}{did_you_mean(str(name), (job.name for job in jobs))}")
    timer, now = Timer(state_file, _say), time.time()
    records = timer.tick(chosen, now, wish)
    for line in (line for job in chosen for line in describe_job(job, records[job.name], now)):
        print(printable(line))
    raise typer.Exit(1 if timer.problems else 0)


def _deploy(jobs: list["Job"], is_patient: Callable[[], bool]) -> bool:
    from archiver.schedule.client import Node, NodeError, Unreachable

    is_done = True
    for url in dict.fromkeys(node for job in jobs for node in job.nodes):
        while True:
            try:
                _say(f"Deployed to {url}, which has the spiders {', '.join(Node(url).deploy())}.")
            except NodeError as error:
                if isinstance(error, Unreachable) and is_patient():
                    time.sleep(0.1)
                    continue
                _say(str(error))
                is_done = False
            break
    return is_done


def _keep_time(
    path: Path, jobs: list["Job"], state_file: "StateFile", interval: float, is_over: Callable[[], bool]
) -> None:
    from archiver.node.check import read_checked_jobs
    from archiver.schedule.coverage import describe_unselected, unselected
    from archiver.schedule.report import describe_job
    from archiver.schedule.timer import Timer

    timer, mistake, records = Timer(state_file, _say), "", state_file.load()
    for job in jobs:
        for line in describe_job(job, records.get(job.name), time.time()):
            _say(line)
    for line in describe_unselected(unselected(path, jobs)):
        _say(line)
    while not is_over():
        timer.tick(jobs, time.time())
        wake = time.monotonic() + interval
        while time.monotonic() < wake and not is_over():
            time.sleep(0.1)
        try:
            edited, mistake = read_checked_jobs(path), ""
        except ArchiverError as error:
            if str(error) != mistake:
                _say(f"{(mistake := str(error))}. The timer keeps the schedule that it had.")
        else:
            if edited != jobs:
                _say(f"Read the changes in {path}.")
            jobs = edited
