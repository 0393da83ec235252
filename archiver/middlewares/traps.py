"""Scheduler middleware: shows each response to trap detection, which marks its leads."""

from dataclasses import replace
from typing import Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from archiver.frontier import keys
from archiver.frontier.frontier import Frontier
from archiver.items import Capture, Rendered
from archiver.policies.traps import Observation, Traps
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.scheduling import SchedulingMiddleware
from archiver.runtime.failures import Guard
from archiver.runtime.worker.current import Current


class TrapsMiddleware(SchedulingMiddleware):
    def __init__(self, guard: Guard, traps: Current[Traps], frontier: Current[Frontier]) -> None:
        super().__init__(guard)
        self._traps, self._frontier = traps, frontier

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        if not context.options.trap_patience:
            raise NotConfigured
        return cls(context.guard, context.worker.traps, context.worker.frontier)

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        page, learner = capture["entry"], self._traps().learner
        host = self._frontier().host(page)
        item: Capture = capture.item
        is_provisional = bool(item.render and item.render.is_provisional)
        seen = Observation(page, item.exchange, item.page_text, item.links, item.leads, is_provisional)
        if page.get(keys.RECHECK):  # the page is in the WARC already, and its links in the frontier
            capture["messages"] = learner.compare(seen, host)
            capture.update(left_out="recheck", leads=[], outside=[], finished=[], found=None)
        else:
            learner.observe(seen, host)

    def process_rendering(self, rendered: Rendered) -> None:
        """A page to which scripts added nothing has been judged already."""
        page = replace(rendered.entry, url=rendered.render.url.removesuffix("#"))
        learner, leads = self._traps().learner, rendered.leads
        if rendered.is_final and rendered.is_news:
            host, is_marked = self._frontier().host(rendered.entry), rendered.render.has(keys.NO_CONTENT)
            learner.observe_rendering(page, rendered.rendering.text, rendered.links, leads, host, is_marked)
        else:
            added = {*(link.url for link in rendered.new_links), *rendered.rendering.routes}
            learner.keep_doubt(page, rendered.links, leads, added)
