"""Keeps a collection fresh: revisits its pages where that pays, within a budget of fetches a day."""

from archiver.runtime.setup.plan import CrawlPlan
from archiver.spiders.base import ArchiveSpider


class RefreshSpider(ArchiveSpider):
    name = "refresh"

    budget: str | None = None
    mode = "batch"
    policy: str | None = None
    update: str | None = None
    min_interval: str | None = None
    max_interval: str | None = None

    def check_arguments(self) -> None:
        from archiver.modes.refresh.plan import read_arguments

        read_arguments(self)

    def plan(self) -> CrawlPlan:
        from archiver.modes.refresh.plan import make_plan

        return make_plan(self)
