"""Spider middleware: makes every response a Capture, whatever the spider's callback does with it."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.http import Response

from archiver.component import Component
from archiver.fetch.large import LARGE_BODY, off_loop
from archiver.frontier import reasons
from archiver.frontier.entry import PAGE, ROBOTS, SITEMAP, Entry
from archiver.items import Capture
from archiver.policies.leads import leads_of
from archiver.requests import BODY_NOTES, CAPTURE, ENTRY, EXCHANGE, PARENT, ROBOTS_FOUND, UNCHANGED
from archiver.web import link as kinds
from archiver.web.exchange import Exchange
from archiver.web.extract import extract_links
from archiver.web.facades import facade_of, title_note
from archiver.web.link import Link
from archiver.web.sniff import GZIP_MAGIC

_HAS_OUTPUT = "archiver_has_output"


class CaptureMiddleware(Component):
    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        response.meta[_HAS_OUTPUT] = True
        # The capture comes last, so that a page is done only once its spider's requests are queued.
        async for output in result:
            if isinstance(output, Request):
                output.meta[PARENT] = response.meta.get(ENTRY)
            yield output
        if capture := await self._capture(response):
            yield capture

    def process_spider_exception(self, response: Response, exception: Exception) -> AsyncIterator[Capture]:
        """A callback that fails, or closes the spider, does not cost the page."""
        self.harvest.callback_failed(response.url, exception)
        return self._rescue(response)

    async def _rescue(self, response: Response) -> AsyncIterator[Capture]:
        if _HAS_OUTPUT not in response.meta and (capture := await self._capture(response)):
            yield capture

    async def _capture(self, response: Response) -> Capture | None:
        meta = response.meta
        if (entry := meta.pop(ENTRY, None)) is None:
            return None
        exchange: Exchange = meta.pop(EXCHANGE)
        with self.harvest.guard():
            if entry.role == ROBOTS:
                robots, sitemaps = meta[ROBOTS_FOUND]
                meta[CAPTURE] = Capture(
                    entry, exchange, [], self._sitemap_leads(entry, sitemaps), robots=robots
                )
            else:
                search = partial(self._with_links, entry, exchange, response.body, meta)
                # A gzip file shows its size only when it is unpacked.
                is_large = len(response.body) > LARGE_BODY or response.body.startswith(GZIP_MAGIC)
                meta[CAPTURE] = await off_loop(search) if is_large else search()
        return meta.get(CAPTURE)

    def _with_links(self, entry: Entry, exchange: Exchange, body: bytes, meta: Mapping[str, Any]) -> Capture:
        unchanged, notes = meta.get(UNCHANGED), meta[BODY_NOTES]
        head = replace(unchanged.head, status=200) if unchanged else exchange.head
        is_judged = entry.role == PAGE and self.harvest.plan.focuser is not None
        found = extract_links(exchange.url, head, body, sitemap=entry.role == SITEMAP, context=is_judged)
        if entry.role == PAGE and not 300 <= head.status < 400:
            facade = facade_of(head, body, found.wording, found.links)
            notes = (*notes, *filter(None, (facade, title_note(head, body) if entry.is_seed else "")))
        capture = Capture(
            entry,
            exchange,
            found.links,
            [],
            wording=found.wording,
            notes=(*notes, *found.notes, f"refs:{len(found.links)}/{found.invalid}/{found.not_http}"),
            unchanged=unchanged,
            found=found if is_judged else None,
        )
        links = self._followed(found.links)
        if self.harvest.options.obeys_nofollow:
            wanted = {link.url for link in links if not link.nofollow or link.kind in kinds.EMBEDS}
            capture.outside = leads_of(entry, (link for link in links if link.url not in wanted))
            links = [link for link in links if link.url in wanted]
            for lead in capture.outside:
                lead.reason = f"{reasons.EXCLUDED}:nofollow"
        capture.leads = leads_of(entry, links, "html" in head.mime, "set-cookie" in head.fields)
        return capture

    def _followed(self, links: list[Link]) -> list[Link]:
        followed = self.harvest.plan.kinds
        return links if followed is None else [link for link in links if link.kind in followed]

    def _sitemap_leads(self, errand: Entry, sitemaps: list[str]) -> list[Entry]:
        leads = leads_of(errand, self._followed([Link(url, kinds.SITEMAP) for url in sitemaps]))
        for lead in leads:
            lead.note("sites", errand.get("origins"))
        return leads
