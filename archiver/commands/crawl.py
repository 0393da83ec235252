"""`scrapy crawl`, with an exit status that tells the truth, errors of one line, and several processes."""

import argparse
import asyncio
import gc
import logging
import math
import os
import signal
import sys
from collections.abc import Callable
from typing import Any

from scrapy import Spider
from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError

from archiver.errors import ArchiverError
from archiver.runtime.context import CrawlContext
from archiver.runtime.coordinator.base import Coordinator, Ending
from archiver.runtime.coordinator.client import Assignment, CoordinatorClient
from archiver.runtime.coordinator.console import Console
from archiver.runtime.coordinator.local import LocalCoordinator
from archiver.runtime.coordinator.supervisor import Supervisor
from archiver.runtime.engine.commands import ABOVE_CMDLINE, Checked, refuse
from archiver.runtime.failures import EXPECTED, explain
from archiver.runtime.setup.crawl_setup import CrawlSetup
from archiver.terminal import printable

logger = logging.getLogger("archiver")

# pyarrow's own allocator keeps faulting in fresh memory, and numpy's idle threads spin on the workers' cores.
_LIBRARY_DEFAULTS = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}


class Command(Checked, crawl.Command):
    def short_desc(self) -> str:
        return "Run a spider, or continue its unfinished crawl"

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        os.environ.update(_LIBRARY_DEFAULTS | os.environ)
        if assignment := Assignment.of_this_process():
            client = CrawlContext.client = CoordinatorClient(assignment)
            _stop_on_signals(lambda: client)
        super().process_options(args, opts)

    def find_spider(self, name: str) -> type[Spider] | str:
        self.need_spider(name)
        return name

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.crawler_process
        if not args:
            raise UsageError
        if len(args) > 1:
            refuse(f"{args[1]} is not an option: write -a NAME=VALUE, or -s NAME=VALUE for a setting")
        crawler = self._create_crawler(self.find_spider(args[0]))
        is_alone = str(crawler.settings["ARCHIVER_PROCESSES"]) == "1"
        try:
            self.prepare(crawler)
            failure = (self._work if is_alone or CrawlContext.client else self._supervise)(
                crawler, opts.spargs
            )
        except EXPECTED as error:
            failure = explain(error)
        gc.freeze()  # or Python spends half a second on collecting before it exits
        if failure and CrawlContext.client:
            asyncio.run(CrawlContext.client.conclude(Ending("failed", failure)))
            sys.exit(1)
        if failure:
            if crawler.settings.get("LOG_FILE"):
                logger.error("%s", printable(failure))
            refuse(failure, 1)

    def _work(self, crawler: Crawler, arguments: dict[str, Any]) -> str:
        assert self.crawler_process
        if CrawlContext.client:
            _share_limits(crawler)
        else:
            _stop_on_signals(
                lambda: context.coordinator if (context := CrawlContext.started_by(crawler)) else None
            )
        task = self.crawler_process.crawl(crawler, **arguments)
        assert isinstance(task, asyncio.Task)
        self.crawler_process.start(install_signal_handlers=False)
        task.result()
        return CrawlContext.of(crawler).runner.failure

    def _supervise(self, crawler: Crawler, arguments: dict[str, Any]) -> str:
        if crawler.settings.getdict("FEEDS"):
            raise ArchiverError(
                "several processes cannot write one feed: leave out -o, or ARCHIVER_PROCESSES"
            )
        coordinator: LocalCoordinator | None = None
        _stop_on_signals(lambda: coordinator)
        crawler.spider = crawler.spidercls.from_crawler(crawler, **arguments)
        setup = CrawlSetup(crawler)
        coordinator = LocalCoordinator(setup, Console.of(crawler.settings))
        return asyncio.run(Supervisor(setup, coordinator).run())


def _share_limits(crawler: Crawler) -> None:
    """Each process counts for itself."""
    processes = crawler.settings.getint("ARCHIVER_PROCESSES")
    for name in ("CLOSESPIDER_PAGECOUNT", "CLOSESPIDER_ITEMCOUNT"):
        crawler.settings.set(name, math.ceil(crawler.settings.getint(name) / processes), ABOVE_CMDLINE)


def _stop_on_signals(find_coordinator: Callable[[], Coordinator | None]) -> None:
    """Scrapy's own handlers miss a crawl that is still opening. Ending at once is as safe as any crash."""

    def stop(number: int, frame: object) -> None:
        if not (coordinator := find_coordinator()):
            os._exit(0)
        signal.signal(signal.SIGINT, lambda *_: os._exit(128 + signal.SIGINT))
        coordinator.stop("shutdown")

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
