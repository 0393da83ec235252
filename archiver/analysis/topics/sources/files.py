"""From a name to the files that it stands for."""

import glob
from collections.abc import Iterator
from pathlib import Path

from archiver.analysis.topics.sources.wikimedia import is_of_bots
from archiver.errors import ArchiverError

_NO_TOPICS = (".", "~$", "readme", "md5sums", "projectcounts-", "projectviews-")  # found beside real files


def find_files(name: str) -> list[Path]:
    path = Path(name).expanduser()
    if path.exists() and not path.is_dir():  # a pipe too
        if is_of_bots(path):
            raise ArchiverError(f"{name} has the page views of bots; take the dump that ends in -user")
        return [path]
    matches = [path] if name and path.is_dir() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    found = {file for match in matches for file in _files_in(match)} if name else set()
    if not found:
        raise ArchiverError(f"no topic file at {name!r}")
    if not (of_people := sorted(file for file in found if not is_of_bots(file))):
        raise ArchiverError(f"{name!r} has only the page views of bots; take the dumps that end in -user")
    return of_people


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_dir():
        for child in path.iterdir():
            if not child.name.startswith(".") and not (child.is_symlink() and child.is_dir()):
                yield from _files_in(child)
    elif path.is_file() and not path.name.lower().startswith(_NO_TOPICS):
        yield path
