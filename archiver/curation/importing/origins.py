"""The record of where an imported file came from, and of what was found in it."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from archiver.collection.layout import Collection, is_imported
from archiver.errors import ArchiverError
from archiver.files import write_json
from archiver.formats import read_document

FORMAT_VERSION = 1
MAX_DAMAGE = 1000  # places named for one file; the rest are counted


@dataclass
class Origin:
    path: str
    size: int
    modified: int  # nanoseconds
    sha256: str
    imported: str = ""  # when, and by which version
    version: str = ""
    extension: str = ""  # of the file in archive/
    repacked_sha256: str = ""  # of that file, if it is not the source itself
    fingerprint: str = ""  # of the records, however they are packed
    software: str = ""
    label: str = ""  # what the file calls its harvest
    label_is_unique: bool = False
    serial: int | None = None  # its number in that harvest
    first_page: str = ""
    first: int = 0  # microseconds
    last: int = 0
    counts: dict[str, int] = field(default_factory=dict)  # captures, revisits, derived, not_web
    damage: list[tuple[int | None, str]] = field(default_factory=list)
    damaged_places: int = 0

    @property
    def key(self) -> str:
        return self.sha256[:16]

    def name_damage(self, offset: int | None, cause: str) -> None:
        self.damaged_places += 1
        if self.damaged_places <= MAX_DAMAGE:
            self.damage.append((offset, cause))

    def save(self, collection: Collection) -> None:
        write_json(collection.origin_path(self.key), {"format_version": FORMAT_VERSION, **asdict(self)})


def read_origin(collection: Collection, warc: str) -> Origin | None:
    """`warc` may also be just its key."""
    path = collection.origin_path(warc)
    if not (document := read_document(path, FORMAT_VERSION)):
        return None
    del document["format_version"]
    try:
        return Origin(**document)
    except TypeError:
        raise ArchiverError(f"{path} is damaged: restore it from a backup") from None


def waiting_path(collection: Collection, warc: str) -> Path:
    """Where an imported file lies until it has been indexed."""
    return collection.imports / warc


def waiting(collection: Collection) -> list[str]:
    return sorted(path.name for path in collection.imports.glob("*") if is_imported(path.name))


def imported(collection: Collection) -> list[str]:
    """With those that are waiting. In this order, one that moves meanwhile is not missed."""
    return sorted({*waiting(collection), *filter(is_imported, collection.sealed_warcs())})
