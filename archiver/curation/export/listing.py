"""Which captures are the pages of a WACZ. They go into the inventory's table `listed`."""

import sqlite3
from collections.abc import Sequence

from archiver.collection.warc.urns import PAGE_INFO, TEXT
from archiver.curation.export.selection import on_any_scheme
from archiver.web.http.sniff import declared_format

MAX_REDIRECTS = 20
_SCHEMA = """CREATE TABLE listed (
    id, url, micros, is_seed, is_route, title,
    warc, offset,  -- of the payload
    shown_warc, shown_offset,  -- of the text of its rendering
    text  -- NULL until it is read
)"""
_RENDERED_URL = f"substr(info.url, {len(PAGE_INFO) + 1})"
_WITH_SHOWN = f"""LEFT JOIN captures AS shown ON shown.id = (
    SELECT id FROM captures INDEXED BY by_url
    WHERE url = '{TEXT}' || {_RENDERED_URL} AND micros = info.micros AND chosen > 0
)"""
_PAGES = f"""INSERT INTO listed SELECT page.micros || '-' || page.id, page.url, page.micros, ?, 0,
    coalesce(nullif(info.title, ''), iif(content.url = page.url, content.title, NULL), ''),
    content.warc, content.offset, shown.warc, shown.offset, NULL
FROM captures AS page
LEFT JOIN captures AS content ON content.id = iif(page.is_revisit, page.original, page.id)
LEFT JOIN captures AS info ON info.id = (
    SELECT id FROM captures INDEXED BY by_url
    WHERE url = '{PAGE_INFO}' || page.url AND captured = page.micros AND chosen > 0
) {_WITH_SHOWN}
WHERE page.chosen > 0 AND page.call IS NULL AND (page.status BETWEEN 200 AND 299 OR page.status = 304)"""
_ROUTES = f"""INSERT INTO listed SELECT info.captured || '-' || info.id, {_RENDERED_URL}, info.captured, 0, 1,
    info.title, NULL, NULL, shown.warc, shown.offset, NULL
FROM captures AS info {_WITH_SHOWN} WHERE info.chosen > 0 AND info.url GLOB '{PAGE_INFO}*#*'"""


def list_pages(db: sqlite3.Connection, seeds: Sequence[str]) -> None:
    """The pages that the seeds lead to come first. Without `seeds`, those of all seeds do."""
    _find_entrances(db, seeds)
    db.create_function("is_html", 1, lambda mime: declared_format(mime or "") == "html")
    db.execute(_SCHEMA)
    db.execute(f"{_PAGES} AND page.url IN entrances", (True,))
    is_html = "is_html(iif(page.status = 304, content.mime, page.mime))"
    db.execute(f"{_PAGES} AND page.role = 'page' AND page.url NOT IN entrances AND {is_html}", (False,))
    db.execute(_ROUTES)


def _find_entrances(db: sqlite3.Connection, seeds: Sequence[str]) -> None:
    """The URLs that the seeds lead to, through their redirects."""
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
