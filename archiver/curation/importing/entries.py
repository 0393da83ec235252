"""From another tool's record to its entry in the file's table."""

import json
import re

from archiver.collection.indexes.captures import stored_head
from archiver.collection.warc.foreign.blocks import size_of
from archiver.collection.warc.foreign.dates import stated_date
from archiver.collection.warc.foreign.digests import OF_NOTHING, canonical
from archiver.collection.warc.foreign.imported import url_of
from archiver.collection.warc.foreign.rewriting import made_up_id
from archiver.collection.warc.foreign.table import Entry
from archiver.collection.warc.foreign.wat import is_wat
from archiver.collection.warc.record import Record
from archiver.collection.warc.text import one_line
from archiver.web.http.digests import digest_of
from archiver.web.http.framing import iter_payload
from archiver.web.http.head import Head
from archiver.web.http.methods import Call

MAX_NOTE = 1 << 20  # of a request or a metadata record

_NOTED = re.compile(r"^(via|hopsFromSeed|seed|role|loadedAs|call): *(\S[^\r\n]*)", re.MULTILINE)
_STRING = r'"(?:[ !#-\[\]-~]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*"'
_CALL = re.compile(rf'\["[A-Z]+"(?:, {_STRING}){{3}}\]')
_METHOD = re.compile(rb"[A-Z]{3,10} ")
_EMBEDDED = re.compile(r"(image|audio|video|font)/|.*(css|script|json|font|flash)")
_EMBEDDED_URL = re.compile(r"(?i)[^?]*\.(css|js|ttf|otf|woff2?|eot|ico|swf|png|gif|jpe?g|svg|webp)(\?|$)")


def is_derived(record: Record) -> bool:
    """Whether it is the text of a page, as in a WET file, or its description, as in a WAT file."""
    return record.kind == "conversion" or is_wat(record)


def derived_entry(record: Record) -> Entry:
    record_id = record.fields.get("warc-record-id", "")
    return Entry(
        record.offset, record.end, size_of(record.block), record.kind, record.url, record.micros, record_id
    )


def capture_entry(record: Record, url: str) -> Entry:
    get, size = record.fields.get, size_of(record.block)
    head = Head(200, {}) if record.kind == "resource" else stored_head(record.block)
    entry = Entry(
        *(record.offset, record.end, size, record.kind, url, record.micros),
        id=get("warc-record-id") or made_up_id(url, record.micros, size, record.offset),
        stated_digest=canonical(get("warc-payload-digest", "")),
    )
    if record.kind == "revisit":
        return _revisit(record, head, entry)
    stated_type = get("content-type", "")
    if not head.size and "/" in stated_type and not stated_type.lower().startswith("application/http"):
        head = Head(200, {"content-type": [stated_type]})
    return entry._replace(
        kind="response",
        status=head.status,
        digest=digest_of(iter_payload(record.block, head)),
        head=b"" if head.size else _head_for(head.get("content-type"), size),
        metadata=guessed_role(url, head),
        is_flawed="warc-truncated" in record.fields or "warc-segment-number" in record.fields,
        etag=head.get("etag"),
    )


def _revisit(record: Record, head: Head, entry: Entry) -> Entry:
    get, stated = record.fields.get, entry.stated_digest
    is_304 = get("warc-profile", "").endswith("server-not-modified") or head.status == 304
    has_head = bool(head.size) and head.status != 304
    if is_304 and stated in OF_NOTHING:  # that of the answer, and not of the page
        stated = ""
    is_empty = has_head and stated in OF_NOTHING  # so it needs no original
    # Until the original is found, a digest that is not one of ours must match nothing.
    digest = stated if stated.startswith("sha1:") else digest_of([] if is_empty else [entry.id.encode()])
    return entry._replace(
        status=head.status if has_head else 0,
        digest=digest,
        stated_digest=stated,
        head=b"" if head.size else b"HTTP/1.1 %s\r\n\r\n" % (b"304 Not Modified" if is_304 else b"200 OK"),
        metadata=guessed_role(entry.url, head),
        of_id=get("warc-refers-to", ""),
        of_url=url_of(get("warc-refers-to-target-uri", "")) or entry.url,
        of_micros=stated_date(get("warc-refers-to-date", "")),
        etag=get("warc-etag") or head.get("etag"),
        is_settled=False,
    )


def _head_for(content_type: str, size: int) -> bytes:
    typed = f"Content-Type: {one_line(content_type)}\r\n" if content_type else ""
    return f"HTTP/1.1 200 OK\r\n{typed}Content-Length: {size}\r\n\r\n".encode()


def guessed_role(url: str, head: Head) -> str:
    """A guess from the type and URL. What a metadata record says comes later, and so replaces it."""
    if url.split("/", 3)[3:] == ["robots.txt"]:
        return "role: robots\r\n"
    is_embed = _EMBEDDED.match(head.mime) or ("html" not in head.mime and _EMBEDDED_URL.match(url))
    return f"role: {'embed' if is_embed else 'page'}\r\n"


def note_in(record: Record) -> str:
    """What a request or a metadata record adds to the metadata of its capture."""
    record.block.seek(0)
    data = record.block.read(MAX_NOTE)
    if record.kind == "request":
        call = Call.sent(data) if _METHOD.match(data) else None
        return f"call: {json.dumps(call)}\r\n" if call else ""
    noted = dict(_NOTED.findall(data.decode(errors="replace")))
    if not _CALL.fullmatch(noted.get("call", "")):  # our export of an import has no request records
        noted.pop("call", None)
    if noted.get("hopsFromSeed", "").rstrip("R").endswith("E") and not record.url.endswith("/robots.txt"):
        noted.setdefault("role", "embed")
    return "".join(f"{name}: {one_line(value)}\r\n" for name, value in noted.items())
