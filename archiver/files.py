"""Files that appear whole or not at all, and locks that tell a live file from an abandoned one.

A process holds an exclusive flock on every file it is still writing. The kernel drops the lock when the
process dies, so an unfinished file that can be locked belongs to nobody.
"""

import fcntl
import glob
import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import BinaryIO, Self, TextIO

from archiver.errors import ArchiverError

_DRAFT_NAME = re.compile(r"\..+\.[0-9a-f]{8}\.tmp")


class Draft:
    """A hidden file that takes the place of `path` once it is published. `with` discards it otherwise."""

    def __init__(self, path: Path) -> None:
        self._final = path
        self._path = self._content = path.with_name(f"{_prefix(path)}{os.urandom(4).hex()}.tmp")
        self.file = create_locked(self._path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.discard()

    def new_path(self) -> Path:
        """In place of `file`, for a folder, a link or a copy. Scratch files may lie beside it."""
        self._content = _scratch(self._path) / "draft"
        self._content.parent.mkdir(0o700)
        return self._content

    def publish(self) -> None:
        if self._content == self._path:
            os.fsync(self.file.fileno())
        else:
            for path in (*self._content.rglob("*"), self._content):
                sync_folder(path)  # which serves for a file too
        self._content.replace(self._final)
        sync_folder(self._final.parent)
        self.discard()

    def discard(self) -> None:
        """Remove what was not published. Never raises."""
        with suppress(OSError):
            _remove_draft(self._path)
        with suppress(OSError):
            self.file.close()


class WholeWrites(FileIO):
    """An unbuffered file whose `write` takes everything or raises, also when the disk fills."""

    def write(self, data: bytes, /) -> int:  # type: ignore[override]
        done = super().write(data)
        while done < len(data):
            done += super().write(memoryview(data)[done:])
        return done


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A reader sees the old file or the new one, never a part. Bytes go to its `buffer`."""
    with Draft(path) as draft:
        descriptor = draft.file.fileno()
        with open(descriptor, "w", -1, encoding, "backslashreplace", newline="", closefd=False) as file:
            yield file
        draft.publish()


@contextmanager
def output_file(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """`replacing`, for a file that a user asked for: its folder is made, and a failure is one line."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, encoding) as file:
            yield file
    except OSError as error:
        raise ArchiverError(f"cannot write {path}: {error.strerror}") from error


def write_atomically(path: Path, data: bytes | str) -> None:
    with replacing(path) as file:
        file.buffer.write(data.encode() if isinstance(data, str) else data)


def write_json(path: Path, document: object) -> None:
    write_atomically(path, json.dumps(document, indent=2, default=str) + "\n")


@contextmanager
def descriptor_of(path: Path) -> Iterator[int]:
    """To sync or lock a folder, or a file that is only read."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def sync_folder(path: Path) -> None:
    with descriptor_of(path) as descriptor:
        os.fsync(descriptor)


def remove_abandoned_drafts(folder: Path, of: Path | None = None) -> None:
    """In a folder that is not ours, only those `of` one file."""
    for path in folder.glob(f"{glob.escape(_prefix(of)) if of else '.'}*.tmp"):
        if _DRAFT_NAME.fullmatch(path.name) and (file := claim(path)):
            with file:
                _remove_draft(path)


def _prefix(path: Path) -> str:
    return f".{path.name[:50]}."  # a name may be as long as the file system allows


def _scratch(draft: Path) -> Path:
    return draft.with_suffix(".scratch")


def _remove_draft(draft: Path) -> None:
    shutil.rmtree(_scratch(draft), ignore_errors=True)
    draft.unlink()


def create_locked(path: Path) -> BinaryIO:
    while True:
        file = WholeWrites(path, "x+")
        fcntl.flock(file, fcntl.LOCK_EX)
        if _is_at(file, path):
            return file
        file.close()  # a recovery came before the lock, and removed the empty file


def claim(path: Path) -> BinaryIO | None:
    """Open and lock an abandoned file. None if it is live, or was finished meanwhile."""
    try:
        file = WholeWrites(path, "r+")
    except FileNotFoundError:
        return None
    while not _flock(file, fcntl.LOCK_EX):
        if not _flock(file, fcntl.LOCK_SH):
            file.close()
            return None
        # Only `is_abandoned` shares the lock, and only for an instant.
        fcntl.flock(file, fcntl.LOCK_UN)
        time.sleep(0.01)
    if _is_at(file, path):
        return file
    file.close()
    return None


def is_abandoned(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return _flock(file, fcntl.LOCK_SH) and _is_at(file, path)
    except FileNotFoundError:
        return False


def is_locked(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return not _flock(file, fcntl.LOCK_SH)
    return False


def try_lock(path: Path, is_shared: bool = False) -> BinaryIO | None:
    """The file, locked until it is closed or this process ends; None if another process has it."""
    file = path.open("ab")
    if _flock(file, fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX):
        return file
    file.close()
    return None


def wait_for_lock(path: Path) -> BinaryIO:
    file = path.open("ab")
    fcntl.flock(file, fcntl.LOCK_EX)
    return file


def _flock(file: BinaryIO, mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _is_at(file: BinaryIO, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except FileNotFoundError:
        return False
