"""`archiver links` and `archiver text`, which take the same files and options."""

import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from archiver.cli.output import AsJson, print_lines
from archiver.errors import ArchiverError
from archiver.terminal import print_json

if TYPE_CHECKING:
    from archiver.analysis.linking.run import Summary

INTERRUPTED = 130


class EngineName(StrEnum):
    local = "local"
    spark = "spark"


Paths = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="FILE_OR_DIR...", help="WARC, ARC and WACZ files, and folders to search for them."
    ),
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the Parquet files.")]
FilesFrom = Annotated[Path | None, typer.Option(metavar="FILE", help="More paths, one on each line.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Files to read at a time. The default is one per core.")
]
Engine = Annotated[EngineName | None, typer.Option(help="The default is local, or spark with --master.")]
Master = Annotated[str | None, typer.Option(metavar="URL", help="Spark's master, such as spark://HOST:7077.")]
Force = Annotated[bool, typer.Option("--force", help="Also read the files that are done.")]


def links(
    out: Out,
    paths: Paths = None,
    files_from: FilesFrom = None,
    jobs: Jobs = None,
    engine: Engine = None,
    master: Master = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write the links in WARC, ARC and WACZ files as Parquet. A rerun skips the files that are done."""
    from archiver.analysis.linking.report import describe
    from archiver.analysis.linking.run import write_links

    summary = _run(write_links, out, paths, files_from, jobs, engine, master, force)
    _show(summary, describe(summary), as_json, unused=("texts", "parsed"))


def text(
    out: Out,
    paths: Paths = None,
    files_from: FilesFrom = None,
    jobs: Jobs = None,
    engine: Engine = None,
    master: Master = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write the title, main text and language of archived pages and PDFs as Parquet."""
    from archiver.analysis.linking.run import write_text
    from archiver.analysis.text.report import describe

    summary = _run(write_text, out, paths, files_from, jobs, engine, master, force)
    _show(summary, describe(summary), as_json, unused=("links", "anchors", "corrupt_bodies"))


def _run(
    write: Callable[..., "Summary"],
    out: Path,
    paths: list[Path] | None,
    files_from: Path | None,
    jobs: int | None,
    engine: EngineName | None,
    master: str | None,
    force: bool,
) -> "Summary":
    from archiver.analysis.linking.finding import read_path_list
    from archiver.analysis.linking.local import LocalEngine
    from archiver.analysis.linking.spark import SparkEngine

    if not paths and not files_from:
        raise ArchiverError("name the files or folders to read, or a list of them with --files-from")
    if re.match(r"\w+:/", str(out)):
        raise ArchiverError(f"--out takes a folder, not an address such as {out}: mount that file system")
    if master and engine is EngineName.local:
        raise ArchiverError("--master is for --engine spark")
    runner = SparkEngine(master, jobs) if master or engine is EngineName.spark else LocalEngine(jobs)
    listed = read_path_list(files_from) if files_from else ()
    try:
        return write([*(paths or ()), *listed], out, runner, force)
    except KeyboardInterrupt:
        print("Stopped. The same command continues with the files that are not done.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None


def _show(summary: "Summary", lines: Iterable[str], as_json: bool, unused: tuple[str, ...]) -> None:
    if as_json:
        counts = {name: value for name, value in asdict(summary).items() if name not in unused}
        print_json({**counts, "passed_over": [entry._asdict() for entry in summary.passed_over]})
    else:
        print_lines(lines)
