"""One pass over crawl.log. What grows with the crawl goes to a temporary database."""

import csv
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from urllib.parse import unquote

from archiver.collection.times import parse_date
from archiver.crawls.log import read_fields
from archiver.frontier import reasons
from archiver.frontier.entry import is_guess
from archiver.web.pages.placeholders import CHALLENGE, PARKED, TITLE

BLOCK = 20_000  # lines of log that are added up in memory
MOST_SEEDS = 50_000
MOST_TYPES = 2_000
MOST_PLACEHOLDERS = 1_000  # of each kind
MOST_MARKS = 400
FRESH, SAME_DIGEST, NOT_MODIFIED = "fresh", "same-digest", "not-modified"
PENDING = "pending"

_SCHEMA = """
PRAGMA cache_size = -64000;
CREATE TABLE hosts (host, kind, urls, bytes, PRIMARY KEY (host, kind)) WITHOUT ROWID;
CREATE TABLE hops (seed, hop, code, url, title, PRIMARY KEY (seed, hop)) WITHOUT ROWID;
"""
_ADD_HOST = """INSERT INTO hosts VALUES (?, ?, ?, ?)
ON CONFLICT (host, kind) DO UPDATE SET urls = urls + excluded.urls, bytes = bytes + excluded.bytes"""


class LogTotals:
    """`hosts` counts captures by how they are stored and other URLs by cause; `hops` has seeds' redirects."""

    def __init__(self, path: Path) -> None:
        self.db = sqlite3.connect("")
        self.db.executescript(_SCHEMA)
        self.statuses: Counter[int] = Counter()
        self.types: Counter[str] = Counter()
        self.type_bytes: Counter[str] = Counter()
        self.causes: Counter[str] = Counter()
        self.placeholders: dict[str, list[tuple[str, str]]] = {CHALLENGE: [], PARKED: []}
        self.placeholder_counts: Counter[str] = Counter()
        self.marks: list[tuple[float, int]] = []  # times, with the captures until then
        self.last_time = ""
        self._urls, self._stride = 0, 1
        lines = read_fields(path)
        for first in lines:
            self._add(chain([first], islice(lines, BLOCK)))
        self._mark(self.last_time)

    def close(self) -> None:
        self.db.close()

    def _add(self, lines: Iterable[list[str]]) -> None:
        sizes: defaultdict[tuple[str, int, str, str], list[int]] = defaultdict(list)
        hops = []
        for time, status, size, url, path, _, mime, _, _, _, seed, notes in lines:
            try:
                code, host = int(status), url.split("/", 3)[2]
                length = int(size) if code > 0 and size != "-" else 0
            except (ValueError, IndexError):
                continue  # torn by a crash
            if code > 0:
                kind = FRESH if "duplicate:" not in notes else NOT_MODIFIED if code == 304 else SAME_DIGEST
                self._urls += 1
                if not self._urls % self._stride:
                    self._mark(time)
                if "challenge:" in notes or "parked:" in notes:
                    self._placeholder(url, seed, notes)
            else:
                kind = reasons.GUESS if is_guess(path) else reasons.cause_of(notes.partition(",")[0])
            self.last_time = time
            if not path.strip("R-"):
                hop = (url if seed == "-" else seed, path.count("R"), code, url, unquote(_note(notes, TITLE)))
                hops.append(hop)
            if "other-scheme" not in notes or code > 0:
                sizes[host, code, mime, kind].append(length)
        self.db.executemany("REPLACE INTO hops VALUES (?, ?, ?, ?, ?)", hops)
        rows = (self._count(*key, len(lengths), sum(lengths)) for key, lengths in sizes.items())
        self.db.executemany(_ADD_HOST, filter(None, rows))

    def add_remaining(self, path: Path) -> None:
        """What each host had pending when the last run ended."""
        with suppress(FileNotFoundError), path.open(encoding="utf-8", newline="") as file:
            rows = ((row["host"], PENDING, row["pending"]) for row in csv.DictReader(file))
            self.db.executemany("REPLACE INTO hosts VALUES (?, ?, cast(? AS INTEGER), 0)", rows)

    def _count(
        self, host: str, code: int, mime: str, kind: str, urls: int, size: int
    ) -> tuple[str, str, int, int] | None:
        """Returns its row of `hosts`."""
        if kind == reasons.SCOPE:
            return None
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        if code > 0:
            mime = "unknown" if mime == "-" else mime
            mime = mime if mime in self.types or len(self.types) < MOST_TYPES else "other"
            self.statuses[code] += urls
            self.types[mime] += urls
            self.type_bytes[mime] += size
        else:
            self.causes[kind] += urls
        return name, kind, urls, size

    def _placeholder(self, url: str, seed: str, notes: str) -> None:
        if kind := _placeholder_in(notes):
            self.placeholder_counts[kind] += 1
            if len(self.placeholders[kind]) < MOST_PLACEHOLDERS:
                self.placeholders[kind].append((url, seed))

    def _mark(self, time: str) -> None:
        with suppress(ValueError):
            self.marks.append((parse_date(time) / 1e6, self._urls))
        if len(self.marks) > MOST_MARKS:
            self.marks, self._stride = self.marks[::2], self._stride * 2


def _note(notes: str, name: str) -> str:
    return f",{notes}".partition(f",{name}:")[2].partition(",")[0]


def _placeholder_in(notes: str) -> str:
    return next((kind for kind in (CHALLENGE, PARKED) if _note(notes, kind)), "")
