"""Spider middleware: as in Scrapy, the callback of a spider's own request gets no redirects and errors."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpErrorMiddleware

from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.requests import OWN, no_callback


class StatusesMiddleware:
    def __init__(self, errors: HttpErrorMiddleware, is_archival: bool) -> None:
        self._errors, self._is_archival = errors, is_archival

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(HttpErrorMiddleware.from_crawler(crawler), CrawlContext.of(crawler).plan.follows_links)

    def process_spider_input(self, response: Response) -> None:
        if response.status < 300 or not (own := response.meta.get(OWN)):
            return
        assert response.request
        if self._is_archival and not response.request.errback:
            return  # such a spider sees every page
        if own.is_followed(response):
            response.request.callback = no_callback
        else:
            self._errors.process_spider_input(response)
