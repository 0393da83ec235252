"""`archiver takedown`."""

from typing import Annotated

import typer

from archiver.cli.output import AsJson, CollectionPath, print_lines
from archiver.terminal import counted, print_json


def takedown(
    path: CollectionPath,
    urls: Annotated[
        list[str] | None,
        typer.Argument(metavar="[URL]...", help="Pages, folders or sites to add to the list."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take pages down, and show what the takedown list hides and what it may have missed."""
    from archiver.collection.access import Access
    from archiver.collection.layout import Collection
    from archiver.collection.takedown_edits import take_down
    from archiver.curation.replay_check.takedowns import renew_reports
    from archiver.curation.takedowns import review

    collection = Collection.open(path)
    if urls:
        take_down(collection, urls)
    renew_reports(collection)
    found, unsealed = review(collection, Access.of(collection)), len(collection.open_warcs())
    if as_json:
        print_json(found.document() | {"open_warcs": unsealed})
        return
    lines = [f"{entry.text} hides {counted(n, 'capture')}." for entry, n in found.captures.items() if n]
    print_lines([*lines, *found.warnings(most=None)] or ["Nothing is taken down."])
    if unsealed and found.captures:
        print(f"The list also holds for {counted(unsealed, 'open WARC')}, not counted here.")
