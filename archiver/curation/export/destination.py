"""Makes a file or a folder appear whole or not at all, and never in the place of another."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.files import Draft, descriptor_of, remove_abandoned_drafts


@contextmanager
def creating(out: Path) -> Iterator[Path]:
    """Gives the path to write to. Its folder is for scratch files, and is removed."""
    _refuse_existing(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    remove_abandoned_drafts(out.parent, of=out)
    with Draft(out) as draft:
        yield draft.new_path()
        with descriptor_of(out.parent) as folder:
            with suppress(OSError):  # NFS locks only what is open for writing
                fcntl.flock(folder, fcntl.LOCK_EX)  # against another export to the same name
            _refuse_existing(out)
            draft.publish()


def _refuse_existing(out: Path) -> None:
    if os.path.lexists(out):
        raise ArchiverError(f"{out} exists, and will not be overwritten: choose another --out")
