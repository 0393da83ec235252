"""The frontier in one SQLite file, which the processes of one machine can share.

Reads are quick and run on the caller's thread. Writes wait for the disk and for other processes, so
they run on a thread of their own. Rows travel as one JSON array per statement: executemany would take
the GIL back after every row, and wait for the busy event loop each time.
"""

import asyncio
import os
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import orjson

from archiver.errors import ArchiverError
from archiver.formats import BUSY_SECONDS, open_database, refuse_newer
from archiver.frontier.counters import Tallies
from archiver.frontier.queue import Place
from archiver.frontier.store import FORMAT_VERSION, Batch, Fenced, IncomingMessage, Leases, Receipt
from archiver.frontier.stores.leases import divide

T = TypeVar("T")

SCHEMA = """
CREATE TABLE IF NOT EXISTS urls (
    host TEXT, key INTEGER, data TEXT, rank INTEGER, serial INTEGER, held TEXT, PRIMARY KEY (host, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS queues ON urls (host, rank, serial) WHERE rank IS NOT NULL;
CREATE TABLE IF NOT EXISTS hosts (
    name TEXT PRIMARY KEY, shard INTEGER, data TEXT, period INTEGER, rank INTEGER
);
CREATE INDEX IF NOT EXISTS hosts_with_work ON hosts (period, rank, shard, name) WHERE rank IS NOT NULL;
CREATE TABLE IF NOT EXISTS domains (name TEXT PRIMARY KEY, data TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS mail (id INTEGER PRIMARY KEY, shard INTEGER, due REAL, body TEXT);
CREATE INDEX IF NOT EXISTS mail_by_time ON mail (due, id, shard);
CREATE TABLE IF NOT EXISTS tallies (
    account TEXT, name TEXT, value, PRIMARY KEY (account, name)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS workers (id TEXT PRIMARY KEY, expires REAL, period INTEGER);
CREATE TABLE IF NOT EXISTS leases (shard INTEGER PRIMARY KEY, worker TEXT);
"""
STARTS = "addresses.sqlite"
STARTS_VERSION = 1
STARTS_SCHEMA = f"""
PRAGMA journal_mode = PERSIST; PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS starts (address TEXT PRIMARY KEY, next REAL) WITHOUT ROWID;
PRAGMA user_version = {STARTS_VERSION};
"""
PRAGMAS = """
PRAGMA synchronous = FULL; PRAGMA cache_size = -16000; PRAGMA temp_store = MEMORY;
PRAGMA journal_size_limit = 64000000;
"""
SCAN_ROWS = 5_000
IN_LIST = "IN (SELECT value FROM json_each(?))"


def _json(rows: Iterable[Any]) -> str:
    return orjson.dumps(list(rows), default=tuple).decode()


def _rows(width: int) -> str:
    """SQL that reads a JSON array of rows."""
    columns = ", ".join(f"json_extract(value, '$[{n}]')" for n in range(width))
    return f"SELECT {columns} FROM json_each(?) WHERE true"


def _open_to_read(path: Path) -> sqlite3.Connection:
    """On read-only media SQLite cannot make its side files, and need not unless a run has left some."""
    is_fixed = not (os.access(path.parent, os.W_OK) or Path(f"{path}-wal").exists())
    try:
        address = f"{path.absolute().as_uri()}?{'immutable=1' if is_fixed else 'mode=ro'}"
        db = sqlite3.connect(address, BUSY_SECONDS, isolation_level=None, uri=True)
        refuse_newer(path, db.execute("PRAGMA user_version").fetchone()[0], FORMAT_VERSION)
        db.execute("SELECT 1 FROM notes")
    except sqlite3.DatabaseError as error:
        raise ArchiverError(f"cannot open {path}: {error}") from error
    return db


def _open_to_write(path: Path) -> sqlite3.Connection:
    """Earlier versions have the same tables, so their migration is only the new number."""
    db = open_database(path, FORMAT_VERSION, SCHEMA, PRAGMAS)
    if db.execute("PRAGMA user_version").fetchone()[0] < FORMAT_VERSION:
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    return db


def _open_starts(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None)
    refuse_newer(path, db.execute("PRAGMA user_version").fetchone()[0], STARTS_VERSION)
    db.executescript(STARTS_SCHEMA)
    return db


class SqliteStore:
    def __init__(self, path: Path, is_read_only: bool = False) -> None:
        self._path = path
        self._writer, self._reader = (
            _open_to_read(path) if is_read_only else _open_to_write(path) for _ in range(2)
        )
        self._thread = ThreadPoolExecutor(1, "frontier")
        self._starts: sqlite3.Connection | None = None

    async def open(self) -> None:
        """The file is open already."""

    def hurry(self, seconds: float) -> None:
        """A file is never away."""

    async def close(self) -> None:
        self._thread.shutdown()
        if self._starts:
            self._starts.close()
        self._reader.close()
        self._writer.close()

    # Reading

    def _lookup(self, query: str, parameters: Iterable[Any]) -> list[str | None]:
        """The value that each item finds. One statement for all saves a lock on the file for each."""
        rows = self._reader.execute(f"SELECT ({query}) FROM json_each(?) AS wanted", (_json(parameters),))
        return [value for (value,) in rows]

    async def hosts(self, names: Sequence[str]) -> list[str | None]:
        return self._lookup("SELECT data FROM hosts WHERE name = wanted.value", names)

    async def domains(self, names: Sequence[str]) -> list[str | None]:
        return self._lookup("SELECT data FROM domains WHERE name = wanted.value", names)

    async def urls(self, keys: Sequence[tuple[str, int]]) -> list[str | None]:
        host, key = (f"json_extract(wanted.value, '$[{n}]')" for n in (0, 1))
        return self._lookup(f"SELECT data FROM urls WHERE host = {host} AND urls.key = {key}", keys)

    async def queues(self, wanted: Sequence[tuple[str, Place, int]]) -> list[list[str]]:
        query = """SELECT data FROM urls INDEXED BY queues
                   WHERE host = ? AND rank IS NOT NULL AND (rank, serial) >= (?, ?)
                   ORDER BY rank, serial LIMIT ?"""
        return [
            [data for (data,) in self._reader.execute(query, (host, *place, count))]
            for host, place, count in wanted
        ]

    async def queue_lengths(self, hosts: Sequence[str]) -> list[int]:
        query = "SELECT count(*) FROM urls INDEXED BY queues WHERE host = wanted.value AND rank IS NOT NULL"
        return [int(count or 0) for count in self._lookup(query, hosts)]

    async def queue_sample(self, host: str, step: int) -> AsyncIterator[list[str]]:
        """A key is a hash and lies in the index, so only the chosen rows are read."""
        query = "SELECT data FROM urls INDEXED BY queues WHERE host = ? AND rank IS NOT NULL AND key % ? = 0"
        yield [data for (data,) in self._reader.execute(query, (host, step))]

    async def all_hosts(self) -> AsyncIterator[list[str]]:
        query, after = f"SELECT name FROM hosts WHERE name > ? ORDER BY name LIMIT {SCAN_ROWS}", ""
        while names := [name for (name,) in self._reader.execute(query, (after,))]:
            after = names[-1]
            yield names

    async def best_hosts(self, shards: Collection[int], limit: int) -> tuple[list[str], bool]:
        query = (
            f"SELECT name FROM hosts WHERE rank IS NOT NULL AND shard {IN_LIST} ORDER BY period, rank LIMIT ?"
        )
        names = [name for (name,) in self._reader.execute(query, (_json(shards), limit))]
        return names, len(names) == limit

    async def messages(
        self, shards: Collection[int], now: float, limit: int, since: float = 0
    ) -> list[IncomingMessage]:
        query = f"""SELECT shard, id, body FROM mail WHERE due BETWEEN ? AND ? AND shard {IN_LIST}
                    ORDER BY due, id LIMIT ?"""
        rows = self._reader.execute(query, (since, now, _json(shards), limit))
        return [IncomingMessage(*row) for row in rows]

    async def held(self, causes: Collection[str]) -> AsyncIterator[list[str]]:
        query = f"""SELECT host, key, data FROM urls WHERE (host, key) > (?, ?) AND held {IN_LIST}
                    ORDER BY host, key LIMIT {SCAN_ROWS}"""
        after = ("", 0)
        while rows := self._reader.execute(query, (*after, _json(causes))).fetchall():
            after = rows[-1][:2]
            yield [data for _, _, data in rows]

    async def all_domains(self) -> AsyncIterator[list[tuple[str, str]]]:
        query, after = f"SELECT name, data FROM domains WHERE name > ? ORDER BY name LIMIT {SCAN_ROWS}", ""
        while rows := self._reader.execute(query, (after,)).fetchall():
            after = rows[-1][0]
            yield rows

    async def values(self, prefix: str = "") -> dict[str, str]:
        query = "SELECT name, value FROM notes WHERE name >= ?1 AND name < ?1 || char(1114111)"
        return dict(self._reader.execute(query, (prefix,)))

    async def value(self, name: str) -> str | None:
        return self._lookup("SELECT notes.value FROM notes WHERE name = wanted.value", [name])[0]

    async def tallies(self, accounts: Collection[str] | None = None) -> Tallies:
        query = "SELECT account, name, value FROM tallies"
        if accounts is None:
            return _by_account(self._reader.execute(query))
        return _by_account(self._reader.execute(f"{query} WHERE account {IN_LIST}", (_json(accounts),)))

    async def live_workers(self) -> list[str]:
        query = "SELECT id FROM workers WHERE expires >= ?"
        return [worker for (worker,) in self._reader.execute(query, (time.time(),))]

    # Writing

    async def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def run() -> T:
            with self._writer as db:
                db.execute("BEGIN IMMEDIATE")
                return work(db)

        return await asyncio.get_running_loop().run_in_executor(self._thread, run)

    async def commit(self, batch: Batch, worker: str = "", shards: Collection[int] = ()) -> Receipt:
        tallies = ((account, *item) for account, names in batch.tallies.items() for item in names.items())
        statements = [
            (f"REPLACE INTO urls {_rows(6)}", _json(batch.urls)),
            (f"REPLACE INTO hosts {_rows(5)}", _json(batch.hosts)),
            (f"REPLACE INTO domains {_rows(2)}", _json(batch.domains)),
            (f"DELETE FROM mail WHERE id {IN_LIST}", _json(message.id for message in batch.read)),
            (f"INSERT INTO mail (shard, due, body) {_rows(3)}", _json(batch.sent)),
            (f"REPLACE INTO notes {_rows(2)}", _json(batch.values.items())),
            (
                f"INSERT INTO tallies {_rows(3)} "
                "ON CONFLICT (account, name) DO UPDATE SET value = value + excluded.value",
                _json(tallies),
            ),
        ]
        leased = _json(shards)

        def write(db: sqlite3.Connection) -> None:
            query = f"SELECT count(*) FROM leases WHERE worker = ? AND shard {IN_LIST}"
            if db.execute(query, (worker, leased)).fetchone()[0] != len(shards):
                raise Fenced("its lease has run out")
            for statement, rows in statements:
                if rows != "[]":
                    db.execute(statement, (rows,))

        await self._transact(write)
        totals = await self.tallies({"", *batch.tallies})
        query = "SELECT EXISTS (SELECT 1 FROM hosts WHERE rank IS NOT NULL), (SELECT min(due) FROM mail)"
        has_hosts, next_message = self._reader.execute(query).fetchone()
        return Receipt(totals, bool(has_hosts) or next_message is not None, next_message)

    async def lease(
        self,
        worker: str,
        seconds: float,
        release: Collection[int] = (),
        period: int | None = None,
        expected: int = 1,
    ) -> Leases:
        def renew(db: sqlite3.Connection) -> Leases:
            now = time.time()
            db.execute("REPLACE INTO workers VALUES (?, ?, ?)", (worker, now + seconds, period))
            db.execute("DELETE FROM workers WHERE expires < ?", (now,))
            db.execute(
                f"UPDATE leases SET worker = '' WHERE worker = ? AND shard {IN_LIST}",
                (worker, _json(release)),
            )
            query = """SELECT (SELECT json_group_array(id) FROM workers), (SELECT min(period) FROM workers),
                              (SELECT json_group_array(json_array(shard, worker)) FROM leases)"""
            live, lowest, table = db.execute(query).fetchone()
            owners = dict(orjson.loads(table))
            leases = divide(worker, orjson.loads(live), owners, lowest, expected)
            gained = [(shard, worker) for shard in leases.owned if owners.get(shard) != worker]
            db.execute(f"REPLACE INTO leases {_rows(2)}", (_json(gained),))
            return leases

        return await self._transact(renew)

    async def dismiss(self, workers: Collection[str]) -> None:
        def remove(db: sqlite3.Connection) -> None:
            db.execute(f"DELETE FROM workers WHERE id {IN_LIST}", (_json(workers),))
            db.execute(f"UPDATE leases SET worker = '' WHERE worker {IN_LIST}", (_json(workers),))

        await self._transact(remove)

    async def attend(self, member: str, note: str, seconds: float) -> dict[str, str]:
        def renew(db: sqlite3.Connection) -> dict[str, str]:
            now, row = time.time(), db.execute("SELECT value FROM notes WHERE name = 'present'").fetchone()
            present = {
                name: kept for name, kept in orjson.loads(row[0] if row else "{}").items() if kept[1] > now
            }
            present[member] = note, now + seconds if seconds else 0
            db.execute("REPLACE INTO notes VALUES ('present', ?)", (orjson.dumps(present).decode(),))
            return {name: text for name, (text, until) in present.items() if until > now}

        return await self._transact(renew)

    async def reserve(self, gaps: Mapping[str, float]) -> list[float]:
        """In a file of its own, which no commit keeps locked and which need not survive a crash."""
        if not self._starts:
            self._starts = _open_starts(self._path.with_name(STARTS))
        waits = []
        with self._starts as db:
            db.execute("BEGIN IMMEDIATE")
            now = time.time()
            for address, gap in gaps.items():
                due = db.execute("SELECT max(next) FROM starts WHERE address = ?", (address,)).fetchone()[0]
                start = max(due or now, now)
                db.execute("REPLACE INTO starts VALUES (?, ?)", (address, start + gap))
                waits.append(start - now)
        return waits


def _by_account(rows: Iterable[tuple[str, str, float]]) -> Tallies:
    tallies: Tallies = {}
    for account, name, value in rows:
        tallies.setdefault(account, {})[name] = value
    return tallies
