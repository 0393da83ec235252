"""Spider middleware: makes every response a Capture, whatever the spider's callback does with it."""

import logging
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from archiver.fetch.large import LARGE_BODY, off_loop
from archiver.frontier import keys, reasons, render_notes
from archiver.frontier.entry import EMBED, PAGE, ROBOTS, SITEMAP, Entry
from archiver.frontier.frontier import Frontier
from archiver.items import Capture, Rendered
from archiver.policies import guesses, scripted
from archiver.policies.leads import leads_of
from archiver.policies.scope import Scope
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.requests import (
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
from archiver.runtime.failures import Guard
from archiver.runtime.setup.options import Options
from archiver.runtime.setup.plan import CrawlPlan
from archiver.runtime.worker.current import Current
from archiver.web import link as kinds
from archiver.web.extract import extract_links
from archiver.web.http.exchange import Exchange
from archiver.web.http.sniff import GZIP_MAGIC, PDF_MAGIC
from archiver.web.link import Link
from archiver.web.pages.placeholders import placeholder_of, title_note

logger = logging.getLogger(__name__)

_HAS_OUTPUT = "archiver_has_output"


class CaptureMiddleware:
    def __init__(
        self, crawler: Crawler, builder: "CaptureBuilder", guard: Guard, stop: Callable[[str], None]
    ) -> None:
        self._crawler, self._builder, self._guard, self._stop = crawler, builder, guard, stop

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        builder = CaptureBuilder(context.worker.frontier, context.scope, context.plan, context.options)
        return cls(crawler, builder, context.guard, context.coordinator.stop)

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
            self._stop(exception.reason)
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

    def process_rendering(self, rendered: Rendered) -> None:
        self._builder.add_leads(rendered)

    async def _rescue(self, response: Response) -> AsyncIterator[Capture]:
        if _HAS_OUTPUT not in response.meta and (capture := await self._capture(response)):
            yield capture

    async def _capture(self, response: Response) -> Capture | None:
        meta = response.meta
        if (entry := meta.pop(ENTRY, None)) is None:
            return None
        with self._guard:
            meta[CAPTURE] = await self._builder.build(entry, meta.pop(EXCHANGE), response)
        return meta.get(CAPTURE)


class CaptureBuilder:
    """Finds a response's links, and makes leads of those that the crawl follows."""

    def __init__(self, frontier: Current[Frontier], scope: Scope, plan: CrawlPlan, options: Options) -> None:
        self._frontier, self._scope, self._plan = frontier, scope, plan
        self._obeys_nofollow = options.obeys_nofollow
        self._guesses = options.guesses_urls and plan.kinds is None

    async def build(self, entry: Entry, exchange: Exchange, response: Response) -> Capture:
        meta, body = response.meta, response.body
        if entry.role == ROBOTS:
            robots, sitemaps = meta[ROBOTS_FOUND]
            return Capture(entry, exchange, [], self._sitemap_leads(entry, sitemaps), robots=robots)
        search = partial(self._with_links, entry, exchange, body, meta)
        # A gzip file shows its size only when it is unpacked, and a PDF waits for another process.
        is_large = len(body) > LARGE_BODY or body.startswith((GZIP_MAGIC, PDF_MAGIC))
        capture = await off_loop(search) if is_large else search()
        if own := meta.get(OWN):
            own.answered(capture, response)
        if entry.extra and keys.SCRIPTED in entry.extra:
            capture.leads = scripted.settle(entry, exchange, capture.leads, self._frontier().host(entry))
            capture.notes += (render_notes.BY_SCRIPT,)
        elif entry.is_guess:
            self._settle_guess(capture)
        elif capture.page_text is not None and exchange.head.status == 200:
            self._add_customary(capture)
        return capture

    def add_leads(self, rendered: Rendered) -> None:
        page, routes = rendered.entry, (Link(url, kinds.ANCHOR) for url in rendered.rendering.routes)
        links, rendered.outside = self._permitted(page, [*rendered.links, *routes])
        rendered.leads, new = leads_of(page, links), {link.url for link in rendered.new_links}
        for lead in rendered.leads:
            lead.backlinks *= lead.url in new  # the others were counted when the page was captured

    def _permitted(self, page: Entry, links: list[Link]) -> tuple[list[Link], list[Entry]]:
        """The links to follow, and a lead for each that is marked nofollow, if that is obeyed."""
        links = self._followed(links)
        if not self._obeys_nofollow:
            return links, []
        wanted = {link.url for link in links if not link.nofollow or link.kind in kinds.EMBEDS}
        refused = leads_of(page, (link for link in links if link.url not in wanted))
        for lead in refused:
            lead.reason = f"{reasons.EXCLUDED}:nofollow"
        return [link for link in links if link.url in wanted], refused

    def _with_links(self, entry: Entry, exchange: Exchange, body: bytes, meta: Mapping[str, Any]) -> Capture:
        unchanged, notes = meta.get(UNCHANGED), meta[BODY_NOTES]
        head = replace(unchanged.head, status=200) if unchanged else exchange.head
        is_judged = entry.role == PAGE and self._plan.reads_text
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
        links, capture.outside = self._permitted(entry, found.links)
        capture.leads = leads_of(entry, links, "html" in head.mime, "set-cookie" in head.fields)
        for lead in capture.leads if found.files else ():
            if lead.url in found.files:
                lead.set(keys.FILE, True)
        if found.guesses:
            linked = {link.url for link in found.links}
            # A focused crawl chooses its pages by the words around their links, which a guess lacks.
            wants_pages = not (self._plan.reads_text or (found.nofollow and self._obeys_nofollow))
            tried = (
                one
                for one in found.guesses
                if one.url not in linked and (wants_pages or one.kind in kinds.EMBEDS)
            )
            capture.leads += guesses.guessed_leads(entry, tried, document or entry.url)
        return capture

    def _add_customary(self, capture: Capture) -> None:
        page = capture.entry
        if self._guesses and self._scope.is_selective and not self._plan.picks_urls:
            for lead in guesses.customary_leads(page, self._frontier().neighbours(page), self._scope):
                if all(other.url != lead.url for other in capture.leads):
                    capture.leads.append(lead)

    def _settle_guess(self, capture: Capture) -> None:
        frontier, head = self._frontier(), capture.exchange.head
        head = replace(capture.unchanged.head, status=200) if capture.unchanged else head
        capture.leads = guesses.settle(
            capture.entry, head, capture.leads, frontier.host(capture.entry), self._scope
        )

    def _followed(self, links: list[Link]) -> list[Link]:
        followed = self._plan.kinds
        return links if followed is None else [link for link in links if link.kind in followed]

    def _sitemap_leads(self, prerequisite: Entry, sitemaps: list[str]) -> list[Entry]:
        leads = leads_of(prerequisite, self._followed([Link(url, kinds.SITEMAP) for url in sitemaps]))
        for lead in leads:
            lead.set(keys.SITES, prerequisite.get(keys.ORIGINS, []))
        return leads
