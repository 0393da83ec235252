"""Writes a record that was read from any kind of archive as a gzip member of a WARC."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO
from uuid import NAMESPACE_URL, uuid5

from isal import isal_zlib

from archiver.collection.times import iso_date
from archiver.collection.warc.foreign.blocks import size_of
from archiver.collection.warc.members import GZIP
from archiver.collection.warc.record import Record
from archiver.web.http.digests import digest_of
from archiver.web.http.framing import READ_SIZE

_CAPITALS = {"warc": "WARC", "id": "ID", "uri": "URI", "ip": "IP"}


def write_record(out: IO[bytes], record: Record) -> None:
    digest = digest_of(parts_of(record.block))
    fields = record.fields | {
        "warc-record-id": record.fields.get("warc-record-id")
        or made_up_id(record.url, record.micros, digest),
        "warc-date": iso_date(record.micros),
        "warc-block-digest": digest,
        "content-length": str(size_of(record.block)),
    }
    lines = [f"{_spelled(name)}: {value}".replace("\r", " ") for name, value in fields.items() if name]
    header = "\r\n".join(["WARC/1.1", *lines, "\r\n"]).encode()
    member = isal_zlib.compressobj(2, wbits=GZIP)
    for part in chain([header], parts_of(record.block), [b"\r\n\r\n"]):
        out.write(member.compress(part))
    out.write(member.flush())


def made_up_id(*facts: object) -> str:
    """The same for the same facts."""
    return f"<{uuid5(NAMESPACE_URL, repr(facts)).urn}>"


def parts_of(block: IO[bytes]) -> Iterator[bytes]:
    block.seek(0)
    return iter(partial(block.read, READ_SIZE), b"")


def _spelled(name: str) -> str:
    return "-".join(_CAPITALS.get(word) or word.capitalize() for word in name.split("-"))
