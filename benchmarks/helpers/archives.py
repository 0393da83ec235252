"""Writes pages straight into a collection, which is much faster than crawling them."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from isal import igzip

from archiver.collection.indexes.cdxj import index_line
from archiver.collection.indexes.links import LinkWriter
from archiver.collection.layout import Collection
from archiver.collection.times import iso_date, to_micros
from archiver.web.http.digests import digest_of
from archiver.web.http.framing import parse_head
from archiver.web.link import Link

RAW_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"
HEAD = parse_head(RAW_HEAD)


def write_warc(
    collection: Collection, serial: int, year: int, pages: Iterable[tuple[str, bytes, Sequence[Link]]]
) -> None:
    """With its index and link records. Each page is a URL, its HTML and its links."""
    warc = f"h{year}-{year}0301000000000-{serial:05}-00000000.warc.gz"
    micros = to_micros(datetime(year, 3, 1, tzinfo=UTC).timestamp())
    lines, records = [], LinkWriter(collection.links_path(warc))
    with collection.warc_path(warc).open("wb") as file:
        for number, (url, body, links) in enumerate(pages):
            block, digest = RAW_HEAD + body, digest_of([body])
            header = (
                f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\n"
                f"WARC-Date: {iso_date(micros)}\r\n"
                f"WARC-Record-ID: <urn:page:{serial}:{number}>\r\nWARC-Payload-Digest: {digest}\r\n"
                f"WARC-Block-Digest: {digest_of([block])}\r\n"
                f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
            )
            offset = file.tell()
            length = file.write(igzip.compress(header.encode() + block + b"\r\n\r\n", 1))
            lines.append(index_line(url, micros, HEAD, digest, warc, offset, length))
            records.add(url, micros, links)
        records.publish(warc, file.tell())
    collection.index_path(warc).write_bytes(b"".join(sorted(lines)))
