"""The base of this project's middlewares and pipelines.

Their methods are `async` even where they never wait, since Scrapy takes longer to wrap a plain result.
"""

from typing import Self

from scrapy.crawler import Crawler

from archiver.runtime.context import CrawlContext


class Component:
    def __init__(self, harvest: CrawlContext) -> None:
        self.harvest = harvest

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(CrawlContext.of(crawler))
