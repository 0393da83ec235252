"""The page lists of a WACZ, with as much text as its reader will search."""

import sqlite3
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

import orjson

from archiver.collection.times import iso_date
from archiver.curation.export.inventory import Inventory
from archiver.curation.export.listing import list_pages
from archiver.curation.export.titles import MAX_TITLE
from archiver.curation.export.words import MAX_TEXT, Page, read_words

PAGES_AT_ONCE = 100
# ReplayWeb.page reads no more of the deflated list, so the texts are cut until every page is within that.
SEARCHED_BYTES = 1 << 20
TEXT_LENGTHS = [int(MAX_TEXT * 0.7**step) for step in range(20)]


def page_lists(inventory: Inventory, seeds: Sequence[str]) -> tuple[Iterator[bytes], Iterator[bytes]]:
    """The seeds, and all pages. ReplayWeb.page searches only the second list, so it has the seeds too."""
    db = inventory.db
    list_pages(db, seeds)
    # The most that is left for texts: where the URL stands in for an unread title, it costs next to nothing.
    room = SEARCHED_BYTES - _Deflated().add(_entries(db, 0))
    bare, shortest, taken = _Deflated(), _Deflated(), 0  # of the pages that were read

    def calls() -> Iterator[tuple[list[tuple[int, Page]]]]:
        """Once even the shortest texts are too much, only the seeds and pages without a title are read."""
        query = """SELECT rowid, * FROM listed
            WHERE rowid > ? AND (? OR is_seed OR is_route OR title = '') LIMIT ?"""
        last = 0
        while rows := db.execute(query, (last, taken < room, PAGES_AT_ONCE)).fetchall():
            last = rows[-1]["rowid"]
            yield ([(row["rowid"], _page(inventory, row)) for row in rows],)

    for words in inventory.cores.map(read_words, calls()):
        is_kept = f"{int(taken < room)} OR is_seed"
        db.executemany(f"UPDATE listed SET title = ?, text = iif({is_kept}, ?, '') WHERE rowid = ?", words)
        if taken < room:
            these = f"rowid BETWEEN {words[0][-1]} AND {words[-1][-1]}"
            taken = shortest.add(_entries(db, TEXT_LENGTHS[-1], these)) - bare.add(_entries(db, 0, these))
    length = _longest_that_fits(db) if taken < room else 0
    return _lines(db, "pages", TEXT_LENGTHS[0]), _lines(db, "extra-pages", length)


def _page(inventory: Inventory, row: sqlite3.Row) -> Page:
    places = (row["warc"], row["offset"]), (row["shown_warc"], row["shown_offset"])
    payload, shown = ((inventory.path(warc), offset) if warc else None for warc, offset in places)
    return Page(row["url"], row["title"], row["is_route"], payload, shown)


class _Deflated:
    """Takes lines for as long as they are within what is searched."""

    def __init__(self) -> None:
        self._deflater, self._size = zlib.compressobj(), 0

    def add(self, lines: Iterable[bytes]) -> int:
        """Returns the size that the list has if it ends here."""
        for line in takewhile(lambda _: self._size <= SEARCHED_BYTES, lines):
            self._size += len(self._deflater.compress(line))
        return self._size + len(self._deflater.copy().flush())


def _longest_that_fits(db: sqlite3.Connection) -> int:
    def fits(length: int) -> bool:
        return _Deflated().add(_lines(db, "extra-pages", length)) <= SEARCHED_BYTES

    step = 0 if fits(TEXT_LENGTHS[0]) else bisect_left(TEXT_LENGTHS, True, lo=1, key=fits)
    return [*TEXT_LENGTHS, 0][step]


def _lines(db: sqlite3.Connection, name: str, length: int) -> Iterator[bytes]:
    title = "Seeds" if name == "pages" else "All pages"
    yield _line({"format": "json-pages-1.0", "id": name, "title": title, "hasText": length > 0})
    yield from _entries(db, length, "is_seed" if name == "pages" else "1")


def _entries(db: sqlite3.Connection, length: int, condition: str = "1") -> Iterator[bytes]:
    query = f"SELECT id, url, micros, title, text, is_seed FROM listed WHERE {condition}"
    for name, url, micros, title, text, is_seed in db.execute(query):
        entry = {"id": name, "url": url, "ts": iso_date(micros)[:-4] + "Z", "title": title[:MAX_TITLE] or url}
        if text and length:
            entry["text"] = text[:length]
        yield _line(entry | {"seed": True} if is_seed else entry)


def _line(entry: dict[str, object]) -> bytes:
    return orjson.dumps(entry) + b"\n"
