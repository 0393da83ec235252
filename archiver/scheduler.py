"""Scrapy's scheduler, as a thin front for the frontier."""

import asyncio
import time
from typing import Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from twisted.internet.defer import Deferred
from twisted.internet.task import LoopingCall
from twisted.python.failure import Failure

from archiver.engine import Controls
from archiver.frontier import keys
from archiver.items import Capture
from archiver.own_requests import OwnRequests
from archiver.requests import build_request
from archiver.runtime.context import CrawlContext

WATCH_INTERVAL = 0.25
GRACE = 5.0  # for downloads under way when the crawl is stopped


class Scheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._harvest = crawler, CrawlContext.of(crawler)
        self._watch = LoopingCall(self._end_if_due)
        self._closing_since: float | None = None
        crawler.signals.connect(self._item_dropped, signals.item_dropped)
        crawler.signals.connect(self._item_failed, signals.item_error)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> Deferred[None]:
        self._own = OwnRequests(self._harvest, spider)
        is_shell = self._crawler.engine.running
        self._crawler.signals.connect(
            self._begin, signals.spider_opened if is_shell else signals.engine_started
        )
        return Deferred.fromFuture(asyncio.ensure_future(self._harvest.open()))

    def _begin(self) -> None:
        self._harvest.engine = self._controls = Controls(self._crawler.engine)
        self._watch.start(WATCH_INTERVAL, now=False)

    def close(self, reason: str) -> Deferred[None]:
        if self._watch.running:
            self._watch.stop()
        self._own.close()
        return Deferred.fromFuture(asyncio.ensure_future(self._harvest.close(reason)))

    def has_pending_requests(self) -> bool:
        return self._harvest.has_work or self._own.has_failures

    def enqueue_request(self, request: Request) -> bool:
        return self._own.add(request)

    def next_request(self) -> Request | None:
        if self._own.has_failures and (failed := self._own.next_failure()):
            return failed
        if not (entry := self._harvest.take()):
            return self._own.next_failure() if self._own.has_failures else None
        if entry.extra and keys.REQUEST in entry.extra and keys.CONTROL not in entry.extra:
            with self._harvest.guard():
                return self._own.build(entry)
            return None
        return build_request(entry, self._harvest.plan.follows_links)

    # A capture that does not reach the last pipeline would keep its host taken for ever.

    def _item_dropped(self, item: object) -> None:
        if isinstance(item, Capture) and not item.position:
            item.exchange.response.close()
            self._harvest.drop(item.entry, "pipeline")

    def _item_failed(self, item: object, failure: Failure) -> None:
        if isinstance(item, Capture) and failure.value:
            self._harvest.abort(failure.value)

    def _end_if_due(self) -> None:
        engine = self._crawler.engine
        if self._controls.is_closing:
            self._closing_since = self._closing_since or time.monotonic()
            if self._harvest.error or time.monotonic() > self._closing_since + GRACE:
                self._controls.abort_downloads()
        elif engine.running and (reason := self._harvest.reason_to_stop()):
            self._closing = asyncio.ensure_future(engine.close_spider_async(reason=reason))
