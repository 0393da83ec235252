"""The page lists of a WACZ."""

import sqlite3
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile

import orjson

from archiver.collection.warc.urns import PAGE_INFO, TEXT, page_of
from archiver.curation.export.inventory import Inventory
from archiver.curation.export.selection import on_any_scheme
from archiver.curation.export.words import MAX_TEXT, Entry, Page, Place, entries_of, entry_of
from archiver.web.http.sniff import declared_format

MAX_REDIRECTS = 20
PAGES_AT_ONCE = 100
# ReplayWeb.page reads no more of the deflated list, so the texts are cut until every page is within that.
SEARCHED_BYTES = 1 << 20
TEXT_LENGTHS = [int(MAX_TEXT * 0.7**step) for step in range(20)]
_SHOWN = "chosen > 0 AND call IS NULL AND (status BETWEEN 200 AND 299 OR status = 304)"


def find_seed_pages(inventory: Inventory, seeds: Sequence[str]) -> None:
    """Lists the URLs that the seeds lead to, through their redirects. Without `seeds`, those of all."""
    db = inventory.db
    db.execute("CREATE TABLE entrances (url PRIMARY KEY) WITHOUT ROWID")
    named = seeds or (row[0] for row in db.execute("SELECT DISTINCT seed FROM captures WHERE chosen > 0"))
    urls = (url for seed in named if seed for url in on_any_scheme(seed))
    db.executemany("INSERT OR IGNORE INTO entrances VALUES (?)", ((url,) for url in urls))
    for _ in range(MAX_REDIRECTS):
        if not db.execute(
            "INSERT OR IGNORE INTO entrances SELECT location FROM captures "
            "WHERE chosen > 0 AND location IS NOT NULL AND url IN entrances"
        ).rowcount:
            break


def page_lists(inventory: Inventory) -> tuple[Iterator[bytes], Iterator[bytes]]:
    """The seeds, and all pages. ReplayWeb.page searches only the second list, so it has the seeds too."""
    db = inventory.db
    db.execute("CREATE TABLE listed (id, url, ts, title, text, is_seed)")
    bare = (_entry_line(entry_of(page, "", ""), 0) for page in _pages(inventory))
    may_fit, shortest = _Deflated(bare).has_room, _Deflated([_header("extra-pages", TEXT_LENGTHS[-1])])

    def calls() -> Iterator[tuple[list[Page], bool]]:
        """Once even the shortest texts are too much, the other pages need only their titles."""
        pages = _pages(inventory)
        while some := list(islice(pages, PAGES_AT_ONCE)):
            yield some, may_fit and shortest.has_room

    for entries in inventory.cores.map(entries_of, calls()):
        db.executemany("INSERT INTO listed VALUES (?, ?, ?, ?, ?, ?)", entries)
        shortest.add(_entry_line(entry, TEXT_LENGTHS[-1]) for entry in entries)
    length = _longest_that_fits(db) if may_fit and shortest.has_room else 0
    return _lines(db, "pages", TEXT_LENGTHS[0]), _lines(db, "extra-pages", length)


class _Deflated:
    """Takes lines for as long as they are within what is searched."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        self._deflater, self._size = zlib.compressobj(), 0
        self.add(lines)

    def add(self, lines: Iterable[bytes]) -> None:
        for line in takewhile(lambda _: self.has_room, lines):
            self._size += len(self._deflater.compress(line))

    @property
    def has_room(self) -> bool:
        return self._size <= SEARCHED_BYTES

    def fits(self) -> bool:
        return self._size + len(self._deflater.flush()) <= SEARCHED_BYTES


def _longest_that_fits(db: sqlite3.Connection) -> int:
    def fits(length: int) -> bool:
        return _Deflated(_lines(db, "extra-pages", length)).fits()

    step = 0 if fits(TEXT_LENGTHS[0]) else bisect_left(TEXT_LENGTHS, True, lo=1, key=fits)
    return [*TEXT_LENGTHS, 0][step]


def _lines(db: sqlite3.Connection, name: str, length: int) -> Iterator[bytes]:
    yield _header(name, length)
    for row in db.execute(f"SELECT * FROM listed WHERE {'is_seed' if name == 'pages' else '1'}"):
        yield _entry_line(Entry(*row), length)


def _header(name: str, length: int) -> bytes:
    title = "Seeds" if name == "pages" else "All pages"
    return _line({"format": "json-pages-1.0", "id": name, "title": title, "hasText": length > 0})


def _entry_line(entry: Entry, length: int) -> bytes:
    fields: dict[str, object] = {"id": entry.id, "url": entry.url, "ts": entry.ts, "title": entry.title}
    if text := entry.text[:length]:
        fields["text"] = text
    return _line(fields | {"seed": True} if entry.is_seed else fields)


def _pages(inventory: Inventory) -> Iterator[Page]:
    db = inventory.db
    for row in db.execute(f"SELECT * FROM captures WHERE {_SHOWN} AND url IN entrances"):
        yield _page(inventory, row, is_seed=True)
    for row in db.execute(
        f"SELECT * FROM captures WHERE {_SHOWN} AND role = 'page' AND url NOT IN entrances"
    ):
        described = inventory.original_of(row) if row["status"] == 304 else row
        if described and declared_format(described["mime"]) == "html":
            yield _page(inventory, row, is_seed=False)
    for row in db.execute(f"SELECT * FROM captures WHERE chosen > 0 AND url GLOB '{PAGE_INFO}*#*'"):
        route = Page(f"{row['captured']}-{row['id']}", page_of(row["url"]), row["captured"], False)
        yield route._replace(shown=_shown(inventory, row), title=row["title"], is_route=True)


def _page(inventory: Inventory, row: sqlite3.Row, is_seed: bool) -> Page:
    payload = _place(inventory, inventory.original_of(row))
    page = Page(f"{row['micros']}-{row['id']}", row["url"], row["micros"], is_seed, payload)
    query = "SELECT * FROM captures INDEXED BY by_url WHERE url = ? AND captured = ? AND chosen > 0"
    info = inventory.db.execute(query, (PAGE_INFO + row["url"], row["micros"])).fetchone()
    return page._replace(shown=_shown(inventory, info), title=info["title"]) if info else page


def _shown(inventory: Inventory, info: sqlite3.Row) -> Place | None:
    """The text of the rendering that has this page info."""
    query = "SELECT * FROM captures INDEXED BY by_url WHERE url = ? AND micros = ? AND chosen > 0"
    row = inventory.db.execute(query, (TEXT + page_of(info["url"]), info["micros"])).fetchone()
    return _place(inventory, row)


def _place(inventory: Inventory, row: sqlite3.Row | None) -> Place | None:
    return (inventory.path(row["warc"]), row["offset"]) if row else None


def _line(entry: dict[str, object]) -> bytes:
    return orjson.dumps(entry) + b"\n"
