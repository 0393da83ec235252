"""Scheduler middleware: marks the leads that the scope keeps out, with the deciding rule."""

from typing import Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.http import Response

from archiver.frontier import reasons
from archiver.frontier.entry import PAGE, ROBOTS, Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.states import DONE
from archiver.items import Rendered
from archiver.policies.scope import Scope
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.scheduling import SchedulingMiddleware
from archiver.runtime.failures import Guard
from archiver.runtime.worker.current import Current
from archiver.web.urls.domains import domain_of


class ScopeMiddleware(SchedulingMiddleware):
    def __init__(self, guard: Guard, scope: Scope, frontier: Current[Frontier]) -> None:
        super().__init__(guard)
        self._scope, self._frontier = scope, frontier

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        return cls(context.guard, context.scope, context.worker.frontier)

    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        page: Entry = capture["entry"]
        self._scope.reach.hand_on(page, capture["leads"], capture["framed"], capture["page_text"] is not None)
        capture["leads"], capture["finished"] = self._sort(page, capture["leads"], capture["outside"])

    def process_rendering(self, rendered: Rendered) -> None:
        self._scope.reach.hand_on(rendered.entry, rendered.leads, "", is_document=True)
        rendered.leads, rendered.finished = self._sort(rendered.entry, rendered.leads, rendered.outside)

    def _sort(self, page: Entry, found: list[Entry], outside: list[Entry]) -> tuple[list[Entry], list[Entry]]:
        """Those for the frontier, and those that are done. Other sites' are added to `outside`."""
        scope = self._scope
        leads, finished = [], []
        # What the page's own domain has outside the scope is remembered, in case the scope is widened.
        own_domain = domain_of(page.host) if page.role in (PAGE, ROBOTS) else None
        known = self._frontier().neighbours(page)
        for lead in found:
            # Most links are a site's menu, and the rules have nothing to say about a URL that is done.
            if (entry := known.get(lead.url)) and entry.state == DONE and not (entry.extra or lead.extra):
                finished.append(lead)
                continue
            is_in, rule = scope.decide(lead)
            if not is_in:
                lead.reason = rule
                if reasons.cause_of(rule) == reasons.SCOPE and domain_of(lead.host) != own_domain:
                    outside.append(lead)
                    continue
            leads.append(lead)
        return leads, finished
