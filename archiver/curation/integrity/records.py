"""Checks a stretch of a WARC's records, and works out what the other files should say of them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import BinaryIO

from archiver.collection.indexes.captures import StoredCapture, read_captures
from archiver.collection.layout import Collection, is_imported
from archiver.collection.warc.moves import read_moves
from archiver.collection.warc.reader import Damage, Record
from archiver.curation.importing.indexing import with_wat_links
from archiver.curation.integrity.link_records import Rows, rows_of
from archiver.curation.integrity.revisits import Audited
from archiver.curation.stretches import Records
from archiver.errors import message_of
from archiver.web.http.digests import digest_of
from archiver.web.http.framing import READ_SIZE, iter_payload


@dataclass(slots=True)
class Checked:
    faults: list[tuple[int | None, str]] = field(default_factory=list)  # of our WARC, or an import's table
    index: list[bytes] = field(default_factory=list)
    index_304: list[bytes] = field(default_factory=list)
    links: list[tuple[int, Rows]] = field(default_factory=list)  # with the capture's offset
    audited: Audited = field(default_factory=Audited)
    counts: Counter[str] = field(default_factory=Counter)


def check_stretch(collection: Collection, warc: str, file: BinaryIO, records: Records) -> Checked:
    """Each step takes the whole stretch. That is quicker than all steps for one capture after another,
    as a step's code then stays in the processor's cache.
    """
    checked, moves = Checked(), read_moves(collection, warc)
    if is_imported(warc):
        records = with_wat_links(records, lambda *listed: checked.links.append((0, rows_of(*listed))))
        captures = list(read_captures(_check_table(records, checked)))
    else:
        stretch = list(records)
        _check_records(stretch, checked)
        captures = list(read_captures(stretch))
        _check_payloads(captures, checked)
    for capture in captures:
        checked.index.append(capture.index_line(warc))
        checked.index_304 += capture.lines_for_304(moves)
        checked.audited.add(warc, capture)
    for capture in captures:
        checked.links.append((capture.response.offset, rows_of(*capture.link_source, capture.links())))
    checked.counts["captures"] = sum(not capture.is_rendering for capture in captures)
    checked.counts["links"] = sum(rows.number for _, rows in checked.links)
    return checked


def _check_records(stretch: list[Record | Damage], checked: Checked) -> None:
    checked.counts["bytes"] = sum(record.end - record.offset for record in stretch)
    checked.counts["records"] = sum(isinstance(record, Record) for record in stretch)
    for record in stretch:
        if isinstance(record, Damage):
            size = record.end - record.offset
            checked.faults.append((record.offset, f"{record.cause}; {size:,} bytes are unreadable"))
            continue
        if record.offset == 0 and record.kind != "warcinfo":
            checked.faults.append((0, "the file does not start with a warcinfo record"))
        block = iter(partial(record.block.read, READ_SIZE), b"")
        if record.fields.get("warc-block-digest") != digest_of(block):
            checked.faults.append((record.offset, f"wrong block digest in {_subject(record)}"))


def _check_payloads(captures: list[StoredCapture], checked: Checked) -> None:
    for capture in captures:
        record = capture.response
        stated = record.fields.get("warc-payload-digest") if record.kind == "response" else None
        if stated is not None and stated != digest_of(iter_payload(record.block, capture.head)):
            checked.faults.append((record.offset, f"wrong payload digest in {_subject(record)}"))
    checked.faults.sort(key=lambda fault: fault[0] or 0)


def _check_table(records: Records, checked: Checked) -> Iterator[Record]:
    """The imported file has its checksum, so what cannot be read is the fault of its table."""
    try:
        for record in records:
            if isinstance(record, Damage):
                cause = f"the table of its file names a wrong record at offset {record.offset}"
                checked.faults.append((None, cause))
            else:
                checked.counts["records"] += record.end > record.offset
                yield record
    except OSError as error:
        checked.faults.append((None, message_of(error)))


def _subject(record: Record) -> str:
    return f"the {record.kind} record of {record.url or 'the file'}"
