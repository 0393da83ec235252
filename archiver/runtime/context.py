"""The parts of a running crawl. Each Scrapy component's `from_crawler` picks those that it needs."""

from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler

from archiver.runtime.coordinator.base import Coordinator
from archiver.runtime.coordinator.client import CoordinatorClient
from archiver.runtime.coordinator.console import Console
from archiver.runtime.coordinator.local import LocalCoordinator
from archiver.runtime.runner import Runner
from archiver.runtime.setup.crawl_setup import CrawlSetup

TRYOUT = "_ARCHIVER_TRYOUT"  # set by `scrapy shell` and its like, whose crawl is not kept


class CrawlContext:
    _all: WeakKeyDictionary[Crawler, "CrawlContext"] = WeakKeyDictionary()
    client: CoordinatorClient | None = None  # in a process that a Supervisor started

    @classmethod
    def of(cls, crawler: Crawler) -> "CrawlContext":
        if crawler not in cls._all:
            cls._all[crawler] = cls(crawler)
        return cls._all[crawler]

    @classmethod
    def started_by(cls, crawler: Crawler) -> "CrawlContext | None":
        return cls._all.get(crawler)

    def __init__(self, crawler: Crawler) -> None:
        client = self.client
        self.setup = setup = CrawlSetup(crawler, client.assignment.crawl if client else None)
        self.options, self.plan, self.scope = setup.options, setup.plan, setup.scope
        if client:
            client.setup = setup
        self.is_tryout = crawler.settings.getbool(TRYOUT)
        console = Console(is_on=False) if self.is_tryout else Console.of(crawler.settings)
        self.coordinator: Coordinator = client or LocalCoordinator(setup, console)
        self.runner = runner = Runner(setup, self.coordinator, crawler.stats)
        self.worker, self.guard, self.counts = runner.current, runner.guard, runner.counts
