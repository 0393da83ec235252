"""The captures of the WARCs that an export reads, in a scratch database so that memory stays flat."""

import os
import shlex
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

from archiver.collection.access import Access
from archiver.collection.indexes.captures import StoredCapture, read_captures
from archiver.collection.layout import Collection, crawl_of, is_imported
from archiver.collection.warc.fixity import fixity_fault
from archiver.collection.warc.foreign.imported import MISSING
from archiver.collection.warc.reader import read_records, record_at
from archiver.collection.warc.urns import PREFIXES
from archiver.cores import Cores
from archiver.curation.export.extracts import copied, records_of
from archiver.curation.export.finder import Finder
from archiver.curation.export.requests import own_cookies, without_origin
from archiver.curation.export.rows import OFFSET, Described, describe
from archiver.curation.integrity.checks import check_warc
from archiver.curation.stretches import read_stretches
from archiver.errors import ArchiverError

_SCHEMA = """
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
CREATE TABLE captures (
    id INTEGER PRIMARY KEY, warc, start, end,  -- of its three records
    request, has_keys, referer,  -- `request` has the bytes that stand in for that record, if any
    offset, length,  -- of the response
    target, call,  -- the record's URL, and what was sent to it unless by a GET
    title,  -- of a page if that is plain to see, or the rendered one of a page info
    captured,  -- of a page info: the time of its page
    url,  -- as a reader looks it up
    micros, digest, status, mime, location, seed, via, role, hop_path, is_revisit, is_truncated,
    original_url, original_micros, place,  -- what a revisit says of its original
    is_hidden,  -- by a takedown, or because it only leads to what is
    original,  -- the id of that capture
    holder,  -- if the original is hidden: the id of the revisit that gets its payload
    metadata,  -- the bytes that stand in for that record, if any
    chosen DEFAULT 0,  -- the round in which it was chosen
    new_warc, new_offset,
    is_asked DEFAULT 0  -- one of the seeds leads to it, whether or not it is hidden
);
CREATE TABLE hidden_renderings (micros PRIMARY KEY) WITHOUT ROWID;  -- which their records share
CREATE TABLE found (id INTEGER PRIMARY KEY, warc, offset, is_read DEFAULT 0);  -- by the finder
CREATE INDEX by_url ON captures (url, micros);
CREATE INDEX by_warc ON captures (warc);
CREATE INDEX by_round ON captures (chosen);
"""
IS_COPIED = "chosen AND holder IS NULL"  # from its WARC; the others get a substitute
IS_RENDERING = "url GLOB 'urn:*'"
IS_OUTSIDE = f"place IN ('baseline', '{MISSING}')"  # of a revisit whose original the collection lacks


class Inventory:
    def __init__(
        self, collection: Collection, scratch: Path, access: Access, finder: Finder, for_bag: bool
    ) -> None:
        self.collection, self.scratch, self.access, self._for_bag = collection, scratch, access, for_bag
        self.cores = Cores()  # more, once there is enough to read
        self.db = sqlite3.connect(scratch / "inventory.sqlite")
        self.db.row_factory = sqlite3.Row
        self.db.executescript(_SCHEMA)
        self.db.create_function("hides", 1, lambda url: bool(url) and access.hides(url))
        self.db.create_function("hides_capture", 3, access.hides_capture)
        self._finder = finder
        self.added: dict[str, int] = {}  # WARCs, numbered
        self.preambles: dict[str, int] = {}  # for each WARC that was read, where its warcinfo ends
        self.extracts: dict[str, Path] = {}  # read in place of these WARCs
        self.index_sums: Counter[str] = Counter()  # by WARC

    def expect(self, warcs: Iterable[str]) -> None:
        """These will be added. Call it before any is."""
        whole = (warc for warc in warcs if warc not in self._finder.totals)
        self.cores = Cores.for_files(map(self.collection.warc_path, whole))

    def add(self, warc: str) -> None:
        """One that the finder knows is not read yet: `find` takes from it what is needed."""
        self.added[warc] = len(self.added)
        if warc not in self._finder.totals:
            self._check(warc)
            self._load(warc)

    def find(self, query: str = "", *values: object) -> None:
        """Makes sure of the rows for the URLs that a query gives, or without one for the seeds."""
        if not (finder := self._finder).totals:
            return
        urls = (url for (url,) in self.db.execute(query, values) if url)
        places = finder.with_page_infos(finder.of_urls(urls) if query else finder.of_seeds())
        self.db.executemany(
            "INSERT OR IGNORE INTO found (id, warc, offset) VALUES (?, ?, ?)",
            (
                (self._id(*place), *place)
                for place in places
                if place[0] in finder.totals and place[0] in self.added
            ),
        )
        lacking = self.db.execute("SELECT warc, offset FROM found WHERE NOT is_read ORDER BY id")
        for warc, rows in groupby(lacking, itemgetter(0)):
            if is_imported(warc) and warc not in self.preambles:  # its records may have no CRC
                self._check(warc)
            self._load(warc, map(itemgetter(1), rows))
        self.db.execute("UPDATE found SET is_read = 1 WHERE NOT is_read")

    @property
    def is_empty(self) -> bool:
        return not (self.count("1") or self.added.keys() & self._finder.totals.keys())

    def is_whole(self, warc: str) -> bool:
        """Whether each of its captures has a row."""
        total = self._finder.totals.get(warc)
        return warc not in self.extracts and (not total or total == self.count("warc = ?", warc))

    def add_some(self, warc: str, offsets: Iterable[int]) -> None:
        """Only these captures are read, each checked by itself."""
        self.added[warc] = len(self.added)
        if is_imported(warc):  # which is rewritten anyway
            return self._load(warc, sorted(offsets))
        self.extracts[warc] = self.scratch / f"extract-{len(self.extracts)}"
        with self.collection.read_warc(warc) as file, self.extracts[warc].open("xb") as extract:
            extract.writelines(copied(file, offsets))
        return self._load(warc)

    def path(self, warc: str) -> Path:
        """The file that the offsets in its rows refer to."""
        return self.extracts.get(warc) or self.collection.warc_path(warc)

    def open(self, warc: str) -> BinaryIO:
        return self.path(warc).open("rb")

    def _id(self, warc: str, offset: int) -> int:
        """In the order of the files, in whatever order the captures are found."""
        return self.added[warc] << 42 | offset + 1

    def _check(self, warc: str) -> None:
        """Refuses a WARC that is damaged or has changed."""
        if not self.collection.warc_path(warc).exists():
            fault: str | None = "the file that it links to cannot be reached"
        elif self.collection.checksum_path(warc).exists():
            fault = fixity_fault(self.collection, warc)
        else:
            report = check_warc(self.collection, warc, cores=self.cores)
            fault = next((problem.cause for problem in report.warc), None)
        if fault:
            raise self.refusal(warc, fault)

    def _load(self, warc: str, offsets: Iterable[int] | None = None) -> None:
        cookies = own_cookies(self.collection.crawls / crawl) if (crawl := crawl_of(warc)) else set()
        read = partial(describe, warc, cookies, self._for_bag)
        with self.open(warc) as file:
            if offsets is None:
                for described in read_stretches(self.cores, self.path(warc), read, quick=True):
                    self._insert(warc, described)
            for offset in offsets or ():
                records = (
                    islice(read_records(file, offset), 2) if is_imported(warc) else records_of(file, offset)
                )
                self._insert(warc, described := read(file, records))
                if [row[OFFSET] for row in described.rows] != [offset]:
                    raise self.refusal(warc, f"it has no capture at offset {offset}")
            if is_imported(warc):
                self.preambles[warc] = 0
            elif warcinfo := record_at(file, 0):
                self.preambles[warc] = warcinfo.end
            elif offsets:
                raise self.refusal(warc, "its first record cannot be read")
        if self.access:
            self.db.execute(
                "UPDATE captures SET is_hidden = hides_capture(target, call, via) OR hides(location) "
                f"OR ({IS_OUTSIDE} AND hides(original_url)) "
                f"OR ({IS_RENDERING} AND micros IN hidden_renderings) WHERE warc = ?",
                (warc,),
            )

    def _insert(self, warc: str, described: Described) -> None:
        if damage := described.damage:
            raise self.refusal(warc, f"{damage.cause}, at offset {damage.offset}")
        self.db.executemany(
            f"INSERT INTO captures VALUES ({'?, ' * 28} 0, NULL, NULL, NULL, 0, NULL, NULL, 0)",
            ((self._id(warc, row[OFFSET]) if self._finder.totals else None, *row) for row in described.rows),
        )
        self.index_sums[warc] += described.index_sum
        for info in described.infos:
            if info.is_hidden(self.access):
                self.db.execute("INSERT OR IGNORE INTO hidden_renderings VALUES (?)", (info.micros,))
                self.db.executemany(  # its other records may lie in an earlier WARC
                    "UPDATE captures SET is_hidden = 1 WHERE url = ? AND micros = ?",
                    ((prefix + info.url, info.micros) for prefix in PREFIXES),
                )

    def withhold_origins(self, condition: str) -> None:
        """These captures no longer say which page and seed led to them."""
        is_ours = f"{IS_COPIED} AND start IS NOT NULL"  # what was imported never does
        for row in self.db.execute(f"SELECT * FROM captures NOT INDEXED WHERE {is_ours} AND ({condition})"):
            start, offset, after = row["start"], row["offset"], row["offset"] + row["length"]
            with self.open(row["warc"]) as file:
                request = row["request"] or os.pread(file.fileno(), offset - start, start)
                metadata = os.pread(file.fileno(), row["end"] - after, after)
            self.db.execute(
                "UPDATE captures SET request = ?, metadata = ?, end = ? WHERE id = ?",
                (without_origin(request), without_origin(metadata), after, row["id"]),
            )

    def refusal(self, warc: str, cause: str) -> ArchiverError:
        verify = f"archiver verify {shlex.quote(str(self.collection.root))}"
        return ArchiverError(f"cannot export archive/{warc}: {cause}. `{verify}` lists every problem")

    @contextmanager
    def read(self, row: sqlite3.Row) -> Iterator[StoredCapture]:
        with self.open(row["warc"]) as file:
            yield next(read_captures(read_records(file, row["offset"])))

    def original_of(self, row: sqlite3.Row) -> sqlite3.Row | None:
        """The capture that holds the payload. None if that is in a baseline."""
        if not row["is_revisit"]:
            return row
        return self.get(row["original"]) if row["original"] else None

    def get(self, number: int) -> sqlite3.Row:
        row: sqlite3.Row = self.db.execute("SELECT * FROM captures WHERE id = ?", (number,)).fetchone()
        return row

    def count(self, condition: str, *values: object) -> int:
        return int(self.db.execute(f"SELECT count(*) FROM captures WHERE {condition}", values).fetchone()[0])

    def count_captures(self, condition: str, *values: object) -> int:
        return self.count(f"NOT {IS_RENDERING} AND ({condition})", *values)

    def close(self) -> None:
        self.cores.close()
        self.db.close()
