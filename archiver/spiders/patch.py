"""Fetches what a harvest lacks. `archiver patch` starts it."""

from archiver.runtime.setup.plan import CrawlPlan
from archiver.spiders.base import ArchiveSpider


class PatchSpider(ArchiveSpider):
    name = "patch"

    harvest: str | None = None
    seed: str | None = None
    urls: str | None = None

    def check_arguments(self) -> None:
        from archiver.modes.patch.plan import read_arguments

        read_arguments(self)

    def plan(self) -> CrawlPlan:
        from archiver.modes.patch.plan import make_plan

        return make_plan(self)
