"""Scheduler middleware: marks the leads that the scope keeps out, with the deciding rule."""

from itemadapter import ItemAdapter
from scrapy.http import Response

from archiver.frontier import reasons
from archiver.frontier.entry import DONE, PAGE, ROBOTS, Entry
from archiver.middlewares.scheduling import SchedulingMiddleware
from archiver.web.urls.domains import domain_of


class ScopeMiddleware(SchedulingMiddleware):
    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        page: Entry = capture["entry"]
        decide, outside = self.harvest.scope.decide, capture["outside"]
        is_document = capture["page_text"] is not None
        self.harvest.scope.reach.hand_on(page, capture["leads"], capture["framed"], is_document)
        leads, finished = [], []
        # What the page's own domain has outside the scope is remembered, in case the scope is widened.
        own_domain = domain_of(page.host) if page.role in (PAGE, ROBOTS) else None
        known = self.harvest.frontier.neighbours(page)
        for lead in capture["leads"]:
            # Most links are a site's menu, and the rules have nothing to say about a URL that is done.
            if (entry := known.get(lead.url)) and entry.state == DONE and not (entry.extra or lead.extra):
                finished.append(lead)
                continue
            is_in, rule = decide(lead)
            if not is_in:
                lead.reason = rule
                if reasons.cause_of(rule) == reasons.SCOPE and domain_of(lead.host) != own_domain:
                    outside.append(lead)
                    continue
            leads.append(lead)
        capture["leads"], capture["finished"] = leads, finished
