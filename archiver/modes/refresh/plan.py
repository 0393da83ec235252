"""From the refresh spider's arguments, and the collection's earlier crawls, to its crawl."""

import math
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from archiver.collection.layout import Collection
from archiver.crawls.folder import crawls_of, is_on_redis
from archiver.crawls.inheritance import Inheritance
from archiver.errors import ArchiverError, did_you_mean
from archiver.inputs.units import parse_count, parse_duration
from archiver.modes.refresh.mode import RefreshMode
from archiver.policies.scope import Scope
from archiver.refresh.agenda import LEAST_INTERVAL, RefreshTerms
from archiver.refresh.lists import Inherited
from archiver.refresh.plan import DEFAULT_POLICY, POLICIES
from archiver.runtime.setup.defaults import HTML_DEFAULTS, HTML_KINDS, editable_copy, suggest
from archiver.runtime.setup.options import parse_argument
from archiver.runtime.setup.plan import CrawlPlan
from archiver.runtime.setup.stores import redis_settings
from archiver.runtime.setup.values import parse_path, positive


class Arguments(NamedTuple):
    collection: Path
    terms: RefreshTerms
    update: str


def read_arguments(spider: Any) -> Arguments:
    if not (collection := parse_argument(spider, "collection", parse_path)):
        raise ArchiverError("say which collection to refresh: -a collection=DIR")
    if not (budget := parse_argument(spider, "budget", positive(parse_count))):
        raise ArchiverError("say how many fetches a day refresh may make: -a budget=N")
    if spider.frequency and not spider.seeds:
        raise ArchiverError("frequency= chooses from a seed list: give one with -a seeds=FILE")
    is_steady = _choice(spider, "mode", ("batch", "steady"), "batch") == "steady"
    update = _choice(spider, "update", ("shadow", "inplace"), "inplace" if is_steady else "shadow")
    policy = _choice(spider, "policy", POLICIES, DEFAULT_POLICY)
    least, greatest = _interval(spider, "min_interval", 0), _interval(spider, "max_interval", math.inf)
    if least > greatest:
        raise ArchiverError("min_interval is longer than max_interval")
    return Arguments(collection, RefreshTerms(budget, policy, is_steady, least, greatest), update)


def make_plan(spider: Any) -> CrawlPlan:
    path, terms, update = read_arguments(spider)
    collection = Collection.open(path)
    # Of a harvest on Redis, other machines may have all the captures, and the seed list.
    is_shared = bool(redis_settings(spider.settings))
    is_part = is_shared and any(map(is_on_redis, crawls_of(collection)))
    if not (collection.sealed_warcs() or collection.open_warcs() or is_part):
        raise ArchiverError(
            f"{collection.root} has no captures to refresh: harvest it first with seeds_deep or nl_broad"
        )
    earlier, settings = Inheritance(collection), editable_copy(spider.settings)
    suggest(settings, (HTML_DEFAULTS if earlier.is_html_only else {}) | earlier.settings())
    exclusions = None if spider.exclusions else earlier.exclusions()
    inherited = Inherited(earlier.names, exclusions, has_seeds=not spider.seeds)
    named = terms._asdict() | {"update": update} | ({"seeds": "given"} if is_shared and spider.seeds else {})
    return CrawlPlan(
        mode=partial(
            RefreshMode, collection, terms, update == "inplace", earlier.secret_headers(), inherited
        ),
        scope=Scope if spider.seeds else partial(earlier.scope, may_be_empty=is_part),
        order="bfs",
        render=earlier.render,
        terms=tuple(f"{name}={value}" for name, value in named.items()),
        job={"refresh": "steady" if terms.is_steady else "batch"},
        needs_seeds=False,
        picks_urls=True,
        kinds=HTML_KINDS if earlier.is_html_only else None,
        only_html=earlier.is_html_only,
        settings=settings,
        exclusions=None if is_shared else exclusions,  # on Redis, those of all machines add up
        logins=earlier.logins(),
        commands=earlier.commands(),
    )


def _choice(spider: Any, name: str, choices: tuple[str, ...], default: str) -> str:
    value: str = getattr(spider, name) or default
    if value not in choices:
        raise ArchiverError(f"there is no {name}={value}{did_you_mean(value, choices)}")
    return value


def _interval(spider: Any, name: str, default: float) -> float:
    return max(parse_argument(spider, name, positive(parse_duration)) or default, LEAST_INTERVAL)
