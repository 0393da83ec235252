"""Scheduler middlewares: show each capture to the crawl's mode, before the others and after them."""

from collections.abc import Callable
from typing import Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from archiver.items import Capture
from archiver.middlewares.scheduling import SchedulingMiddleware
from archiver.runtime.context import CrawlContext
from archiver.runtime.failures import Guard
from archiver.runtime.setup.mode import Mode


class ModeMiddleware(SchedulingMiddleware):
    step_name = "process_capture"

    def __init__(self, guard: Guard, step: Callable[[Capture], None]) -> None:
        super().__init__(guard)
        self._step = step

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        step = getattr(context.setup.mode, cls.step_name)
        if step.__func__ is getattr(Mode, cls.step_name):  # it does nothing, and would cost every page
            raise NotConfigured
        return cls(context.guard, step)

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        self._step(capture.item)


class SelectLeadsMiddleware(ModeMiddleware):
    step_name = "select_leads"
