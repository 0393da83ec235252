"""What leans on the private parts of Scrapy's engine. tests/runtime/test_engine.py tries each."""

import asyncio
import sys
from collections.abc import AsyncIterator, Iterable
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.core.scraper import Scraper
from scrapy.http import Response
from scrapy.logformatter import LogFormatter
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import aiter_errback
from twisted.python.failure import Failure

from archiver.runtime.engine.downloader import Downloader


class Controls:
    """What Scrapy's engine offers no public way to do."""

    def __init__(self, engine: ExecutionEngine) -> None:
        assert engine._slot
        self._slot, self._downloader = engine._slot, engine.downloader
        if engine.scraper.concurrent_items == 1:
            engine.scraper.handle_spider_output_async = partial(_handle_in_turn, engine.scraper)  # type: ignore[method-assign]
        # The loop would list each of a page's fourteen generators, only to close those that a crash leaves.
        sys.set_asyncgen_hooks(firstiter=None)

    def wake(self) -> None:
        """Have the engine ask the scheduler now, instead of in up to five seconds."""
        if not self.is_closing:
            self._slot.nextcall.schedule()

    @property
    def is_closing(self) -> bool:
        """No signal tells that the engine is waiting for its last downloads."""
        return self._slot.closing is not None

    def abort_downloads(self) -> None:
        assert isinstance(self._downloader, Downloader)
        self._downloader.abort()

    async def clear(self) -> None:
        while self._slot.inprogress:
            self.abort_downloads()
            await asyncio.sleep(0.05)


async def _handle_in_turn(
    scraper: Scraper,
    result: Iterable[Any] | AsyncIterator[Any],
    request: Request,
    response: Response | Failure,
) -> None:
    """Scrapy's own starts two tasks and a queue for each response, even to take one item at a time."""
    outputs = result if isinstance(result, AsyncIterator) else as_async_generator(result)
    async for output in aiter_errback(outputs, scraper.handle_spider_error, request, response):
        await asyncio.sleep(0)  # lets the other responses catch up: one step for many pages is quicker
        await scraper._process_spidermw_output_async(output, response)


class QuietLogFormatter(LogFormatter):
    """crawl.log has a line for every URL, so Scrapy need not prepare two more."""

    def crawled(self, *args: Any, **kwargs: Any) -> Any:
        return None

    def scraped(self, *args: Any, **kwargs: Any) -> Any:
        return None
