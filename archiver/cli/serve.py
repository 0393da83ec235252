"""`archiver serve`: the web app."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from archiver.errors import ArchiverError

APP_MODULES = ("django", "django_htmx", "polib", "waitress", "whitenoise", "scrapyd", "tantivy")

Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The app's port. 0 takes a free one.")]
say = partial(print, flush=True)


def serve(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Holds the collections and the app's data.")
    ],
    port: Port = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The address that people type, if it differs.")
    ] = None,
    replay_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address of archived pages: another host name.")
    ] = None,
    proxy: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="The proxy that names each visitor. With an https --url: this machine."
        ),
    ] = None,
    password_link: Annotated[
        str | None, typer.Option(metavar="USER", help="Only print a link to choose a new password.")
    ] = None,
) -> None:
    """Start the web app, in which curators choose, harvest, review and search sites."""
    with running_app():
        from archiver.ui.server import serve as app
        from archiver.ui.server.address import Address

        if password_link is None:
            app.serve(folder, Address(host, port, url, replay_url, proxy), say)
        else:
            say(app.password_link(folder, password_link))


@contextmanager
def running_app() -> Iterator[None]:
    if missing := [name for name in APP_MODULES if not find_spec(name)]:
        raise ArchiverError(f"the app needs {missing[0]}: in archiver's folder, run pip install '.[app]'")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield
