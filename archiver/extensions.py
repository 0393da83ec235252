"""Scrapy's stats and limits, which in a plain spider count its own items and not the captures."""

from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions import closespider, corestats

from archiver.component import Component
from archiver.items import Capture
from archiver.runtime.context import CrawlContext


def _counts(item: Any, harvest: CrawlContext) -> bool:
    return not isinstance(item, Capture) or harvest.plan.follows_links


class CoreStats(corestats.CoreStats):
    """A signal for each page would slow the crawl, so the downloader and ItemCount do the counting."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        stats = cls(crawler.stats)
        for name in ("spider_opened", "spider_closed", "item_dropped"):
            crawler.signals.connect(getattr(stats, name), getattr(signals, name))
        return stats


class ItemCount(Component):
    """The last pipeline."""

    async def process_item(self, item: Any) -> Any:
        if _counts(item, self.harvest):
            self.harvest.counts["item_scraped_count"] += 1
        return item


class CloseSpider(closespider.CloseSpider):
    def item_scraped(self, item: Any, spider: Spider) -> None:
        if _counts(item, CrawlContext.of(self.crawler)):
            super().item_scraped(item, spider)

    def item_scraped_no_item(self, item: Any, spider: Spider) -> None:
        if _counts(item, CrawlContext.of(self.crawler)):
            super().item_scraped_no_item(item, spider)
