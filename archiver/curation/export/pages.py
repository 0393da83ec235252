"""The page lists of a WACZ."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence

import orjson

from archiver.analysis.text.documents import Document, may_hold_text, rendered_document, words_of
from archiver.collection.times import iso_date
from archiver.collection.warc.urns import PAGE_INFO, TEXT, page_of
from archiver.curation.export.inventory import Inventory
from archiver.curation.export.selection import on_any_scheme
from archiver.web.http.content import read_body
from archiver.web.http.head import Head
from archiver.web.http.sniff import declared_format

MAX_REDIRECTS = 20
MAX_TITLE = 500
# ReplayWeb.page reads no more of the deflated list, so the texts are cut until every page is within that.
SEARCHED_BYTES = 1 << 20
TEXT_LENGTHS = [int(128_000 * 0.7**step) for step in range(20)]
_NO_HEAD = Head(200, {})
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
    for entry in _entries(inventory):
        db.execute("INSERT INTO listed VALUES (?, ?, ?, ?, ?, ?)", entry)
    length = next((length for length in TEXT_LENGTHS if _fits(_lines(db, "extra-pages", length))), 0)
    return _lines(db, "pages", TEXT_LENGTHS[0]), _lines(db, "extra-pages", length)


def _lines(db: sqlite3.Connection, name: str, length: int) -> Iterator[bytes]:
    title, condition = ("Seeds", "is_seed") if name == "pages" else ("All pages", "1")
    yield _line({"format": "json-pages-1.0", "id": name, "title": title, "hasText": length > 0})
    for row in db.execute(f"SELECT * FROM listed WHERE {condition}"):
        entry = {key: row[key] for key in ("id", "url", "ts", "title")}
        if text := row["text"][:length]:
            entry["text"] = text
        yield _line(entry | {"seed": True} if row["is_seed"] else entry)


def _fits(lines: Iterable[bytes]) -> bool:
    deflater, size = zlib.compressobj(), 0
    for line in lines:
        if (size := size + len(deflater.compress(line))) > SEARCHED_BYTES:
            return False
    return size + len(deflater.flush()) <= SEARCHED_BYTES


def _entries(inventory: Inventory) -> Iterator[tuple[object, ...]]:
    db = inventory.db
    for row in db.execute(f"SELECT * FROM captures WHERE {_SHOWN} AND url IN entrances"):
        yield *_page(inventory, row), True
    for row in db.execute(
        f"SELECT * FROM captures WHERE {_SHOWN} AND role = 'page' AND url NOT IN entrances"
    ):
        described = inventory.original_of(row) if row["status"] == 304 else row
        if described and declared_format(described["mime"]) == "html":
            yield *_page(inventory, row), False
    for row in db.execute(f"SELECT * FROM captures WHERE chosen > 0 AND url GLOB '{PAGE_INFO}*#*'"):
        document = rendered_document(_NO_HEAD, b"", row["title"], _shown(inventory, row), ())
        yield *_entry(row, page_of(row["url"]), row["captured"], document), False


def _page(inventory: Inventory, row: sqlite3.Row) -> tuple[str, ...]:
    head, body = _NO_HEAD, b""
    if original := inventory.original_of(row):
        with inventory.read(original) as capture:
            if may_hold_text(head := capture.head):
                body = read_body(head, capture.response.block).data
    query = "SELECT * FROM captures INDEXED BY by_url WHERE url = ? AND captured = ? AND chosen > 0"
    info = inventory.db.execute(query, (PAGE_INFO + row["url"], row["micros"])).fetchone()
    if info and (shown := _shown(inventory, info)).strip():
        document = rendered_document(head, body, info["title"], shown, ())
    else:
        document = words_of(head, body, row["url"])
    if info and info["title"]:
        document = document._replace(title=info["title"])
    return _entry(row, row["url"], row["micros"], document)


def _shown(inventory: Inventory, info: sqlite3.Row) -> str:
    """The text of the rendering that has this page info."""
    query = "SELECT * FROM captures INDEXED BY by_url WHERE url = ? AND micros = ? AND chosen > 0"
    if not (row := inventory.db.execute(query, (TEXT + page_of(info["url"]), info["micros"])).fetchone()):
        return ""
    with inventory.read(row) as capture:
        capture.response.block.seek(0)
        return capture.response.block.read().decode(errors="replace")


def _entry(row: sqlite3.Row, url: str, micros: int, document: Document) -> tuple[str, ...]:
    time = iso_date(micros)[:-4] + "Z"
    return (
        f"{micros}-{row['id']}",
        url,
        time,
        document.title[:MAX_TITLE] or url,
        document.text[: TEXT_LENGTHS[0]],
    )


def _line(entry: dict[str, object]) -> bytes:
    return orjson.dumps(entry) + b"\n"
