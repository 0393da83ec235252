"""Downloader middleware: asks only for what has changed, and gives a 304 the body that it stands for."""

import asyncio
import time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from archiver.component import Component
from archiver.fetch.handler import response_class
from archiver.frontier.entry import ROBOTS, SITEMAP, Entry
from archiver.requests import ENTRY, EXCHANGE, IS_CONTROL, UNCHANGED, Returned
from archiver.run.harvest import Harvest

_LAST_VERSION = "archiver_last_version"


class ConditionalMiddleware(Component):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        options = Harvest.of(crawler).options
        if not (options.deduplicates and options.asks_conditionally):
            raise NotConfigured
        return super().from_crawler(crawler)

    async def process_request(self, request: Request) -> None:
        entry: Entry = request.meta[ENTRY]
        if (
            entry.role == ROBOTS
            or entry.get("unconditional")
            or entry.get("request")
            or IS_CONTROL in request.meta
        ):
            return
        originals = self.harvest.worker.files.originals
        if (originals.had_captures or entry.get("again")) and (visit := originals.last_version(entry.url)):
            request.meta[_LAST_VERSION] = visit
            for name, value in (("If-None-Match", visit.etag), ("If-Modified-Since", visit.last_modified)):
                if value:
                    request.headers[name] = value.encode("latin-1")

    async def process_response(self, request: Request, response: Response) -> Response:
        if response.status != 304 or not (visit := request.meta.get(_LAST_VERSION)):
            return response
        entry, originals = request.meta[ENTRY], self.harvest.worker.files.originals
        exchange = request.meta[EXCHANGE]
        unchanged = await asyncio.to_thread(originals.recall, visit, exchange.head, entry.role == SITEMAP)
        if not unchanged:
            exchange.response.close()
            entry.note("unconditional", True)
            self.harvest.frontier.requeue(entry, 0, time.time())
            raise Returned
        request.meta[UNCHANGED] = unchanged
        headers = {**response.headers, b"Content-Type": unchanged.head.get("content-type").encode("latin-1")}
        return response_class(unchanged.head)(response.url, 304, headers, unchanged.body, request=request)
