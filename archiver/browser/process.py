"""A running Chromium: started without network, and ended with the crawler however that ends."""

import asyncio
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from archiver.browser.chromium import FLAGS
from archiver.browser.confinement import Confinement
from archiver.browser.protocol import BrowserError, BrowserLostError, Connection

START_SECONDS = 60
FOLDER_PREFIX = "archiver-browser-"

_ON_PIPE = 'exec "$@" 3<&0 4>&0 </dev/null'  # Chromium reads commands from 3 and writes to 4
_CLEAN_UP = 'read _; kill -9 "-$1"; rm -rf "$2" || { sleep 1; rm -rf "$2"; }'  # once its input is closed


class Process:
    def __init__(self, command: Sequence[str]) -> None:
        _remove_abandoned_folders()
        self.connection = Connection()
        self._folder = Path(tempfile.mkdtemp(prefix=FOLDER_PREFIX))
        self._socket, theirs = socket.socketpair()
        home = str(self._folder)
        with theirs, (self._folder / "log").open("wb") as log:
            fcntl.flock(log, fcntl.LOCK_EX)  # held for as long as Chromium has the file open
            self._chromium = subprocess.Popen(
                ["/bin/sh", "-c", _ON_PIPE, "sh", *command, f"--user-data-dir={home}/profile"],
                stdin=theirs.fileno(),
                stdout=log,
                stderr=log,
                cwd=home,
                env={
                    "PATH": os.environ.get("PATH", os.defpath),
                    "HOME": home,
                    "TMPDIR": home,
                    "LANG": "C.UTF-8",
                },
                start_new_session=True,
            )
        self._cleaner = subprocess.Popen(
            ["/bin/sh", "-c", _CLEAN_UP, "sh", str(self._chromium.pid), home],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            start_new_session=True,
        )

    @classmethod
    async def start(cls, path: Path, flags: Sequence[str], confinement: Confinement) -> "Process":
        process = cls([*confinement.command, str(path), *FLAGS, *confinement.flags, *flags])
        try:
            await process._connect(path)
        except BaseException:
            await process.end()
            raise
        return process

    async def _connect(self, path: Path) -> None:
        loop = asyncio.get_running_loop()
        await loop.create_unix_connection(lambda: self.connection, sock=self._socket)
        try:
            async with asyncio.timeout(START_SECONDS):
                await self.connection.call("Browser.getVersion")
        except TimeoutError:
            raise BrowserLostError(
                f"Chromium ({path}) did not start within {START_SECONDS} seconds"
            ) from None
        except BrowserLostError:
            with suppress(subprocess.TimeoutExpired):
                if await asyncio.to_thread(self._chromium.wait, 1) in (-signal.SIGKILL, 128 + signal.SIGKILL):
                    raise
            said = (self._folder / "log").read_text(errors="replace").strip().partition("\n")[0][:300]
            raise BrowserError(f"Chromium ({path}) did not start: {said or 'it gave no reason'}") from None

    @property
    def group(self) -> int:
        return self._chromium.pid

    def memory(self) -> int:
        """The bytes that all its processes have written to. Zero on a system without /proc."""
        return sum(map(_memory_of, processes_of(self.group)))

    async def end(self) -> None:
        self.connection.close()
        assert self._cleaner.stdin
        self._cleaner.stdin.close()
        await asyncio.to_thread(lambda: (self._cleaner.wait(), self._chromium.wait()))


def processes_of(group: int) -> list[int]:
    found = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ())):  # noqa: PTH208
        with suppress(OSError):
            if os.getpgid(pid) == group:
                found.append(pid)
    return found


def _memory_of(pid: int) -> int:
    try:
        lines = Path(f"/proc/{pid}/status").read_bytes().splitlines()
    except OSError:
        return 0
    return 1024 * sum(
        int(line.split()[1]) for line in lines if line.startswith((b"RssAnon", b"RssShmem", b"VmSwap"))
    )


def _remove_abandoned_folders() -> None:
    """Those left by a power cut, or by a kill of all processes at once."""
    for folder in Path(tempfile.gettempdir()).glob(FOLDER_PREFIX + "*"):
        with suppress(OSError):
            status = folder.lstat()
            if status.st_uid == os.getuid() and status.st_mtime < time.time() - START_SECONDS:
                with (folder / "log").open("rb") as log:
                    fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
