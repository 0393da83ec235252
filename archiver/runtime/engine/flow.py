"""A request's way through Scrapy's engine: the same steps and signals, in one task.

The engine's own way takes two tasks and a chain of Deferreds for each request, and slows a crawl.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from typing import Any

from scrapy import Request, signals
from scrapy.core.engine import ExecutionEngine
from scrapy.http import Response
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import aiter_errback
from scrapy.utils.log import logformatter_adapter
from twisted.python.failure import Failure

from archiver.runtime.engine.downloader import Downloader
from archiver.runtime.failures import Guard

logger = logging.getLogger("scrapy.core.engine")  # where a user's LOG_FORMATTER expects its lines


class Flow:
    def __init__(self, engine: ExecutionEngine, downloader: Downloader, guard: Guard) -> None:
        assert engine._slot
        self._engine, self._slot, self._scraper = engine, engine._slot, engine.scraper
        self._downloader, self._guard = downloader, guard
        self._tasks: set[asyncio.Task[None]] = set()

    def start_next(self) -> bool:
        """False if the scheduler has no request now."""
        if (request := self._slot.scheduler.next_request()) is None:
            self._engine.signals.send_catch_log(signals.scheduler_empty)
            return False
        self._slot.add_request(request)
        self._downloader.active.add(request)
        self._tasks.add(task := asyncio.create_task(self._process(request)))
        task.add_done_callback(self._tasks.discard)
        return True

    def wake(self) -> None:
        if not self._slot.nextcall._call:  # `schedule` runs an import before it looks
            self._slot.nextcall.schedule()

    async def handle_output(
        self, result: Iterable[Any] | AsyncIterator[Any], request: Request, response: Response | Failure
    ) -> None:
        """One item at a time. Scrapy starts two further tasks and a queue even for that."""
        outputs = result if isinstance(result, AsyncIterator) else as_async_generator(result)
        async for output in aiter_errback(outputs, self._scraper.handle_spider_error, request, response):
            await asyncio.sleep(0)  # lets the other responses catch up: one step for many pages is quicker
            await self._scraper._process_spidermw_output_async(output, response)

    async def _process(self, request: Request) -> None:
        try:
            result = await self._download(request)
            self.wake()
            if isinstance(result, Request):
                self._engine.crawl(result)
            else:
                await self._scrape(result, request)
        except Exception as error:  # its capture is lost, and its host would stay taken
            self._guard.abort(error)
        finally:
            self._slot.remove_request(request)
            self.wake()

    async def _download(self, request: Request) -> Response | Request | Failure:
        engine, spider = self._engine, self._engine.spider
        try:
            result = await self._downloader.download(request)
        except Exception:
            return Failure()  # type: ignore[no-untyped-call]
        if isinstance(result, Response):
            assert spider
            result.request = result.request or request
            if line := engine.logformatter.crawled(result.request, result, spider):
                logger.log(*logformatter_adapter(line), extra={"spider": spider})
            engine.signals.send_catch_log(
                signals.response_received, response=result, request=result.request, spider=spider
            )
        return result

    async def _scrape(self, result: Response | Failure, request: Request) -> None:
        slot = self._scraper.slot
        assert slot
        slot.add_response_request(result, request)
        slot.next_response_request_deferred()
        try:
            await self._scraper._scrape(result, request)
        finally:
            slot.finish_response(result, request)
            self._scraper._check_if_closing()
