"""A topical crawl: the most promising link first, wherever it leads."""

from archiver.runtime.setup.defaults import suggest
from archiver.runtime.setup.plan import CrawlPlan
from archiver.spiders.base import ArchiveSpider


class FocusedSpider(ArchiveSpider):
    name = "focused"

    keywords: str | None = None
    topic: str | None = None
    strategy: str | None = None
    off_topic = "keep"

    def check_arguments(self) -> None:
        from archiver.modes.focused.plan import read_arguments

        read_arguments(self)
        suggest(self.settings, {"DOWNLOAD_MAXSIZE": "100 MB", "DOWNLOAD_TIMEOUT": 600})

    def plan(self) -> CrawlPlan:
        from archiver.modes.focused.plan import make_plan

        return make_plan(self)
