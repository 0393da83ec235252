"""`archiver seeds`: how a seed list is understood."""

import math
from pathlib import Path
from typing import Annotated

import typer

from archiver.cli.output import print_lines
from archiver.terminal import print_json

SHOWN = 20  # seeds, and duplicates; rejected lines are all shown


def seeds(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A seed list: text, CSV, TSV or XLSX.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")] = False,
    show_all: Annotated[bool, typer.Option("--all", help=f"Show every seed, not the first {SHOWN}.")] = False,
) -> None:
    """Show how a seed list is understood: its format, columns, seeds and rejected lines."""
    from archiver.curation.seeds import describe_seeds, seeds_document
    from archiver.schedule.coverage import describe_unselected, unselected_in
    from archiver.seeds import SeedList

    unselected = unselected_in(file) if file.is_file() else []
    if as_json:
        print_json(seeds_document(SeedList(file)) | {"unselected_seeds": unselected})
    else:
        print_lines(describe_seeds(SeedList(file), math.inf if show_all else SHOWN))
        print_lines(describe_unselected(unselected))
