"""The renders that a harvest and its patches still owe."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from archiver.crawls.folder import LOG
from archiver.crawls.log import read_fields, read_renders
from archiver.frontier import reasons
from archiver.frontier import render_notes as notes
from archiver.frontier.entry import is_guess
from archiver.web.pages.walls import FORWARD, SHELL

_OWED = {f"render/{name}" for name in (notes.FAILED, notes.NO_BROWSER, notes.CUT, notes.NO_DATA)}
_NEEDS_SCRIPTS = {SHELL: notes.SHELL, FORWARD: notes.FORWARD}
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


def owed_renders(
    crawls: Sequence[Path], pages: Iterator[str], with_shells: bool = False
) -> Iterator[OwedRender]:
    """`pages` are owed whatever became of their renders. Those that were passed over come first.

    `with_shells` adds the pages that need scripts, and that no browser was asked for.
    """
    with closing(sqlite3.connect("")) as db:
        db.execute(_SCHEMA)
        for crawl in crawls:
            db.executemany(
                f"REPLACE INTO renders VALUES ({', '.join('?' * 9)})", map(_row, read_renders(crawl / LOG))
            )
        for crawl in crawls if with_shells else ():
            db.executemany(f"INSERT OR IGNORE INTO renders VALUES ({', '.join('?' * 9)})", _shells(crawl))
        db.executemany("UPDATE renders SET is_owed = 1 WHERE url = ? || '#'", zip(pages))
        yield from map(OwedRender._make, db.execute(_QUERY, (reasons.PASSED_OVER,)))


def _shells(crawl: Path) -> Iterator[tuple[object, ...]]:
    for fields in read_fields(crawl / LOG):
        _, _, _, url, path, via, _, _, _, _, seed, annotations = ("" if f == "-" else f for f in fields)
        for sign in _NEEDS_SCRIPTS.keys() & annotations.split(","):
            if not is_guess(path):
                yield f"{url}#", path, via, seed, _NEEDS_SCRIPTS[sign], "", "not-rendered", False, True


def _row(fields: list[str]) -> tuple[object, ...]:
    _, code, _, url, path, via, _, _, _, _, seed, annotations = ("" if f == "-" else f for f in fields)
    found, is_done = annotations.split(","), int(code) > 0
    why, template = (notes.value_of(found, name) for name in (notes.WHY, notes.TEMPLATE))
    owed = _OWED.intersection(notes.counts_of_line(int(code), found))
    reason = "render-again" if is_done else found[0]
    return url, path, via, seed, why, template, reason, is_done, bool(owed)
