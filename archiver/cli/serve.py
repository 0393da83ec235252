"""`archiver serve`: the web app."""

import contextlib
import signal
from pathlib import Path
from typing import Annotated

import typer


def serve(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Holds the collections and the app's data.")
    ],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
) -> None:
    """Start the web app, in which curators choose, harvest, review and search sites."""
    from archiver.ui.server.serve import serve

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        serve(folder, host, port, lambda line: print(line, flush=True))
