"""Scrapy's own extensions, adapted. Feeds, and a plain spider's stats and limits, leave out the captures."""

from collections import Counter
from contextlib import suppress
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions import closespider, corestats, feedexport
from scrapy.settings import BaseSettings

from archiver.errors import ArchiverError
from archiver.items import Capture
from archiver.runtime.context import CrawlContext
from archiver.runtime.setup.settings_check import convert_units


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

    def __init__(self, counts: Counter[str], counts_captures: bool) -> None:
        self._counts, self._counts_captures = counts, counts_captures

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        return cls(context.counts, context.plan.follows_links)

    async def process_item(self, item: Any) -> Any:
        if self._counts_captures or not isinstance(item, Capture):
            self._counts["item_scraped_count"] += 1
        return item


class CloseSpider(closespider.CloseSpider):
    def item_scraped(self, item: Any, spider: Spider) -> None:
        if self._is_counted(item):
            super().item_scraped(item, spider)

    def item_scraped_no_item(self, item: Any, spider: Spider) -> None:
        if self._is_counted(item):
            super().item_scraped_no_item(item, spider)

    def _is_counted(self, item: Any) -> bool:
        """An extension is made before the crawl is opened, so it cannot be told at the start."""
        return not isinstance(item, Capture) or CrawlContext.of(self.crawler).plan.follows_links


class FeedExporter(feedexport.FeedExporter):
    def item_scraped(self, item: Any, spider: Spider) -> None:
        if not isinstance(item, Capture):
            super().item_scraped(item, spider)


class Units:
    """An add-on for a script that starts a crawl itself, and so passes none of our commands."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        with suppress(ArchiverError):  # the crawl names a bad value when it starts
            convert_units(settings)
