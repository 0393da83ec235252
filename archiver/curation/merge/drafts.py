"""How a merge writes: a file gets its name only when it is whole on disk, and a copy is checked."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from filecmp import cmp
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.files import sync_folder

DRAFT = ".merging"


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".{path.name}{DRAFT}")
    try:
        yield draft
        if not (path.exists() and is_same(draft, path)):
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            draft.replace(path)
            sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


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
