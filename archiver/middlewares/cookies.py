"""Downloader middleware: cookies, kept with their domain in the frontier so that they outlast a resume."""

import time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from archiver.component import Component
from archiver.requests import ENTRY, EXCHANGE
from archiver.web.cookies import cookie_header, remember_cookies


class CookiesMiddleware(Component):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return super().from_crawler(crawler)

    async def process_request(self, request: Request) -> None:
        jar = self.harvest.frontier.host(request.meta[ENTRY]).domain.cookies
        if jar and (header := cookie_header(jar, request.url, time.time())):
            request.headers.setdefault("Cookie", header.encode("latin-1"))

    async def process_response(self, request: Request, response: Response) -> Response:
        exchange = request.meta.get(EXCHANGE)
        if exchange and (values := exchange.head.get_all("set-cookie")):
            frontier = self.harvest.frontier
            domain = frontier.host(request.meta[ENTRY]).domain
            if remember_cookies(domain.cookies, request.url, values, time.time()):
                frontier.cache.changed_domains.add(domain)
        return response
