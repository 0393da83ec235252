"""Writes WARC records through warcio, a gzip member each."""

import hashlib
import json
import os
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from io import BytesIO
from typing import IO, BinaryIO, Literal, NamedTuple

from isal import isal_zlib
from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from archiver import __version__
from archiver.collection.times import iso_date, to_micros
from archiver.collection.warc.text import one_line, one_word
from archiver.web.http.credentials import blank_request
from archiver.web.http.digests import digest_of
from archiver.web.http.exchange import Exchange
from archiver.web.link import Link

Role = Literal["page", "embed", "sitemap", "robots"]
Fields = list[tuple[str, str]]

GZIP = 31  # zlib's `wbits` for a gzip member
_LEVEL = 2
_BUFFER_SIZE = 1 << 18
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


class RecordWriter:
    """Fills one WARC. All of a capture has reached the operating system when `write_capture` returns."""

    def __init__(self, file: BinaryIO) -> None:
        self._members = _GzipMembers(file)
        self._warcio = _RawWriter(self._members, gzip=False)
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
    ) -> tuple[int, int]:
        """Write the request, response and metadata records. Return the response's offset and length."""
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
        sent, blanked = blank_request(exchange.request, provenance.own_cookies)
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
        return offset, length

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
        header = _Header([*fields, ("WARC-Block-Digest", digest), ("Content-Length", str(size))])
        # Without parsed HTTP headers warcio copies the block as it is; with them it re-encodes them.
        # It goes by the type given here, not in the header, and would leave out the block of a revisit.
        self._warcio.write_record(ArcWarcRecord("warc", "resource", header, block, None, None, size))


class _Header(StatusAndHeaders):  # type: ignore[misc]
    """warcio's own would convert every field, and join them one by one."""

    def __init__(self, fields: Fields) -> None:
        self.headers = fields

    def to_bytes(self, filter_func: None = None, encoding: str = "utf-8") -> bytes:
        return "\r\n".join(["WARC/1.1", *map(": ".join, self.headers), "\r\n"]).encode(encoding)


class _RawWriter(WARCWriter):  # type: ignore[misc]
    def ensure_digest(self, record: ArcWarcRecord, block: bool = True, payload: bool = True) -> None:
        """Records come with their digests. warcio would take a whole raw block for the payload."""


class _GzipMembers:
    """warcio's output, compressed by isal. warcio flushes after each record, which ends the member."""

    def __init__(self, file: BinaryIO) -> None:
        self.length = 0
        self.hash = hashlib.sha256()
        self._file = file
        self._plain = bytearray()
        self._packed = bytearray()
        self._stream: isal_zlib.Compress | None = None  # for a record that outgrew the buffer

    def write(self, data: bytes) -> None:
        self._plain += data
        if len(self._plain) >= _BUFFER_SIZE:
            self._stream = self._stream or isal_zlib.compressobj(_LEVEL, wbits=GZIP)
            self._emit(self._stream.compress(self._plain))
            self.drain()

    def flush(self) -> None:
        if self._stream:
            self._emit(self._stream.compress(self._plain) + self._stream.flush())
            self._stream = None
        else:
            self._emit(isal_zlib.compress(self._plain, _LEVEL, GZIP))

    def drain(self) -> None:
        packed, self._packed = self._packed, bytearray()
        self._file.write(packed)
        self.hash.update(packed)

    def _emit(self, packed: bytes) -> None:
        self._plain.clear()
        self._packed += packed
        self.length += len(packed)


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
