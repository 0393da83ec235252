"""What an imported harvest holds, and which of its pages' embeds the collection lacks."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from archiver.collection.access import Access
from archiver.collection.indexes.cdxj import REVISIT, read_index
from archiver.collection.indexes.link_files import link_rows
from archiver.collection.layout import Collection
from archiver.crawls.folder import state_of
from archiver.web.http.digests import digest_of
from archiver.web.link import EMBEDS
from archiver.web.urls import host_of
from archiver.web.urls.surt import surt

LISTED = 1_000  # of the missing embeds
NO_VERDICT = (
    "This harvest was imported. Its files do not say what the crawler was asked to fetch, or what it "
    "skipped or failed to get, so there is no verdict on whether it is complete."
)
_NO_PAYLOAD = digest_of([]).removeprefix("sha1:")
_SCHEMA = """
CREATE TABLE embeds (key PRIMARY KEY, url, page) WITHOUT ROWID;
CREATE TABLE revisits (digest PRIMARY KEY, captures) WITHOUT ROWID;
"""


def overview_of(collection: Collection, folder: Path, *, with_gaps: bool = True) -> dict[str, Any]:
    """By the indexes and link records. Finding the gaps reads every index of the collection."""
    warcs = collection.sealed_warcs(folder.name)
    statuses: Counter[str] = Counter()
    types: Counter[str] = Counter()
    hosts: Counter[str] = Counter()
    for warc in warcs:
        for url, status, mime in read_index(collection, warc, "url", "status", "mime"):
            statuses[status] += 1
            types[mime.lower()] += 1
            hosts[host_of(url)] += 1
    revisits = types.pop(REVISIT, 0)
    return {
        "crawl": folder.name,
        "state": "imported",
        "verdict": "unknown",
        "doubts": [NO_VERDICT],
        "imported": state_of(folder)["imported"],
        "totals": {"urls": statuses.total(), "revisits": revisits, "hosts": len(hosts), "files": len(warcs)},
        "unreachable_files": [warc for warc in warcs if not collection.warc_path(warc).exists()],
        "statuses": dict(sorted(statuses.items())),
        "types": dict(types.most_common()),
        "hosts": dict(hosts.most_common()),
        "gaps": _gaps(collection, warcs) if with_gaps else None,
    }


def _gaps(collection: Collection, warcs: list[str]) -> dict[str, Any]:
    """Replay takes an embed or a revisit's payload from any harvest, so all of them count."""
    with closing(sqlite3.connect("")) as db:
        db.executescript(_SCHEMA)
        db.executemany("INSERT OR IGNORE INTO embeds VALUES (?, ?, ?)", _embeds(collection, warcs))
        [(embeds,)] = db.execute("SELECT count(*) FROM embeds")
        for warc in warcs:
            lines = read_index(collection, warc, "mime", "digest")
            db.executemany(
                "INSERT INTO revisits VALUES (?, 1) ON CONFLICT DO UPDATE SET captures = captures + 1",
                ((digest,) for mime, digest in lines if mime == REVISIT and digest != _NO_PAYLOAD),
            )
        for warc in collection.sealed_warcs():
            for url, mime, digest in read_index(collection, warc, "url", "mime", "digest"):
                db.execute("DELETE FROM embeds WHERE key = ?", (surt(url),))
                if mime != REVISIT:
                    db.execute("DELETE FROM revisits WHERE digest = ?", (digest,))
        listed = db.execute("SELECT url, page FROM embeds LIMIT ?", (LISTED,)).fetchall()
        return {
            "embeds": embeds,
            "missing_embeds": db.execute("SELECT count(*) FROM embeds").fetchone()[0],
            "missing": [{"url": url, "via": page} for url, page in listed],
            "revisits_without_original": int(
                db.execute("SELECT total(captures) FROM revisits").fetchone()[0]
            ),
        }


def _embeds(collection: Collection, warcs: list[str]) -> Iterator[tuple[str, str, str]]:
    access = Access.of(collection)
    for warc in warcs:
        for page, url, _, kind, *_ in link_rows(collection, warc):
            if kind in EMBEDS and not (access.hides(page) or access.hides(url)):
                yield surt(url), url, page
