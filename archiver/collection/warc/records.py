"""Writes WARC records through warcio, a gzip member each."""

import json
import os
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from io import BytesIO
from typing import IO, BinaryIO, Literal, NamedTuple

from warcio.recordloader import ArcWarcRecord

from archiver import __version__
from archiver.collection.times import iso_date, to_micros
from archiver.collection.warc.members import Fields, GzipMembers, Header, RawWriter
from archiver.collection.warc.text import one_line, one_word
from archiver.collection.warc.urns import RENDERING
from archiver.web.http.credentials import blank_request
from archiver.web.http.digests import digest_of
from archiver.web.http.exchange import Exchange
from archiver.web.http.methods import Call
from archiver.web.link import Link

Role = Literal["page", "embed", "sitemap", "robots"]

_WARC_FIELDS = "application/warc-fields"
_PROFILES = "http://netpreserve.org/warc/1.1/revisit/"
_SPECIFICATION = "https://iipc.github.io/warc-specifications/specifications/warc-format/warc-1.1/"


class Provenance(NamedTuple):
    """How the crawl came to a URL."""

    via: str | None
    hop_path: str
    seed: str | None
    role: Role
    is_stylesheet: bool = False  # a page loads it as one, though its URL does not say so
    own_cookies: Collection[str] = ()  # the names of those that are ours, and not the site's
    sites_fields: Collection[str] = ()  # header fields that a page's script gave, in lower case


class Original(NamedTuple):
    """The response whose payload a revisit record stands for."""

    url: str
    micros: int
    digest: str
    place: str = ""  # its WARC and offset; given when the server said "not modified" and sent no payload
    is_elsewhere: bool = False  # in a baseline, not in this collection


class Revisit(NamedTuple):
    """A revisit has no payload to find links in, so its metadata record lists them."""

    original: Original
    links: Sequence[Link]
    inherited: Mapping[str, str] = {}  # header fields of the last version that a 304 need not repeat


class Resource(NamedTuple):
    """Something that we made of a page, such as its screenshot."""

    name: str
    content_type: str
    payload: bytes
    about: Mapping[str, str]  # for its metadata record
    original: Original | None = None  # then it is stored as a revisit


class RenderingRecords(NamedTuple):
    resources: Sequence[Resource]  # the page info comes last
    micros: int
    page: str  # without a fragment
    page_micros: int  # of the capture that was rendered, whose link records get `links`
    links: Sequence[Link]  # those that it did not have

    @property
    def digest(self) -> str:
        return digest_of([self.resources[-1].payload])

    @property
    def size(self) -> int:
        return sum(len(resource.payload) for resource in self.resources)


class Written(NamedTuple):
    offset: int  # of the response
    length: int
    call: Call | None  # unless it was a GET


class RecordWriter:
    """Fills one WARC. All of a capture has reached the operating system when `write_capture` returns."""

    def __init__(self, file: BinaryIO) -> None:
        self._members = GzipMembers(file)
        self._warcio = RawWriter(self._members, gzip=False)
        self._warcinfo_id = _record_id()

    @property
    def length(self) -> int:
        return self._members.length

    @property
    def sha256(self) -> str:
        """Of all that has reached the file."""
        return self._members.hash.hexdigest()

    def write_warcinfo(self, warc: str, info: Mapping[str, str]) -> None:
        fields = [
            ("WARC-Type", "warcinfo"),
            ("WARC-Record-ID", self._warcinfo_id),
            ("WARC-Date", iso_date(to_micros(time.time()))),
            ("WARC-Filename", warc),
            ("Content-Type", _WARC_FIELDS),
        ]
        about = {
            "software": f"archiver/{__version__}",
            "format": "WARC File Format 1.1",
            "conformsTo": _SPECIFICATION,
            **{one_word(name).replace(":", "%3A"): value for name, value in info.items()},
        }
        self._write_bytes(fields, _field_block(about.items()))

    def write_capture(
        self, exchange: Exchange, provenance: Provenance, revisit: Revisit | None = None
    ) -> Written:
        """Write the request, response and metadata records."""
        request_id, response_id = _record_id(), _record_id()
        shared = [
            ("WARC-Target-URI", one_word(exchange.url)),
            ("WARC-Date", iso_date(to_micros(exchange.started))),
            ("WARC-Warcinfo-ID", self._warcinfo_id),
        ]

        def fields(kind: str, record_id: str, concurrent_to: str, content_type: str) -> Fields:
            return [
                ("WARC-Type", kind),
                ("WARC-Record-ID", record_id),
                *shared,
                ("WARC-Concurrent-To", concurrent_to),
                ("Content-Type", content_type),
            ]

        request = fields("request", request_id, response_id, "application/http; msgtype=request")
        sent, blanked = _without_secrets(exchange.request, provenance)
        if blanked:
            request.append(("Archiver-Withheld", ", ".join(blanked)))
        self._write_bytes(request, sent)

        offset = self.length
        response = fields(
            "revisit" if revisit else "response",
            response_id,
            request_id,
            "application/http; msgtype=response",
        )
        if exchange.address:
            response.append(("WARC-IP-Address", one_word(exchange.address)))
        if exchange.withheld:
            response.append(("Archiver-Withheld", ", ".join(exchange.withheld)))
        exchange.response.seek(0)
        if revisit:
            if not revisit.original.place:  # a 304 has no payload to leave out
                response.append(("WARC-Truncated", "length"))
            self._write_bytes(
                response + _reference(revisit.original), exchange.response.read(exchange.head.size)
            )
        else:
            self._write_response(response, exchange)
        length = self.length - offset

        metadata = [
            ("via", provenance.via),
            ("hopsFromSeed", provenance.hop_path),
            ("seed", provenance.seed),
            ("role", provenance.role),
            ("loadedAs", "stylesheet" if provenance.is_stylesheet else ""),
            ("fetchTimeMs", str(round(exchange.duration * 1000))),
            ("annotations", ",".join(exchange.notes)),
        ]
        if call := Call.sent(sent):
            metadata.append(("call", json.dumps(call)))
        if revisit:
            metadata.append(
                ("original", "baseline" if revisit.original.is_elsewhere else revisit.original.place)
            )
            metadata += revisit.inherited.items()
            metadata.append(
                ("links", json.dumps(revisit.links, separators=(",", ":")) if revisit.links else None)
            )
        self._write_bytes(fields("metadata", _record_id(), response_id, _WARC_FIELDS), _field_block(metadata))
        self._members.drain()
        return Written(offset, length, call)

    def write_resource(self, resource: Resource, micros: int, provenance: Provenance) -> Written:
        """Write its record, and a metadata record, with which every capture ends."""
        record_id, offset, original = _record_id(), self.length, resource.original
        shared = [
            ("WARC-Target-URI", resource.name),
            ("WARC-Date", iso_date(micros)),
            ("WARC-Warcinfo-ID", self._warcinfo_id),
        ]
        fields = [
            ("WARC-Type", "revisit" if original else "resource"),
            ("WARC-Record-ID", record_id),
            *shared,
            ("Content-Type", resource.content_type),
            *(_reference(original) if original else [("WARC-Payload-Digest", digest_of([resource.payload]))]),
        ]
        self._write_bytes(fields, b"" if original else resource.payload)
        length = self.length - offset
        fields = [("WARC-Type", "metadata"), ("WARC-Record-ID", _record_id()), *shared]
        fields += [("WARC-Concurrent-To", record_id), ("Content-Type", _WARC_FIELDS)]
        about = {"hopsFromSeed": provenance.hop_path, "seed": provenance.seed, "role": RENDERING}
        self._write_bytes(fields, _field_block({**about, **resource.about}.items()))
        self._members.drain()
        return Written(offset, length, None)

    def _write_response(self, fields: Fields, exchange: Exchange) -> None:
        if exchange.truncated:
            fields.append(("WARC-Truncated", exchange.truncated))
        if exchange.has_plain_framing:  # else a checker would report it as wrong, or give up on the file
            fields.append(("WARC-Payload-Digest", exchange.payload_digest))
        self._write(fields, exchange.response, exchange.size, exchange.block_digest)
        if exchange.response.tell() != exchange.size:
            raise ValueError(f"the response of {exchange.url} is not of the size that it states")

    def _write_bytes(self, fields: Fields, block: bytes) -> None:
        self._write(fields, BytesIO(block), len(block), digest_of([block]))

    def _write(self, fields: Fields, block: IO[bytes], size: int, digest: str) -> None:
        header = Header([*fields, ("WARC-Block-Digest", digest), ("Content-Length", str(size))])
        # Without parsed HTTP headers warcio copies the block as it is; with them it re-encodes them.
        # It goes by the type given here, not in the header, and would leave out the block of a revisit.
        self._warcio.write_record(ArcWarcRecord("warc", "resource", header, block, None, None, size))


def _without_secrets(request: bytes, provenance: Provenance) -> tuple[bytes, list[str]]:
    """What a page's script posts is the site's own, and a replay finds the answer by it."""
    if provenance.role != "embed":
        return blank_request(request, provenance.own_cookies)
    head, gap, body = request.partition(b"\r\n\r\n")
    head, blanked = blank_request(head + gap, provenance.own_cookies, provenance.sites_fields)
    return head + body, blanked


def _reference(original: Original) -> Fields:
    return [
        (
            "WARC-Profile",
            _PROFILES + ("server-not-modified" if original.place else "identical-payload-digest"),
        ),
        ("WARC-Refers-To-Target-URI", one_word(original.url)),
        ("WARC-Refers-To-Date", iso_date(original.micros)),
        ("WARC-Payload-Digest", original.digest),
    ]


def _field_block(fields: Iterable[tuple[str, str | None]]) -> bytes:
    return "".join([f"{name}: {one_line(value)}\r\n" for name, value in fields if value]).encode()


def _record_id() -> str:
    """A version 4 UUID, in a third of the time that the uuid module takes."""
    digits = os.urandom(15).hex()
    return f"<urn:uuid:{digits[:8]}-{digits[8:12]}-4{digits[12:15]}-a{digits[15:18]}-{digits[18:]}>"
