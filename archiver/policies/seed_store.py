"""The seeds of a long list, in a temporary database. Only those in use are kept in memory."""

import json
import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import fields
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, Generic, TypeVar

from archiver.seeds import Exclusions, Seed
from archiver.seeds.seed import Extent, set_fields, stored_seed

CACHED = 10_000  # answers of each kind
ROWS_AT_ONCE = 5_000

_T = TypeVar("_T")
_SCHEMA = """
CREATE TABLE seeds (page TEXT, url TEXT, extent, line, bare, options, UNIQUE (page, url));
CREATE TABLE covers (name TEXT, number, url, PRIMARY KEY (name, number)) WITHOUT ROWID;
"""
_ADD = """INSERT INTO seeds VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
SET (extent, line, bare, options) = (excluded.extent, excluded.line, excluded.bare, excluded.options)"""
_AT_SITE = "FROM {0} WHERE {1} >= ?1 AND {1} < rtrim(?1, '/') || '0'"  # "0" comes right after "/"
_COVERS, _PAGES = _AT_SITE.format("covers", "name"), _AT_SITE.format("seeds", "page")
_options_of = attrgetter(*(field.name for field in fields(Seed) if field.name not in ("url", "line", "bare")))
_NO_OPTIONS = _options_of(Seed(""))


def spelling_of(url: str) -> str:
    """A URL without what scope ignores: its scheme and "www."."""
    return url[url.index("//") + 2 :].removeprefix("www.")


class Lookup(Generic[_T]):
    """Answers as a dict does."""

    def __init__(self, find: Callable[[str], _T | None]) -> None:
        self.find = lru_cache(CACHED)(find)

    def get(self, key: str, default: Any = None) -> Any:
        return default if (found := self.find(key)) is None else found

    def __getitem__(self, key: str) -> _T:
        if (found := self.find(key)) is None:
            raise KeyError(key)
        return found

    def __contains__(self, key: str) -> bool:
        return self.find(key) is not None


class SeedStore:
    """Has the tables of a `SeedIndex`."""

    def __init__(self, saved: Path | None = None) -> None:
        """It works on a copy of what was `saved`, which other processes read too."""
        self._db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.executescript("PRAGMA cache_size = -16000; PRAGMA journal_mode = OFF")
        if saved:
            with closing(sqlite3.connect(f"{saved.absolute().as_uri()}?immutable=1", uri=True)) as source:
                source.backup(self._db)
        else:
            self._db.executescript(_SCHEMA)
        self._lock = threading.Lock()  # the web app's threads share an index
        self._new_seeds: list[tuple[object, ...]] = []
        self._new_covers: list[tuple[str, int, str]] = []
        self._is_read = False
        self._covers: int = self._value("SELECT count(*) FROM covers")
        self.seeds = Lookup(self._seed)
        self.extents: Lookup[Extent] = Lookup(lambda url: self._of_seed("extent", url)[0])
        self.exclusions = Lookup(self._exclusions)
        self.pages = Lookup(self._at_page)
        self.covers = Lookup(lambda name: self._urls("covers WHERE name = ? ORDER BY number", name))
        self.longest_prefix: Lookup[int] = self._values(f"SELECT max(length(name)) {_COVERS}")
        self.whole_sites: Lookup[str] = self._values(f"SELECT url, min(number) {_COVERS}")
        self._longest_page: Lookup[int] = self._values(f"SELECT max(length(page)) {_PAGES}")

    def add(self, seed: Seed, extent: Extent, cover: str = "") -> None:
        options = None if _options_of(seed) == _NO_OPTIONS else json.dumps(set_fields(seed))
        self._new_seeds.append((spelling_of(seed.url), seed.url, extent, seed.line, seed.bare, options))
        if cover:
            self.add_cover(cover, seed.url)
        if self._is_read:
            self._is_read = False
            for table in vars(self).values():
                if isinstance(table, Lookup):
                    table.find.cache_clear()
        if len(self._new_seeds) >= ROWS_AT_ONCE:
            self._flush()

    def add_cover(self, name: str, url: str) -> None:
        self._new_covers.append((name, self._covers, url))
        self._covers += 1

    def urls(self) -> Iterator[str]:
        """In the order in which they were added."""
        query, last = f"SELECT url, rowid FROM seeds WHERE rowid > ? ORDER BY rowid LIMIT {ROWS_AT_ONCE}", 0
        while rows := self._rows(query, last):
            last = rows[-1][1]
            yield from (url for url, _ in rows)

    def count(self) -> int:
        return int(self._value("SELECT max(rowid) FROM seeds") or 0)

    def save(self, path: Path) -> None:
        self._flush()
        with closing(sqlite3.connect(path)) as copy:
            self._db.backup(copy)

    def _seed(self, url: str) -> Seed | None:
        line, bare, options = self._of_seed("line, bare, options", url)
        if options:
            return stored_seed(json.loads(options))
        return None if line is None else Seed(url, line, bool(bare))

    def _exclusions(self, url: str) -> Exclusions | None:
        return Exclusions(seed.exclude) if (seed := self.seeds.find(url)) and seed.exclude else None

    def _of_seed(self, columns: str, url: str) -> Any:
        query = f"SELECT {columns} FROM seeds WHERE page = ? AND url = ?"
        return next(iter(self._rows(query, spelling_of(url) if "//" in url else "", url)), (None,) * 3)

    def _at_page(self, spelling: str) -> list[str] | None:
        """Most links are longer than any seed of their site, which spares a query for each."""
        if len(spelling) > self._longest_page.get(spelling[: spelling.index("/") + 1], 0):
            return None
        return self._urls("seeds WHERE page = ? ORDER BY rowid", spelling)

    def _urls(self, source: str, key: str) -> list[str] | None:
        return [url for (url,) in self._rows(f"SELECT url FROM {source}", key)] or None

    def _values(self, query: str) -> Lookup[Any]:
        return Lookup(lambda key: self._value(query, key))

    def _value(self, query: str, *values: object) -> Any:
        return self._rows(query, *values)[0][0]

    def _rows(self, query: str, *values: object) -> list[Any]:
        if self._new_seeds or self._new_covers:
            self._flush()
        with self._lock:
            self._is_read = True
            return self._db.execute(query, values).fetchall()

    def _flush(self) -> None:
        with self._lock:
            self._db.executemany(_ADD, self._new_seeds)
            self._db.executemany("INSERT INTO covers VALUES (?, ?, ?)", self._new_covers)
            self._db.commit()
            self._new_seeds, self._new_covers = [], []
