"""Reads a file through once, and makes its table."""

import hashlib
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from archiver.collection.warc.foreign import table
from archiver.collection.warc.foreign.blocks import size_of
from archiver.collection.warc.foreign.containers import read_archive
from archiver.collection.warc.foreign.digests import canonical, contradicts
from archiver.collection.warc.foreign.headers import MAX_ARC_LINE, starts_record
from archiver.collection.warc.foreign.imported import CAPTURES, url_of
from archiver.collection.warc.foreign.packings import GZIP
from archiver.collection.warc.foreign.records import Flaw
from archiver.collection.warc.foreign.rewriting import parts_of
from archiver.collection.warc.record import Record
from archiver.collection.warc.urns import FINAL_TEXT, PAGE_INFO, TEXT
from archiver.curation.importing.entries import capture_entry, derived_entry, is_derived, note_in
from archiver.curation.importing.labels import describe, describe_package
from archiver.curation.importing.origins import Origin
from archiver.errors import ArchiverError

# Either record may name the other, and either may come first.
_NOTES = """
CREATE TEMP TABLE notes (id, partner, text);
CREATE TEMP TABLE partners (offset INTEGER PRIMARY KEY, id);
"""
_ADD_NOTES = """
CREATE INDEX by_id ON notes (id);
CREATE INDEX by_partner ON notes (partner);
UPDATE entries SET metadata = metadata || coalesce((
    SELECT group_concat(text, '') FROM notes
    WHERE partner = entries.id OR id = (SELECT id FROM partners WHERE offset = entries.offset)
), '') WHERE digest != '' AND EXISTS (SELECT 1 FROM notes);
"""


class PackedTogether(Exception):
    """The file's records cannot be read one by one."""


class NotRead(ArchiverError):
    """The fault is not the file's, so it must not be imported in part."""


def records_in(path: Path, origin: Origin) -> Iterator[Record]:
    for item in read_archive(path):
        if not isinstance(item, Flaw):
            yield item
        elif item.is_of_system:
            raise NotRead(item.cause)
        else:
            origin.name_damage(item.offset, item.cause)


def scan(path: Path, table_path: Path, origin: Origin) -> None:
    """Fills in what `origin` says of the content."""
    with path.open("rb") as file, table.writing(table_path, anew=True) as db:
        db.executescript(_NOTES)
        scanner, previous, is_described = _Scanner(db, origin), -1, False
        describe(origin, None)
        for item in records_in(path, origin):
            if item.offset <= previous or not _can_start_at(file.fileno(), item.offset):
                raise PackedTogether
            if previous < 0:
                origin.extension = _extension(os.pread(file.fileno(), 4, 0), item)
            if item.kind == "warcinfo" and not is_described:
                describe(origin, item)
                is_described = True
            scanner.add(item)
            previous = item.offset
        db.executescript(_ADD_NOTES)
        dates = db.execute("SELECT min(micros), max(micros) FROM entries WHERE micros > 0").fetchone()
    origin.first, origin.last = (micros or scanner.other_date for micros in dates)
    origin.counts, origin.fingerprint = dict(scanner.counts), scanner.fingerprint.hexdigest()
    describe_package(origin, Path(origin.path))


def _can_start_at(descriptor: int, offset: int) -> bool:
    start = os.pread(descriptor, 64, offset)
    return (
        start.startswith(GZIP.magic)
        or starts_record(start)
        or starts_record(os.pread(descriptor, MAX_ARC_LINE, offset))
    )


def _differs_from_digest(record: Record) -> bool:
    """Payload digests are no test, since tools disagree on what the payload is."""
    return contradicts(canonical(record.fields.get("warc-block-digest", "")), parts_of(record.block))


def _extension(start: bytes, first: Record) -> str:
    if start.startswith(b"PK"):
        return "wacz"
    return ("warc" if "warc-record-id" in first.fields else "arc") + ".gz" * start.startswith(GZIP.magic)


class _Scanner:
    def __init__(self, db: sqlite3.Connection, origin: Origin) -> None:
        self._db, self._origin = db, origin
        self.counts = Counter(captures=0, revisits=0, derived=0, not_web=0)
        self.fingerprint = hashlib.sha256()
        self.other_date = 0  # for a file without captures, such as one of crawl logs

    def add(self, record: Record) -> None:
        if record.kind in (*CAPTURES, "resource"):
            if not (url := url_of(record.url)):
                self.counts["not_web"] += 1
                self.other_date = self.other_date or record.micros
                self.fingerprint.update(repr((record.url, record.micros, size_of(record.block))).encode())
                if record.kind == "resource" and record.url.startswith((TEXT, FINAL_TEXT, PAGE_INFO)):
                    self._db.execute(table.INSERT, derived_entry(record)._replace(kind=table.SHOWN))
            elif record.kind != "response" or size_of(record.block):
                self._add_capture(record, url)
            else:
                self._origin.name_damage(record.offset, f"the response record of {url} is empty")
        elif is_derived(record):
            self._insert(derived_entry(record))
            self.counts["derived"] += 1
        elif record.kind in ("request", "metadata") and (text := note_in(record)):
            get = record.fields.get
            row = (get("warc-record-id"), get("warc-concurrent-to"), text)
            self._db.execute("INSERT INTO notes VALUES (?, ?, ?)", row)

    def _add_capture(self, record: Record, url: str) -> None:
        entry, get = capture_entry(record, url), record.fields.get
        if get("warc-segment-number"):
            self._origin.name_damage(record.offset, f"only the first segment of {url} can be read")
        elif entry.kind == "response" and not entry.is_flawed and _differs_from_digest(record):
            self._origin.name_damage(record.offset, f"the record of {url} differs from its block digest")
            entry = entry._replace(is_flawed=True)
        self._insert(entry)
        if partner := get("warc-concurrent-to"):
            self._db.execute("INSERT INTO partners VALUES (?, ?)", (entry.offset, partner))
        self.counts.update(captures=1, revisits=int(entry.kind == "revisit"))
        if not self._origin.first_page and "role: page" in entry.metadata:
            self._origin.first_page = url

    def _insert(self, entry: table.Entry) -> None:
        self._db.execute(table.INSERT, entry)
        facts = (entry.kind, entry.url, entry.micros, entry.size, entry.digest or entry.id)
        self.fingerprint.update(repr(facts).encode())
