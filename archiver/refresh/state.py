"""refresh.sqlite: what recrawling keeps beside the catalog.

The budget's clock, the new pages that await their turn and what other machines have told are only here. The
rest is worked out from WARCs and logs, once.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from archiver.collection.indexes.captures import Visit
from archiver.collection.layout import Collection
from archiver.formats import open_database

FORMAT_VERSION = 2  # version 1 lacks only the table `elsewhere`
NAME = "refresh.sqlite"

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS misses (url, micros, is_failure, PRIMARY KEY (url, micros)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS finds (name TEXT PRIMARY KEY, lead, first, not_before, is_waiting);
CREATE INDEX IF NOT EXISTS waiting ON finds (first) WHERE is_waiting;
CREATE TABLE IF NOT EXISTS elsewhere ({", ".join(Visit._fields)}, UNIQUE (url, micros));
"""


class RefreshState:
    """For one thread at a time. Several processes may each have their own."""

    def __init__(self, collection: Collection) -> None:
        self.db = open_database(
            collection.root / NAME,
            FORMAT_VERSION,
            _SCHEMA,
            "PRAGMA synchronous = NORMAL;",
            ". If deleted, it is made anew",
        )
        if self.db.execute("PRAGMA user_version").fetchone()[0] < FORMAT_VERSION:
            self.db.executescript(
                f"BEGIN IMMEDIATE; {_SCHEMA} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )

    def get(self, name: str) -> str | None:
        rows = self.db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchall()
        return str(rows[0][0]) if rows else None

    def starting_with(self, prefix: str) -> list[tuple[str, str]]:
        return self.db.execute("SELECT * FROM facts WHERE name GLOB ?", (f"{prefix}*",)).fetchall()

    def set(self, name: str, value: object) -> None:
        self.db.execute("REPLACE INTO facts VALUES (?, ?)", (name, str(value)))

    def set_all(self, facts: Iterable[tuple[str, str]]) -> None:
        with self.transaction() as db:
            db.executemany("REPLACE INTO facts VALUES (?, ?)", facts)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.db as db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def close(self) -> None:
        self.db.close()
