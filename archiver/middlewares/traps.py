"""Scheduler middleware: shows each response to trap detection, which marks its leads."""

from typing import Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from archiver.frontier import keys
from archiver.middlewares.scheduling import SchedulingMiddleware
from archiver.policies.traps import Observation
from archiver.runtime.context import CrawlContext


class TrapsMiddleware(SchedulingMiddleware):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not CrawlContext.of(crawler).options.trap_patience:
            raise NotConfigured
        return super().from_crawler(crawler)

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        page, worker = capture["entry"], self.harvest.worker
        assert worker.traps
        seen = Observation(page, *(capture[name] for name in ("exchange", "page_text", "links", "leads")))
        if page.get(keys.RECHECK):  # the page is in the WARC already, and its links in the frontier
            capture["messages"] = worker.traps.learner.compare(seen, worker.frontier.host(page))
            capture.update(left_out="recheck", leads=[], outside=[], finished=[], found=None)
        else:
            worker.traps.learner.observe(seen, worker.frontier.host(page))
