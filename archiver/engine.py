"""Everything that leans on Scrapy's internals. tests/test_engine.py fails when they change."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Iterable
from functools import partial
from types import ModuleType
from typing import Any

from scrapy import Request
from scrapy.commands import runspider
from scrapy.core import downloader
from scrapy.core.downloader.handlers import DownloadHandlers
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.core.engine import ExecutionEngine
from scrapy.core.scraper import Scraper
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.exceptions import IgnoreRequest, NotSupported
from scrapy.http import Response
from scrapy.logformatter import LogFormatter
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import aiter_errback
from scrapy.utils.misc import build_from_crawler
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from archiver.errors import ArchiverError
from archiver.frontier import keys
from archiver.requests import ENTRY, EXCHANGE, FAILURE, Returned
from archiver.runtime.context import CrawlContext
from archiver.runtime.setup.unsupported import REFUSED_META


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


def on_new_crawler(process: CrawlerProcessBase, prepare: Callable[[Crawler], None]) -> None:
    """Scrapy's commands each make their crawlers in another way, and all come through here."""
    create = process._create_crawler

    def create_prepared(spidercls: Any) -> Crawler:
        prepare(crawler := create(spidercls))
        return crawler

    process._create_crawler = create_prepared  # type: ignore[method-assign]


def crawls_of(process: CrawlerProcessBase) -> list[Any]:
    """A list that gets the task of each crawl. Scrapy's commands drop them, and with them their errors."""
    tasks, crawl = [], process.crawl

    def crawl_kept(*args: Any, **kwargs: Any) -> Any:
        tasks.append(task := crawl(*args, **kwargs))
        return task

    process.crawl = crawl_kept  # type: ignore[method-assign]
    return tasks


def import_file(path: str) -> ModuleType:
    return runspider._import_file(path)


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
        self._harvest = CrawlContext.of(crawler)
        self._counts = self._harvest.counts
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
        if FAILURE in request.meta or ENTRY not in request.meta:
            self.active.discard(request)
            refusal = NotSupported(f"{request} would bypass robots.txt and the pauses: yield it instead")
            raise request.meta.pop(FAILURE, refusal)
        self._downloads.add(task)  # only now, since a task cancelled before its start would not clean up
        errback, request.errback = request.errback, None  # it is for when the frontier has given up
        try:
            result = await self.middleware.download_async(self._send, request)
        except Returned:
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
        request.errback = errback
        if isinstance(result, Request) or EXCHANGE not in request.meta:
            entry = request.meta.pop(ENTRY)
            if isinstance(result, Request):
                result.errback = result.errback or errback
            if entry.extra:
                entry.pop(keys.REQUEST)  # the middleware has answered it
            self._harvest.drop(entry, "middleware")
        if isinstance(result, Response):
            self._counts["response_received_count"] += 1
        return result

    async def _send(self, request: Request) -> Response:
        for key, why in REFUSED_META.items():
            if request.meta.get(key):
                raise ArchiverError(f'a middleware set meta["{key}"], which is not supported: {why}')
        self._counts["downloader/request_count"] += 1
        try:
            response = await self.handlers.download_request_async(request)
        except Exception:
            self._counts["downloader/exception_count"] += 1
            raise
        self._counts["downloader/response_count"] += 1
        self._counts[f"downloader/response_status_count/{response.status}"] += 1
        if exchange := request.meta.get(EXCHANGE):
            self._counts["downloader/response_bytes"] += exchange.size
        return response


class QuietLogFormatter(LogFormatter):
    """crawl.log has a line for every URL, so Scrapy need not prepare two more."""

    def crawled(self, *args: Any, **kwargs: Any) -> Any:
        return None

    def scraped(self, *args: Any, **kwargs: Any) -> Any:
        return None
