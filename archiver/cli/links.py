"""`archiver links`."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from archiver.cli.output import AsJson, print_lines
from archiver.collection.unfinished import UNFINISHED
from archiver.errors import ArchiverError
from archiver.terminal import counted, print_json

if TYPE_CHECKING:
    from archiver.analysis.linking.run import Summary

SHOWN = 20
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
        print_lines(_lines(summary))


def _lines(summary: "Summary") -> Iterator[str]:
    from archiver.analysis.linking.output import Output

    skipped = f" ({summary.skipped:,} done before)" if summary.skipped else ""
    yield (
        f"{counted(summary.files, 'file')}{skipped}: {counted(summary.records, 'record')}, "
        f"{counted(summary.pages, 'page')}, {counted(summary.links, 'link')}, "
        f"of which {counted(summary.anchors, 'anchor')}."
    )
    yield f"The link records are in {summary.out}."
    if summary.taken_down:
        yield f"Left out {counted(summary.taken_down, 'link')} from or to pages that are taken down."
    if summary.unread:
        yield (
            f"Other commands refuse that folder, as it lacks {counted(len(summary.unread), 'file')}, such as "
            f"{summary.unread[0]}. Name it in another run, or do without it: "
            f"delete {Path(summary.out, UNFINISHED)}"
        )
    if summary.other_files:
        yield f"Not counted, but also there: those of {counted(summary.other_files, 'file')} of earlier runs."
    if summary.revisits_without_original:
        revisits = counted(summary.revisits_without_original, "revisit")
        yield f"No page links from {revisits}: the original is not in the same file."
    if summary.corrupt_bodies:
        captures = counted(summary.corrupt_bodies, "capture")
        yield f"Links may be missing from {captures}: the Content-Encoding is corrupt or cut off."
    by_reason = defaultdict(list)
    for file, reason in summary.passed_over:
        by_reason[reason].append(file)
    for reason, (first, *more) in by_reason.items():
        yield f"Passed over ({reason}): {first}" + (f" and {len(more):,} more" if more else "")
    if summary.damaged:
        kept = Output(Path(summary.out)).damage_path
        yield f"Damage in {counted(len(summary.damaged), 'place')}, all listed in {kept}:"
    for damage in summary.damaged[:SHOWN]:
        place = "" if damage.offset is None else f", offset {damage.offset}"
        yield f"  {damage.file}{place}: {damage.cause}"
