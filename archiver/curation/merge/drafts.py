"""How a merge writes: a file gets its name only when it is whole on disk, and a copy is checked."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from filecmp import cmp
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.files import Draft, sync_folder


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A file that would not change is left alone."""
    with Draft(path) as draft:
        yield (new := draft.new_path())
        if not (path.exists() and is_same(new, path)):
            draft.publish()


@contextmanager
def linking(path: Path, target: Path) -> Iterator[None]:
    """Like a draft, the link appears at the end, and only if nothing failed."""
    yield
    path.symlink_to(target)
    sync_folder(path.parent)


def copy_checked(original: Path, draft: Path) -> None:
    shutil.copyfile(original, draft)
    with draft.open("rb") as file:
        os.fsync(file.fileno())
        if hasattr(os, "posix_fadvise"):  # so that the check reads the disk, and not the cache
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    if not is_same(original, draft):
        raise ArchiverError(f"the copy of {original} differs from it: check the disks, and merge again")


def is_same(one: Path, other: Path) -> bool:
    return one.samefile(other) or cmp(one, other, shallow=False)
