"""What the archival spiders share."""

from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from archiver.errors import ArchiverError, did_you_mean
from archiver.runtime.setup.options import parse_argument
from archiver.runtime.setup.plan import CrawlPlan
from archiver.seeds.columns import parse_render


class ArchiveSpider(Spider):
    """A spider that archives from a seed list. Its `-a` arguments are the attributes below."""

    seeds: str | None = None
    collection: str | None = None
    crawl: str | None = None
    exclusions: str | None = None
    logins: str | None = None
    order: str | None = None
    max_duration: str | None = None
    frequency: str | None = None
    retry: str | None = None
    render: str | None = None

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        known = [name for name in dir(type(self)) if not hasattr(Spider, name) and not name.startswith("_")]
        known = [name for name in known if not callable(getattr(type(self), name))]
        for argument, value in arguments.items():
            if argument not in known and not argument.startswith("_"):  # scrapyd adds _job
                raise ArchiverError(f"{self.name} has no argument {argument}{did_you_mean(argument, known)}")
            if value == "":
                raise ArchiverError(f"the argument {argument}= has no value")
        super().__init__(name, **arguments)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        parse_argument(spider, "render", parse_render)
        spider.check_arguments()
        return spider

    def check_arguments(self) -> None:
        """Refuse what cannot work, and suggest settings. It opens no file: a schedule is checked anywhere."""

    def plan(self) -> CrawlPlan:
        """Called when the crawl starts, so it may open the collection and the files that are named."""
        return CrawlPlan()

    def parse(self, response: Response, **kwargs: Any) -> Any:
        """Called for every page. It is archived and its links are followed whatever this does."""
