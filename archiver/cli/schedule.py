"""`archiver schedule`."""

import signal
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from archiver.cli.output import AsJson, print_lines
from archiver.cli.provenance import note_inputs
from archiver.errors import ArchiverError
from archiver.terminal import print_json, printable

if TYPE_CHECKING:
    from archiver.schedule.service import Service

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

    print_lines([f"Wrote {path}" for path in copy_templates(folder)] or [f"{folder} has them all already."])


@schedule.command()
def up(file: File = None, state: State = None, interval: Interval = 10) -> None:
    """Start scrapyd in the schedule's folder, deploy, and run the timer. Ctrl-C stops all cleanly."""
    if not find_spec("scrapyd"):
        raise ArchiverError("scrapyd is not installed: install archiver with its `scrapyd` extra")
    _open(file, state).run_with_scrapyd(interval, _Stop())


@schedule.command()
def deploy(file: File = None) -> None:
    """Register archiver on every node of the schedule."""
    raise typer.Exit(0 if _open(file).deploy() else 1)


@schedule.command()
def run(file: File = None, state: State = None, interval: Interval = 10) -> None:
    """Run the timer until it is stopped. Crawls go on without it."""
    _open(file, state).run(interval, _Stop())


@schedule.command()
def once(
    file: File = None,
    state: State = None,
    job: Annotated[
        str | None, typer.Option(help="Start only this job, now. Its last run is resumed unless it finished.")
    ] = None,
) -> None:
    """Do what is due, and exit."""
    _finish(*_open(file, state).once(job))


@schedule.command()
def cancel(
    job: Annotated[str, typer.Option(help="The job's name.")], file: File = None, state: State = None
) -> None:
    """Stop a job's run cleanly on all its nodes. `once --job` resumes it."""
    _finish(*_open(file, state).cancel(job))


@schedule.command("list")
def list_jobs(file: File = None, state: State = None, as_json: AsJson = False) -> None:
    """Check the schedule, and show each job's next time and its last run as the timer last saw it."""
    service = _open(file, state)
    if as_json:
        note_inputs([service.path])
        print_json(service.document())
    else:
        print_lines(service.describe())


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


def _open(file: Path | None, state: Path | None = None) -> "Service":
    from archiver.node.check import read_checked_jobs
    from archiver.schedule.service import Service

    return Service(file, state, read_checked_jobs, _say)


def _finish(lines: list[str], has_problems: bool) -> None:
    print_lines(lines)
    raise typer.Exit(1 if has_problems else 0)
