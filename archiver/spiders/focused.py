"""A topical crawl: the most promising link first, wherever it leads."""

from functools import partial
from pathlib import Path
from typing import Any, Self

from scrapy.crawler import Crawler

from archiver.errors import ArchiverError
from archiver.inputs.units import parse_duration
from archiver.runtime.setup.plan import CrawlPlan
from archiver.runtime.setup.stores import redis_settings
from archiver.spiders.base import ArchiveSpider, suggest

MIDDLEWARE = {"archiver.middlewares.focus.FocusMiddleware": 50}
DEFAULTS = {"DOWNLOAD_MAXSIZE": "100 MB", "DOWNLOAD_TIMEOUT": 600}


class FocusedSpider(ArchiveSpider):
    name = "focused"

    keywords: str | None = None
    topic: str | None = None
    strategy: str | None = None
    off_topic = "keep"

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider, settings = super().from_crawler(crawler, *args, **kwargs), crawler.settings
        if spider.off_topic not in ("keep", "drop"):
            raise ArchiverError(f"argument off_topic: {spider.off_topic!r} is neither keep nor drop")
        if spider.order:
            raise ArchiverError("focused takes no order=: its strategy= decides the order")
        if (is_shared := redis_settings(settings)) or str(settings["ARCHIVER_PROCESSES"]).strip() != "1":
            raise ArchiverError(
                "focused learns from every page in one process, so it cannot be used with "
                + ("REDIS_URL" if is_shared else "ARCHIVER_PROCESSES")
            )
        suggest(settings, DEFAULTS)
        settings["SPIDER_MIDDLEWARES_BASE"].update(MIDDLEWARE)
        return spider

    def plan(self) -> CrawlPlan:
        # Scrapy imports every spider at each start, and these bring numpy.
        from archiver.focus.judges import good_examples
        from archiver.focus.topic_file import read_topic
        from archiver.modes.focused.focuser import Brief, TopicFocuser
        from archiver.modes.focused.rules import OpenScope

        try:
            patience = parse_duration(str(self.settings["ARCHIVER_EXAMPLE_WAIT"]))
        except ValueError as error:
            raise ArchiverError(f"setting ARCHIVER_EXAMPLE_WAIT: {error}") from None
        file = Path(self.topic).expanduser() if self.topic else None
        topic = read_topic(file, self.keywords)
        brief = Brief(topic, file, self.keywords, self.strategy, self.off_topic == "drop", patience)
        has_urls = any(isinstance(example, str) for example in good_examples(topic))
        return CrawlPlan(
            scope=OpenScope,
            order="focus",
            terms=(f"off_topic={self.off_topic}",),
            job={"topic": str(file.resolve()) if file else "", "keywords": self.keywords or ""},
            focuser=partial(TopicFocuser, brief),
            finds_seeds=not self.seeds
            and bool(has_urls or topic.search or topic.search_url or topic.earlier),
        )
