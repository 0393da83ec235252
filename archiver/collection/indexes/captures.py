"""What follows from a WARC's records: the index line and the links of each capture."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from archiver.collection.indexes.cdxj import index_line, line_for_304
from archiver.collection.times import parse_date
from archiver.collection.warc.reader import Damage, Record, parse_fields
from archiver.collection.warc.urns import is_rendering, page_of
from archiver.web.extract import extract_links
from archiver.web.http.content import read_body
from archiver.web.http.digests import digest_of
from archiver.web.http.framing import MAX_HEAD, iter_payload, parse_head, read_head
from archiver.web.http.head import Head
from archiver.web.http.methods import Call
from archiver.web.link import Link

MAX_METADATA = 256 << 20  # the links of a revisit
VALIDATORS = ("content-type", "etag", "last-modified")  # a 304 may leave these as they were


class Visit(NamedTuple):
    """A capture, as the catalog knows it."""

    url: str  # or the id of a request that is not a GET, or the name of a rendering's record
    micros: int
    status: int
    digest: str  # for a revisit, that of its original
    warc: str
    offset: int
    is_revisit: bool
    is_whole: bool  # and the answer to a GET, so that it may serve as an original
    is_chunked: bool
    role: str
    seed: str
    hop_path: str
    content_type: str
    etag: str
    last_modified: str


def validators(head: Head, inherited: Mapping[str, str]) -> tuple[str, str, str]:
    """The last three fields of a Visit. Nothing that could not go into a request is kept."""
    return (
        # A 304's own type is often a default.
        _sendable(inherited.get("content-type") or ", ".join(head.get_all("content-type"))),
        _sendable(head.get("etag") or inherited.get("etag", "")),
        _sendable(head.get("last-modified") or inherited.get("last-modified", "")),
    )


def _sendable(value: str) -> str:
    return value if len(value) <= 1000 and value.isprintable() else ""


@dataclass(slots=True)
class StoredCapture:
    response: Record  # or a revisit, or a rendering's resource
    head: Head
    metadata: dict[str, str] = field(default_factory=dict)  # empty when that record is lost

    @property
    def digest(self) -> str:
        record = self.response
        return record.fields.get("warc-payload-digest") or digest_of(iter_payload(record.block, self.head))

    @property
    def is_rendering(self) -> bool:
        return is_rendering(self.response.url)

    @property
    def call(self) -> Call | None:
        return Call(*json.loads(self.metadata["call"])) if "call" in self.metadata else None

    @property
    def link_source(self) -> tuple[str, int]:
        """The URL and time in its link records. What scripts added belongs to the page's own capture."""
        record, captured = self.response, self.metadata.get("captured")
        return page_of(record.url).partition("#")[0], parse_date(captured) if captured else record.micros

    def index_line(self, warc: str) -> bytes:
        record = self.response
        length, is_revisit = record.end - record.offset, record.kind == "revisit"
        return index_line(
            *(record.url, record.micros, self.head, self.digest, warc, record.offset, length, is_revisit),
            *(self.call, self.metadata.get("via", "")),
        )

    def lines_for_304(self, moves: Mapping[str, str]) -> list[bytes]:
        record, place = self.response, self.metadata.get("original", "")
        place = moves.get(place, place)
        return [line_for_304(record.url, record.micros, self.digest, place)] if " " in place else []

    def links(self) -> list[Link]:
        if self.response.kind == "revisit" or self.is_rendering:
            return [Link(*link) for link in json.loads(self.metadata.get("links", "[]"))]
        if (role := self.metadata.get("role")) == "robots":
            return []
        if "imported" in self.metadata and self.head.status >= 300:  # as `archiver links` reads that file
            return extract_links(self.response.url, self.head, b"").links
        body = read_body(self.head, self.response.block, always=role == "sitemap")
        is_sitemap, is_stylesheet = role == "sitemap", self.metadata.get("loadedas") == "stylesheet"
        return extract_links(
            self.response.url, self.head, body.data, sitemap=is_sitemap, stylesheet=is_stylesheet
        ).links

    def guesses(self, content: "StoredCapture") -> Sequence[Link]:
        """`content` holds the payload: this capture, or a revisit's original."""
        head = content.head
        is_code = self.metadata.get("role") == "embed" and "html" not in head.mime
        document = self.metadata.get("via", "") if is_code else ""
        body = read_body(head, content.response.block)
        return extract_links(self.response.url, head, body.data, guess=True, document=document).guesses

    def visit(self, warc: str) -> Visit:
        record, about = self.response, self.metadata.get
        is_cut = record.kind == "response" and "warc-truncated" in record.fields
        call = self.call
        is_whole = not (is_cut or call or self.is_rendering) and "warc-payload-digest" in record.fields
        url = call.id(record.url) if call else record.url
        return Visit(
            *(url, record.micros, self.head.status, self.digest, warc, record.offset),
            *(record.kind == "revisit", is_whole, self.head.is_chunked),
            *(about("role", ""), about("seed", ""), about("hopsfromseed", "")),
            *validators(self.head, self.metadata),
        )


def read_captures(records: Iterable[Record | Damage]) -> Iterator[StoredCapture]:
    """Every readable response and rendering's record, with the metadata record that follows it."""
    capture = None
    for record in records:
        if isinstance(record, Damage):
            continue
        if capture:
            if _describes(record, capture.response):
                record.block.seek(0)
                capture.metadata = parse_fields(record.block.read(MAX_METADATA).decode(errors="replace"))
            yield capture
        is_capture = record.kind in ("response", "revisit", "resource")
        capture = StoredCapture(record, _head_of(record)) if is_capture else None
    if capture:
        yield capture


def stored_head(response: IO[bytes]) -> Head:
    """The head of a stored response, even one that was cut off inside it."""
    if head := read_head(response):
        return head
    response.seek(0)
    return parse_head(response.read(MAX_HEAD))


def resource_head(content_type: str) -> Head:
    """A rendering's record has no HTTP head. It is indexed as if it had this one."""
    return Head(200, {"content-type": [content_type]})


def _head_of(record: Record) -> Head:
    if is_rendering(record.url):
        return resource_head(record.fields.get("content-type", ""))
    return stored_head(record.block)


def has_payload(record: Record, digest: str) -> bool:
    """Goes by the stored bytes, and not by what the record says of them."""
    return digest_of(iter_payload(record.block, _head_of(record))) == digest


def _describes(record: Record, response: Record) -> bool:
    subject = record.fields.get("warc-concurrent-to")
    return record.kind == "metadata" and subject == response.fields["warc-record-id"]
