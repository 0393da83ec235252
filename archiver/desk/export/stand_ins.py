"""Revisit records that stand in for 304s in a WACZ.

A reader answers with a revisit's own head, and that of a 304 has no type or encoding, nor a page's status.
"""

import gzip
import sqlite3
from collections.abc import Iterator
from dataclasses import replace

from archiver.collection.times import iso_date
from archiver.desk.export.inventory import Inventory
from archiver.desk.replay.records import RECORD_END, head_bytes, record_header
from archiver.web.digests import digest_of

WARC = "not-modified.warc.gz"
_PROFILE = "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
_OF_PAYLOAD = ("content-type", "content-length", "content-encoding", "transfer-encoding")
_WANTED = "chosen AND status = 304 AND is_revisit AND original IS NOT NULL"


def needs_stand_ins(inventory: Inventory) -> bool:
    return bool(inventory.count(_WANTED))


def stand_in_records(inventory: Inventory) -> Iterator[bytes]:
    """The members of their WARC. The table `stand_ins` gets the place of each."""
    offset = 0
    for row in inventory.db.execute(f"SELECT * FROM captures WHERE {_WANTED}"):
        if original := inventory.original_of(row):
            member = gzip.compress(_record(inventory, row, original), mtime=0)
            inventory.db.execute("INSERT INTO stand_ins VALUES (?, ?, ?)", (row["id"], offset, len(member)))
            offset += len(member)
            yield member


def _record(inventory: Inventory, row: sqlite3.Row, original: sqlite3.Row) -> bytes:
    with inventory.read(original) as content, inventory.read(row) as revisit:
        fields, own_type = dict(content.head.fields), revisit.metadata.get("content-type")
    if original["url"] != row["url"]:
        fields = {name: fields[name] for name in _OF_PAYLOAD if name in fields}
    if own_type:
        fields["content-type"] = [own_type]
    block = head_bytes(replace(content.head, status=200, fields=fields))
    about = {
        "WARC-Profile": _PROFILE,
        "WARC-Refers-To-Target-URI": original["url"],
        "WARC-Refers-To-Date": iso_date(original["micros"]),
        "WARC-Truncated": "length",
        "WARC-Payload-Digest": row["digest"],
        "WARC-Block-Digest": digest_of([block]),
    }
    return (
        record_header("revisit", row["url"], iso_date(row["micros"]), len(block), about) + block + RECORD_END
    )
