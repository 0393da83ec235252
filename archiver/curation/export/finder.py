"""Finds the captures of some seeds in the catalog, so that their export need not read whole WARCs."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from archiver.collection.indexes.catalog import FORMAT_VERSION, NAME
from archiver.collection.layout import IMPORTED, Collection
from archiver.collection.warc.urns import PAGE_INFO, is_rendering, page_of
from archiver.curation.export.extracts import COPY_SIZE
from archiver.curation.export.needs import Place
from archiver.curation.replay.keys import CALL
from archiver.errors import ArchiverError
from archiver.policies.seed_index import spelling_of

_IS_GIVEN = "seed IN (SELECT value FROM json_each(:seeds)) OR url IN (SELECT value FROM json_each(:seeds))"


def folder_of(seed: str) -> str:
    """How the spelling of a URL starts if it is in the scope that a seed has by default."""
    return spelling_of(seed).partition("?")[0].rpartition("/")[0] + "/"


class Finder:
    """It may find more than was asked for. A catalog that is missing or behind only costs time."""

    def __init__(self, collection: Collection, seeds: Sequence[str] = ()) -> None:
        self._collection, self._path = collection, collection.root / NAME
        self._db: sqlite3.Connection | None = None
        self._seeds = seeds
        self.totals: dict[str, int] = {}  # the captures in each WARC that is best read in part
        with suppress(sqlite3.DatabaseError):
            if seeds:
                # A read-only connection would leave SQLite's side files in the collection.
                self._db = sqlite3.connect(f"{self._path.absolute().as_uri()}?mode=rw", uri=True)
                self._db.executescript("PRAGMA query_only = ON; BEGIN;")
                if self._db.execute("PRAGMA user_version").fetchone()[0] == FORMAT_VERSION:
                    self.totals = self._survey(self._db)

    def of_seeds(self) -> Iterator[tuple[Place, str]]:
        """Each place comes with its URL."""
        yield from self._find(_IS_GIVEN, seeds=json.dumps(self._seeds))
        for seed in self._seeds if any(self._collection.imports.glob("*.sqlite")) else ():
            yield from self._find(f"instr(warc, '{IMPORTED}') AND instr(url, :part)", part=folder_of(seed))

    def of_urls(self, urls: Iterable[str]) -> Iterator[tuple[Place, str]]:
        """As a reader looks them up. The catalog names a POST by its target and a fragment."""
        for url in urls:
            yield from self._find("url = :url", url=url)
            if CALL in url:
                yield from self._find("url > :to || '#' AND url < :to || '$'", to=url[: url.index(CALL) - 1])

    def with_page_infos(self, found: Iterable[tuple[Place, str]]) -> Iterator[Place]:
        """Only its page info tells whether a rendering shows something that is taken down."""
        for place, url in found:
            yield place
            if is_rendering(url):
                yield from (info for info, _ in self._find("url = :url", url=PAGE_INFO + page_of(url)))

    def close(self) -> None:
        if self._db:
            self._db.close()

    def _find(self, condition: str, **values: str) -> Iterator[tuple[Place, str]]:
        query = f"SELECT warc, offset, url FROM visits WHERE {condition}"
        try:
            for warc, offset, url in self._db.execute(query, values) if self._db else ():
                yield (warc, offset), url
        except sqlite3.DatabaseError as error:
            raise ArchiverError(f"cannot read {self._path}: {error}. If deleted, it is rebuilt") from error

    def _survey(self, db: sqlite3.Connection) -> dict[str, int]:
        lengths = dict(db.execute("SELECT name, length FROM warcs"))
        totals = db.execute("SELECT warc, count(*) FROM visits GROUP BY warc").fetchall()
        asked = Counter(warc for (warc, _), _ in self.of_seeds())
        return {
            warc: total
            for warc, total in totals
            if 2 * asked[warc] < total and self._is_covered(warc, lengths.get(warc), total)
        }

    def _is_covered(self, warc: str, length: int | None, total: int) -> bool:
        """The catalog lists only once a capture that two WARCs hold, so the index has to agree."""
        collection = self._collection
        with suppress(OSError), collection.index_path(warc).open("rb") as index:
            if (
                collection.checksum_path(warc).exists()
                and collection.warc_path(warc).stat().st_size == length
            ):
                return total == sum(data.count(b"\n") for data in iter(partial(index.read, COPY_SIZE), b""))
        return False
