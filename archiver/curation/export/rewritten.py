"""The chosen captures of an imported file, as a WARC that every reader can use.

The file itself may be an ARC, lack compression, or hold its crawler's log with what is taken down.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from io import BytesIO
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from archiver import __version__
from archiver.collection.times import parse_date, utc_now
from archiver.collection.warc.foreign.rewriting import made_up_id, write_record
from archiver.collection.warc.reader import Record, read_records
from archiver.curation.export.extracts import COPY_SIZE
from archiver.curation.export.inventory import IS_COPIED, Inventory


def rewritten(inventory: Inventory, source: str, name: str) -> Iterator[bytes]:
    """Also gives each capture its place in the new WARC. Heads and payloads stay as they are."""
    warcinfo, position = _warcinfo(source, name), 0
    with inventory.open(source) as file, TemporaryFile(dir=inventory.scratch) as member:

        def written(record: Record) -> Iterator[bytes]:
            nonlocal position
            if record is not warcinfo:
                record.fields["warc-warcinfo-id"] = warcinfo.fields["warc-record-id"]
            position += _rewrite(member, record)
            return iter(partial(member.read, COPY_SIZE), b"")

        yield from written(warcinfo)
        query = f"SELECT id, offset, call FROM captures WHERE warc = ? AND {IS_COPIED} ORDER BY id"
        for number, offset, call in inventory.db.execute(query, (source,)):
            response, metadata, *_ = *islice(read_records(file, offset), 2), None
            if not (isinstance(response, Record) and isinstance(metadata, Record)):
                raise inventory.refusal(source, "it changed while it was exported")
            start = position
            yield from written(response)
            inventory.db.execute(
                "UPDATE captures SET new_offset = ?, length = ? WHERE id = ?",
                (start, position - start, number),
            )
            yield from written(metadata if call else _without_via(metadata))


def _rewrite(member: IO[bytes], record: Record) -> int:
    member.seek(0)
    write_record(member, record)
    size = member.truncate()
    member.seek(0)
    return size


def _without_via(metadata: Record) -> Record:
    """That page may be taken down, or no part of this export. Only a POST cannot do without it."""
    return replace(metadata, block=BytesIO(b"".join(line for line in metadata.block if line[:4] != b"via:")))


def _warcinfo(source: str, name: str) -> Record:
    text = (
        f"software: archiver {__version__}\r\nformat: WARC File Format 1.1\r\n"
        f"description: Captures by another tool, rewritten from {source}. The metadata records are new.\r\n"
    )
    fields = {
        "warc-type": "warcinfo",
        "warc-record-id": made_up_id(name),
        "warc-filename": name,
        "content-type": "application/warc-fields",
    }
    return Record(0, 0, fields, parse_date(utc_now()), BytesIO(text.encode()))
