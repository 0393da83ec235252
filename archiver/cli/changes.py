"""`archiver changes`."""

from typing import Annotated

import typer

from archiver.cli.output import AsJson, CollectionPath, print_lines
from archiver.terminal import print_json

Between = Annotated[
    tuple[str, str] | None,
    typer.Option(metavar="CRAWL CRAWL", help="The crawls to compare. The default is the last two."),
]


def changes(path: CollectionPath, between: Between = None, as_json: AsJson = False) -> None:
    """Show how often a collection's pages change, and what is new, changed and gone between two crawls."""
    from archiver.analysis.refresh.changes import report_changes
    from archiver.analysis.refresh.changes_report import describe_changes
    from archiver.collection.layout import Collection

    report = report_changes(Collection.open(path), between)
    if as_json:
        print_json(report)
    else:
        print_lines(describe_changes(report))
