"""Keeps a collection fresh: revisits its pages where that pays, within a budget of fetches a day."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Self

from scrapy.crawler import Crawler

from archiver.collection.layout import Collection
from archiver.crawls.inheritance import Inheritance
from archiver.errors import ArchiverError, did_you_mean
from archiver.inputs.units import parse_count, parse_duration
from archiver.policies.scope import Scope
from archiver.runtime.setup.plan import CrawlPlan
from archiver.runtime.setup.stores import redis_settings
from archiver.spiders.base import REHEARSAL, ArchiveSpider, suggest
from archiver.spiders.nl_broad import HTML_DEFAULTS, HTML_KINDS

MIDDLEWARE = {"archiver.middlewares.refresh.RefreshMiddleware": 50}


class RefreshSpider(ArchiveSpider):
    name = "refresh"

    budget: str | None = None
    mode = "batch"
    policy: str | None = None
    update: str | None = None
    min_interval: str | None = None
    max_interval: str | None = None

    _inheritance: Inheritance

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider, settings = super().from_crawler(crawler, *args, **kwargs), crawler.settings
        if redis_settings(settings):
            raise ArchiverError(
                "refresh cannot use REDIS_URL, since it needs the whole history in one collection: "
                "join the workers' collections with `archiver merge`, and refresh that"
            )
        spider._inheritance = earlier = Inheritance(spider._open_collection())
        suggest(settings, (HTML_DEFAULTS if earlier.is_html_only else {}) | earlier.settings())
        settings["SPIDER_MIDDLEWARES_BASE"].update(MIDDLEWARE)
        return spider

    def plan(self) -> CrawlPlan:
        # Scrapy imports every spider at each start, and these bring numpy.
        from archiver.modes.refresh.refresher import Refresher
        from archiver.modes.refresh.rules import BatchRules, SteadyRules
        from archiver.refresh.agenda import LEAST_INTERVAL, Terms
        from archiver.refresh.plan import DEFAULT_POLICY, POLICIES

        if self.budget is None:
            raise ArchiverError("say how many fetches a day refresh may make: -a budget=N")
        if self.frequency and not self.seeds:
            raise ArchiverError("frequency= chooses from a seed list: give one with -a seeds=FILE")
        mode = self._choice("mode", ("batch", "steady"), "batch")
        is_steady, earlier = mode == "steady", self._inheritance
        update = self._choice("update", ("shadow", "inplace"), "inplace" if is_steady else "shadow")
        terms = Terms(
            self._amount("budget", parse_count, 0),
            self._choice("policy", POLICIES, DEFAULT_POLICY),
            is_steady,
            max(self._amount("min_interval", parse_duration, 0), LEAST_INTERVAL),
            max(self._amount("max_interval", parse_duration, math.inf), LEAST_INTERVAL),
        )
        if terms.least_interval > terms.greatest_interval:
            raise ArchiverError("min_interval is longer than max_interval")
        return CrawlPlan(
            scope=Scope if self.seeds else earlier.scope,
            order="bfs",
            kinds=HTML_KINDS if earlier.is_html_only else None,
            only_html=earlier.is_html_only,
            terms=tuple(f"{name}={value}" for name, value in (*terms._asdict().items(), ("update", update))),
            job={"refresh": mode},
            exclusions=None if self.exclusions else earlier.exclusions(),
            commands=earlier.commands(),
            rules=SteadyRules if is_steady else BatchRules,
            source=partial(Refresher, terms, update == "inplace", earlier.secret_headers()),
        )

    def _open_collection(self) -> Collection | None:
        if not self.collection:
            raise ArchiverError("say which collection to refresh: -a collection=DIR")
        if self.settings[REHEARSAL]:
            return None
        collection = Collection.open(Path(self.collection).expanduser())
        if not (collection.sealed_warcs() or collection.open_warcs()):
            raise ArchiverError(
                f"{collection.root} has no captures to refresh: harvest it first with seeds_deep or nl_broad"
            )
        return collection

    def _choice(self, name: str, choices: tuple[str, ...], default: str) -> str:
        value: str = getattr(self, name) or default
        if value not in choices:
            raise ArchiverError(f"there is no {name}={value}{did_you_mean(value, choices)}")
        return value

    def _amount(self, name: str, parse: Callable[[str], float], default: float) -> float:
        if (text := getattr(self, name)) is None:
            return default
        try:
            amount = parse(str(text))
        except ValueError as error:
            raise ArchiverError(f"argument {name}: {error}") from None
        if not amount:
            raise ArchiverError(f"argument {name}: it must be more than 0")
        return amount
