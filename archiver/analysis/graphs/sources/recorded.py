"""What a collection knows of its graph besides the links: what was captured, and from which seeds."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from archiver.collection.access import Access
from archiver.collection.indexes.cdxj import is_plain
from archiver.collection.layout import INDEX, Collection
from archiver.crawls.folder import copies_of
from archiver.crawls.kept_lists import kept_seeds
from archiver.errors import ArchiverError
from archiver.seeds import Seed

_ENTRY = pa.schema(dict.fromkeys(("url", "mime", "status", "digest"), pa.large_string()))
_HTML = ["text/html", "application/xhtml+xml"]
_BATCH_LINES = 10_000


def captures(collection: Collection, access: Access) -> Iterator[tuple[Any, Any]]:
    """Arrow arrays of the URLs in the indexes, and of the HTML pages among them, which may have no links."""
    digests, revisits = [pa.array([], pa.large_string())], []
    for entries in _index_entries(collection):
        entries = access.shown(entries, "url")
        is_robots = pc.ends_with(entries["url"], "/robots.txt")
        good = entries.filter(pc.and_not(pc.equal(entries["status"], "200"), is_robots))
        pages = good.filter(pc.is_in(pc.ascii_lower(good["mime"]), pa.array(_HTML)))
        digests.append(pages["digest"])
        revisits.append(good.filter(pc.equal(good["mime"], "warc/revisit")).select(["url", "digest"]))
        yield entries["url"], pages["url"]
    if revisits:  # the index gives a duplicate no type: it has that of its original
        table = pa.Table.from_batches(revisits)
        copies = table["url"].filter(pc.is_in(table["digest"], pa.chunked_array(digests))).combine_chunks()
        yield copies, copies


def _index_entries(collection: Collection) -> Iterator[Any]:
    for index in sorted(collection.indexes.glob(f"*{INDEX}")):
        try:
            with index.open("rb") as lines:
                while rows := [orjson.loads(line.split(b" ", 2)[2]) for line in islice(lines, _BATCH_LINES)]:
                    entries = pa.RecordBatch.from_pylist(list(filter(is_plain, rows)), _ENTRY)
                    if entries["url"].null_count:
                        raise LookupError("url")
                    yield entries
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ArchiverError(f"{index} is damaged; `archiver repair` rebuilds it") from error


def seed_urls(collection: Collection) -> Iterator[str]:
    """From the copies of the lists that its crawls used. A bare host may have answered on either scheme."""
    for path in (
        path for crawl in sorted(collection.crawls.glob("*/")) for path in copies_of(crawl, "seeds")
    ):
        for seed in kept_seeds(path):
            if isinstance(seed, Seed):
                yield seed.url
                if seed.bare:
                    yield "http" + seed.url.removeprefix("https")
