"""The captures of the WARCs that an export reads, in a scratch database so that memory stays flat."""

import os
import shlex
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from archiver.collection.access import Access
from archiver.collection.indexes.captures import StoredCapture, read_captures
from archiver.collection.layout import Collection, crawl_of, is_imported
from archiver.collection.warc.fixity import fixity_fault
from archiver.collection.warc.foreign.imported import MISSING
from archiver.collection.warc.reader import read_records, record_at
from archiver.curation.cores import Cores
from archiver.curation.export.extracts import copied
from archiver.curation.export.requests import own_cookies, without_origin
from archiver.curation.export.rows import Described, describe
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
    title, captured,  -- of a page info: the rendered title, and the time of its page
    url,  -- as a reader looks it up
    micros, digest, status, mime, location, seed, via, role, hop_path, is_revisit, is_truncated,
    original_url, original_micros, place,  -- what a revisit says of its original
    is_hidden,  -- by a takedown, or because it only leads to what is
    original,  -- the id of that capture
    holder,  -- if the original is hidden: the id of the revisit that gets its payload
    metadata,  -- the bytes that stand in for that record, if any
    chosen DEFAULT 0,  -- the round in which it was chosen
    new_warc, new_offset
);
CREATE TABLE hidden_renderings (micros PRIMARY KEY) WITHOUT ROWID;  -- which their records share
CREATE INDEX by_url ON captures (url, micros);
CREATE INDEX by_warc ON captures (warc);
CREATE INDEX by_round ON captures (chosen);
"""
IS_COPIED = "chosen AND holder IS NULL"  # from its WARC; the others get a substitute
IS_RENDERING = "url GLOB 'urn:*'"
IS_OUTSIDE = f"place IN ('baseline', '{MISSING}')"  # of a revisit whose original the collection lacks


class Inventory:
    def __init__(self, collection: Collection, scratch: Path, access: Access) -> None:
        self.collection, self.scratch, self._access = collection, scratch, access
        self.cores = Cores()  # more, once there is enough to read
        self.db = sqlite3.connect(scratch / "inventory.sqlite")
        self.db.row_factory = sqlite3.Row
        self.db.executescript(_SCHEMA)
        self.db.create_function("hides", 1, lambda url: bool(url) and access.hides(url))
        self.db.create_function("hides_capture", 3, access.hides_capture)
        self.preambles: dict[str, int] = {}  # for each WARC that was added, where its warcinfo ends
        self.extracts: dict[str, Path] = {}  # read in place of these WARCs

    def expect(self, warcs: Iterable[str]) -> None:
        """These will be read whole. Call it before anything is added."""
        self.cores = Cores.for_files(map(self.collection.warc_path, warcs))

    def add(self, warc: str) -> None:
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
        self._load(warc)

    def add_some(self, warc: str, offsets: Iterable[int]) -> None:
        """Only these captures are read, each checked by itself."""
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

    def _load(self, warc: str, offsets: Sequence[int] = ()) -> None:
        cookies = own_cookies(self.collection.crawls / crawl) if (crawl := crawl_of(warc)) else set()
        read = partial(describe, warc, cookies)
        with self.open(warc) as file:
            if offsets:
                chosen = chain.from_iterable(islice(read_records(file, offset), 2) for offset in offsets)
                self._insert(warc, read(file, chosen))
            else:
                for described in read_stretches(self.cores, self.path(warc), read, quick=True):
                    self._insert(warc, described)
            if is_imported(warc):
                self.preambles[warc] = 0
            elif warcinfo := record_at(file, 0):
                self.preambles[warc] = warcinfo.end
        if self._access:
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
            f"INSERT INTO captures VALUES (NULL, {'?, ' * 27} 0, NULL, NULL, NULL, 0, NULL, NULL)",
            described.rows,
        )
        hidden = ((info.micros,) for info in described.infos if info.is_hidden(self._access))
        self.db.executemany("INSERT OR IGNORE INTO hidden_renderings VALUES (?)", hidden)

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
