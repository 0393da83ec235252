"""`archiver merge`."""

from pathlib import Path
from typing import Annotated

import typer

from archiver.cli.output import AsJson, print_lines
from archiver.terminal import counted, print_json


def merge(
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE...", help="The collections to join.")],
    out: Annotated[Path, typer.Option("--out", metavar="COLLECTION", help="The collection to add them to.")],
    as_json: AsJson = False,
) -> None:
    """Join the collections of a crawl's workers into one. Running it again adds only what is new."""
    from archiver.curation.merge.collections import merge as merge_collections

    result = merge_collections(sources, out)
    if as_json:
        print_json(result._asdict())
        return
    linked, copied, present = (result.files[how] for how in ("linked", "copied", "present"))
    print_lines(
        [
            f"Added {counted(linked + copied, 'WARC')} ({linked:,} linked, {copied:,} copied); "
            f"{present:,} already there.",
            f"{out} has {counted(result.captures, 'capture')} in {counted(result.warcs, 'WARC')}, "
            f"with {counted(result.duplicate_urls, 'URL')} stored by more than one worker.",
            *(f"  {url}" for url in result.duplicate_examples),
            *result.notes,
        ]
    )
