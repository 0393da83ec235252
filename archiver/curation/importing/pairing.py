"""Finds the original of each imported revisit, in any file of the collection."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import orjson

from archiver.collection.indexes.captures import stored_head
from archiver.collection.indexes.cdxj import REVISIT, is_plain
from archiver.collection.layout import Collection, is_imported
from archiver.collection.warc.foreign import table
from archiver.collection.warc.foreign.dates import stated_date
from archiver.collection.warc.foreign.digests import OF_NOTHING
from archiver.collection.warc.foreign.imported import record_of
from archiver.collection.warc.foreign.table import Entry
from archiver.collection.warc.reader import Record, record_at
from archiver.curation.importing.entries import guessed_role
from archiver.curation.importing.origins import imported, waiting_path
from archiver.web.extract import extract_links
from archiver.web.http.content import read_body
from archiver.web.http.head import Head

_SCHEMA = """
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
CREATE TABLE wanted (key PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE originals (id, digest, stated, url, second, status, etag, is_flawed, offset, warc);
"""
_OFFER = """INSERT INTO originals SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10
WHERE ?1 IN wanted OR ?2 IN wanted OR ?3 IN wanted OR ?4 IN wanted"""
_INDEXES = """
CREATE INDEX by_id ON originals (id);
CREATE INDEX by_digest ON originals (digest, is_flawed, second);
CREATE INDEX by_stated ON originals (stated, is_flawed, second);
CREATE INDEX by_url ON originals (url, second);
"""
_RESPONSES = """SELECT id, digest, stated_digest, url, micros / 1000000, status, etag, is_flawed, offset, ?
FROM entries WHERE kind = 'response' AND status != 304"""
_SAME_PAYLOAD = "(digest = :digest OR stated = :digest)"
# From the surest sign to the least sure.
_RULES = (
    "id = :id",
    f"url = :url AND second = :of_second ORDER BY {_SAME_PAYLOAD} DESC",
    "url = :url AND :digest IN (+digest, +stated) AND NOT is_flawed ORDER BY second",
    "digest = :any_digest ORDER BY is_flawed, second",
    "stated = :any_digest ORDER BY is_flawed, second",
)
# A 304 that names nothing confirms the last version, unless its ETag shows that to be another.
_LAST_VERSION = """url = :url AND second <= :second AND status = 200
AND (etag = '' OR :etag IN ('', etag)) ORDER BY second DESC"""


def open_file(collection: Collection, warc: str) -> BinaryIO:
    """In this order, an imported file that is being moved into archive/ is found."""
    try:
        return waiting_path(collection, warc).open("rb")
    except FileNotFoundError:
        return collection.read_warc(warc)


def gather_originals(collection: Collection, path: Path) -> list[str]:
    """List in `path` the captures that unsettled revisits may mean. Returns the files of those revisits."""
    with closing(sqlite3.connect(path)) as db:
        db.executescript(_SCHEMA)
        unsettled = []
        for warc in imported(collection):
            with suppress(OSError):  # a damaged table is for `verify` to name
                has_some = False
                for entry in table.entries(collection.table_path(warc), "NOT is_settled"):
                    keys = [(key,) for key in (entry.of_id, entry.stated_digest, entry.of_url) if key]
                    db.executemany("INSERT OR IGNORE INTO wanted VALUES (?)", keys)
                    has_some = True
                unsettled += [warc] * has_some
        for warc in sorted({*imported(collection), *collection.sealed_warcs()}) if unsettled else ():
            with suppress(OSError, ValueError, LookupError):
                db.executemany(_OFFER, _responses(collection, warc))
        db.executescript(_INDEXES)
    return unsettled


def _responses(collection: Collection, warc: str) -> Iterator[tuple[object, ...]]:
    if is_imported(warc):
        with table.reading(collection.table_path(warc)) as db:
            yield from db.execute(_RESPONSES, (warc,))
        return
    with collection.index_path(warc).open("rb") as index:
        for _, time, text in (line.split(b" ", 2) for line in index):
            if (line := orjson.loads(text))["mime"] != REVISIT and is_plain(line):
                second = (stated_date(time.decode()) or 0) // 1_000_000
                found = (f"sha1:{line['digest']}", None, line["url"], second, int(line["status"]))
                yield None, *found, "", False, int(line["offset"]), warc


def newly_paired(collection: Collection, warc: str, originals: Path) -> Iterator[Entry]:
    """The revisits of a file for which more is now known."""
    with closing(sqlite3.connect(originals)) as db, open_file(collection, warc) as file:
        for entry in table.entries(collection.table_path(warc), "NOT is_settled"):
            if not (revisit := record_of(file, entry._replace(head=b""))):
                continue
            own = stored_head(revisit.block)
            paired = _paired(collection, db, entry, own)
            if not paired and entry.status and entry.stated_digest in OF_NOTHING:  # its head is all there is
                paired = entry._replace(links=_links(entry.url, own, b""), is_settled=True)
            if paired and paired != entry:
                yield paired


def _paired(collection: Collection, db: sqlite3.Connection, entry: Entry, own: Head) -> Entry | None:
    digest = entry.stated_digest or None
    names = {
        "id": entry.of_id or None,
        "url": entry.of_url,
        "of_second": entry.of_micros and entry.of_micros // 1_000_000,
        "digest": digest,
        "any_digest": None if digest in OF_NOTHING else digest,  # empty answers have nothing in common
        "second": entry.micros // 1_000_000,
        "etag": entry.etag,
    }
    for rule in _RULES if digest or entry.of_id or entry.of_micros else (_LAST_VERSION,):
        for warc, offset, is_flawed in db.execute(
            f"SELECT warc, offset, is_flawed FROM originals WHERE {rule} LIMIT 3", names
        ).fetchall():
            with suppress(OSError), open_file(collection, warc) as file:
                if original := record_at(file, offset):
                    is_sure = rule != _LAST_VERSION and not is_flawed
                    return _with_original(entry, own, original)._replace(is_settled=is_sure)
    return None


def _with_original(entry: Entry, own: Head, original: Record) -> Entry:
    head = stored_head(original.block)
    body = read_body(head, original.block).data if head.status < 300 else b""
    # Replay puts the revisit's head on the original's bytes, so it must describe them.
    is_same_coding = own.get_list("content-encoding") == head.get_list("content-encoding")
    if entry.status and is_same_coding and (own.is_chunked or not head.is_chunked):
        stored, head = b"", replace(own, fields={"content-type": head.get_all("content-type"), **own.fields})
    else:
        original.block.seek(0)
        stored = original.block.read(head.size)
    return entry._replace(
        digest=original.fields.get("warc-payload-digest", entry.digest),
        head=stored,
        metadata=guessed_role(entry.url, head)
        + entry.metadata.partition("\n")[2],  # now that its type is known
        original_url=original.url,
        original_micros=original.micros,
        links=b"" if "role: robots" in entry.metadata else _links(entry.url, head, body),
    )


def _links(url: str, head: Head, body: bytes) -> bytes:
    links = extract_links(url, head, body).links
    return zlib.compress(json.dumps(links, separators=(",", ":")).encode()) if links else b""
