"""Everything that leans on Scrapy's internals. tests/test_engine.py fails when they change."""

import asyncio
import sys
from collections.abc import AsyncIterator, Iterable
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.core import downloader
from scrapy.core.downloader.handlers import DownloadHandlers
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.core.engine import ExecutionEngine
from scrapy.core.scraper import Scraper
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotSupported
from scrapy.http import Response
from scrapy.logformatter import LogFormatter
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import aiter_errback
from scrapy.utils.misc import build_from_crawler
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from archiver.requests import ENTRY, EXCHANGE, Returned
from archiver.run.harvest import Harvest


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


class Downloader(downloader.Downloader):
    """Scrapy's downloader without its slots and delays: the frontier has done the waiting."""

    def __init__(self, crawler: Crawler) -> None:
        self._harvest = Harvest.of(crawler)
        self.active = set()
        self.total_concurrency = self._harvest.options.concurrency
        self.handlers = DownloadHandlers(crawler)
        self.middleware = build_from_crawler(DownloaderMiddlewareManager, crawler)
        self._downloads: set[asyncio.Task[Any]] = set()

    def fetch(self, request: Request, spider: object = None) -> Deferred[Response | Request]:
        self.active.add(request)
        task = asyncio.ensure_future(self._fetch(request))
        return Deferred.fromFuture(task)

    def close(self) -> None:
        """The handlers close themselves when the engine stops."""

    def abort(self) -> None:
        """Break off the downloads under way. Their URLs stay pending."""
        for task in self._downloads:
            task.cancel()

    async def _fetch(self, request: Request) -> Response | Request:
        """Whatever a user's middleware does with a request, its host is released."""
        task = asyncio.current_task()
        assert task
        self._downloads.add(task)  # only now, since a task cancelled before its start would not clean up
        try:
            if ENTRY not in request.meta:
                raise NotSupported(f"{request} would bypass robots.txt and the pauses: yield it instead")
            result = await self.middleware.download_async(self.handlers.download_request_async, request)
        except (Returned, NotSupported):
            raise
        except asyncio.CancelledError:
            raise Returned from None
        except IgnoreRequest:
            self._harvest.drop(request.meta[ENTRY], "middleware")
            raise
        except Exception as error:
            self._harvest.abort(error)
            raise Returned from error
        finally:
            self.active.discard(request)
            self._downloads.discard(task)
        if isinstance(result, Request) or EXCHANGE not in request.meta:
            self._harvest.drop(request.meta.pop(ENTRY), "middleware")
        return result


class QuietLogFormatter(LogFormatter):
    """crawl.log has a line for every URL, so Scrapy need not prepare two more."""

    def crawled(self, *args: Any, **kwargs: Any) -> Any:
        return None

    def scraped(self, *args: Any, **kwargs: Any) -> Any:
        return None
