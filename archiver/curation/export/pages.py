"""The page lists of a WACZ."""

import sqlite3
from collections.abc import Iterator, Sequence

import orjson

from archiver.collection.times import iso_date
from archiver.curation.export.inventory import Inventory
from archiver.curation.export.selection import on_any_scheme
from archiver.web.extract import extract_links
from archiver.web.http.content import read_body
from archiver.web.http.sniff import declared_format

MAX_REDIRECTS = 20
MAX_TITLE = 500
_SHOWN = "chosen > 0 AND (status BETWEEN 200 AND 299 OR status = 304)"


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


def _page(inventory: Inventory, row: sqlite3.Row) -> dict[str, object]:
    title = ""
    if (original := inventory.original_of(row)) and declared_format(original["mime"]) == "html":
        with inventory.read(original) as capture:
            body = read_body(capture.head, capture.response.block).data
            title = extract_links(row["url"], capture.head, body, context=True).title[:MAX_TITLE]
    time = iso_date(row["micros"])[:-4] + "Z"
    return {"id": f"{row['micros']}-{row['id']}", "url": row["url"], "ts": time, "title": title or row["url"]}


def _line(entry: dict[str, object]) -> bytes:
    return orjson.dumps(entry) + b"\n"
