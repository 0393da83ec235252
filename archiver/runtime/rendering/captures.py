"""Finds the capture that answers a page's request."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from archiver.collection.indexes.captures import Visit
from archiver.collection.layout import crawl_of
from archiver.collection.renderings.held import Held
from archiver.frontier import keys
from archiver.frontier.entry import PAGE, Entry
from archiver.web import link as kinds
from archiver.web.http import variants
from archiver.web.http.head import Head
from archiver.web.rendering import NAVIGATION, PageRequest, PageResponse

STALE_AFTER = 3600  # seconds before a refresh's visit to a page, from which on its data is fetched anew


class Found(NamedTuple):
    is_held: bool = False
    fits: bool = False  # if not, it was asked for with other header fields
    response: PageResponse | None = None  # None if it is too large
    time: float = 0.0
    is_stale: bool = False


class Captures:
    def __init__(
        self, held: Held, crawl: str, serves: Callable[[PageRequest, Visit, Entry], bool], limit: int
    ) -> None:
        self._held, self._crawl, self._serves, self._limit = held, crawl, serves, limit
        self._reading = asyncio.Semaphore(2)  # a page's many requests must leave threads free for commits

    async def find(self, request: PageRequest, page: Entry, page_time: float) -> Found:
        visits = [
            visit
            for visit in self._held.visits(request)
            if crawl_of(visit.warc) == self._crawl or self._serves(request, visit, page)
        ]
        if visits and request.kind == kinds.RESOURCE and page.get(keys.KNOWN):
            visits = [visit for visit in visits if visit.micros / 1e6 > page_time - STALE_AFTER]
            if not visits:
                return Found(is_stale=True)
        if not visits:
            return Found()
        async with self._reading:
            return await asyncio.to_thread(self._choose, request, visits)

    def _choose(self, request: PageRequest, visits: list[Visit]) -> Found:
        """The newest that was asked for in the same way, or else the newest that will do."""
        fields, best = variants.sent_fields(request), Found()
        if request.kind == NAVIGATION:
            visits = [visit for visit in visits if visit.role == PAGE] or visits
        elif not variants.is_special(fields):
            visits.sort(key=lambda visit: visit.role != PAGE)
        for visit in visits:
            response = self._held.read(visit.warc, visit.offset, self._limit)
            found = Found(True, True, response, visit.micros / 1e6)
            if not response or request.method != "GET" or request.kind == NAVIGATION:
                return found
            head, stored = head_of(response), self._held.request_fields(visit)
            if variants.is_same(fields, stored, head):
                return found
            fits = variants.will_do(request.url, fields, stored, head)
            if not best.is_held or (fits and not best.fits):
                best = found._replace(fits=fits)
        return best


def head_of(response: PageResponse) -> Head:
    fields: dict[str, list[str]] = {}
    for name, value in response.headers:
        fields.setdefault(name.lower(), []).append(value)
    return Head(response.status, fields)
