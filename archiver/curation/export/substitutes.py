"""Records that stand in for the revisits that a WACZ's reader cannot show.

A reader answers with a revisit's own head, and that of a 304 has no type or encoding, nor a page's status.
And where the original is taken down, the first of its revisits has to hold the payload.
"""

import sqlite3
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from archiver.collection.indexes.captures import StoredCapture
from archiver.collection.times import iso_date
from archiver.collection.warc.members import GZIP
from archiver.curation.export.extracts import COPY_SIZE
from archiver.curation.export.inventory import Inventory
from archiver.curation.replay.records import FRAMING, RECORD_END, head_bytes, record_header
from archiver.web.http.digests import digest_of
from archiver.web.http.head import Head

WARC = "stand-ins.warc.gz"
_PROFILE = "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
_WANTED = "chosen AND original IS NOT NULL AND (status = 304 OR holder IS NOT NULL)"


def are_needed(inventory: Inventory) -> bool:
    return bool(inventory.count(_WANTED))


def records(inventory: Inventory) -> Iterator[bytes]:
    """The members of their WARC. The table `substitutes` gets the place of each."""
    offset = 0
    for row in inventory.db.execute(f"SELECT * FROM captures WHERE {_WANTED}"):
        start, packer = offset, zlib.compressobj(wbits=GZIP)
        for data in map(packer.compress, _record(inventory, row)):
            offset += len(data)
            yield data
        yield (data := packer.flush())
        offset += len(data)
        inventory.db.execute("INSERT INTO substitutes VALUES (?, ?, ?)", (row["id"], start, offset - start))


def _record(inventory: Inventory, row: sqlite3.Row) -> Iterator[bytes]:
    original, holder = inventory.get(row["original"]), inventory.get(row["holder"] or row["original"])
    is_holder = holder["id"] == row["id"]
    with inventory.read(original) as content, inventory.read(row) as revisit:
        head, stored = head_bytes(_head(revisit, content)), content.response.block

        def block() -> Iterator[bytes]:
            stored.seek(content.head.size)
            return chain([head], iter(partial(stored.read, COPY_SIZE), b"") if is_holder else ())

        about = {"WARC-Payload-Digest": row["digest"], "WARC-Block-Digest": digest_of(block())}
        if not is_holder:
            about |= {
                "WARC-Profile": _PROFILE,
                "WARC-Refers-To-Target-URI": holder["url"],
                "WARC-Refers-To-Date": iso_date(holder["micros"]),
                "WARC-Truncated": "length",
            }
        kind, size = "response" if is_holder else "revisit", sum(map(len, block()))
        yield record_header(kind, row["url"], iso_date(row["micros"]), size, about)
        yield from block()
        yield RECORD_END


def _head(revisit: StoredCapture, content: StoredCapture) -> Head:
    """The revisit's own, made to fit the payload as it is stored."""
    head, stored = revisit.head, content.head.fields
    if head.status == 304:
        is_own = content.response.url == revisit.response.url
        fields = {name: stored[name] for name in stored if is_own or name == "content-type"}
        if own_type := revisit.metadata.get("content-type"):
            fields["content-type"] = [own_type]
        head = replace(head, status=200, fields=fields)
    fields = {name: values for name, values in head.fields.items() if name not in FRAMING}
    return replace(head, fields=fields | {name: stored[name] for name in FRAMING if name in stored})
