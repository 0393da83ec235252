"""The base of this project's middlewares and pipelines.

Their methods are `async` even where they never wait, since Scrapy takes longer to wrap a plain result.
"""

from typing import Self

from scrapy.crawler import Crawler

from archiver.run.harvest import Harvest


class Component:
    def __init__(self, harvest: Harvest) -> None:
        self.harvest = harvest

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Harvest.of(crawler))
