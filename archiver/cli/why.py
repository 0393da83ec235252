"""`archiver why`."""

from typing import Annotated

import typer

from archiver.cli.output import AsJson, CollectionPath, print_lines
from archiver.terminal import print_json


def why(
    path: CollectionPath,
    url: Annotated[str, typer.Argument(metavar="URL", help="The page, or its address in a replay.")],
    crawl: Annotated[str | None, typer.Option(metavar="NAME", help="Ask one crawl and its patches.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say how a URL was captured, or what kept it out and what would let it in."""
    from archiver.collection.layout import Collection
    from archiver.curation.why import describe, explain

    answer = explain(Collection.open(path), url, crawl)
    if as_json:
        print_json(answer.document())
    else:
        print_lines(describe(answer))
