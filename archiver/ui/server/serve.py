"""Runs the web app until it is interrupted."""

import socket
from collections.abc import Callable
from pathlib import Path

from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from archiver.errors import ArchiverError
from archiver.files import try_lock
from archiver.ui.server.startup import set_up

THREADS = 16


def serve(folder: Path, host: str, port: int, say: Callable[[str], None]) -> None:
    folder = folder.absolute()
    (folder / "var").mkdir(parents=True, exist_ok=True)
    if not (lock := try_lock(folder / "var" / "serve.lock")):
        raise ArchiverError(f"another `archiver serve` has {folder} open")
    with lock, socket.create_server((host, port)) as listener:
        origin = f"http://{host}:{listener.getsockname()[1]}"
        set_up(folder, ORIGIN=origin, ALLOWED_HOSTS=[host])

        from archiver.ui.accounts.invitations import first_link
        from archiver.ui.server.background import working

        with working():
            server = create_server(get_wsgi_application(), sockets=[listener], threads=THREADS)
            say(f"archiver is at {origin}/")
            if link := first_link():
                say(f"Open this link to make the administrator's account: {link}")
            say("Ctrl-C stops the app. Running harvests go on.")
            server.run()
