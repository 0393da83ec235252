"""Where a collection keeps its files, and what they are called."""

import json
import re
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

from archiver.collection.unfinished import refuse_unfinished
from archiver.errors import ArchiverError
from archiver.files import sync_folder, wait_for_lock, write_atomically
from archiver.formats import refuse_newer

FORMAT_VERSION = 2  # adds POSTs, renderings and imports to version 1, which becomes 2 when it is written to
MAX_CRAWL_NAME = 150  # leaves room for the rest of a file name within 255 bytes

WARC = ".warc.gz"
OPEN = ".open"
INDEX = ".cdxj"
INDEX_304 = ".304.cdx"
LINKS = ".parquet"
CHECKSUM = ".sha256"
MOVES = ".moved.json"
IMPORTED = ".imported."

_CRAWL_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]*"
_WARC_NAME = re.compile(rf"({_CRAWL_NAME})-[0-9]{{14,17}}-[0-9]{{5,}}-([0-9a-f]{{8}})\.warc\.gz(?:\.open)?")
_IMPORTED_NAME = re.compile(
    rf"({_CRAWL_NAME})-[0-9]{{14}}-([0-9a-f]{{16}})\.imported\.(?:w?arc(?:\.gz)?|wacz)"
)


class WarcName(NamedTuple):
    crawl: str
    worker: str


def new_warc_name(crawl: str, serial: int, worker: str) -> str:
    stamp = f"{datetime.now(UTC):%Y%m%d%H%M%S%f}"[:17]
    return f"{crawl}-{stamp}-{serial:05d}-{worker}{WARC}"


def parse_warc_name(name: str) -> WarcName | None:
    """Who wrote a WARC, open or sealed. None for a name that is not one of ours."""
    match = _WARC_NAME.fullmatch(name)
    return WarcName(*match.groups()) if match else None


def crawl_of(warc: str) -> str | None:
    match = _WARC_NAME.fullmatch(warc) or _IMPORTED_NAME.fullmatch(warc)
    return match[1] if match else None


def is_imported(warc: str) -> bool:
    return bool(_IMPORTED_NAME.fullmatch(warc))


def import_key(warc: str) -> str:
    """The start of the SHA-256 of the file that was imported, which names its files in imports/."""
    return warc.rpartition("-")[2][:16]


def check_crawl_name(name: str) -> None:
    if not re.fullmatch(_CRAWL_NAME, name) or len(name) > MAX_CRAWL_NAME:
        raise ArchiverError(
            f"{name!r} cannot name a crawl: use up to {MAX_CRAWL_NAME} letters, digits, dots, "
            "dashes and underscores, and start with a letter or digit"
        )


class Collection:
    """A folder of WARCs with their indexes and link records. A WARC is known by its name once sealed."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.archive = root / "archive"
        self.indexes = root / "indexes"
        self.links = root / "links"
        self.checksums = root / "checksums"
        self.crawls = root / "crawls"
        self.imports = root / "imports"  # made by the first import
        self.warc_folders = (self.archive, self.indexes, self.links, self.checksums)
        self._marker = root / "collection.json"

    @classmethod
    def create(cls, path: str | PathLike[str]) -> Self:
        """Open a collection, making whatever is missing. Processes that race all write the same thing."""
        collection = cls(Path(path).absolute())
        try:
            collection.root.mkdir(parents=True, exist_ok=True)
            if not collection._marker.exists() or collection._check_version() < FORMAT_VERSION:
                write_atomically(collection._marker, json.dumps({"format_version": FORMAT_VERSION}) + "\n")
            collection._check_version()
            for folder in (*collection.warc_folders, collection.crawls):
                folder.mkdir(exist_ok=True)
            sync_folder(collection.root)
        except OSError as error:
            cause = f"{error.filename} is a file" if isinstance(error, FileExistsError) else error.strerror
            raise ArchiverError(f"Cannot make a collection in {path}: {cause}") from error
        return collection

    @classmethod
    def open(cls, path: str | PathLike[str], *, allow_unfinished: bool = False) -> Self:
        """Open an existing collection without writing to it. One that a merge has yet to fill is refused."""
        collection = cls(Path(path).absolute())
        if not allow_unfinished:
            refuse_unfinished(collection.root)
        collection._check_version()
        return collection

    def locked(self) -> BinaryIO:
        """Keeps other processes out for a moment, while something that they share is chosen or made."""
        return wait_for_lock(self.crawls / ".lock")

    def crawl_dir(self, name: str) -> Path:
        """The folder of one crawl, which need not exist yet."""
        check_crawl_name(name)
        return self.crawls / name

    def warc_path(self, warc: str) -> Path:
        return self.archive / warc

    def open_path(self, warc: str) -> Path:
        return self.archive / (warc + OPEN)

    def read_warc(self, warc: str) -> BinaryIO:
        """Open or sealed. In this order, one that is being sealed is found under one name or the other."""
        try:
            return self.open_path(warc).open("rb")
        except FileNotFoundError:
            return self.warc_path(warc).open("rb")

    def index_path(self, warc: str) -> Path:
        return self.indexes / (warc.removesuffix(WARC) + INDEX)

    def index_304_path(self, warc: str) -> Path:
        """Only a WARC with server-not-modified revisits has this file."""
        return self.indexes / (warc.removesuffix(WARC) + INDEX_304)

    def links_path(self, warc: str) -> Path:
        return self.links / (warc.removesuffix(WARC) + LINKS)

    def checksum_path(self, warc: str) -> Path:
        return self.checksums / (warc.removesuffix(WARC) + CHECKSUM)

    def moves_path(self, warc: str) -> Path:
        """Only an export has this file, and only for a WARC whose 304s have an original that it moved."""
        return self.indexes / (warc.removesuffix(WARC) + MOVES)

    def table_path(self, warc: str) -> Path:
        """Only an imported file has this one, and the next two. Its key will do for `warc`."""
        return self.imports / f"{import_key(warc)}.sqlite"

    def origin_path(self, warc: str) -> Path:
        return self.imports / f"{import_key(warc)}.json"

    def source_path(self, warc: str) -> Path:
        """Only there if the imported file had to be repacked: the file as it came, or a link to it."""
        return self.imports / f"{import_key(warc)}.source"

    def derived_paths(self, warc: str) -> tuple[Path, ...]:
        """The files that belong to a WARC, with its index last."""
        kinds = (self.checksum_path, self.moves_path, self.links_path, self.index_304_path, self.index_path)
        of_import = (self.source_path, self.origin_path, self.table_path) if is_imported(warc) else ()
        return tuple(path_of(warc) for path_of in (*of_import, *kinds))

    def sealed_warcs(self, crawl: str | None = None) -> list[str]:
        """Of all crawls, or of one. Imported files are among them, even if their disk is not mounted."""
        names = (path.name for path in self.archive.glob(f"*{IMPORTED}*"))
        imported = {name for name in names if is_imported(name) and crawl in (None, crawl_of(name))}
        return sorted(imported.union(self._warcs(WARC, crawl)))

    def open_warcs(self, crawl: str | None = None) -> list[str]:
        return self._warcs(WARC + OPEN, crawl)

    def _warcs(self, suffix: str, crawl: str | None) -> list[str]:
        warcs = (path.name.removesuffix(OPEN) for path in self.archive.glob(f"*{suffix}"))
        return sorted(warc for warc in warcs if crawl is None or crawl_of(warc) == crawl)

    def _check_version(self) -> int:
        try:
            version = json.loads(self._marker.read_bytes())["format_version"]
        except (FileNotFoundError, NotADirectoryError):
            raise ArchiverError(f"{self.root} is not a collection: it has no collection.json") from None
        except OSError as error:
            raise ArchiverError(f"Cannot read {self._marker}: {error.strerror}") from error
        except (ValueError, LookupError, TypeError, RecursionError):
            version = None
        if type(version) is not int or version < 1:
            raise ArchiverError(f'{self._marker} is damaged: it should hold {{"format_version": NUMBER}}')
        refuse_newer(self.root, version, FORMAT_VERSION)
        return version
