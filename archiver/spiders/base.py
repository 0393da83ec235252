"""What the archival spiders share."""

from collections.abc import Mapping
from typing import Any

from scrapy import Spider
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from archiver import settings as project_settings
from archiver.errors import ArchiverError, did_you_mean
from archiver.runtime.setup.plan import CrawlPlan

REHEARSAL = "_ARCHIVER_REHEARSAL"  # set while a schedule is checked, away from the collection
_UNSET = object()


def suggest(settings: BaseSettings, defaults: Mapping[str, Any]) -> None:
    """A spider's own defaults. Unlike `custom_settings`, they give way to a user's settings module."""
    for name, value in defaults.items():
        current = settings.get(name)
        current = current.copy_to_dict() if isinstance(current, BaseSettings) else current
        priority = settings.getpriority(name) or 0
        is_ours = priority == SETTINGS_PRIORITIES["project"] and current == getattr(
            project_settings, name, _UNSET
        )
        if is_ours or not priority:
            settings.set(name, value, priority or "addon")


class ArchiveSpider(Spider):
    """A spider that archives from a seed list. Its `-a` arguments are the attributes below."""

    seeds: str | None = None
    collection: str | None = None
    crawl: str | None = None
    exclusions: str | None = None
    order: str | None = None
    max_duration: str | None = None
    frequency: str | None = None
    retry: str | None = None

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        known = [name for name in dir(type(self)) if not hasattr(Spider, name) and not name.startswith("_")]
        known = [name for name in known if not callable(getattr(type(self), name))]
        for argument, value in arguments.items():
            if argument not in known and not argument.startswith("_"):  # scrapyd adds _job
                raise ArchiverError(f"{self.name} has no argument {argument}{did_you_mean(argument, known)}")
            if value == "":
                raise ArchiverError(f"the argument {argument}= has no value")
        super().__init__(name, **arguments)

    def plan(self) -> CrawlPlan:
        return CrawlPlan()

    def parse(self, response: Response, **kwargs: Any) -> Any:
        """Called for every page. It is archived and its links are followed whatever this does."""
