"""Scheduler middlewares: show each capture and render to the crawl's mode, before the others and after."""

from typing import Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from archiver.items import Rendered
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.scheduling import SchedulingMiddleware
from archiver.runtime.failures import Guard
from archiver.runtime.setup.mode import Mode


class ModeMiddleware(SchedulingMiddleware):
    steps = ("process_capture", "process_rendering")

    def __init__(self, guard: Guard, mode: Mode) -> None:
        super().__init__(guard)
        self._on_capture, self._on_rendering = (getattr(mode, step) for step in self.steps)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        mode = context.setup.mode
        if all(getattr(type(mode), step) is getattr(Mode, step) for step in cls.steps):
            raise NotConfigured  # it does nothing, and would cost every page
        return cls(context.guard, mode)

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        self._on_capture(capture.item)

    def process_rendering(self, rendered: Rendered) -> None:
        self._on_rendering(rendered)


class SelectLeadsMiddleware(ModeMiddleware):
    steps = ("select_leads", "select_leads")
