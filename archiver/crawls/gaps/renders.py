"""The renders that a harvest and its patches still owe."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from archiver.crawls.folder import LOG
from archiver.crawls.log import read_renders
from archiver.frontier import reasons
from archiver.frontier import render_notes as notes

_OWED = {f"render/{name}" for name in (notes.FAILED, notes.NO_BROWSER, notes.CUT, notes.NO_DATA)}
_SCHEMA = "CREATE TABLE renders (url PRIMARY KEY, path, via, seed, why, template, reason, is_done, is_owed)"
# Pages that were passed over still wait, if no sample of their template was ever rendered.
_QUERY = """SELECT url, path, via, seed, why, template, reason FROM renders
WHERE is_owed OR (reason = ? AND (seed, template) IN (
    SELECT seed, template FROM renders GROUP BY 1, 2 HAVING max(is_owed) AND NOT max(is_done)
)) ORDER BY is_owed"""


class OwedRender(NamedTuple):
    url: str  # the page's, with "#" or its route
    path: str
    via: str
    seed: str
    why: str
    template: str
    reason: str


def owed_renders(crawls: Sequence[Path], pages: Iterator[str]) -> Iterator[OwedRender]:
    """`pages` are owed whatever became of their renders. Those that were passed over come first."""
    with closing(sqlite3.connect("")) as db:
        db.execute(_SCHEMA)
        for crawl in crawls:
            db.executemany(
                f"REPLACE INTO renders VALUES ({', '.join('?' * 9)})", map(_row, read_renders(crawl / LOG))
            )
        db.executemany("UPDATE renders SET is_owed = 1 WHERE url = ? || '#'", zip(pages))
        yield from map(OwedRender._make, db.execute(_QUERY, (reasons.PASSED_OVER,)))


def _row(fields: list[str]) -> tuple[object, ...]:
    _, code, _, url, path, via, _, _, _, _, seed, annotations = ("" if f == "-" else f for f in fields)
    found, is_done = annotations.split(","), int(code) > 0
    why, template = (notes.value_of(found, name) for name in (notes.WHY, notes.TEMPLATE))
    owed = _OWED.intersection(notes.counts_of_line(int(code), found))
    reason = "render-again" if is_done else found[0]
    return url, path, via, seed, why, template, reason, is_done, bool(owed)
