"""`scrapy shell`, through the frontier."""

from typing import Any

from scrapy.commands import shell
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_f_from_coro_f
from twisted.internet.threads import blockingCallFromThread

from archiver.runtime.context import CrawlContext
from archiver.runtime.engine.commands import Tryout


class Command(Tryout, shell.Command):
    def prepare(self, crawler: Crawler) -> None:
        super().prepare(crawler)
        crawler.spider = crawler.spidercls.from_crawler(crawler)  # the shell's would come after the engine

    def close(self) -> None:
        from twisted.internet import reactor

        for crawler in self.crawlers:
            if CrawlContext.started_by(crawler) and crawler.engine.spider:
                close: Any = deferred_f_from_coro_f(crawler.engine.close_spider_async)
                blockingCallFromThread(reactor, close)
