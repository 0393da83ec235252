"""A selective harvest: every site on a list, whole."""

from archiver.runtime.setup.plan import CrawlPlan
from archiver.spiders.base import ArchiveSpider


class SeedsDeepSpider(ArchiveSpider):
    name = "seeds_deep"

    def plan(self) -> CrawlPlan:
        return CrawlPlan(render="auto")
