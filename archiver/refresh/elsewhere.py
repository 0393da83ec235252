"""The visits of all machines together. Each machine has its own captures, and only hears of the others'."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from archiver.collection.indexes.catalog import Catalog, Visit
from archiver.collection.layout import Collection
from archiver.refresh.state import RefreshState

ROWS_AT_ONCE = 5_000
_IDENTITY = attrgetter("url", "micros")


class Extent(NamedTuple):
    """What is known of a WARC, which is always its first so many captures."""

    last_offset: int
    fetches: int


class WholeCatalog(Catalog):
    """For planning. A capture that lies elsewhere cannot be read, and is never an `original`."""

    def __init__(self, collection: Collection) -> None:
        super().__init__(collection)
        self._state = RefreshState(collection)
        self._db = self._state.db

    def close(self) -> None:
        self._state.close()
        super().close()

    def visits(self) -> Iterator[Visit]:
        query = "SELECT * FROM elsewhere WHERE NOT instr(url, '#') ORDER BY url, micros"
        both = heapq.merge(super().visits(), map(Visit._make, self._db.execute(query)), key=_IDENTITY)
        return (next(same) for _, same in groupby(both, _IDENTITY))

    def latest(self, url: str) -> Visit | None:
        query = "SELECT * FROM elsewhere WHERE url = ? AND role != 'robots' ORDER BY micros DESC LIMIT 1"
        both = (self.latest_here(url), *map(Visit._make, self._db.execute(query, (url,)).fetchall()))
        return max(filter(None, both), key=_IDENTITY, default=None)

    def latest_here(self, url: str) -> Visit | None:
        return super().latest(url)

    def is_stylesheet(self, url: str) -> bool:
        return bool(self._state.get(stylesheet_fact(url))) or super().is_stylesheet(url)

    def has_others(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM elsewhere LIMIT 1").fetchall())

    def add_elsewhere(self, visits: Iterable[Visit]) -> None:
        here = {name for (name,) in self._reader.execute("SELECT name FROM warcs")}
        with self._state.transaction() as db:
            db.executemany(
                f"INSERT OR IGNORE INTO elsewhere VALUES ({', '.join('?' * len(Visit._fields))})",
                (visit for visit in visits if visit.warc not in here),
            )

    def extents(self) -> dict[str, Extent]:
        query = "SELECT warc, max(offset), count(*) FROM {} WHERE url NOT GLOB 'urn:*' GROUP BY warc"
        rows = (*self._db.execute(query.format("elsewhere")), *self._reader.execute(query.format("visits")))
        return {warc: Extent(*extent) for warc, *extent in rows}

    def added_after(self, row: int, is_elsewhere: bool) -> Iterator[tuple[int, Visit]]:
        """Fetches with their row numbers, in the order in which they became known."""
        db, table = (self._db, "elsewhere") if is_elsewhere else (self._reader, "visits")
        query = f"SELECT rowid, * FROM {table} WHERE rowid > ? AND url NOT GLOB 'urn:*' ORDER BY 1 LIMIT ?"
        while rows := db.execute(query, (row, ROWS_AT_ONCE)).fetchall():
            for row, *fields in rows:
                yield row, Visit(*fields)


def stylesheet_fact(url: str) -> str:
    return f"stylesheet/{url}"
