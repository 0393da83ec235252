"""What one archive file holds, and what its revisits and renderings still need from others."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from archiver.analysis.archives.originals import (
    FILES,
    INDEXES,
    TABLES,
    Index,
    Original,
    Payload,
    Rendered,
    path_from,
    stored_path,
)
from archiver.analysis.archives.reading import Place
from archiver.collection.indexes.captures import StoredCapture
from archiver.collection.times import parse_date
from archiver.collection.warc.foreign.digests import canonical
from archiver.collection.warc.urns import page_of
from archiver.files import Draft
from archiver.web.http.framing import MAX_HEAD
from archiver.web.urls import normalize

BATCH = 20_000
RENDERED_WITHIN = 3600 * 10**6  # microseconds after its capture, if a rendering does not name that

_LEDGER = """
    CREATE TABLE repeats (offset, url, micros, head, digest, content, of_id, of_digest, of_url, of_micros);
    CREATE TABLE settled (number INTEGER PRIMARY KEY);
    CREATE TABLE applied (name, micros, PRIMARY KEY (name, micros)) WITHOUT ROWID;
"""


class Repeat(NamedTuple):
    """A revisit, or a capture whose payload has been read elsewhere."""

    number: int
    place: Place
    head: bytes  # of its own HTTP response; often empty
    digest: str
    is_revisit: bool


def digest_of(capture: StoredCapture) -> str:
    digest = capture.digest
    return (
        digest if len(digest) == 37 and digest[:5] == "sha1:" and digest[5:].isupper() else canonical(digest)
    )


class Ledger:
    """The captures of one file, and which of them still lack their original. Only `save` changes `path`."""

    def __init__(self, path: Path | None = None) -> None:
        self._db = sqlite3.connect("")  # spills to a temporary file
        if path:
            saved = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)
            saved.backup(self._db)
            saved.close()
        else:
            self._db.executescript(TABLES + FILES + _LEDGER)

    def add(
        self, capture: StoredCapture, payload: Payload, digest: str, content: bytes | None = None
    ) -> None:
        record = capture.response
        name = record.fields["warc-record-id"].strip("<>")
        keys = (name or None, digest or None, content) if payload else (None, None, None)
        row = (record.offset, record.url, record.micros, *keys, payload.value)
        self._db.execute("INSERT INTO captures VALUES (0, ?, ?, ?, ?, ?, ?, ?)", row)

    def add_repeat(self, capture: StoredCapture, digest: str, content: bytes | None = None) -> None:
        """Without `content` it is a revisit, which says itself what it repeats."""
        record, get = capture.response, capture.response.fields.get
        try:
            of_micros = parse_date(get("warc-refers-to-date", ""))
        except (ValueError, OverflowError):
            of_micros = None
        of_url = normalize(get("warc-refers-to-target-uri", "").strip("<>")) or record.url
        # After a 304, the digest may be that of the empty answer, not of the page.
        is_telling = get("warc-payload-digest") and not get("warc-profile", "").endswith(
            "server-not-modified"
        )
        record.block.seek(0)
        row = (
            *(
                *Place.of(record),
                record.block.read(min(capture.head.size, MAX_HEAD)),
                digest if is_telling else "",
            ),
            *(content, get("warc-refers-to", "").strip("<>") or None, digest if is_telling else None),
            *(of_url, of_micros),
        )
        self._db.execute("INSERT INTO repeats VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def add_rendering(self, capture: StoredCapture) -> None:
        record, page = capture.response, normalize(page_of(capture.response.url))
        row = (*Place.of(record), page, record.micros - RENDERED_WITHIN, record.micros)
        self._db.execute("INSERT INTO renderings VALUES (0, ?, ?, ?, ?, ?, ?, NULL)", row)
        if "captured" in capture.metadata:  # which holds for its text too, the record before
            self._db.execute(
                "UPDATE renderings SET earliest = ?1, latest = ?1 "
                "WHERE rowid >= last_insert_rowid() - 1 AND page = ?2 AND micros = ?3",
                (capture.link_source[1], page, record.micros),
            )

    def own_index(self) -> Index:
        if self.waiting():
            self._db.executescript(INDEXES)
        return Index(self._db)

    def waiting(self) -> int:
        query = "SELECT (SELECT count(*) FROM repeats) - (SELECT count(*) FROM settled)"
        return int(self._db.execute(query).fetchone()[0])

    def pairs(self, index: Index, url: str | None = None) -> Iterator[tuple[Repeat, Original | None]]:
        """The repeats that are not settled, or all those of one URL."""
        if url:
            self._db.execute("CREATE INDEX IF NOT EXISTS repeats_by_url ON repeats (url)")
        condition, values = ("url = ?", [url]) if url else ("rowid NOT IN settled", [])
        for row in self._db.execute(f"SELECT rowid, * FROM repeats WHERE {condition}", values):
            yield _repeat(row), index.find(*row[6:], row[3])

    def found(self, index: Index) -> Iterator[tuple[str, dict[Original, list[Repeat]]]]:
        """Batches of the originals in one file, each with its repeats."""
        db = self._db
        db.execute("CREATE TEMP TABLE IF NOT EXISTS pairs (file, payload, offset, url, micros, number)")
        db.execute("DELETE FROM pairs")
        for repeat, original in self.pairs(index):
            if original:
                pair = (stored_path(original.file), original.payload, *original.place, repeat.number)
                db.execute("INSERT INTO pairs VALUES (?, ?, ?, ?, ?, ?)", pair)
        query = "SELECT pairs.*, r.* FROM pairs JOIN repeats r ON r.rowid = number ORDER BY 1, 3, 6"
        for file, rows in groupby(db.execute(query), itemgetter(0)):
            while batch := list(islice(rows, BATCH)):
                originals = defaultdict(list)
                for row in batch:
                    originals[Original(path_from(file), row[1], Place(*row[2:5]))].append(_repeat(row[5:]))
                yield path_from(file), originals

    def settle(self, repeat: Repeat) -> bool:
        """False if it was settled before."""
        return bool(self._db.execute("INSERT OR IGNORE INTO settled VALUES (?)", (repeat.number,)).rowcount)

    def is_applied(self, rendered: Rendered) -> bool:
        query = "SELECT 1 FROM applied WHERE name = ? AND micros = ?"
        return bool(self._db.execute(query, rendered.place[1:]).fetchone())

    def apply(self, rendered: Rendered) -> None:
        self._db.execute("INSERT OR IGNORE INTO applied VALUES (?, ?)", rendered.place[1:])

    def has_news(self, index: Index, source: str) -> bool:
        """Whether the index has an original or a rendering that this file's output lacks."""
        return any(original for _, original in self.pairs(index)) or not all(
            map(self.is_applied, index.renderings_in(source))
        )

    def save(self, path: Path) -> None:
        self._db.commit()
        with Draft(path) as draft:
            copy = sqlite3.connect(f"{draft.new_path().as_uri()}?nolock=1", uri=True)
            self._db.backup(copy)
            copy.close()
            draft.publish()

    def close(self) -> None:
        self._db.close()


def _repeat(row: Any) -> Repeat:
    return Repeat(row[0], Place(*row[1:4]), row[4], row[5], row[6] is None)
