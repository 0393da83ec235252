"""What an index holds. This file is replaced last, so work that it does not name never counts."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from archiver.collection.layout import Collection
from archiver.files import write_json
from archiver.formats import read_document

FORMAT_VERSION = 1
FOLDER = "search"


def manifest_path(collection: Collection) -> Path:
    return collection.root / FOLDER / "index.json"


@dataclass
class Manifest:
    folder: str  # a rebuilt index gets a new one, as the old one may be open
    rows: dict[str, int] = field(default_factory=dict)
    warcs: list[str] = field(default_factory=list)  # a WARC that was indexed anew is here twice
    stamps: list[str] = field(default_factory=list)  # of each one's derived files; empty once replaced
    gaps: dict[str, int] = field(default_factory=dict)  # by WARC, the places whose text could not be read
    types: list[str] = field(default_factory=lambda: ["", "redirect"])
    languages: list[str] = field(default_factory=lambda: [""])

    @classmethod
    def read(cls, collection: Collection) -> Self | None:
        """None if there is none, or an older one."""
        document = read_document(manifest_path(collection), FORMAT_VERSION)
        return cls(**document) if document.pop("format_version", 0) == FORMAT_VERSION else None

    def write(self, collection: Collection) -> None:
        write_json(manifest_path(collection), {"format_version": FORMAT_VERSION, **asdict(self)})

    def path(self, collection: Collection) -> Path:
        return collection.root / FOLDER / Path(self.folder).name

    @property
    def current(self) -> dict[str, str]:
        return {warc: stamp for warc, stamp in zip(self.warcs, self.stamps, strict=True) if stamp}
