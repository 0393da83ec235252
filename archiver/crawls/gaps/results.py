"""The result of every URL of a harvest and its patches, in a temporary database that spills to disk."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from archiver.collection.indexes.cdxj import read_index
from archiver.crawls.folder import LOG, crawls_of
from archiver.crawls.gaps.states import (
    ELSEWHERE,
    LOST_CAPTURE,
    MISSING,
    NEVER_REACHED,
    NOFOLLOW,
    REPLACED,
    WHOLE,
    WRONG_GUESS,
    classify,
)
from archiver.crawls.log import read_fields
from archiver.crawls.losses import lost_captures
from archiver.crawls.outcomes.recount import is_foreign, role_of
from archiver.crawls.recorded import RecordedCrawl
from archiver.frontier import reasons
from archiver.frontier.entry import EMBED, ROBOTS, Entry, Role, is_guess
from archiver.frontier.labels import UNREAD, unread_notes, unread_of
from archiver.policies.leads import depth_of
from archiver.web.urls import host_of

_SCHEMA = """
PRAGMA cache_size = -64000;
CREATE TABLE urls (url TEXT PRIMARY KEY, role, path, via, seed, state, reason, status, size) WITHOUT ROWID;
CREATE INDEX starts ON urls (seed, length(path)) WHERE trim(path, 'R') = '';
"""
# The latest word on a URL counts, but what is held whole stays so, and one link's nofollow says little.
_ADD = f"""
INSERT INTO urls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (url) DO UPDATE
SET (role, path, via, seed, state, reason, status, size) = (
    excluded.role, excluded.path, excluded.via, excluded.seed,
    excluded.state, excluded.reason, excluded.status, excluded.size
) WHERE state != '{WHOLE}' AND excluded.reason != '{NOFOLLOW}'
"""
_AMONG = "seed IN (SELECT value FROM json_each(:seeds))"
_OUT_OF_SCOPE = str(reasons.STATUS[reasons.SCOPE])


class UrlResult(NamedTuple):
    url: str
    role: Role
    path: str
    via: str
    seed: str
    state: str
    reason: str
    status: int = 0
    size: int | None = 0  # None for a 304, until its original is found

    def lead(self) -> Entry:
        depth = depth_of(self.path, self.role)
        return Entry(self.url, host_of(self.url), self.role, self.path, self.via, self.seed, depth)


class UrlResults:
    def __init__(self, harvest: RecordedCrawl) -> None:
        self.harvest = harvest
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)
        self._is_indexed = False
        for crawl in harvest.crawls:
            self.add(_results(crawl, harvest.is_html_only, harvest.job.get("spider") == "nl_broad"))
            if lost_captures(harvest.collection, crawl):
                self._forget_lost(crawl)

    def add(self, results: Iterable[UrlResult]) -> None:
        self._db.executemany(_ADD, results)

    def get(self, url: str) -> UrlResult | None:
        return next(self._select("url = ?", url), None)

    def missing(self) -> Iterator[UrlResult]:
        return self._select("state IN (?, ?)", MISSING, ELSEWHERE)

    def captured(self) -> Iterator[UrlResult]:
        return self._select("status > 0")

    def not_whole(self) -> Iterator[UrlResult]:
        return self._select("state NOT IN (?, ?, ?)", WHOLE, REPLACED, WRONG_GUESS)

    def seeds(self) -> list[str]:
        return [seed for (seed,) in self._db.execute("SELECT DISTINCT seed FROM urls ORDER BY seed")]

    def names(self) -> Iterator[str]:
        """Each URL, and each seed that has any."""
        return (name for (name,) in self._db.execute("SELECT url FROM urls UNION ALL SELECT seed FROM urls"))

    def among_names(self, names: Collection[str]) -> set[str]:
        self._index_seeds()
        query = """SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM urls WHERE url = value)
                   OR EXISTS (SELECT 1 FROM urls WHERE seed = value)"""
        return {name for (name,) in self._db.execute(query, (json.dumps([*names]),))}

    def end_of_seed(self, seed: str) -> UrlResult | None:
        """The seed itself, or the last URL that it redirects to."""
        query = """SELECT * FROM urls INDEXED BY starts WHERE trim(path, 'R') = '' AND seed = ? AND state != ?
                   ORDER BY length(path) DESC LIMIT 1"""
        row = self._db.execute(query, (seed, REPLACED)).fetchone()
        end = UrlResult._make(row) if row else self.get(seed)
        return end if end and end.state != REPLACED else None

    def totals(self, seeds: Collection[str]) -> Iterator[Any]:
        """For each of these seeds: the URLs held whole, their bytes, how many lack a size, and the errors."""
        self._index_seeds()
        return self._db.execute(
            f"""SELECT seed, sum(state = :whole), total(size * (state = :whole)),
                       sum(size IS NULL), sum(state = :missing OR (status >= 400 AND state != :guess))
                FROM urls WHERE {_AMONG} GROUP BY seed""",
            {"whole": WHOLE, "missing": MISSING, "guess": WRONG_GUESS, "seeds": json.dumps([*seeds])},
        )

    def states(self, seeds: Collection[str]) -> Iterator[Any]:
        """A seed, a state, whether they are embeds, how many URLs, and how many were never reached."""
        self._index_seeds()
        return self._db.execute(
            f"""SELECT seed, state, role = :embed, count(*), sum(reason = :unreached)
                FROM urls WHERE {_AMONG} AND (state != :whole OR status > 0) GROUP BY 1, 2, 3""",
            {"embed": EMBED, "whole": WHOLE, "unreached": NEVER_REACHED, "seeds": json.dumps([*seeds])},
        )

    def seed_batches(self, size: int) -> Iterator[list[str]]:
        self._index_seeds()
        seeds = self._db.execute("SELECT DISTINCT seed FROM urls ORDER BY seed")
        while rows := seeds.fetchmany(size):
            yield [seed for (seed,) in rows]

    def close(self) -> None:
        self._db.close()

    def _index_seeds(self) -> None:
        if not self._is_indexed:
            self._is_indexed = True
            self._size_unchanged()
            self._db.execute("CREATE INDEX seeds ON urls (seed)")

    def _forget_lost(self, crawl: Path) -> None:
        """What the log calls captured is missing if no WARC of the harvest has it."""
        collection, crawls = self.harvest.collection, self.harvest.crawls
        warcs = [
            warc for one in crawls[: crawls.index(crawl) + 1] for warc in collection.sealed_warcs(one.name)
        ]
        self._db.execute("CREATE TABLE stored (url TEXT PRIMARY KEY) WITHOUT ROWID")
        for warc in warcs:
            self._db.executemany(
                "INSERT OR IGNORE INTO stored VALUES (?)", zip(read_index(collection, warc, "url"))
            )
        self._db.execute(  # the log names a script's POST by its URL and a fragment
            "UPDATE urls SET state = ?, reason = ?, status = 0 "
            "WHERE state = ? AND substr(url, 1, instr(url || '#', '#') - 1) NOT IN stored",
            (MISSING, LOST_CAPTURE, WHOLE),
        )
        self._db.execute("DROP TABLE stored")

    def _select(self, condition: str, *values: str) -> Iterator[UrlResult]:
        return map(UrlResult._make, self._db.execute(f"SELECT * FROM urls WHERE {condition}", values))

    def _size_unchanged(self) -> None:
        """A 304 counts for the size of the capture that it stands for."""
        crawls = crawls_of(self.harvest.collection)
        for crawl in reversed(crawls[: crawls.index(self.harvest.crawls[-1])]):
            if not next(self._select("size IS NULL"), None):
                return
            self._db.executemany(
                "UPDATE urls SET size = ? WHERE url = ? AND size IS NULL",
                ((int(f[2]), f[3]) for f in read_fields(crawl / LOG) if f[1][0] == "2" and f[2].isdigit()),
            )


def _results(crawl: Path, is_html_only: bool, is_broad: bool) -> Iterator[UrlResult]:
    for _, code, size, url, path, via, mime, _, _, _, seed, annotations in read_fields(crawl / LOG):
        if code == _OUT_OF_SCOPE:
            continue
        notes, status = annotations.split(","), int(code)
        path, via, seed = ("" if field == "-" else field for field in (path, via, seed))
        if (role := role_of(url, path, notes)) != ROBOTS:
            state, reason = classify(status, notes, is_html_only and "html" not in mime)
            if state != WHOLE and is_guess(path):
                state = WRONG_GUESS
            elif state == MISSING and is_foreign(url, role, path, via, seed, is_broad):
                state = ELSEWHERE
            elif state == WHOLE and unread_of(role, path, status, mime, notes):
                reason = f"{UNREAD}:{unread_notes(notes)[0]}"
            length = None if status == 304 else int(size) if size.isdigit() else 0
            yield UrlResult(url, role, path, via, seed, state, reason, status, length)
