"""Finds the revisit records whose original is not in the collection."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field

from archiver.collection.indexes.captures import StoredCapture
from archiver.collection.layout import is_imported
from archiver.collection.times import parse_date
from archiver.collection.warc.foreign.imported import MISSING


@dataclass(slots=True)
class Audited:
    """What the audit needs to know of some captures: rows for its tables."""

    originals: list[tuple[str, str, int]] = field(default_factory=list)
    revisits: list[tuple[str, str, int, str, int]] = field(default_factory=list)
    of_baseline: list[tuple[str]] = field(default_factory=list)

    def add(self, warc: str, capture: StoredCapture) -> None:
        record = capture.response
        if record.kind != "revisit":
            if "warc-truncated" not in record.fields:
                self.originals.append((capture.digest, record.url, record.micros))
        elif capture.metadata.get("original") == "baseline":
            self.of_baseline.append((capture.digest,))
        # An import says itself which originals it lacks, and so does an export of one.
        elif not is_imported(warc) and capture.metadata.get("original") != MISSING:
            try:
                micros = parse_date(record.fields.get("warc-refers-to-date", ""))
            except ValueError:
                micros = 0
            url = record.fields.get("warc-refers-to-target-uri", "")
            self.revisits.append((capture.digest, url, micros, warc, record.offset))


class RevisitAudit:
    """Takes every capture, in any order. Its tables are in a temporary file, so memory stays flat."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute(
            "CREATE TABLE originals (digest, url, micros, PRIMARY KEY (digest, url, micros)) WITHOUT ROWID"
        )
        self._db.execute("CREATE TABLE revisits (digest, url, micros, warc, offset)")
        self._db.execute("CREATE TABLE of_baseline (digest)")

    @property
    def elsewhere(self) -> int:
        """Revisits of a baseline, which cannot be checked here unless it was merged in."""
        query = "SELECT count(*) FROM of_baseline WHERE digest NOT IN (SELECT digest FROM originals)"
        return int(self._db.execute(query).fetchone()[0])

    def add(self, audited: Audited) -> None:
        self._db.executemany("INSERT OR IGNORE INTO originals VALUES (?, ?, ?)", audited.originals)
        self._db.executemany("INSERT INTO revisits VALUES (?, ?, ?, ?, ?)", audited.revisits)
        self._db.executemany("INSERT INTO of_baseline VALUES (?)", audited.of_baseline)

    def dangling(self) -> Iterator[tuple[str, int, str]]:
        """The WARC and offset of each, and the URL that it refers to."""
        return self._db.execute(
            "SELECT warc, offset, url FROM revisits WHERE (digest, url, micros) NOT IN originals"
        )

    def close(self) -> None:
        self._db.close()
