"""`archiver captures`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from archiver.cli.destinations import check_outputs
from archiver.cli.output import AsJson, CollectionPath, print_lines
from archiver.cli.period import Crawls, From, To
from archiver.errors import ArchiverError
from archiver.terminal import counted, print_json


def captures(
    path: CollectionPath,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for captures.parquet.")],
    since: From = None,
    until: To = None,
    crawls: Crawls = None,
    as_json: AsJson = False,
) -> None:
    """Write a Parquet table with a row for each capture: its URL, time, status, type and place."""
    from archiver.analysis.captures.period import Period
    from archiver.analysis.captures.span import captured_in
    from archiver.analysis.captures.table import NAME, write_captures
    from archiver.collection.layout import Collection

    period = Period.parse(since, until, crawls or ())
    if path.exists() and not (path / "collection.json").exists():
        raise ArchiverError(f"{path} is not a collection: `archiver import {path} --into DIR` makes one")
    collection = Collection.open(path)
    check_outputs([path], out / NAME)
    written = write_captures(collection, out, period)
    if as_json:
        print_json(asdict(written))
        return
    counts = [counted(written.captures, "capture"), captured_in(written.period).replace("captured", "made")]
    print_lines([f"{', '.join(filter(None, counts))}: {written.file}"])
    if written.open_warcs:
        unsealed = counted(written.open_warcs, "open WARC")
        print(f"{unsealed} left out: let the crawl end, or run `archiver repair`.")
