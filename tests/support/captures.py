"""Captures made by hand, for tests of the files in a collection."""

import hashlib
import json
from base64 import b32encode
from io import BytesIO

import pyarrow.parquet as pq

from archiver.collection.warc.reader import read_records
from archiver.collection.writing.writer import ArchiveWriter, Provenance
from archiver.web.extract import extract_links
from archiver.web.http.content import read_body
from archiver.web.http.exchange import Exchange
from archiver.web.http.framing import parse_head

HTML = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"
BINARY = b"HTTP/1.1 200 OK\r\nContent-Type: application/octet-stream\r\n\r\n"
NOON = 1740830400.25  # 2025-03-01


def digest(data):
    return "sha1:" + b32encode(hashlib.sha1(data).digest()).decode()


def exchange(url, body, head=HTML, payload=None, **more):
    response = head + body
    return Exchange(
        **{
            "url": url,
            "address": "192.0.2.1",
            "started": NOON,
            "duration": 0.125,
            "request": b"GET / HTTP/1.1\r\nHost: a.example\r\n\r\n",
            "head": parse_head(response),
            "response": BytesIO(response),
            "size": len(response),
            "block_digest": digest(response),
            "payload_digest": digest(body if payload is None else payload),
            **more,
        }
    )


def page(number):
    body = f'<a href="/{number + 1}">Verder é</a><a rel=nofollow href="//b.example">B</a><img src=i.png>'
    return exchange(f"http://a.example/{number}", body.encode(), started=NOON + number)


def writer_for(collection, crawl="test", **more):
    return ArchiveWriter(collection, crawl, "0123abcd", {"operator": "Library"}, **more)


def store(writer, capture, role="page", provenance=None, revisit=None):
    """Write a capture and its links, as a crawl does."""
    provenance = provenance or Provenance("http://a.example/via", "LL", "http://a.example/", role)
    position = writer.write(capture, provenance, revisit)
    if role != "robots" and not revisit:
        sitemap = role == "sitemap"
        body = read_body(capture.head, capture.response, always=sitemap)
        links = extract_links(capture.url, capture.head, body.data, sitemap=sitemap).links
        writer.add_links(position, capture, links)
    return position


def harvest(collection, captures, **more):
    writer = writer_for(collection, **more)
    positions = [store(writer, capture) for capture in captures]
    writer.close({position.warc: position.end for position in positions})
    return positions


def crash(collection, captures, **more):
    writer = writer_for(collection, **more)
    positions = [store(writer, capture) for capture in captures]
    writer.abandon()
    return positions


def records(path):
    with path.open("rb") as file:
        return list(read_records(file))


def index_entries(collection):
    lines = [
        line for path in sorted(collection.indexes.glob("*.cdxj")) for line in path.read_text().splitlines()
    ]
    return [json.loads(line.split(" ", 2)[2]) for line in lines]


def indexed_pages(collection):
    return sorted(int(entry["url"].rpartition("/")[2]) for entry in index_entries(collection))


def link_rows(collection):
    paths = sorted(collection.links.glob("*.parquet"))
    return [row for path in paths for row in pq.read_table(path).to_pylist()]


def contents(collection):
    paths = (path for path in collection.root.rglob("*") if path.is_file())
    return {str(path.relative_to(collection.root)): path.read_bytes() for path in paths}


def leftovers(collection):
    kept = (".json", ".gz", ".cdxj", ".parquet", ".sha256")
    return [name for name in contents(collection) if not name.endswith(kept)]


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0xFF
    path.write_bytes(data)
