"""Scrapy's downloader without its slots and delays: the frontier has done the waiting."""

import asyncio
from typing import Any

from scrapy import Request
from scrapy.core import downloader
from scrapy.core.downloader.handlers import DownloadHandlers
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotSupported
from scrapy.http import Response
from scrapy.utils.misc import build_from_crawler
from twisted.internet.defer import Deferred

from archiver.errors import ArchiverError
from archiver.frontier import keys
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.requests import ENTRY, EXCHANGE, FAILURE, IS_FORBIDDEN, Returned
from archiver.runtime.setup.unsupported import REFUSED_META


class Downloader(downloader.Downloader):
    def __init__(self, crawler: Crawler) -> None:
        context = CrawlContext.of(crawler)  # the engine calls no `from_crawler` here
        self._drop, self._guard, self._counts = context.worker.drop, context.guard, context.counts
        self.active = set()
        self.total_concurrency = context.options.concurrency
        self.handlers = DownloadHandlers(crawler)
        self.middleware = build_from_crawler(DownloaderMiddlewareManager, crawler)
        self._downloads: set[asyncio.Task[Any]] = set()

    def fetch(self, request: Request, spider: object = None) -> Deferred[Response | Request]:
        self.active.add(request)
        task = asyncio.ensure_future(self.download(request))
        return Deferred.fromFuture(task)

    def close(self) -> None:
        """The handlers close themselves when the engine stops."""

    def abort(self) -> None:
        """Break off the downloads under way. Their URLs stay pending."""
        for task in self._downloads:
            task.cancel()

    async def download(self, request: Request) -> Response | Request:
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
            _end_if_forbidden(request)
            self._drop(request.meta[ENTRY], "middleware")
            raise
        except Exception as error:
            self._guard.abort(error)
            raise Returned from error
        finally:
            self.active.discard(request)
            self._downloads.discard(task)
        _end_if_forbidden(request)
        request.errback = errback
        if isinstance(result, Request) or EXCHANGE not in request.meta:
            entry = request.meta.pop(ENTRY)
            if isinstance(result, Request):
                result.errback = result.errback or errback
            if entry.extra:
                entry.pop(keys.REQUEST)  # the middleware has answered it
            self._drop(entry, "middleware")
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


def _end_if_forbidden(request: Request) -> None:
    """A user's `process_exception` sees that refusal too, and may have answered it."""
    if IS_FORBIDDEN in request.meta:
        raise Returned from None
