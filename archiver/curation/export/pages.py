"""The page lists of a WACZ."""

import sqlite3
from collections.abc import Iterator, Sequence

import orjson

from archiver.collection.times import iso_date
from archiver.collection.warc.urns import PAGE_INFO, page_of
from archiver.curation.export.inventory import Inventory
from archiver.curation.export.selection import on_any_scheme
from archiver.web.extract import extract_links
from archiver.web.http.content import read_body
from archiver.web.http.sniff import declared_format

MAX_REDIRECTS = 20
MAX_TITLE = 500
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


def seed_pages(inventory: Inventory) -> Iterator[bytes]:
    yield _line({"format": "json-pages-1.0", "id": "pages", "title": "Seeds"})
    for row in inventory.db.execute(f"SELECT * FROM captures WHERE {_SHOWN} AND url IN entrances"):
        yield _line(_page(inventory, row) | {"seed": True})


def other_pages(inventory: Inventory) -> Iterator[bytes]:
    yield _line({"format": "json-pages-1.0", "id": "extra-pages", "title": "Other pages"})
    query = f"SELECT * FROM captures WHERE {_SHOWN} AND role = 'page' AND url NOT IN entrances"
    for row in inventory.db.execute(query):
        described = inventory.original_of(row) if row["status"] == 304 else row
        if described and declared_format(described["mime"]) == "html":
            yield _line(_page(inventory, row))
    for row in inventory.db.execute(f"SELECT * FROM captures WHERE chosen > 0 AND url GLOB '{PAGE_INFO}*#*'"):
        yield _line(_entry(row, page_of(row["url"]), row["captured"], row["title"]))


def _page(inventory: Inventory, row: sqlite3.Row) -> dict[str, object]:
    query = "SELECT title FROM captures INDEXED BY by_url WHERE url = ? AND captured = ? AND chosen > 0"
    rendered = inventory.db.execute(query, (PAGE_INFO + row["url"], row["micros"])).fetchone()
    title = rendered["title"] if rendered else ""
    if not title and (original := inventory.original_of(row)) and declared_format(original["mime"]) == "html":
        with inventory.read(original) as capture:
            body = read_body(capture.head, capture.response.block).data
            title = extract_links(row["url"], capture.head, body, context=True).title
    return _entry(row, row["url"], row["micros"], title)


def _entry(row: sqlite3.Row, url: str, micros: int, title: str) -> dict[str, object]:
    time = iso_date(micros)[:-4] + "Z"
    return {"id": f"{micros}-{row['id']}", "url": url, "ts": time, "title": title[:MAX_TITLE] or url}


def _line(entry: dict[str, object]) -> bytes:
    return orjson.dumps(entry) + b"\n"
