"""Hands a written capture and its leads to the frontier; the next commit makes both durable."""

from collections.abc import Callable
from typing import Any, Self

from scrapy.crawler import Crawler

from archiver.collection.statuses import is_redirect, shows_page
from archiver.crawls.outcomes.repeats import Repeats
from archiver.frontier import keys
from archiver.frontier.entry import PAGE
from archiver.frontier.labels import MARKED
from archiver.frontier.recorder import Fetch
from archiver.frontier.reports import FetchReport
from archiver.items import Capture
from archiver.policies.scope import Scope
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.own_requests import OFFSITE
from archiver.web.pages.walls import FORM


class CommitPipeline:
    def __init__(self, finish: Callable[[FetchReport], None], scope: Scope, follows_links: bool) -> None:
        self._finish, self._scope, self._follows_links = finish, scope, follows_links
        self._repeats = Repeats()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        return cls(context.worker.finish, context.scope, context.plan.follows_links)

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Capture) and (item.position or item.left_out):
            entry, exchange, revisit = item.entry, item.exchange, item.revisit
            notes = [f"rule:{self._scope.decide(entry)[1]}", *exchange.notes, *item.notes]
            if exchange.truncated:
                notes.append(f"truncated:{exchange.truncated}")
            if revisit:
                notes.append("duplicate:server-not-modified" if item.unchanged else "duplicate:digest")
            digest = revisit.original.digest if revisit else exchange.payload_digest
            if entry.role == PAGE and (repeat := self._repeat(item, digest)):
                notes.append(repeat)
            if entry.get(keys.MARKED) and (notes or exchange.head.status >= 400):
                notes.append(MARKED)
            fetch = Fetch(
                exchange.head.status,
                exchange.size,
                exchange.head.mime,
                digest,
                exchange.started,
                exchange.duration,
                tuple(notes),
                *(item.position or ("", 0)),
                is_revisit=bool(revisit),
                moved_to=self._moved_to(item) if entry.is_seed else "",
            )
            self._finish(
                FetchReport(entry, fetch, item.leads, item.outside, item.robots, item.messages, item.left_out)
            )
        return item

    def _repeat(self, capture: Capture, digest: str) -> str:
        entry, head = capture.entry, capture.exchange.head
        if is_redirect(head.status) and head.status != 300:  # which is a page of choices
            return self._repeats.of_redirect(entry, capture.links, capture.leads)
        if shows_page(head.status) and "html" in head.mime:
            return self._repeats.of_page(
                entry, digest, capture.page_text, capture.links, FORM in capture.notes
            )
        return ""

    def _moved_to(self, capture: Capture) -> str:
        """Where a seed's redirects have led so far, if its scope does not go on there."""
        last = next((lead for lead in capture.leads if lead.is_seed), capture.entry)
        if not self._follows_links:  # a plain spider's scope is wherever its requests lead
            return last.url if last.reason == OFFSITE else ""
        is_home = last.seed == capture.entry.seed and (not last.path or self._scope.cover(last))
        return "" if is_home else last.url
