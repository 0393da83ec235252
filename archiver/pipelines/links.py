"""Writes a capture's link records."""

from typing import Any, Self

from scrapy.crawler import Crawler

from archiver.items import Capture
from archiver.runtime.context import CrawlContext
from archiver.runtime.failures import Guard
from archiver.runtime.worker.current import Current
from archiver.runtime.worker.files import WorkerFiles


class LinksPipeline:
    def __init__(self, files: Current[WorkerFiles], guard: Guard) -> None:
        self._files, self._guard = files, guard

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        return cls(context.worker.files, context.guard)

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Capture) and item.position:
            archive = self._files().archive
            with self._guard:
                archive.add_links(item.position, item.exchange, item.links)
        return item
