"""Makes a file or a folder appear whole or not at all, and never in the place of another."""

import fcntl
import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.files import claim, create_locked, descriptor_of, sync_folder

_SUFFIX = ".exporting"


@contextmanager
def delivering(out: Path) -> Iterator[Path]:
    """Gives the path to write to. Its folder is for scratch files, and is removed."""
    _refuse_existing(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{out.name[:50]}."
    for left in out.parent.glob(f"{glob.escape(prefix)}*{_SUFFIX}"):
        if lock := claim(left / "lock"):  # its export was killed
            with lock:
                shutil.rmtree(left)
    with tempfile.TemporaryDirectory(_SUFFIX, prefix, out.parent) as name, create_locked(Path(name, "lock")):
        draft = Path(name, "draft")
        yield draft
        for path in (*draft.rglob("*"), draft):
            sync_folder(path)  # which serves for a file too
        _publish(draft, out)


def _publish(draft: Path, out: Path) -> None:
    with descriptor_of(out.parent) as folder:
        with suppress(OSError):  # NFS locks only what is open for writing
            fcntl.flock(folder, fcntl.LOCK_EX)  # against another export to the same name
        _refuse_existing(out)
        draft.rename(out)
        os.fsync(folder)


def _refuse_existing(out: Path) -> None:
    if os.path.lexists(out):
        raise ArchiverError(f"{out} exists, and will not be overwritten: choose another --out")
