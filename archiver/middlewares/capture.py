"""Spider middleware: makes every response a Capture, whatever the spider's callback does with it."""

import logging
from collections.abc import AsyncIterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from archiver.component import Component
from archiver.fetch.large import LARGE_BODY, off_loop
from archiver.frontier import keys, reasons
from archiver.frontier.entry import EMBED, PAGE, ROBOTS, SITEMAP, Entry
from archiver.items import Capture
from archiver.policies import guesses
from archiver.policies.leads import leads_of
from archiver.requests import (
    BODY_NOTES,
    CAPTURE,
    ENTRY,
    EXCHANGE,
    IS_START,
    OWN,
    PARENT,
    ROBOTS_FOUND,
    UNCHANGED,
)
from archiver.web import link as kinds
from archiver.web.extract import extract_links
from archiver.web.http.exchange import Exchange
from archiver.web.http.sniff import GZIP_MAGIC, PDF_MAGIC
from archiver.web.link import Link
from archiver.web.pages.placeholders import placeholder_of, title_note

logger = logging.getLogger(__name__)

_HAS_OUTPUT = "archiver_has_output"


class CaptureMiddleware(Component):
    _crawler: Crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._crawler = crawler
        return middleware

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            if isinstance(output, Request):
                output.meta[IS_START] = True
            yield output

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
        crawler = self._crawler
        if isinstance(exception, CloseSpider):
            self.harvest.coordinator.stop(exception.reason)
        elif isinstance(exception, HttpError):
            crawler.stats.inc_value("httperror/response_ignored_count")
        else:
            logger.error(
                "The spider failed on %s, which is archived all the same", response.url, exc_info=exception
            )
            for name in ("count", type(exception).__name__):
                crawler.stats.inc_value(f"spider_exceptions/{name}")
            failure = Failure(exception)  # type: ignore[no-untyped-call]
            crawler.signals.send_catch_log(
                signals.spider_error, failure=failure, response=response, spider=crawler.spider
            )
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
                # A gzip file shows its size only when it is unpacked, and a PDF waits for another process.
                is_large = len(response.body) > LARGE_BODY or response.body.startswith(
                    (GZIP_MAGIC, PDF_MAGIC)
                )
                meta[CAPTURE] = capture = await off_loop(search) if is_large else search()
                if own := meta.get(OWN):
                    own.answered(capture, response)
                if entry.is_guess:
                    self._settle_guess(capture)
                elif capture.page_text is not None and exchange.head.status == 200:
                    self._add_customary(capture)
        return meta.get(CAPTURE)

    def _with_links(self, entry: Entry, exchange: Exchange, body: bytes, meta: Mapping[str, Any]) -> Capture:
        unchanged, notes = meta.get(UNCHANGED), meta[BODY_NOTES]
        head = replace(unchanged.head, status=200) if unchanged else exchange.head
        is_judged = entry.role == PAGE and self.harvest.plan.focuser is not None
        is_code = entry.role == EMBED and "html" not in head.mime
        document = (entry.get(keys.REFERER) or entry.via) if is_code else ""
        found = extract_links(
            exchange.url,
            head,
            body,
            sitemap=entry.role == SITEMAP,
            stylesheet=entry.get(keys.STYLESHEET, False),
            context=is_judged,
            guess=self._guesses and head.status < 300,
            document=document,
        )
        if entry.role == PAGE and not 300 <= head.status < 400:
            placeholder = placeholder_of(head, body, found.page_text, found.links)
            notes = (*notes, *filter(None, (placeholder, title_note(head, body) if entry.is_seed else "")))
        capture = Capture(
            entry,
            exchange,
            found.links,
            [],
            page_text=found.page_text,
            notes=(*notes, *found.notes, f"refs:{len(found.links)}/{found.invalid}/{found.not_http}"),
            unchanged=unchanged,
            found=found if is_judged else None,
            framed=found.framed,
        )
        links = self._followed(found.links)
        if self.harvest.options.obeys_nofollow:
            wanted = {link.url for link in links if not link.nofollow or link.kind in kinds.EMBEDS}
            capture.outside = leads_of(entry, (link for link in links if link.url not in wanted))
            links = [link for link in links if link.url in wanted]
            for lead in capture.outside:
                lead.reason = f"{reasons.EXCLUDED}:nofollow"
        capture.leads = leads_of(entry, links, "html" in head.mime, "set-cookie" in head.fields)
        for lead in capture.leads if found.files else ():
            if lead.url in found.files:
                lead.set(keys.FILE, True)
        if found.guesses:
            linked = {link.url for link in found.links}
            # A focused crawl chooses its pages by the words around their links, which a guess lacks.
            wants_pages = not (
                self.harvest.plan.focuser or (found.nofollow and self.harvest.options.obeys_nofollow)
            )
            tried = (
                one
                for one in found.guesses
                if one.url not in linked and (wants_pages or one.kind in kinds.EMBEDS)
            )
            capture.leads += guesses.guessed_leads(entry, tried, document or entry.url)
        return capture

    @property
    def _guesses(self) -> bool:
        return self.harvest.options.guesses_urls and self.harvest.plan.kinds is None

    def _add_customary(self, capture: Capture) -> None:
        page, harvest = capture.entry, self.harvest
        if self._guesses and harvest.scope.is_selective and not harvest.plan.source:
            for lead in guesses.customary_leads(page, harvest.frontier.neighbours(page), harvest.scope):
                if all(other.url != lead.url for other in capture.leads):
                    capture.leads.append(lead)

    def _settle_guess(self, capture: Capture) -> None:
        frontier, head = self.harvest.frontier, capture.exchange.head
        head = replace(capture.unchanged.head, status=200) if capture.unchanged else head
        capture.leads = guesses.settle(
            capture.entry, head, capture.leads, frontier.host(capture.entry), self.harvest.scope
        )

    def _followed(self, links: list[Link]) -> list[Link]:
        followed = self.harvest.plan.kinds
        return links if followed is None else [link for link in links if link.kind in followed]

    def _sitemap_leads(self, prerequisite: Entry, sitemaps: list[str]) -> list[Entry]:
        leads = leads_of(prerequisite, self._followed([Link(url, kinds.SITEMAP) for url in sitemaps]))
        for lead in leads:
            lead.set(keys.SITES, prerequisite.get(keys.ORIGINS, []))
        return leads
