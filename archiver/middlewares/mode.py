"""Spider middlewares that show each response, capture and render to the crawl's mode."""

from collections.abc import AsyncIterator
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from archiver.items import Rendered
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.requests import ENTRY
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
        return cls(context.guard, _mode_with(context, *cls.steps))

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        self._on_capture(capture.item)

    def process_rendering(self, rendered: Rendered) -> None:
        self._on_rendering(rendered)


class SelectLeadsMiddleware(ModeMiddleware):
    steps = ("select_leads", "select_leads")


class PaceMiddleware:
    def __init__(self, mode: Mode) -> None:
        self._mode = mode

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(_mode_with(CrawlContext.of(crawler), "pace"))

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            yield output
        if entry := response.meta.get(ENTRY):  # its capture is made when this ends
            await self._mode.pace(entry)


def _mode_with(context: CrawlContext, *steps: str) -> Mode:
    mode = context.setup.mode
    if all(getattr(type(mode), step) is getattr(Mode, step) for step in steps):
        raise NotConfigured  # it does nothing, and would cost every page
    return mode
