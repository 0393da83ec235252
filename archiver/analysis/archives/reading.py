"""The captures in one WARC, ARC or WACZ, in order or by their place, with counts and damage."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, Self

from archiver.collection.indexes.captures import StoredCapture, read_captures, stored_head
from archiver.collection.warc.foreign.containers import read_archive
from archiver.collection.warc.foreign.records import Flaw, read_records
from archiver.collection.warc.foreign.wat import described_record, is_wat
from archiver.collection.warc.reader import Record
from archiver.collection.warc.urns import FINAL_TEXT, TEXT, is_rendering
from archiver.web.http.head import Head
from archiver.web.urls import normalize

MAX_DAMAGE = 10_000  # places named for one file; the rest are counted

MADE_FROM = "made from"  # a field that no file can state: the kind of record that a response stands for
WAT, WET = "WAT", "WET"


@dataclass(frozen=True)
class DamagedPlace:
    file: str
    offset: int | None
    cause: str


@dataclass
class FileResult:
    records: int = 0
    pages: int = 0  # captures with status 200 and an HTML type, revisits apart
    links: int = 0
    anchors: int = 0
    revisits: int = 0
    damaged: tuple[DamagedPlace, ...] = ()
    revisits_without_original: int = 0  # these give only the links in their HTTP headers
    corrupt_bodies: int = 0  # their content coding broke off, so links may be missing
    wat_records: int = 0
    wat_captures: int = 0  # the others tell of requests and the like
    wet_records: int = 0
    texts: int = 0
    parsed: int = 0  # payloads
    duplicates: int = 0  # payloads that wait for the text of their like
    renderings: int = 0


class Place(NamedTuple):
    """Records that were packed together share an offset."""

    offset: int
    url: str
    micros: int

    @classmethod
    def of(cls, record: Record) -> Self:
        return cls(record.offset, record.url, record.micros)


class Reading:
    """Whatever is wrong with the file ends up in the result."""

    def __init__(self, source: str, so_far: FileResult | None = None) -> None:
        self.source, self.counts = source, replace(so_far or FileResult())
        self._damage, self._unnamed = list(self.counts.damaged), 0
        self._last_call: tuple[str, str] = ("", "")

    def captures(self) -> Iterator[StoredCapture]:
        return _web_captures(self._counted(read_archive(Path(self.source))))

    def is_call(self, capture: StoredCapture) -> bool:
        """Whether the capture that was given last answers a POST or the like."""
        get, (request, response) = capture.response.fields.get, self._last_call
        is_paired = request == get("warc-concurrent-to") or response == get("warc-record-id")
        return "call" in capture.metadata or bool(request and is_paired)

    def name(self, offset: int | None, cause: str) -> None:
        if len(self._damage) < MAX_DAMAGE:
            self._damage.append(DamagedPlace(self.source, offset, cause))
        else:
            self._unnamed += 1

    def result(self) -> FileResult:
        rest = [DamagedPlace(self.source, None, f"{self._unnamed:,} more places are damaged")]
        return replace(self.counts, damaged=tuple(self._damage + rest if self._unnamed else self._damage))

    def _counted(self, items: Iterable[Record | Flaw]) -> Iterator[Record]:
        counts = self.counts
        for item in items:
            if isinstance(item, Flaw):
                self.name(item.offset, item.cause)
                continue
            counts.records += 1
            if item.kind == "request" and item.block.read(4) not in (b"GET ", b""):
                get = item.fields.get
                self._last_call = get("warc-record-id", "?"), get("warc-concurrent-to", "?")
            counts.wat_records += is_wat(item)
            try:
                record = _as_response(item)
            except ValueError:
                self.name(item.offset, "the JSON of this WAT record cannot be read")
                continue
            counts.wat_captures += record.fields.get(MADE_FROM) == WAT
            counts.wet_records += record.fields.get(MADE_FROM) == WET
            counts.revisits += record.kind == "revisit" and not is_rendering(record.url)
            yield record


def captures_at(source: str, places: Collection[Place]) -> Iterator[StoredCapture]:
    """Those that can be read. One pass over the file finds the ones that no offset leads to."""
    missed = set(places)
    with suppress(OSError), Path(source).open("rb") as file:
        for place in sorted(places):
            capture = next(_web_captures(_records_from(file.fileno(), place.offset)), None)
            if not capture or Place.of(capture.response) != place:
                break
            missed.remove(place)
            yield capture
    for capture in Reading(source).captures() if missed else ():
        if (place := Place.of(capture.response)) in missed:
            missed.remove(place)
            yield capture
            if not missed:
                return


def head_of_revisit(stored: bytes, original: Head) -> Head:
    """The revisit's own head, unless it has none or says "not modified"."""
    own = stored_head(BytesIO(stored))
    if not own.size or own.status == 304:
        return original
    return replace(own, fields={"content-type": original.get_all("content-type"), **own.fields})


def _records_from(descriptor: int, start: int) -> Iterator[Record]:
    for item in read_records(lambda offset, size: os.pread(descriptor, size, start + offset)):
        if isinstance(item, Flaw):
            return
        item.offset += start
        try:
            yield _as_response(item)
        except ValueError:
            return


def _web_captures(records: Iterable[Record]) -> Iterator[StoredCapture]:
    """Renderings, and the captures of http(s) URLs, normalised and with a head, stored or implied."""
    for capture in read_captures(records):
        record = capture.response
        if capture.is_rendering:
            yield capture
            continue
        if not (url := normalize(record.url.strip("<>"))):
            continue
        record.fields["warc-target-uri"] = url
        stated = record.fields.get("content-type", "")
        if not capture.head.size and not stated.lower().startswith("application/http"):
            capture.head = Head(200, {"content-type": [stated]} if "/" in stated else {})
        yield capture


def _as_response(record: Record) -> Record:
    """A resource record is a response without HTTP headers, and so is the text in a WET file."""
    fields = record.fields
    fields.pop(MADE_FROM, None)
    if record.kind == "resource":
        fields["warc-type"] = "response"
        if record.url.startswith(FINAL_TEXT):
            fields["warc-target-uri"] = TEXT + record.url.removeprefix(FINAL_TEXT)
    elif record.kind == "conversion" and fields.get("content-type", "").lower().startswith("text/plain"):
        fields |= {"warc-type": "response", MADE_FROM: WET}
    elif is_wat(record) and (described := described_record(record)):
        record = described
        record.fields[MADE_FROM] = WAT
    record.fields.setdefault("warc-record-id", "")
    return record
