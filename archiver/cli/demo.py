"""`archiver demo`: a whole harvest, of an imaginary web."""

from pathlib import Path
from typing import Annotated

import typer


def demo(
    collection: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to write. Each run adds a crawl; nothing is deleted.")
    ] = Path("demo-collection"),
    serve: Annotated[
        int | None,
        typer.Option(metavar="PORT", min=0, max=65535, help="Only serve that web, to crawl it yourself."),
    ] = None,
) -> None:
    """Archive a small imaginary Dutch web, served on this machine. Needs no network."""
    if serve is None:
        from archiver.demo.tour import run_demo

        run_demo(collection)
    else:
        from archiver.demo.server import serve_until_stopped

        serve_until_stopped(serve)
