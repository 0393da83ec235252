"""Fetches what a harvest lacks. `archiver patch` starts it."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from scrapy.crawler import Crawler

from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.frontier.entry import Entry
from archiver.runtime.setup.options import read_options
from archiver.runtime.setup.plan import CrawlPlan
from archiver.runtime.setup.stores import redis_settings
from archiver.runtime.setup.values import need_file
from archiver.spiders.base import REHEARSAL, ArchiveSpider

if TYPE_CHECKING:
    from archiver.modes.patch.order import PatchOrder

MIDDLEWARE = {"archiver.middlewares.patch.PatchMiddleware": 400}  # before the scope sees the leads


class PatchSpider(ArchiveSpider):
    name = "patch"

    harvest: str | None = None
    seed: str | None = None
    urls: str | None = None

    _order: "PatchOrder"

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        # Scrapy imports every spider at each start.
        from archiver.crawls.recorded import RecordedCrawl
        from archiver.modes.patch.order import PatchOrder, read_urls
        from archiver.modes.patch.patcher import inherited_settings, refuse_ruder

        spider, settings = super().from_crawler(crawler, *args, **kwargs), crawler.settings
        if not spider.collection:
            raise ArchiverError("say which collection to patch: -a collection=DIR")
        if spider.seeds or spider.exclusions:
            raise ArchiverError("a patch takes its seeds and exclusions from its harvest")
        if settings[REHEARSAL]:
            return spider
        harvest = RecordedCrawl.pick(Collection.open(Path(spider.collection).expanduser()), spider.harvest)
        settings.setdict(inherited_settings(harvest), "spider")
        if redis_settings(settings):
            raise ArchiverError("a patch runs on one machine: leave out REDIS_URL")
        refuse_ruder(options := read_options(spider, settings, has_seeds=False), harvest)
        if spider.urls and options.processes > 1:
            need_file(Path(spider.urls), "the list", "each process reads it")
        spider._order = PatchOrder(
            harvest, spider.seed, list(read_urls(Path(spider.urls))) if spider.urls else ()
        )
        settings["SPIDER_MIDDLEWARES_BASE"].update(MIDDLEWARE)
        return spider

    def plan(self) -> CrawlPlan:
        from archiver.modes.patch.patcher import Patcher, patch_rules

        if self.settings[REHEARSAL]:
            return CrawlPlan()
        order = self._order
        return CrawlPlan(
            scope=lambda: order.scope,
            order="bfs",
            kinds=order.harvest.kinds,
            only_html=order.harvest.is_html_only,
            job=order.job,
            exclusions=order.harvest.exclusions,
            commands=order.harvest.commands,
            rules=patch_rules(order),
            source=partial(Patcher, order),
        )

    def follows(self, page: Entry, lead: Entry) -> bool:
        return self._order.follow(page, lead)
