"""Small collections to search."""

import html
from datetime import UTC, datetime

from archiver.analysis.search.building.update import update_index
from archiver.analysis.search.hits import search
from archiver.analysis.search.view import View
from archiver.collection.access import Access
from support.captures import exchange, harvest


def page(text, title="", links=()):
    menu = "".join(f'<a href="{url}">{label}</a> ' for url, label in dict(links).items())
    return f"<title>{html.escape(title)}</title><nav>{menu}</nav><main><p>{html.escape(text)}</p></main>"


def add(collection, day, pages, crawl=None):
    """One harvest. A page is its HTML, or a head and a body."""
    started = datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()
    captures = [
        exchange(url, *((body.encode(),) if isinstance(body, str) else body[::-1]), started=started)
        for url, body in pages.items()
    ]
    harvest(collection, captures, crawl=crawl or f"h{day}")


def view_of(collection, **narrower):
    return View(update_index(collection, jobs=1), Access.of(collection), **narrower)


def urls(view, query, filters=None):
    return [hit.url for hit in search(view, query, filters, limit=1000).hits]
