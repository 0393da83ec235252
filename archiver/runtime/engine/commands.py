"""What the commands that fetch share: checked settings, and errors of one line.

It is not in archiver/commands/, where Scrapy would take it for a command.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from typing import Any, NoReturn

from scrapy import Spider
from scrapy.commands import ScrapyCommand
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.settings import SETTINGS_PRIORITIES

from archiver.errors import ArchiverError, did_you_mean
from archiver.runtime.context import TRYOUT, CrawlContext
from archiver.runtime.coordinator.console import Console
from archiver.runtime.failures import EXPECTED, explain
from archiver.runtime.setup.plan import OWN_REQUESTS
from archiver.runtime.setup.settings_check import check_settings, convert_units
from archiver.runtime.setup.unsupported import without_effect

ABOVE_CMDLINE = SETTINGS_PRIORITIES["cmdline"] + 1


def refuse(message: str, status: int = 2) -> NoReturn:
    Console().say(f"Error: {message}")
    sys.exit(status)


class Checked(ScrapyCommand):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        for flag, pairs in (("-a", getattr(opts, "spargs", ())), ("-s", opts.set)):
            for pair in pairs:
                if "=" not in pair:
                    refuse(f"{flag} {pair} has no value: write {flag} {pair}=VALUE")
        super().process_options(args, opts)
        assert self.settings is not None
        try:
            check_settings(self.settings)
        except ArchiverError as error:
            refuse(str(error))

    def need_spider(self, name: str) -> None:
        assert self.crawler_process
        if name not in (spiders := self.crawler_process.spider_loader.list()):
            refuse(f"there is no spider {name}{did_you_mean(name, spiders)}")

    def prepare(self, crawler: Crawler) -> None:
        """The crawler has its spider's settings, and the spider is yet to be made."""
        convert_units(crawler.settings)
        if not CrawlContext.client:
            for remark in without_effect(crawler.settings):
                Console.of(crawler.settings).say(remark)


class Tryout(Checked):
    """A command that tries out a URL. It runs a small crawl, in a collection that is thrown away."""

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.crawler_process
        if name := getattr(opts, "spider", None):
            self.need_spider(name)
        self.crawlers: list[Crawler] = []
        _on_new_crawler(self.crawler_process, self.prepare)
        crawls = _crawls_of(self.crawler_process)
        with tempfile.TemporaryDirectory(prefix="archiver-", ignore_cleanup_errors=True) as self._folder:
            try:
                super().run(args, opts)  # type: ignore[safe-super]
                for crawl in crawls:
                    if crawl.done() and not crawl.cancelled():
                        crawl.result()
            except EXPECTED as error:
                refuse(explain(error), 1)
            finally:
                self.close()
        for crawler in self.crawlers:
            if (context := CrawlContext.started_by(crawler)) and (failure := context.runner.error):
                refuse(explain(failure), 1)
            if context and crawler.stats.get_value("archiver/unanswered"):
                self.exitcode = 1

    def prepare(self, crawler: Crawler) -> None:
        super().prepare(crawler)
        crawler.settings.setdict({"ARCHIVER_RETRY_DELAY": 0.5, "ARCHIVER_MIN_FREE_BYTES": 0}, "spider")
        alone = {"ARCHIVER_PROCESSES": 1, "REDIS_URL": "", "REDIS_HOST": None, "ARCHIVER_METRICS": None}
        quick = {"ARCHIVER_OUTAGE_LIMIT": 0, "MAX_IDLE_TIME_BEFORE_CLOSE": 0, "ARCHIVER_BASELINE": None}
        crawler.settings.setdict({TRYOUT: True, **alone, **quick}, ABOVE_CMDLINE)
        parts: dict[str, Any] = {
            "plan": lambda _: OWN_REQUESTS,
            "collection": f"{self._folder}/{len(self.crawlers)}",
        }
        spider: type[Spider] = type(crawler.spidercls.__name__, (crawler.spidercls,), parts)
        crawler.spidercls = spider
        self.crawlers.append(crawler)

    def close(self) -> None:
        """Before the collection is removed."""


def _on_new_crawler(process: CrawlerProcessBase, prepare: Callable[[Crawler], None]) -> None:
    """Scrapy's commands each make their crawlers in another way, and all come through here."""
    create = process._create_crawler

    def create_prepared(spidercls: Any) -> Crawler:
        prepare(crawler := create(spidercls))
        return crawler

    process._create_crawler = create_prepared  # type: ignore[method-assign]


def _crawls_of(process: CrawlerProcessBase) -> list[Any]:
    """A list that gets the task of each crawl. Scrapy's commands drop them, and with them their errors."""
    tasks, crawl = [], process.crawl

    def crawl_kept(*args: Any, **kwargs: Any) -> Any:
        tasks.append(task := crawl(*args, **kwargs))
        return task

    process.crawl = crawl_kept  # type: ignore[method-assign]
    return tasks
