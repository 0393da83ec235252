"""A scrapyd that outlives the program that starts it, and ends by itself once it is idle and unwanted.

It holds a lock for as long as it lives, so the next program finds it without trusting a process id.
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import BinaryIO

from archiver.errors import ArchiverError
from archiver.files import Draft, is_locked, try_lock, wait_for_lock
from archiver.schedule.client import Node, NodeError
from archiver.schedule.endings import brief

WANTED = "ARCHIVER_SCRAPYD_WANTED"  # names the file that is locked for as long as scrapyd should stay
LOOPBACK = "127.0.0.1"
START_PATIENCE = 60
PAUSE_AFTER_FAILURE = 10


class LocalScrapyd:
    def __init__(self, home: Path, directory: Path) -> None:
        """`home` is for its locks, login and log. It runs in `directory`, which has its scrapyd.conf."""
        self._home, self._directory = home, directory
        self._wanted: BinaryIO | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._failure, self._failed = "", 0.0

    def find(self) -> Node | None:
        """The one that lives, whoever started it."""
        if self._process:
            self._process.poll()
        if not is_locked(self._home / "alive.lock"):
            return None
        found = json.loads((self._home / "login.json").read_bytes())
        return Node(found["url"], (found["name"], found["password"]))

    def keep(self) -> None:
        """Until `release`, or the end of this process."""
        self._home.mkdir(0o700, parents=True, exist_ok=True)
        self._wanted = self._wanted or wait_for_lock(self._home / "wanted.lock")

    def release(self) -> None:
        if self._wanted:
            self._wanted.close()
        self._wanted = None

    def start(self, port: int = 0, login: tuple[str, str] | None = None, contact: str = "") -> Node:
        """By default on any free port, with a made-up password. `contact` is for jobs that name none."""
        if self._failure and time.monotonic() - self._failed < PAUSE_AFTER_FAILURE:
            raise ArchiverError(self._failure)
        self.keep()
        process = self._spawn(port, login or ("archiver", secrets.token_urlsafe(32)), contact)
        deadline = time.monotonic() + START_PATIENCE
        while process.poll() is None and time.monotonic() < deadline:
            if (node := self.find()) and _answers(node):
                return node
            time.sleep(0.1)
        process.kill()
        said = brief((self._home / "scrapyd.log").read_text(errors="replace"))
        self._failure, self._failed = f"scrapyd does not start: {said or 'it is silent'}", time.monotonic()
        raise ArchiverError(self._failure)

    def _spawn(self, port: int, login: tuple[str, str], contact: str) -> "subprocess.Popen[bytes]":
        try:
            with socket.create_server((LOOPBACK, port)) as probe:
                port = probe.getsockname()[1]
        except OSError as error:
            raise ArchiverError(f"scrapyd cannot listen on port {port}: {error.strerror}") from None
        with Draft(self._home / "login.json") as draft:
            os.fchmod(draft.file.fileno(), 0o600)
            found = {"url": f"http://{LOOPBACK}:{port}", "name": login[0], "password": login[1]}
            draft.file.write(json.dumps(found).encode())
            draft.publish()
        environment = {
            "SCRAPYD_BIND_ADDRESS": LOOPBACK,
            "SCRAPYD_HTTP_PORT": str(port),
            "SCRAPYD_USERNAME": login[0],
            "SCRAPYD_PASSWORD": login[1],
            WANTED: str(self._home / "wanted.lock"),
        }
        if not (alive := try_lock(self._home / "alive.lock")):
            raise ArchiverError("another scrapyd is starting")
        with alive, (self._home / "scrapyd.log").open("wb") as output:
            # Its own log has a line for each request, and each crawl has a log anyway.
            self._process = subprocess.Popen(
                [sys.executable, "-m", "scrapyd", "--pidfile=", f"--logfile={os.devnull}"],
                cwd=self._directory,
                env={"ARCHIVER_CONTACT": contact, **os.environ, **environment},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[alive.fileno()],
                start_new_session=True,
            )
        (self._home / "pid").write_text(f"{self._process.pid}\n")
        return self._process


def _answers(node: Node) -> bool:
    try:
        node.is_deployed()
    except NodeError:
        return False
    return True
