"""What a spider chooses. Everything else about a crawl comes from its arguments and settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scrapy.settings import BaseSettings

from archiver.crawls.control import Command
from archiver.crawls.seeding import SeedFile
from archiver.policies.scope import Scope
from archiver.runtime.setup.mode import Mode
from archiver.runtime.setup.options import Options
from archiver.web.link import REDIRECT


@dataclass(frozen=True)
class CrawlPlan:
    mode: Callable[[Options, Scope, SeedFile | None], Mode] = Mode
    scope: Callable[[], Scope] = Scope
    order: str = "dfs"
    former_order: str | None = None  # of a stored crawl that names none, if the default has changed since
    render: str = "never"  # unless the argument or a seed says otherwise
    terms: tuple[str, ...] = ()  # the spider's own arguments, where they change what is in the crawl
    job: Mapping[str, str] = field(default_factory=dict)  # those that make it another crawl

    # Where the URLs come from
    needs_seeds: bool = True
    picks_urls: bool = False  # the mode's `feed` queues the work and ends the crawl; seeds only set the scope
    follows_links: bool = True  # False for a spider that yields its own requests, and has no seed list
    kinds: frozenset[str] | None = None  # of links to follow; None is all

    # What is read of a response
    only_html: bool = False  # drop other types at their header
    reads_text: bool = False  # a page's text and the words around its links, in `Capture.found`

    # What it takes over from earlier crawls
    settings: BaseSettings | None = None  # in place of the spider's
    exclusions: list[str] | None = None  # unless the argument gives others
    logins: Sequence[Path] = ()  # likewise
    commands: Sequence[Command] = ()  # of `archiver control`


OWN_REQUESTS = CrawlPlan(kinds=frozenset({REDIRECT}), follows_links=False)  # for a plain scrapy.Spider
