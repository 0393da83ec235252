"""The captures of the WARCs that an export reads, in a scratch database so that memory stays flat."""

import json
import os
import shlex
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from archiver.collection.access import Access
from archiver.collection.indexes.captures import StoredCapture, read_captures
from archiver.collection.layout import Collection, crawl_of, is_imported
from archiver.collection.renderings.stored import PageInfo
from archiver.collection.times import parse_date
from archiver.collection.warc.fixity import fixity_fault
from archiver.collection.warc.foreign.imported import MISSING
from archiver.collection.warc.reader import Damage, Record, read_records
from archiver.collection.warc.urns import PAGE_INFO
from archiver.curation.export.extracts import copied
from archiver.curation.export.requests import own_cookies, read_request, without_origin
from archiver.curation.integrity.checks import check_warc
from archiver.errors import ArchiverError
from archiver.web.http.methods import lookup_url
from archiver.web.urls import resolve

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
        self.db = sqlite3.connect(scratch / "inventory.sqlite")
        self.db.row_factory = sqlite3.Row
        self.db.executescript(_SCHEMA)
        self.db.create_function("hides", 1, lambda url: bool(url) and access.hides(url))
        self.db.create_function("hides_capture", 3, access.hides_capture)
        self.preambles: dict[str, int] = {}  # for each WARC that was added, where its warcinfo ends
        self.extracts: dict[str, Path] = {}  # read in place of these WARCs

    def add(self, warc: str) -> None:
        """Refuses a WARC that is damaged or has changed."""
        if not self.collection.warc_path(warc).exists():
            fault: str | None = "the file that it links to cannot be reached"
        elif self.collection.checksum_path(warc).exists():
            fault = fixity_fault(self.collection, warc)
        else:
            fault = next((problem.cause for problem in check_warc(self.collection, warc).warc), None)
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

    def open(self, warc: str) -> BinaryIO:
        """The file that the offsets in its rows refer to."""
        return (self.extracts.get(warc) or self.collection.warc_path(warc)).open("rb")

    def _load(self, warc: str, offsets: Sequence[int] = ()) -> None:
        with self.open(warc) as file:
            self.db.executemany(
                f"INSERT INTO captures VALUES (NULL, {'?, ' * 27} 0, NULL, NULL, NULL, 0, NULL, NULL)",
                self._imported_rows(warc, file, offsets) if is_imported(warc) else self._rows(warc, file),
            )
        if self._access:
            self.db.execute(
                "UPDATE captures SET is_hidden = hides_capture(target, call, via) OR hides(location) "
                f"OR ({IS_OUTSIDE} AND hides(original_url)) "
                f"OR ({IS_RENDERING} AND micros IN hidden_renderings) WHERE warc = ?",
                (warc,),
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
        self.db.close()

    def _imported_rows(
        self, warc: str, file: BinaryIO, offsets: Sequence[int]
    ) -> Iterator[tuple[object, ...]]:
        def sound(records: Iterable[Record | Damage]) -> Iterator[Record]:
            for record in records:
                if isinstance(record, Damage):
                    raise self.refusal(warc, f"{record.cause}, at offset {record.offset}")
                yield record

        self.preambles[warc] = 0
        chosen = chain.from_iterable(islice(read_records(file, offset), 2) for offset in offsets)
        for capture in read_captures(sound(chosen if offsets else read_records(file))):
            yield warc, None, None, None, False, "", *_describe(capture, None)

    def _rows(self, warc: str, file: BinaryIO) -> Iterator[tuple[object, ...]]:
        end = 0
        cookies = own_cookies(self.collection.crawls / crawl) if (crawl := crawl_of(warc)) else set()
        requests: dict[tuple[int, int], tuple[bytes | None, str]] = {}  # by where the record starts and ends

        def records() -> Iterator[Record]:
            nonlocal end
            for record in read_records(file):
                if isinstance(record, Damage):
                    raise self.refusal(warc, f"{record.cause}, at offset {record.offset}")
                end = record.end
                self.preambles.setdefault(warc, end)
                if record.kind == "request":
                    requests[record.offset, end] = read_request(file, record, cookies)
                yield record

        start = 0
        for capture in read_captures(records()):  # which gives each once its last record is read
            start = start or self.preambles[warc]
            request, referer = requests.pop((start, capture.response.offset), (None, ""))
            if capture.call and capture.metadata.get("role") == "embed":
                request = None  # its keys were blanked when it was written, and its body is the site's own
            info = PageInfo.of(capture) if capture.response.url.startswith(PAGE_INFO) else None
            if info and info.is_hidden(self._access):
                self.db.execute("INSERT OR IGNORE INTO hidden_renderings VALUES (?)", (info.micros,))
            yield warc, start, end, request, bool(request), referer, *_describe(capture, info)
            start = end


def _describe(capture: StoredCapture, info: PageInfo | None) -> tuple[object, ...]:
    record, head, about = capture.response, capture.head, capture.metadata.get
    location = head.get("location") if 300 <= head.status < 400 else ""
    date = record.fields.get("warc-refers-to-date") if about("original") != MISSING else None
    url = lookup_url(record.url, call.method, call.request_body) if (call := capture.call) else record.url
    return (
        *(record.offset, record.end - record.offset, record.url, call and json.dumps(call)),
        *((info.title, info.captured) if info else (None, None)),
        *(url, record.micros, capture.digest),
        *(head.status, head.mime, resolve(location, record.url) if location else None),
        *(about("seed"), about("via"), about("role"), about("hopsfromseed"), record.kind == "revisit"),
        record.kind != "revisit" and "warc-truncated" in record.fields,
        *(record.fields.get("warc-refers-to-target-uri"), date and parse_date(date), about("original", "")),
    )
