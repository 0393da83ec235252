"""From one WARC, ARC or WACZ to one file of text. A payload that was seen before is left for `completing`."""

import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

from xxhash import xxh3_128

from archiver.analysis.archives.extract import is_corrupt, rare_collections
from archiver.analysis.archives.ledger import Ledger, digest_of
from archiver.analysis.archives.originals import Index, Payload
from archiver.analysis.archives.reading import MADE_FROM, WAT, WET, FileResult, Place, Reading
from archiver.analysis.text.documents import WET as FROM_WET
from archiver.analysis.text.documents import Document, document_of, identified, may_hold_text, plain_document
from archiver.analysis.text.table import Text, TextWriter
from archiver.collection.indexes.captures import StoredCapture
from archiver.collection.warc.urns import PAGE_INFO, TEXT
from archiver.errors import ArchiverError
from archiver.web.http.codings import CUT, Body
from archiver.web.http.content import read_body
from archiver.web.http.head import Head
from archiver.web.http.sniff import declared_format
from archiver.web.urls import target_of
from archiver.web.urls.suffixes import suffix_of


def read_text(source: str, target: Path, ledger: Ledger, index: Index | None) -> FileResult:
    """`index` has the payloads that earlier runs have read."""
    reading = Reading(source)
    with rare_collections(), closing(TextWriter(target, source)) as writer:
        for capture in reading.captures():
            if not capture.is_rendering:
                _read(capture, reading, writer, ledger, index)
            elif capture.response.url.startswith((TEXT, PAGE_INFO)):
                ledger.add_rendering(capture)
                reading.counts.renderings += capture.response.url.startswith(TEXT)
        writer.publish()
    reading.counts.texts = writer.count
    reading.counts.revisits_without_original = ledger.waiting() - reading.counts.duplicates
    return reading.result()


def is_shown(head: Head) -> bool:
    """Error pages and the notes in redirects are the server's words, not the site's."""
    return 200 <= head.status < 300


def _read(
    capture: StoredCapture, reading: Reading, writer: TextWriter, ledger: Ledger, index: Index | None
) -> None:
    record, head = capture.response, capture.head
    made_from = record.fields.get(MADE_FROM)
    if made_from == WAT or target_of(record.url) == "/robots.txt":
        return
    digest, is_page = digest_of(capture), not reading.is_call(capture)
    if made_from == WET:
        record.block.seek(0)
        document = identified(plain_document(record.block.read().decode(errors="replace"), FROM_WET, head))
        writer.add(Place.of(record), Text(document, head.mime, digest))
    elif record.kind == "revisit" or head.status == 304:
        if is_page and (head.status == 304 or (is_shown(head) and may_hold_text(head))):
            ledger.add(capture, Payload.NONE, digest)
            if record.kind == "revisit":
                ledger.add_repeat(capture, digest)
    elif not may_hold_text(head):
        ledger.add(capture, Payload.USELESS, digest)
    elif not (is_page and is_shown(head)):
        ledger.add(capture, Payload.UNREAD, digest)
    else:
        reading.counts.pages += head.status == 200 and declared_format(head.mime) == "html"
        body = read_body(head, record.block)
        # Not the stated digest: it may be wrong, and the same bytes read otherwise under another type.
        hints = head.get_all("content-type"), head.get("content-language"), suffix_of(record.url)
        content = xxh3_128(repr(hints).encode())
        content.update(body.data)
        if _is_new(key := content.digest()) and not (index and index.has(key)):
            has_words = writer.add(Place.of(record), Text(parse(capture, body, reading), head.mime, digest))
            ledger.add(capture, Payload.READ if has_words else Payload.USELESS, digest, key)
        else:
            reading.counts.duplicates += 1
            ledger.add(capture, Payload.UNREAD, digest, key)
            ledger.add_repeat(capture, digest, key)


def parse(capture: StoredCapture, body: Body, reading: Reading) -> Document:
    """Names the capture if text is missing."""
    record = capture.response
    reading.counts.parsed += 1
    try:
        document = document_of(capture.head, body.data, record.url)
    except (ArchiverError, OSError):
        raise
    except Exception as error:  # a fault here must not cost the other pages of the file
        document = Document(problem=f"taking its text failed: {error!r:.200}")
    problem = document.problem
    if is_corrupt(body):
        problem = "its Content-Encoding is corrupt or cut off"
    elif CUT in body.notes and document.origin:
        problem = problem or "it is too long, so only its start was read"
    if problem:
        reading.name(record.offset, f"{record.url}: {problem}")
    return document


def _is_new(content: bytes) -> bool:
    """To this process, which may read many files."""
    return bool(_seen().execute("INSERT OR IGNORE INTO seen VALUES (?)", (content,)).rowcount)


@cache
def _seen() -> sqlite3.Connection:
    db = sqlite3.connect("")  # spills to a temporary file
    db.executescript("PRAGMA journal_mode = OFF; CREATE TABLE seen (content PRIMARY KEY) WITHOUT ROWID")
    return db
