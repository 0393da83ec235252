"""Every committed capture of a collection, by URL and by payload digest.

It serves deduplication and the change history. Nothing depends on it: it is a SQLite file that can be
deleted, and that `catch_up` fills again from the WARCs.
"""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice

import orjson

from archiver.collection.indexes.captures import Visit, has_payload, read_captures, stored_head
from archiver.collection.layout import Collection, is_imported
from archiver.collection.warc.reader import Record, read_records, record_at
from archiver.formats import open_database
from archiver.web.http.content import read_body
from archiver.web.http.head import Head

__all__ = ["Catalog", "Visit"]

FORMAT_VERSION = 1
NAME = "catalog.sqlite"
ROWS_AT_ONCE = 5_000

_COLUMNS = ", ".join(Visit._fields)
_IS_ORIGINAL = "is_whole AND NOT is_revisit"
_IS_GET = "NOT instr(url, '#') AND url NOT GLOB 'urn:*'"
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS visits ({_COLUMNS});
CREATE UNIQUE INDEX IF NOT EXISTS by_url ON visits (url, micros);
CREATE INDEX IF NOT EXISTS originals ON visits (digest, is_chunked, micros) WHERE {_IS_ORIGINAL};
CREATE TABLE IF NOT EXISTS warcs (name TEXT PRIMARY KEY, length INTEGER);
"""
_FROM_JSON = ", ".join(f"json_extract(value, '$[{n}]')" for n in range(len(Visit._fields)))


class Catalog:
    """`add` and `catch_up` may run in a thread beside the look-ups."""

    def __init__(self, collection: Collection) -> None:
        self._collection, self._path = collection, collection.root / NAME
        self._writing = threading.Lock()
        # What a power cut loses is read from the WARCs again.
        self._writer, self._reader = (
            open_database(
                self._path,
                FORMAT_VERSION,
                _SCHEMA,
                "PRAGMA synchronous = NORMAL",
                ". If deleted, it is rebuilt",
            )
            for _ in range(2)
        )

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    def add(self, visits: Iterable[Visit], lengths: Mapping[str, int]) -> None:
        """`lengths` says how far each WARC is now covered. One statement, so that it runs without the GIL."""
        rows = orjson.dumps(list(visits), default=tuple).decode()
        with self._writing, self._writer as db:
            db.execute("BEGIN IMMEDIATE")
            db.execute(f"INSERT OR IGNORE INTO visits SELECT {_FROM_JSON} FROM json_each(?)", (rows,))
            db.execute(
                "REPLACE INTO warcs SELECT key, value FROM json_each(?)", (orjson.dumps(lengths).decode(),)
            )

    def catch_up(self) -> None:
        """Add what the sealed WARCs have beyond it, and forget WARCs that are gone or have lost their end."""
        covered = self.forget_missing()
        for name in self._collection.sealed_warcs():
            if covered.get(name) and is_imported(name):  # it was read whole, and is never added to
                continue
            try:
                self._cover(name, covered.get(name, 0))
            except OSError:
                if not is_imported(name):  # whose disk need not be mounted
                    raise

    def forget_missing(self) -> dict[str, int]:
        """Returns how far each WARC that is still there is covered."""
        with self._writing:
            covered = dict(self._writer.execute("SELECT name, length FROM warcs"))
        # In this order, since one may be sealed meanwhile.
        for name in covered.keys() - {*self._collection.open_warcs(), *self._collection.sealed_warcs()}:
            self.forget(name)
            del covered[name]
        return covered

    def _cover(self, warc: str, covered: int) -> None:
        path = self._collection.warc_path(warc)
        if (size := path.stat().st_size) < covered:
            self.forget(warc)
            covered = 0
        if covered < size:
            with path.open("rb") as file:
                captures = read_captures(read_records(file, covered))
                while visits := [capture.visit(warc) for capture in islice(captures, ROWS_AT_ONCE)]:
                    self.add(visits, {})
            self.add((), {warc: size})

    def forget(self, warc: str) -> None:
        """The next `catch_up` reads this WARC again."""
        with self._writing, self._writer as db:
            db.execute("BEGIN IMMEDIATE")
            db.execute("DELETE FROM visits WHERE warc = ?", (warc,))
            db.execute("DELETE FROM warcs WHERE name = ?", (warc,))

    def discredit(self, visit: Visit) -> None:
        """Stop offering a capture as an original, since it cannot be read."""
        with self._writing:
            self._writer.execute("UPDATE visits SET is_whole = 0 WHERE url = ? AND micros = ?", visit[:2])

    def revisits(self) -> Iterator[Visit]:
        """Also those of POSTs and renderings."""
        return map(Visit._make, self._reader.execute(f"SELECT {_COLUMNS} FROM visits WHERE is_revisit"))

    def visits(self) -> Iterator[Visit]:
        """Those of all GETs, by URL and then by time."""
        query = f"SELECT {_COLUMNS} FROM visits WHERE {_IS_GET} ORDER BY url, micros"
        return map(Visit._make, self._reader.execute(query))

    def is_empty(self) -> bool:
        return not self._reader.execute("SELECT 1 FROM visits LIMIT 1").fetchall()

    def latest(self, url: str) -> Visit | None:
        return self._first("url = ? AND role != 'robots' ORDER BY micros DESC", url)

    def recent(self, url: str, count: int) -> list[Visit]:
        """Newest first."""
        query = f"SELECT {_COLUMNS} FROM visits WHERE url = ? ORDER BY micros DESC LIMIT ?"
        return list(map(Visit._make, self._reader.execute(query, (url, count)).fetchall()))

    def original(self, digest: str) -> Visit | None:
        """A whole response with this payload: the earliest, but one without chunks if there is one."""
        return self._first(f"digest = ? AND {_IS_ORIGINAL} ORDER BY is_chunked, micros", digest)

    def _first(self, condition: str, value: str) -> Visit | None:
        rows = self._reader.execute(
            f"SELECT {_COLUMNS} FROM visits WHERE {condition} LIMIT 1", (value,)
        ).fetchall()
        return Visit._make(rows[0]) if rows else None

    def is_stylesheet(self, url: str) -> bool:
        """Whether a page loaded it as one, though neither its URL nor its type says so."""
        visit = self.latest(url)
        if not visit or visit.content_type.startswith(("image/", "audio/", "video/", "font/", "text/css")):
            return False
        with suppress(OSError), self._collection.read_warc(visit.warc) as file:
            capture = next(read_captures(read_records(file, visit.offset)), None)
            return bool(capture and capture.metadata.get("loadedas") == "stylesheet")
        return False

    def read(self, visit: Visit, *, always: bool = False) -> tuple[Head, bytes] | None:
        """A capture's head and decoded body, as `read_body` gives it; for a revisit, those of its original.

        None if that cannot be read here.
        """
        stored = self.original(visit.digest) if visit.is_revisit else visit
        if stored is None:
            return None
        with suppress(OSError), self._record(stored) as record:
            if record:
                head = stored_head(record.block)
                if visit.is_revisit and visit.content_type:  # the original may be another URL's
                    head = replace(head, fields=head.fields | {"content-type": [visit.content_type]})
                return head, read_body(head, record.block, always=always).data
        return None

    def is_sound(self, original: Visit) -> bool:
        """Whether its record can be read, and still has the payload that its digest stands for."""
        with suppress(OSError), self._record(original) as record:
            return bool(record and has_payload(record, original.digest))
        return False

    @contextmanager
    def _record(self, visit: Visit) -> Iterator[Record | None]:
        with self._collection.read_warc(visit.warc) as file:
            record = record_at(file, visit.offset)
            yield record if record and record.micros == visit.micros else None
