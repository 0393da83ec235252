"""`archiver diff`."""

from dataclasses import asdict
from typing import Annotated

import typer

from archiver.cli.output import AsJson, CollectionPath
from archiver.cli.period import Crawls, From, To
from archiver.terminal import print_json


def diff(
    path: CollectionPath,
    url: Annotated[str, typer.Argument(metavar="URL", help="The page, or its address in a replay.")],
    since: From = None,
    until: To = None,
    crawls: Crawls = None,
    as_json: AsJson = False,
) -> None:
    """Show a page's latest change of text, or with --from its change over that period."""
    from rich.console import Console

    from archiver.analysis.captures.period import Period
    from archiver.collection.access import Access
    from archiver.collection.indexes.search import indexed
    from archiver.collection.layout import Collection
    from archiver.curation.diff.comparison import compare
    from archiver.curation.diff.view import describe
    from archiver.curation.why.address import likeliest, readings

    collection, period = Collection.open(path), Period.parse(since, until, crawls or ())
    url = next((each for each in readings(url) if indexed(collection, each)), likeliest(url)[0])
    comparison = compare(collection, url, Access.of(collection), period)
    if as_json:
        print_json(asdict(comparison))
    else:
        console = Console(soft_wrap=True)
        for line in describe(comparison):
            console.print(line)
