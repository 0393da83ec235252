"""Scheduler middleware: has the crawl's policy appraise a page's links."""

from typing import Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.http import Response

from archiver.frontier.entry import PAGE
from archiver.items import Rendered
from archiver.policies.policy import Policy
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.scheduling import SchedulingMiddleware
from archiver.runtime.failures import Guard
from archiver.runtime.worker.current import Current


class PriorityMiddleware(SchedulingMiddleware):
    def __init__(self, guard: Guard, policy: Current[Policy]) -> None:
        super().__init__(guard)
        self._policy = policy

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        return cls(context.guard, context.worker.policy)

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        pages = [
            lead
            for lead in (*capture["leads"], *capture["finished"], *capture["outside"])
            if lead.role == PAGE
        ]
        self._policy().appraise(capture["entry"], pages)

    def process_rendering(self, rendered: Rendered) -> None:
        leads = (*rendered.leads, *rendered.finished, *rendered.outside)
        self._policy().appraise(rendered.entry, [lead for lead in leads if lead.role == PAGE])
