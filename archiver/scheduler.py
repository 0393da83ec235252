"""Scrapy's scheduler, as a thin front for the frontier."""

import asyncio
import time
from typing import Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from twisted.internet.defer import Deferred
from twisted.internet.task import LoopingCall

from archiver.frontier import keys
from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.controls import Controls
from archiver.runtime.engine.own_requests import OwnRequests
from archiver.runtime.engine.requests import build_request
from archiver.runtime.runner import Runner

WATCH_INTERVAL = 0.25
GRACE = 5.0  # for downloads under way when the crawl is stopped


class Scheduler(BaseScheduler):
    def __init__(self, crawler: Crawler, runner: Runner, own: OwnRequests, follows_links: bool) -> None:
        self._crawler, self._runner, self._own, self._follows_links = crawler, runner, own, follows_links
        self._watch = LoopingCall(self._end_if_due)
        self._closing_since: float | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert crawler.spider
        context = CrawlContext.of(crawler)
        follows_links = context.plan.follows_links
        own = OwnRequests(
            crawler.spider,
            context.worker,
            follows_links=follows_links,
            is_tryout=context.is_tryout,
            is_alone=not context.setup.redis and context.options.processes == 1,
        )
        return cls(crawler, context.runner, own, follows_links)

    def open(self, spider: Spider) -> Deferred[None]:
        crawler = self._crawler
        middlewares = crawler.engine.scraper.spidermw.middlewares
        CrawlContext.of(crawler).setup.spider_middlewares += reversed(middlewares)
        is_shell = crawler.engine.running
        crawler.signals.connect(self._begin, signals.spider_opened if is_shell else signals.engine_started)
        return Deferred.fromFuture(asyncio.ensure_future(self._runner.open()))

    def _begin(self) -> None:
        self._runner.engine = self._controls = Controls(self._crawler.engine, self._runner.guard)
        self._watch.start(WATCH_INTERVAL, now=False)

    def close(self, reason: str) -> Deferred[None]:
        if self._watch.running:
            self._watch.stop()
        if self._runner.error:
            self._own.abandon()
        return Deferred.fromFuture(asyncio.ensure_future(self._runner.close(reason)))

    def has_pending_requests(self) -> bool:
        return self._runner.has_work or self._own.has_failures

    def enqueue_request(self, request: Request) -> bool:
        return self._own.add(request)

    def next_request(self) -> Request | None:
        if self._own.has_failures and (failed := self._own.next_failure()):
            return failed
        if not (entry := self._runner.take()):
            return self._own.next_failure() if self._own.has_failures else None
        if entry.extra and keys.REQUEST in entry.extra and keys.CONTROL not in entry.extra:
            with self._runner.guard:
                return self._own.build(entry)
            return None
        return build_request(entry, self._follows_links)

    def _end_if_due(self) -> None:
        engine = self._crawler.engine
        if self._controls.is_closing:
            self._closing_since = self._closing_since or time.monotonic()
            if self._runner.error or time.monotonic() > self._closing_since + GRACE:
                self._controls.abort_downloads()
        elif engine.running and (reason := self._runner.reason_to_stop()):
            self._closing = asyncio.ensure_future(engine.close_spider_async(reason=reason))
