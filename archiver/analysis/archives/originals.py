"""Pairs revisits with their originals and renderings with their pages, in any file and in flat memory.

Each archive file gets a `Ledger` of its captures. An `Index` joins the ledgers of many.
"""

import sqlite3
from collections.abc import Iterator, Mapping
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from archiver.analysis.archives.reading import Place

TABLES = """
    CREATE TABLE IF NOT EXISTS captures (file, offset, url, micros, id, digest, content, payload);
    CREATE TABLE IF NOT EXISTS renderings (file, offset, name, micros, page, earliest, latest, capture);
"""
INDEXES = """
    CREATE INDEX IF NOT EXISTS by_id ON captures (id) WHERE id NOT NULL;
    CREATE INDEX IF NOT EXISTS by_digest ON captures (digest, payload) WHERE digest NOT NULL;
    CREATE INDEX IF NOT EXISTS by_content ON captures (content, payload) WHERE content NOT NULL;
    CREATE INDEX IF NOT EXISTS by_url ON captures (url, micros);
    CREATE INDEX IF NOT EXISTS by_file ON captures (file);
    CREATE INDEX IF NOT EXISTS by_capture ON renderings (capture);
"""
_FIND = """
    WITH found AS (SELECT rowid AS number, content FROM captures WHERE rowid = coalesce(
        (SELECT rowid FROM captures WHERE content = ?1),
        (SELECT rowid FROM captures WHERE id = ?2),
        (SELECT rowid FROM captures WHERE digest = ?3 ORDER BY payload DESC),
        (SELECT rowid FROM captures WHERE url = ?4 AND micros = ?5 AND payload),
        (SELECT rowid FROM captures WHERE coalesce(?2, ?3, ?5) IS NULL
            AND url = ?4 AND micros <= ?6 AND payload ORDER BY micros DESC)
    ))
    SELECT coalesce(path, ''), payload, offset, url, micros
    FROM found JOIN captures ON captures.rowid = coalesce(
        (SELECT rowid FROM captures WHERE content = found.content ORDER BY payload DESC), found.number
    ) LEFT JOIN files ON file = files.number
"""
FILES = "CREATE TABLE IF NOT EXISTS files (number INTEGER PRIMARY KEY, path, stamp);"


class Payload(IntEnum):
    NONE = 0  # a revisit, or a 304
    UNREAD = 1
    USELESS = 2  # it gives nothing
    READ = 3  # its text is in the file's output


class Original(NamedTuple):
    file: str  # empty for the ledger's own
    payload: int
    place: Place


class Rendered(NamedTuple):
    """One of a rendering's records."""

    file: str
    place: Place
    page: Place


class Index:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    @classmethod
    def open(cls, path: Path) -> "Index":
        """Nothing writes while workers read, so they take no locks, which a network file system may lack."""
        return cls(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True))

    @staticmethod
    def update(path: Path, ledgers: Mapping[str, tuple[Path, str]]) -> None:
        """By the path of each archive file, its ledger and a stamp that changes when the file does."""
        db = sqlite3.connect(path.as_uri(), uri=True)
        try:
            db.executescript(f"PRAGMA cache_size = -16000; {TABLES} {FILES}")
            _update(db, ledgers)
        finally:
            db.close()

    def has(self, content: bytes) -> bool:
        return bool(self._db.execute("SELECT 1 FROM captures WHERE content = ?", (content,)).fetchone())

    def find(self, *references: object) -> Original | None:
        row = self._db.execute(_FIND, references).fetchone()
        return Original(path_from(row[0]), row[1], Place(*row[2:])) if row else None

    def renderings_in(self, source: str) -> Iterator[Rendered]:
        """Wherever they are, of the pages in this file. Those of one page come together, oldest first."""
        query = """
            SELECT path, r.offset, name, r.micros, c.offset, c.url, c.micros
            FROM captures c JOIN renderings r ON capture = c.rowid JOIN files ON r.file = number
            WHERE c.file = (SELECT number FROM files WHERE path = ?) ORDER BY c.rowid, r.micros, r.rowid
        """
        for row in self._db.execute(query, (stored_path(source),)):
            yield Rendered(path_from(row[0]), Place(*row[1:4]), Place(*row[4:]))

    def close(self) -> None:
        self._db.close()


def _update(db: sqlite3.Connection, ledgers: Mapping[str, tuple[Path, str]]) -> None:
    new = dict(ledgers)
    with db:
        for number, path, stamp in db.execute("SELECT * FROM files").fetchall():
            if path_from(path) in new and new[path_from(path)][1] == stamp:
                del new[path_from(path)]
                continue
            own = "SELECT rowid FROM captures WHERE file = ?"
            db.execute(f"UPDATE renderings SET capture = NULL WHERE capture IN ({own})", (number,))
            for table, column in (("captures", "file"), ("renderings", "file"), ("files", "number")):
                db.execute(f"DELETE FROM {table} WHERE {column} = ?", (number,))
    db.execute("PRAGMA synchronous = NORMAL")
    for source, (ledger, stamp) in new.items():
        db.execute("ATTACH ? AS ledger", (f"{ledger.as_uri()}?immutable=1",))
        with db:
            file = db.execute("INSERT INTO files VALUES (NULL, ?, ?)", (stored_path(source), stamp)).lastrowid
            for table, columns in (
                ("captures", "offset, url, micros, id, digest, content, payload"),
                ("renderings", "offset, name, micros, page, earliest, latest, NULL"),
            ):
                db.execute(f"INSERT INTO main.{table} SELECT ?, {columns} FROM ledger.{table}", (file,))
        db.execute("DETACH ledger")
    db.executescript(f"""{INDEXES}
        UPDATE renderings SET capture = (
            SELECT rowid FROM captures c WHERE url = page AND c.micros BETWEEN earliest AND latest
            ORDER BY c.micros DESC
        ) WHERE capture IS NULL;
    """)


def stored_path(path: str) -> bytes:
    return path.encode(errors="surrogateescape")


def path_from(stored: bytes | str) -> str:
    return stored if isinstance(stored, str) else stored.decode(errors="surrogateescape")
