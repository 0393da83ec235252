"""The last spider middleware: a capture that another one swallowed would keep its host taken for ever."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy.http import Response

from archiver.component import Component
from archiver.items import Capture
from archiver.requests import CAPTURE, ENTRY
from archiver.web.markup.text import PageText
from archiver.web.pages.placeholders import MOST_LINKS


class CustodyMiddleware(Component):
    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        meta = response.meta
        async for output in result:
            if output is meta.get(CAPTURE):
                _drop_tree(meta.pop(CAPTURE))
            yield output
        if capture := meta.pop(CAPTURE, None):
            capture.exchange.response.close()
            self.harvest.drop(capture.entry, "middleware")
        elif entry := meta.pop(ENTRY, None):
            self.harvest.drop(entry, "middleware")

    def process_spider_exception(self, response: Response, exception: Exception) -> None:
        self.harvest.abort(exception)


def _drop_tree(capture: Capture) -> None:
    """A PageText holds the page's tree. Only a small page's text is needed later, to tell a repeat."""
    page_text = capture.page_text
    capture.page_text = PageText(page_text.joined) if page_text and len(capture.links) <= MOST_LINKS else None
