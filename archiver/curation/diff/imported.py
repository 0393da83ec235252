"""What a browser showed of an imported page. Browsertrix keeps that in other files than the page."""

import json
import re
from collections.abc import Iterator

from archiver.analysis.archives.ledger import RENDERED_WITHIN
from archiver.collection.access import Access
from archiver.collection.indexes.search import Indexed
from archiver.collection.layout import Collection, crawl_of
from archiver.collection.times import to_micros
from archiver.collection.warc.foreign.imported import record_of
from archiver.collection.warc.foreign.table import SHOWN, entries
from archiver.collection.warc.urns import FINAL_TEXT, PAGE_INFO, TEXT

_CALL = re.compile(r"[?&]__wb_method=.*", re.DOTALL)


def shown_in_import(
    collection: Collection, capture: Indexed, following: float, access: Access
) -> tuple[str, str, list[str]] | None:
    """The last title and text before the time of the `following` capture, unless a part is taken down."""
    start = to_micros(capture.time)
    end = to_micros(min(following, capture.time + RENDERED_WITHIN / 1e6))
    found = {name: data for _, name, data in sorted(_records(collection, capture, start, end))}
    text = (found.get(FINAL_TEXT + capture.url) or found.get(TEXT + capture.url, b"")).decode(
        errors="replace"
    )
    try:
        info = json.loads(found.get(PAGE_INFO + capture.url, b"{}"))
        title, parts = str(info.get("title") or ""), [_CALL.sub("", url) for url in info.get("urls", ())]
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None
    return (title, text, []) if text.strip() and not any(map(access.hides, parts)) else None


def _records(collection: Collection, page: Indexed, start: int, end: int) -> Iterator[tuple[int, str, bytes]]:
    names = [prefix + page.url for prefix in (TEXT, FINAL_TEXT, PAGE_INFO)]
    condition = f"kind = '{SHOWN}' AND url IN (?, ?, ?) AND micros >= ? AND micros < ?"
    for warc in collection.sealed_warcs(crawl_of(page.warc)):
        for entry in entries(collection.table_path(warc), condition, *names, start, end):
            with collection.read_warc(warc) as file:
                if record := record_of(file, entry):
                    yield entry.micros, entry.url, record.block.read()
