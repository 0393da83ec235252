"""The `archiver` command. Each subcommand has a file, and imports what is heavy only when it runs."""

import gc
import io
import os
import sqlite3
import sys
from typing import Annotated

import typer

from archiver import __version__
from archiver.cli.captures import captures
from archiver.cli.census import census
from archiver.cli.changes import changes
from archiver.cli.control import control
from archiver.cli.crawl import Untouched, crawl
from archiver.cli.demo import OptionalPort, demo
from archiver.cli.diff import diff
from archiver.cli.export import export
from archiver.cli.graph import graph
from archiver.cli.import_ import import_
from archiver.cli.links import links, text
from archiver.cli.merge import merge
from archiver.cli.patch import patch
from archiver.cli.provenance import Recording, note_all_inputs
from archiver.cli.qa import qa
from archiver.cli.queue import queue
from archiver.cli.refresh import refresh
from archiver.cli.replay import replay
from archiver.cli.report import report
from archiver.cli.schedule import schedule
from archiver.cli.search import MinusWords, search
from archiver.cli.seeds import seeds
from archiver.cli.serve import serve
from archiver.cli.simulate import simulate
from archiver.cli.status import status
from archiver.cli.takedown import takedown
from archiver.cli.topics import ManyValues, topics
from archiver.cli.vectors import vectors
from archiver.cli.verify import repair, verify
from archiver.cli.why import why
from archiver.errors import ArchiverError, message_of
from archiver.terminal import printable

app = typer.Typer(
    cls=Recording,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "terminal_width": 110},
)
app.command(cls=OptionalPort)(demo)
app.command()(serve)
app.command()(seeds)
app.command(cls=Untouched)(crawl)
app.command()(report)
app.command()(qa)
app.command()(patch)
app.command()(why)
app.command()(status)
app.command()(queue)
app.command()(control)
app.command()(verify)
app.command()(repair)
app.command()(replay)
app.command(cls=MinusWords)(search)
app.command()(takedown)
app.command("import")(import_)
app.command()(merge)
app.command()(export)
app.command()(changes)
app.command()(diff)
app.command()(captures)
app.command()(links)
app.command()(text)
app.command(cls=ManyValues)(topics)
app.command()(vectors)
app.command()(census)
app.command()(simulate)
app.add_typer(graph, name="graph")
app.add_typer(refresh, name="refresh")
app.add_typer(schedule, name="schedule")
note_all_inputs(app)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"archiver {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """An archival web crawler. Start with `archiver demo`."""


def main() -> None:
    gc.set_threshold(50_000)  # by default, reading a long list mostly searches it for cycles
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            errors="backslashreplace"
        )  # a name that the terminal cannot show is no failure
    try:
        try:
            app(prog_name="archiver")
        finally:
            _flush_output()
    except (ArchiverError, OSError, sqlite3.OperationalError) as error:
        sys.exit(f"archiver: {printable(message_of(error))}")


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
        if not isinstance(error, BrokenPipeError):
            raise
