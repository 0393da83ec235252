"""The captures that wait for a pending URL: a page for its image, or a redirect for its target.

A URL is queued once, under the first seed that led to it. Only the link records know who else needs it.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from archiver.collection.indexes.link_files import reading
from archiver.collection.indexes.links import links_to
from archiver.collection.layout import Collection
from archiver.crawls.marks import Marks
from archiver.web.link import EMBEDS, REDIRECTS

STEPS = 8  # as from a page to a frame, its style sheet and a font, with a redirect before each


class Awaited:
    """Spills to disk. Close it after use."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE urls (url TEXT PRIMARY KEY, step) WITHOUT ROWID")

    def update(self, urls: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO urls VALUES (?, 0)", zip(urls))

    def waiting(self, crawls: Sequence[Path]) -> Iterator[str]:
        """The URLs of the captures in these crawls that need one."""
        collection = Collection(crawls[0].parents[1])
        files = [collection.links_path(warc) for one in crawls for warc in collection.sealed_warcs(one.name)]
        add = "INSERT OR IGNORE INTO urls SELECT ?, step + 1 FROM urls WHERE url = ? AND step = ?"
        for step in range(STEPS):
            if not next(self._at(step), None):
                return
            (marks := Marks()).update(self._at(step))
            for file in files:
                with reading(file):
                    links = links_to(file, EMBEDS | REDIRECTS, marks.among)
                    self._db.executemany(add, ((*link, step) for link in links))
            yield from self._at(step + 1)

    def close(self) -> None:
        self._db.close()

    def _at(self, step: int) -> Iterator[str]:
        return (url for (url,) in self._db.execute("SELECT url FROM urls WHERE step = ?", (step,)))
