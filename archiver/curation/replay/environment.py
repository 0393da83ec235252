"""pywb's own Python environment. It needs a redis-py that the crawler cannot work with."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO

from archiver.errors import ArchiverError
from archiver.files import is_locked, wait_for_lock

REQUIREMENTS = Path(__file__).with_name("pywb.txt")
OLDEST = (2, 9)  # the first with client-side replay
VERSION_SECONDS = 60
_OTHERWISE = "or put the `wayback` of a pywb that you have on the PATH"


def find_wayback(given: Path | None, say: Callable[[str], None]) -> Path:
    """pywb's program: the given one, a recent one on the PATH, or our own, set up on first use."""
    if found := shutil.which(given or "wayback") or (given and shutil.which(given.absolute())):
        program = Path(found).absolute()
        if _is_recent(program):
            return program
        fault = f"{program} is not pywb {OLDEST[0]}.{OLDEST[1]} or later"
        if given:
            say(f"{fault}, so pages that use JavaScript modules will be broken. Upgrade it, or leave it out.")
            return program
        say(f"{fault}, so it is not used.")
    elif given:
        raise ArchiverError(f"--wayback: {given} is not a program; name pywb's bin/wayback")
    folder = environment_folder()
    if not _is_ready(folder):
        try:
            _set_up_once(folder, say)
        except OSError as error:
            raise ArchiverError(
                f"cannot set up pywb in {folder}: {error.strerror}. Set XDG_CACHE_HOME, {_OTHERWISE}"
            ) from error
    return folder / "bin" / "wayback"


def environment_folder() -> Path:
    """Other pins, or another Python, get another folder."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    pins = hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:8]
    name = f"pywb-{pins}-{sys.implementation.cache_tag}"
    return (cache if cache.is_absolute() else Path.home() / ".cache") / "archiver" / name


def _is_recent(program: Path) -> bool:
    try:
        output = subprocess.run(
            [program, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=VERSION_SECONDS,
            check=False,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    version = re.search(rb"^pywb (\d+)\.(\d+)", output, re.MULTILINE)
    return bool(version and (int(version[1]), int(version[2])) >= OLDEST)


def _is_ready(folder: Path) -> bool:
    return all((folder / name).exists() for name in ("ready", "bin/python", "bin/wayback"))


def _set_up_once(folder: Path, say: Callable[[str], None]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    path = folder.with_suffix(".lock")
    if is_locked(path):
        say("Waiting for another command that is setting up pywb.")
    with wait_for_lock(path) as lock:
        if not _is_ready(folder):
            _set_up(folder, lock, say)


def _set_up(folder: Path, lock: IO[bytes], say: Callable[[str], None]) -> None:
    """In place, as an environment cannot be moved. It counts only once it is marked as ready."""
    log = folder.with_suffix(".log")
    python = str(folder / "bin" / "python")
    steps = [
        (
            "Making a Python environment",
            [sys.executable, "-I", "-m", "venv", "--clear", str(folder)],
            "Install Python's venv module (python3-venv on Debian)",
        ),
        (
            "Downloading and installing pywb",
            [python, "-I", "-m", "pip", "install", "--no-input", "--retries=2", "-r", str(REQUIREMENTS)],
            "Check that pip can reach its package index",
        ),
        ("Trying it", [python, "-I", "-c", "import pywb.apps.frontendapp"], "Try another version of Python"),
    ]
    say(f"Setting up pywb in {folder}. This is needed once.")
    (folder / "ready").unlink(missing_ok=True)
    with log.open("wb") as output:
        for number, (title, command, advice) in enumerate(steps, 1):
            say(f"  {number}/{len(steps)} {title}")
            # A step that outlives this process keeps the lock, so that no other set-up starts beside it.
            step = subprocess.run(
                command, stdout=output, stderr=output, pass_fds=[lock.fileno()], check=False
            )
            if step.returncode:
                raise ArchiverError(f"{title} failed; see {log}. {advice}, {_OTHERWISE}")
    (folder / "ready").touch()
