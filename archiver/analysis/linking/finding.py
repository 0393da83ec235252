"""From the paths that a user names to the archive files behind them."""

import hashlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from archiver.analysis.archives.extract import is_archive
from archiver.analysis.archives.reading import WAT, WET, DamagedPlace
from archiver.collection.indexes.link_files import collection_at
from archiver.errors import ArchiverError
from archiver.inputs.files import opened
from archiver.inputs.lines import clean, read_lines

SAMPLED_BYTES = 1 << 16

# Some of these are WARCs by their first bytes, so the name goes first.
_PASSED_OVER_BY_NAME = {
    "hidden": re.compile(r"^\."),
    "still being written": re.compile(r"\.open$", re.I),
    "index": re.compile(r"\.(cdxj?|idx)(\.gz)?$", re.I),
    WAT: re.compile(r"\.wat(\.gz)?$", re.I),
    WET: re.compile(r"\.wet(\.gz)?$", re.I),
}
_SUFFIXES = re.compile(r"(\.(w?arc|w[ae]t|gz|zstd?))+$", re.I)


class ArchiveFile(NamedTuple):
    """An archive file as it was found. When its size or time differs, it is read again."""

    path: str  # absolute, without symbolic links
    size: int
    modified: int  # nanoseconds
    collections: tuple[str, ...] = ()  # that it lies in, by any route: their takedown lists apply

    @classmethod
    def of(cls, fields: list[Any]) -> Self:
        """From JSON, which has no tuples."""
        source = cls(*fields)
        return source._replace(collections=tuple(source.collections))

    def sample(self) -> str:
        """A digest of both ends, where record ids and dates tell one archive file from any other."""
        with Path(self.path).open("rb") as file:
            start = file.read(SAMPLED_BYTES)
            file.seek(max(0, self.size - SAMPLED_BYTES))
            return hashlib.sha256(start + file.read(SAMPLED_BYTES)).hexdigest()


class PassedOver(NamedTuple):
    file: str
    reason: str


@dataclass
class Found:
    sources: list[ArchiveFile] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)
    unreachable: list[DamagedPlace] = field(default_factory=list)


def read_path_list(path: Path) -> Iterator[Path]:
    """A path on each line, perhaps in quotes. Empty lines and those that start with # do not count."""
    with opened(path) as file:
        for number, line in read_lines(file, path):
            name = line.rstrip("\n")
            if not (name and os.path.lexists(name)):  # a real name may end in a space, or start with #
                name = clean(name).strip('"')
                if not name or name.startswith("#"):
                    continue
                if not os.path.lexists(name := os.path.expanduser(name)):  # noqa: PTH111
                    raise ArchiverError(f"{path}, line {number}: there is no file or folder {name[:300]}")
            yield Path(name)


def find_archives(paths: Iterable[Path], out: Path, extracts: str = "") -> Found:
    """Each file once, by whatever route. One that is named is read whatever it is called.

    `extracts` is WAT or WET, to take those from folders too, unless the WARC that one was made from is there.
    """
    search = _Search(out, extracts)
    for path in paths:
        search.add(path)
    return search.result()


class _Search:
    def __init__(self, out: Path, extracts: str) -> None:
        self._extracts, self._extracts_found = extracts, set[str]()
        self._out = Path(os.path.realpath(out))
        self._found = Found()
        self._seen: set[tuple[int, int, tuple[str, ...]]] = set()  # folders
        self._sources: dict[tuple[int, int], ArchiveFile] = {}
        self._collections_above = cache(collections_above)

    def add(self, path: Path) -> None:
        try:
            status = path.stat()
        except OSError as error:
            raise ArchiverError(f"cannot read {path}: {error.strerror}") from error
        if stat.S_ISDIR(status.st_mode):
            self._search(path.resolve(), status, self._collections_of(path))
        elif stat.S_ISREG(status.st_mode):
            self._extracts_found.discard(os.path.realpath(path))
            self._take(path, status, self._collections_of(path))
        else:
            raise ArchiverError(f"{path} is neither a file nor a folder: save it as a file first")

    def result(self) -> Found:
        sources = self._sources.values()
        whole = {_stem(source.path) for source in sources if source.path not in self._extracts_found}
        for source in sources:
            if source.path in self._extracts_found and _stem(source.path) in whole:
                self._found.passed_over.append(
                    PassedOver(source.path, f"{self._extracts} of a WARC that is read")
                )
            else:
                self._found.sources.append(source)
        taken = {source.path for source in self._found.sources}
        self._found.passed_over = [
            entry for entry in dict.fromkeys(self._found.passed_over) if entry.file not in taken
        ]
        return self._found

    def _search(self, root: Path, status: os.stat_result, collections: tuple[str, ...]) -> None:
        folders = [(root, status, collections)]
        while folders:
            folder, status, collections = folders.pop()
            # A folder is searched again only if this route puts it in another collection.
            if (identity := (status.st_dev, status.st_ino, collections)) in self._seen:
                continue
            self._seen.add(identity)
            try:
                paths = sorted(folder.iterdir())
            except OSError as error:
                self._found.unreachable.append(
                    DamagedPlace(str(folder), None, f"cannot list it: {error.strerror}")
                )
                continue
            for path in paths:
                if path != self._out and (inner := self._visit(path, collections)):
                    folders.append((path, inner, self._collections_of(path, collections)))

    def _visit(self, path: Path, collections: tuple[str, ...]) -> os.stat_result | None:
        """Take or pass over what a folder holds. Returns the status of a folder that is to be searched."""
        reason = next((why for why, name in _PASSED_OVER_BY_NAME.items() if name.search(path.name)), None)
        if reason == self._extracts:
            self._extracts_found.add(os.path.realpath(path))
            reason = None
        try:
            if reason is None or (reason != "hidden" and path.is_dir()):
                status = path.stat()
                if stat.S_ISDIR(status.st_mode):
                    return status
                if stat.S_ISREG(status.st_mode) and is_archive(path):
                    self._take(path, status, self._collections_of(path, collections))
                    return None
            self._found.passed_over.append(PassedOver(str(path), reason or "not an archive"))
        except OSError as error:
            self._found.unreachable.append(DamagedPlace(str(path), None, f"cannot read it: {error.strerror}"))
        return None

    def _take(self, path: Path, status: os.stat_result, collections: tuple[str, ...]) -> None:
        identity = status.st_dev, status.st_ino
        source = self._sources.get(identity) or ArchiveFile(
            str(path.resolve()), status.st_size, status.st_mtime_ns
        )
        self._sources[identity] = source._replace(
            collections=tuple(sorted({*source.collections, *collections}))
        )

    def _collections_of(self, path: Path, known: tuple[str, ...] = ()) -> tuple[str, ...]:
        """Around its name and around its real place, since either may be behind a symbolic link."""
        routes = (Path(os.path.abspath(path)), path.resolve())  # noqa: PTH100
        folders = (route if route.is_dir() else route.parent for route in routes)
        return tuple(
            sorted({*known, *(root for folder in folders for root in self._collections_above(folder))})
        )


def _stem(path: str) -> str:
    return _SUFFIXES.sub("", Path(path).name)


def collections_above(folder: Path) -> list[str]:
    """Refuses one that a merge has yet to fill."""
    found = map(collection_at, (folder, *folder.parents))
    return [str(collection.root.resolve()) for collection in found if collection]
