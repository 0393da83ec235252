"""`archiver census`."""

from pathlib import Path
from typing import Annotated

import typer

from archiver.cli.destinations import check_outputs
from archiver.cli.output import AsJson, CsvFolder, DatabaseMemory, HtmlFile, Spill, database_bytes, emit

Source = Annotated[Path, typer.Argument(metavar="COLLECTION", help="A collection, or a crawl's folder.")]
CrawlName = Annotated[str | None, typer.Option(metavar="NAME", help="The crawl. The default is the latest.")]
Compare = Annotated[
    list[str] | None,
    typer.Option(
        metavar="CRAWL|PATH",
        help="Show the TLD shares of another crawl, a collection, or a table of TLD and share. Repeatable.",
    ),
]
Ratios = Annotated[
    list[float] | None,
    typer.Option(
        metavar="R", help="Predict a crawl R times as large. Repeatable; the default is 2, 10, 100."
    ),
]


def census(
    collection: Source,
    crawl: CrawlName = None,
    compare: Compare = None,
    ratio: Ratios = None,
    csv: CsvFolder = None,
    html: HtmlFile = None,
    memory: DatabaseMemory = None,
    spill: Spill = None,
    as_json: AsJson = False,
) -> None:
    """Document a crawl: what became of its links, what it fetched, how fast, and how much it covers."""
    from archiver.analysis.census.extrapolation import DEFAULT_RATIOS
    from archiver.analysis.census.report import build_report
    from archiver.analysis.census.survey import take_census

    tables = [Path(what).expanduser() for what in compare or ()]
    check_outputs(tables, html, folder=csv)
    document = take_census(
        collection,
        crawl,
        compare=compare or (),
        ratios=ratio or DEFAULT_RATIOS,
        memory=database_bytes(memory),
        spill=spill,
    )
    emit(document, build_report(document), as_json, html, csv, inputs=tables)
