"""Downloader middleware: asks only for what has changed, and gives a 304 the body that it stands for."""

import time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from archiver.collection.indexes.originals import Originals
from archiver.frontier import keys
from archiver.frontier.entry import ROBOTS, SITEMAP, Entry
from archiver.frontier.frontier import Frontier
from archiver.policies import scripted
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.requests import ENTRY, EXCHANGE, IS_CONTROL, UNCHANGED, Returned, response_class
from archiver.runtime.worker.current import Current

_CONDITION = "archiver_condition"


class ConditionalMiddleware:
    def __init__(
        self, originals: Current[Originals], frontier: Current[Frontier], asks_conditionally: bool
    ) -> None:
        self._originals, self._frontier, self._asks_conditionally = originals, frontier, asks_conditionally
        self._doubted: set[str] = set()  # hosts that sent a 304 which was not about our version

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        if not context.options.deduplicates:
            raise NotConfigured
        return cls(context.worker.originals, context.worker.frontier, context.options.asks_conditionally)

    async def process_request(self, request: Request) -> None:
        entry: Entry = request.meta[ENTRY]
        if entry.role == ROBOTS or entry.has(keys.REQUEST) or IS_CONTROL in request.meta:
            return
        originals = self._originals()
        if originals.was_uncompressed(entry.url, entry.host):
            request.headers.setdefault("Accept-Encoding", "identity")  # or no digest would match
        if (
            self._asks_conditionally
            and (originals.had_captures or entry.get(keys.AGAIN))
            and scripted.is_plain(entry)
            and not (entry.get(keys.UNCONDITIONAL) or entry.host in self._doubted)
            and (condition := originals.condition(entry.url))
        ):
            request.meta[_CONDITION] = condition
            fields = {"If-None-Match": condition.etag, "If-Modified-Since": condition.last_modified}
            request.headers.update({name: value.encode("latin-1") for name, value in fields.items() if value})

    async def process_response(self, request: Request, response: Response) -> Response:
        if response.status != 304 or not (condition := request.meta.get(_CONDITION)):
            return response
        entry, originals = request.meta[ENTRY], self._originals()
        exchange, unchanged = request.meta[EXCHANGE], None
        if condition.is_confirmed_by(exchange.head):
            unchanged = await originals.recall(condition.version, exchange.head, entry.role == SITEMAP)
        else:
            self._doubted.add(entry.host)
        if not unchanged:
            exchange.response.close()
            entry.set(keys.UNCONDITIONAL, True)
            self._frontier().requeue(entry, 0, time.time())
            raise Returned
        request.meta[UNCHANGED] = unchanged
        headers = {**response.headers, b"Content-Type": unchanged.head.get("content-type").encode("latin-1")}
        return response_class(unchanged.head)(response.url, 304, headers, unchanged.body, request=request)
