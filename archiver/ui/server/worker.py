"""The background process: started again if it dies, and ended with the app, however that ends."""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import django
from django.conf import settings

from archiver.files import wait_for_lock
from archiver.ui import settings as defaults

logger = logging.getLogger(__name__)

RESTART_PAUSE = 2  # seconds


@contextmanager
def working() -> Iterator[None]:
    stopping = threading.Event()
    keeper = threading.Thread(target=_keep_alive, args=[stopping])
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()


def _keep_alive(stopping: threading.Event) -> None:
    """A new interpreter each time, since a process that has threads cannot be forked safely."""
    chosen = pickle.dumps({name: getattr(settings, name) for name in vars(defaults) if name.isupper()})
    command = [sys.executable, "-P", "-m", __name__]
    while not stopping.is_set():
        with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True) as process:
            assert process.stdin
            with suppress(BrokenPipeError):
                process.stdin.write(chosen)
            while process.poll() is None and not stopping.wait(0.5):
                pass
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        if not stopping.wait(RESTART_PAUSE):
            logger.error("The background process ended (status %s), and is started again", process.returncode)


def _work() -> None:
    settings.configure(**pickle.load(sys.stdin.buffer))
    threading.Thread(target=_end_with_app, daemon=True).start()
    django.setup()

    from archiver.ui.server.background import run_tasks

    with wait_for_lock(settings.FOLDER / "var" / "background.lock"):  # the last one may still be ending
        run_tasks()


def _end_with_app() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the app's end of the pipe closes
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    _work()
