"""What the inventory says of each capture in a stretch of a WARC."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from xxhash import xxh3_128_intdigest

from archiver.collection.indexes.captures import StoredCapture, read_captures
from archiver.collection.layout import is_imported
from archiver.collection.renderings.stored import PageInfo
from archiver.collection.times import parse_date
from archiver.collection.warc.foreign.imported import MISSING
from archiver.collection.warc.reader import Damage, Record
from archiver.collection.warc.urns import PAGE_INFO
from archiver.curation.export.requests import read_request
from archiver.curation.export.titles import plain_title
from archiver.curation.stretches import Records
from archiver.web.http.methods import lookup_url
from archiver.web.urls import resolve

OFFSET = 6  # where a row has that of the response


@dataclass(slots=True)
class Described:
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    infos: list[PageInfo] = field(default_factory=list)
    damage: Damage | None = None  # the first
    index_sum: int = 0  # only for a bag


def sum_of(lines: Iterable[bytes]) -> int:
    """A checksum that does not depend on their order."""
    return sum(map(xxh3_128_intdigest, lines))


def describe(
    warc: str, cookies: Collection[str], for_bag: bool, file: BinaryIO, records: Records
) -> Described:
    described, is_ours = Described(), not is_imported(warc)
    start = end = 0  # of a capture's records
    requests: dict[tuple[int, int], tuple[bytes | None, str]] = {}  # by where the record starts and ends

    def sound() -> Iterator[Record]:
        nonlocal start, end
        for record in records:
            if isinstance(record, Damage):
                described.damage = described.damage or record
                continue
            start, end = start or record.offset or record.end, record.end  # the warcinfo is no capture's
            if record.kind == "request":
                requests[record.offset, end] = read_request(file, record, cookies)
            yield record

    for capture in read_captures(sound()):  # which gives each once its last record is read
        title = "" if for_bag else plain_title(capture)
        if for_bag:
            described.index_sum += sum_of([capture.index_line(warc)])
        if not is_ours:
            described.rows.append((warc, None, None, None, False, "", *_facts(capture, title, None)))
            continue
        request, referer = requests.pop((start, capture.response.offset), (None, ""))
        if capture.call and capture.metadata.get("role") == "embed":
            request = None  # its keys were blanked when it was written, and its body is the site's own
        if info := PageInfo.of(capture) if capture.response.url.startswith(PAGE_INFO) else None:
            described.infos.append(info)
        facts = _facts(capture, title, info)
        described.rows.append((warc, start, end, request, bool(request), referer, *facts))
        start = end
    return described


def _facts(capture: StoredCapture, title: str, info: PageInfo | None) -> tuple[object, ...]:
    record, head, about = capture.response, capture.head, capture.metadata.get
    location = head.get("location") if 300 <= head.status < 400 else ""
    date = record.fields.get("warc-refers-to-date") if about("original") != MISSING else None
    url = lookup_url(record.url, call.method, call.request_body) if (call := capture.call) else record.url
    return (
        *(record.offset, record.end - record.offset, record.url, call and json.dumps(call)),
        *((info.title, info.captured) if info else (title, None)),
        *(url, record.micros, capture.digest),
        *(head.status, head.mime, resolve(location, record.url) if location else None),
        *(about("seed"), about("via"), about("role"), about("hopsfromseed"), record.kind == "revisit"),
        record.kind != "revisit" and "warc-truncated" in record.fields,
        *(record.fields.get("warc-refers-to-target-uri"), date and parse_date(date), about("original", "")),
    )
