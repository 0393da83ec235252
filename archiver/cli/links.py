"""`archiver links`."""

import re
import sys
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from archiver.cli.output import AsJson, print_lines
from archiver.errors import ArchiverError
from archiver.terminal import print_json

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
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the link records.")]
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
    from archiver.analysis.linking.finding import read_path_list
    from archiver.analysis.linking.local import LocalEngine
    from archiver.analysis.linking.report import describe
    from archiver.analysis.linking.run import write_links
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
        summary = write_links([*(paths or ()), *listed], out, runner, force)
    except KeyboardInterrupt:
        print("Stopped. The same command continues with the files that are not done.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    if as_json:
        print_json({**asdict(summary), "passed_over": [entry._asdict() for entry in summary.passed_over]})
    else:
        print_lines(describe(summary))
