"""Runs the web app until it is interrupted."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from archiver.errors import ArchiverError
from archiver.files import write_atomically
from archiver.ui.launch.environment import crawl_settings, given_scrapyd
from archiver.ui.server.address import Address
from archiver.ui.server.folder import ADDRESS, DATABASE, opened
from archiver.ui.server.startup import set_up
from archiver.ui.server.worker import working

THREADS = 16
CONNECTIONS = 500  # a browser keeps six open for each of the two names


def serve(folder: Path, address: Address, say: Callable[[str], None]) -> None:
    folder = folder.resolve()
    with opened(folder):
        run(folder, address, say)


def run(
    folder: Path, address: Address, say: Callable[[str], None], prepare: Callable[[], None] = lambda: None
) -> None:
    """In a folder that is opened. `prepare` is called when the database is ready."""
    options: dict[str, Any] = address.waitress_settings()
    crawl_settings(), given_scrapyd()  # so that a mistake shows now, and not at the first harvest
    with address.listen() as listener:
        port = listener.getsockname()[1]
        set_up(folder, **address.django_settings(port))
        write_atomically(folder / ADDRESS, settings.ORIGIN.encode())

        from archiver.ui.accounts.invitations import first_link
        from archiver.ui.sites.discovery import discover_collections

        link = first_link()
        discover_collections()
        prepare()
        server = create_server(
            get_wsgi_application(),
            sockets=[listener],
            threads=THREADS,
            connection_limit=CONNECTIONS,
            asyncore_use_poll=True,
            max_request_body_size=2 * settings.MAX_UPLOAD,  # below this, the app says what is wrong
            **options,
        )
        with working():
            behind = f" (it listens at {address.direct(port)}/)" if address.url else ""
            say(f"archiver is at {settings.ORIGIN}/{behind}")
            if not settings.REPLAY_ORIGIN:
                say("Archived pages cannot be shown until you give them a host name with --replay-url.")
            if link:
                say(f"Open this link to make the administrator's account: {link}")
            say("Ctrl-C stops the app. Running harvests go on.")
            server.run()


def password_link(folder: Path, name: str) -> str:
    """Also while the app runs."""
    if not ((folder / DATABASE).exists() and (folder / ADDRESS).exists()):
        raise ArchiverError(f"the app has not run in {folder} yet: start it with `archiver serve {folder}`")
    set_up(folder.resolve(), ORIGIN=(folder / ADDRESS).read_text())

    from archiver.ui.accounts.invitations import link_by_name

    return link_by_name(name)
