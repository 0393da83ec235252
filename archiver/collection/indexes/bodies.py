"""Reads captured responses through the indexes, which needs no catalog and writes nothing there."""

import sqlite3
import weakref
from collections.abc import Collection as Names
from collections.abc import Iterator
from contextlib import suppress

from archiver.collection.indexes.captures import stored_head
from archiver.collection.indexes.cdxj import REVISIT, is_plain, read_entries
from archiver.collection.layout import Collection, crawl_of
from archiver.collection.warc.reader import Record, read_records
from archiver.errors import ArchiverError
from archiver.web.http.content import read_body
from archiver.web.http.head import Head

_SCHEMA = """CREATE TABLE captures (url, digest, is_revisit, warc, offset);
CREATE INDEX by_url ON captures (url); CREATE INDEX originals ON captures (digest) WHERE NOT is_revisit;"""


class Bodies:
    """Each index is read at most once, and only when needed: first those of `crawls`, the latest first."""

    def __init__(self, collection: Collection, crawls: Names[str]) -> None:
        self._collection = collection
        self._unread = sorted(collection.sealed_warcs(), key=lambda warc: crawl_of(warc) in crawls)
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.row_factory = sqlite3.Row
        self._db.executescript(_SCHEMA)
        weakref.finalize(self, self._db.close)

    def read(self, url: str, always: bool) -> tuple[Head, bytes] | None:
        """A capture's head and body, as `read_body` gives it; for a revisit, those of its original."""
        row = self._find("url = ?", url)
        if row and row["is_revisit"]:
            row = self._find("digest = ? AND NOT is_revisit", row["digest"])
        if row:
            with suppress(OSError), self._collection.warc_path(row["warc"]).open("rb") as file:
                if isinstance(record := next(read_records(file, row["offset"]), None), Record):
                    head = stored_head(record.block)
                    return head, read_body(head, record.block, always=always).data
        return None

    def _find(self, condition: str, value: str) -> sqlite3.Row | None:
        query = f"SELECT * FROM captures WHERE {condition} ORDER BY rowid LIMIT 1"
        while not (rows := self._db.execute(query, (value,)).fetchall()) and self._unread:
            self._db.executemany("INSERT INTO captures VALUES (?, ?, ?, ?, ?)", self._in(self._unread.pop()))
        return rows[0] if rows else None

    def _in(self, warc: str) -> Iterator[tuple[object, ...]]:
        with suppress(OSError, ValueError, LookupError, ArchiverError):  # damage is for `verify` to report
            for entry in filter(is_plain, read_entries(self._collection, warc, dict)):
                yield entry["url"], entry["digest"], entry["mime"] == REVISIT, warc, int(entry["offset"])
