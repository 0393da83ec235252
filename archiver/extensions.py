"""Scrapy's stats and limits, which in a plain spider count its own items and not the captures."""

from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions import closespider, corestats

from archiver.items import Capture


def _counts(item: Any, spider: Spider | None) -> bool:
    return not isinstance(item, Capture) or hasattr(spider, "plan")


class CoreStats(corestats.CoreStats):
    """A signal for each page would slow the crawl, so the downloader and ItemCount do the counting."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        stats = cls(crawler.stats)
        for name in ("spider_opened", "spider_closed", "item_dropped"):
            crawler.signals.connect(getattr(stats, name), getattr(signals, name))
        return stats


class ItemCount:
    """The last pipeline."""

    def __init__(self, crawler: Crawler) -> None:
        self._spider, self._count = crawler.spider, crawler.stats.inc_value

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        if _counts(item, self._spider):
            self._count("item_scraped_count")
        return item


class CloseSpider(closespider.CloseSpider):
    def item_scraped(self, item: Any, spider: Spider) -> None:
        if _counts(item, spider):
            super().item_scraped(item, spider)

    def item_scraped_no_item(self, item: Any, spider: Spider) -> None:
        if _counts(item, spider):
            super().item_scraped_no_item(item, spider)
