"""`archiver demo`: a whole harvest, of an imaginary web."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from archiver.cli.serve import Port, running_app, say


class OptionalPort(TyperCommand):
    """Typer has no option whose value may be left out, so `--serve` without one becomes `--app`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [
            "--app" if word == "--serve" and following.startswith("--") else word
            for word, following in zip(args, [*args[1:], "--"], strict=False)
        ]
        return super().parse_args(ctx, words)


def demo(
    collection: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Where to write: demo-collection, or for the app demo-archive. Nothing in it is deleted.",
        ),
    ] = None,
    serve: Annotated[
        int | None,
        typer.Option(
            metavar="[PORT]",
            min=0,
            max=65535,
            help="Open the web app on that web. With a PORT, only serve that web, to crawl it yourself.",
        ),
    ] = None,
    port: Port = 8000,
    app: Annotated[bool, typer.Option("--app", hidden=True)] = False,
) -> None:
    """Archive a small imaginary Dutch web, served on this machine. Needs no network."""
    if app:
        with running_app():
            from archiver.ui.server.demo import serve_demo

            serve_demo(collection or Path("demo-archive"), port, say)
    elif serve is None:
        from archiver.demo.tour import run_demo

        run_demo(collection or Path("demo-collection"))
    else:
        from archiver.demo.server import serve_until_stopped

        serve_until_stopped(serve)
