"""Pairs the revisits in a file with their originals in the same file, in flat memory."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from archiver.collection.times import parse_date
from archiver.collection.warc.reader import Record
from archiver.web.urls import normalize


class Repeat(NamedTuple):
    """A revisit, as much of it as its links need."""

    url: str
    micros: int
    head: bytes  # of its own HTTP response; often empty


class RevisitPairs:
    """Add all captures, then `pair` them. Originals go by their number among the file's captures."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # spills to a temporary file
        self._db.executescript("""
            CREATE TABLE originals (number INTEGER PRIMARY KEY, id, digest, url, micros);
            CREATE TABLE revisits (url, micros, head, id, digest, of_url, of_micros, original);
        """)

    def add_original(self, number: int, record: Record) -> None:
        get = record.fields.get
        row = (number, get("warc-record-id") or None, _digest(record), record.url, record.micros)
        self._db.execute("INSERT INTO originals VALUES (?, ?, ?, ?, ?)", row)

    def add_revisit(self, record: Record, head: bytes) -> None:
        get = record.fields.get
        try:
            of_micros = parse_date(get("warc-refers-to-date", ""))
        except (ValueError, OverflowError):
            of_micros = None
        of_url = normalize(get("warc-refers-to-target-uri", "").strip("<>")) or record.url
        # After a 304, the digest may be that of the empty answer, not of the page.
        digest = None if get("warc-profile", "").endswith("server-not-modified") else _digest(record)
        row = (record.url, record.micros, head, get("warc-refers-to"), digest, of_url, of_micros)
        self._db.execute("INSERT INTO revisits VALUES (?, ?, ?, ?, ?, ?, ?, NULL)", row)

    def pair(self) -> int | None:
        """Returns the number of the last original that has a revisit."""
        if not self._db.execute("SELECT 1 FROM revisits").fetchone():
            return None
        self._db.executescript("""
            CREATE INDEX by_id ON originals (id);
            CREATE INDEX by_digest ON originals (digest);
            CREATE INDEX by_url ON originals (url, micros);
            UPDATE revisits AS r SET original = coalesce(
                (SELECT number FROM originals WHERE id = r.id),
                (SELECT number FROM originals WHERE digest = r.digest),
                (SELECT number FROM originals WHERE url = r.of_url AND micros = r.of_micros),
                (SELECT number FROM originals
                    WHERE coalesce(r.id, r.digest, r.of_micros) IS NULL
                    AND url = r.of_url AND micros <= r.micros ORDER BY micros DESC)
            );
            CREATE INDEX by_original ON revisits (original);
        """)
        last: int | None = self._db.execute("SELECT max(original) FROM revisits").fetchone()[0]
        return last

    def repeats_of(self, number: int | None) -> Iterator[Repeat]:
        """With None, the revisits whose original is not in the file."""
        query = "SELECT url, micros, head FROM revisits WHERE original IS ? ORDER BY rowid"
        return map(Repeat._make, self._db.execute(query, (number,)))

    def close(self) -> None:
        self._db.close()


def _digest(record: Record) -> str | None:
    return record.fields.get("warc-payload-digest", "").rpartition(":")[2].lower() or None
