"""A collection with harvests that are years apart."""

from datetime import UTC, datetime

from archiver.collection.layout import Collection
from archiver.collection.warc.records import Original, Revisit
from support.captures import exchange, store, writer_for


def head(kind="text/html; charset=utf-8", status="200 OK"):
    return f"HTTP/1.1 {status}\r\nContent-Type: {kind}\r\n\r\n".encode()


def collection_of(root, harvests):
    """`harvests` maps "NAME DATE" to its pages: by URL, HTML or (body, head). A repeat becomes a revisit."""
    collection, seen = Collection.create(root), {}
    for title, pages in harvests.items():
        name, date = title.split()
        writer, ends = writer_for(collection, name), {}
        started = datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp()
        for url, page in pages.items():
            body, fields = (page.encode(), head()) if isinstance(page, str) else page
            capture = exchange(url, body, fields, started=started)
            revisit = Revisit(seen[body], []) if body in seen else None
            seen.setdefault(body, Original(url, round(started * 1e6), capture.payload_digest))
            position = store(writer, capture, revisit=revisit)
            ends[position.warc] = position.end
        writer.close(ends)
    return collection
