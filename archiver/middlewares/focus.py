"""Scheduler middleware of the focused spider: has each page judged, and its links scored."""

from typing import Self, cast

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.http import Response

from archiver.middlewares.scheduling import SchedulingMiddleware
from archiver.modes.focused.focuser import TopicFocuser
from archiver.runtime.context import CrawlContext
from archiver.runtime.failures import Guard


class FocusMiddleware(SchedulingMiddleware):
    def __init__(self, guard: Guard, focuser: TopicFocuser) -> None:
        super().__init__(guard)
        self._focuser = focuser

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        return cls(context.guard, cast(TopicFocuser, context.setup.focuser))

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        if found := capture["found"]:
            evaluator = self._focuser.evaluator
            capture["messages"], capture["left_out"] = evaluator.see(
                capture["entry"], capture["exchange"], found, capture["leads"], capture["finished"]
            )
