"""`archiver replay`: browse a collection in pywb."""

import contextlib
import signal
from pathlib import Path
from typing import Annotated

import typer

from archiver.cli.output import CollectionPath
from archiver.terminal import printable


def replay(
    path: CollectionPath,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1; 0 takes any free port.")] = 8080,
    takedown: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Pages and sites to hide, besides the collection's takedown.txt."),
    ] = None,
    wayback: Annotated[
        Path | None, typer.Option(metavar="PATH", help="pywb's program, if you have it installed.")
    ] = None,
    current: Annotated[
        bool, typer.Option("--current", help="Show a refresh's current view: the latest capture of each URL.")
    ] = False,
    baseline: Annotated[
        list[Path] | None,
        typer.Option(metavar="COLLECTION", help="The baseline that holds the originals of its revisits."),
    ] = None,
) -> None:
    """Browse a collection in pywb, on this machine only. Sets pywb up on first use."""
    from archiver.collection.layout import Collection
    from archiver.curation.replay.serve import serve

    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            baselines = [Collection.open(each) for each in baseline or ()]
            serve(Collection.open(path), port, takedown, wayback, _say, current=current, baselines=baselines)
    finally:
        signal.signal(signal.SIGTERM, before)


def _say(line: str) -> None:
    print(printable(line), flush=True)
