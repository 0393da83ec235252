"""The options and the output that commands share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from archiver.cli.destinations import check_outputs
from archiver.cli.provenance import note_inputs
from archiver.errors import ArchiverError
from archiver.terminal import print_json, printable

if TYPE_CHECKING:
    from archiver.report.model import Report

CollectionPath = Annotated[Path, typer.Argument(metavar="COLLECTION", help="The collection's folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
CsvFolder = Annotated[
    Path | None, typer.Option("--csv", metavar="DIR", help="Write each table as a CSV file.")
]
HtmlFile = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", help="Write the report, with charts.")
]
PlotFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a PNG, SVG or PDF.")]
DatabaseMemory = Annotated[
    str | None, typer.Option(metavar="SIZE", help="Spill to disk beyond this much. The default is 2GB.")
]
Spill = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where to spill. The default is the temporary folder.")
]


def emit(
    document: Mapping[str, Any],
    report: "Report",
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    *,
    whole: bool = False,
    inputs: Sequence[Path] = (),
) -> None:
    """Prints the document or the report, and writes the files. Long tables are cut unless `whole`."""
    from archiver.report.console import show
    from archiver.report.csv_files import csv_paths, write_csv
    from archiver.report.html import write_html

    check_outputs(inputs, html, *(csv_paths(report, csv) if csv else ()), folder=csv)
    if as_json:
        note_inputs(inputs)
        print_json(document)
    elif whole:
        show(report, most_rows=None)
    else:
        show(report)
    if csv:
        write_csv(report, csv)
    if html:
        write_html(report, html)


def print_lines(lines: Iterable[object]) -> None:
    for line in lines:
        print(printable(str(line)))


@contextmanager
def spinner(first_step: str) -> Iterator[Callable[[str], None]]:
    """Shows the step under way, if stderr is a terminal. Call what it yields with each next one."""
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(first_step) as status:
        yield lambda step: status.update(Text(printable(step)))


def memory_bytes(memory: str | None) -> int | None:
    """The value of `--memory`."""
    from archiver.inputs.units import parse_size

    try:
        return None if memory is None else parse_size(memory)
    except ValueError as error:
        raise ArchiverError(f"--memory: {error}") from error


def database_bytes(memory: str | None) -> int:
    from archiver.analysis.database import DEFAULT_MEMORY

    return DEFAULT_MEMORY if (limit := memory_bytes(memory)) is None else limit
