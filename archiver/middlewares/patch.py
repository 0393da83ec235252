"""Scheduler middleware of the patch spider: leaves out the links that its harvest has dealt with."""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.http import Response

from archiver.middlewares.scheduling import SchedulingMiddleware
from archiver.runtime.context import CrawlContext


class PatchMiddleware(SchedulingMiddleware):
    _spider: Any

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(CrawlContext.of(crawler).guard)
        middleware._spider = crawler.spider
        return middleware

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        page = capture["entry"]
        capture["leads"] = [lead for lead in capture["leads"] if self._spider.follows(page, lead)]
