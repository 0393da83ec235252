"""What reading an archive file gives."""

from dataclasses import dataclass
from typing import IO, NamedTuple


@dataclass(slots=True)
class Record:
    offset: int
    end: int
    fields: dict[str, str]  # by lower-case name
    micros: int
    block: IO[bytes]  # seekable, for as long as the WARC is open

    @property
    def kind(self) -> str:
        return self.fields["warc-type"]

    @property
    def url(self) -> str:
        return self.fields.get("warc-target-uri", "")

    @property
    def warcinfo_id(self) -> str | None:
        return self.fields.get("warc-record-id" if self.kind == "warcinfo" else "warc-warcinfo-id")


class Damage(NamedTuple):
    """A stretch of a file that holds no readable record."""

    offset: int
    end: int
    cause: str
