"""The last spider middleware: a capture that is lost on its way to disk would keep its host taken."""

from collections.abc import AsyncIterator, Callable
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from archiver.frontier.entry import Entry
from archiver.items import Capture
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.requests import CAPTURE, ENTRY
from archiver.runtime.failures import Guard
from archiver.web.markup.text import PageText
from archiver.web.pages.placeholders import MOST_LINKS


class LostCapturesMiddleware:
    def __init__(self, drop: Callable[[Entry, str], None], guard: Guard) -> None:
        self._drop, self._guard = drop, guard

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        middleware = cls(context.worker.drop, context.guard)
        crawler.signals.connect(middleware._item_dropped, signals.item_dropped)
        crawler.signals.connect(middleware._item_failed, signals.item_error)
        return middleware

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        meta = response.meta
        async for output in result:
            if output is meta.get(CAPTURE):
                _drop_tree(meta.pop(CAPTURE))
            yield output
        if capture := meta.pop(CAPTURE, None):
            capture.discard()
            self._drop(capture.entry, "middleware")
        elif entry := meta.pop(ENTRY, None):
            self._drop(entry, "middleware")

    def process_spider_exception(self, response: Response, exception: Exception) -> None:
        self._guard.abort(exception)

    def _item_dropped(self, item: object) -> None:
        if isinstance(item, Capture) and not item.position:
            item.discard()
            self._drop(item.entry, "pipeline")

    def _item_failed(self, item: object, failure: Failure) -> None:
        if isinstance(item, Capture) and failure.value:
            self._guard.abort(failure.value)


def _drop_tree(capture: Capture) -> None:
    """A PageText holds the page's tree. Only a small page's text is needed later, to tell a repeat."""
    page_text = capture.page_text
    capture.page_text = PageText(page_text.joined) if page_text and len(capture.links) <= MOST_LINKS else None
