"""What a spider chooses. Everything else about a crawl comes from its arguments and settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from archiver.crawls.control import Command
from archiver.policies.limits import CrawlRules
from archiver.policies.policy import Policy
from archiver.policies.scope import Scope
from archiver.web.link import REDIRECT

if TYPE_CHECKING:
    from archiver.runtime.context import CrawlContext
    from archiver.runtime.setup.crawl_setup import CrawlSetup


class Source(Protocol):
    """Gives a crawl its work, in place of a seed list. It runs beside the LocalCoordinator."""

    remark: str  # for the progress line

    async def prepare(self) -> None:
        """Before any worker starts."""

    async def run(self) -> None:
        """Post leads. The crawl is finished when this returns, and not before."""

    async def conclude(self, is_finished: bool) -> None:
        """After the workers have stopped, and only if `prepare` succeeded."""


class Focuser(Protocol):
    """Orders a crawl by what its pages say. It runs beside the crawl's only worker."""

    policy: Policy
    rules: Callable[..., CrawlRules]

    def attach(self, harvest: "CrawlContext") -> None:
        """The crawl's folder is locked, and nothing in it has changed yet."""

    async def run(self) -> None:
        """Once the worker has started. The crawl does not finish before this returns."""

    def close(self, is_sound: bool) -> None:
        """After the last commit. Without `is_sound`, what is in memory may be half changed."""


@dataclass(frozen=True)
class CrawlPlan:
    scope: Callable[[], Scope] = Scope
    order: str = "dfs"
    kinds: frozenset[str] | None = None  # of links to follow; None is all
    only_html: bool = False  # drop other types at their header
    follows_links: bool = True  # False for a spider that yields its own requests, and has no seed list
    terms: tuple[str, ...] = ()  # the spider's own arguments, where they change what is in the crawl
    job: Mapping[str, str] = field(default_factory=dict)  # those that make it another crawl
    exclusions: list[str] | None = None  # unless the argument gives others
    commands: Sequence[Command] = ()  # those of `archiver control` that it takes over from other crawls
    rules: type[CrawlRules] = CrawlRules
    source: Callable[["CrawlSetup", Callable[[str], None]], Source] | None = None
    focuser: Callable[["CrawlSetup"], Focuser] | None = None
    finds_seeds: bool = False  # so that it needs no seed list


OWN_REQUESTS = CrawlPlan(kinds=frozenset({REDIRECT}), follows_links=False)  # for a plain scrapy.Spider
