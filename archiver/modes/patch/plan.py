"""From the patch spider's arguments to a crawl with its harvest's settings."""

import os
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from archiver.collection.layout import Collection
from archiver.crawls.recorded import RecordedCrawl
from archiver.errors import ArchiverError
from archiver.modes.patch.mode import PatchMode
from archiver.modes.patch.selection import PatchSelection, read_urls
from archiver.runtime.setup.defaults import editable_copy
from archiver.runtime.setup.options import Options, parse_argument, read_options
from archiver.runtime.setup.plan import CrawlPlan
from archiver.runtime.setup.stores import redis_settings
from archiver.runtime.setup.values import need_file, parse_path
from archiver.seeds.columns import parse_render
from archiver.web.http.credentials import WITHHELD

_SETTINGS = {
    "ARCHIVER_CONTACT": "contact",
    "ARCHIVER_OPERATOR": "operator",
    "DOWNLOAD_DELAY": "delay",
    "ARCHIVER_DELAY_FACTOR": "delay_factor",
    "ARCHIVER_RETRY_DELAY": "retry_delay",
    "ARCHIVER_OUTAGE_LIMIT": "outage_limit",
    "ARCHIVER_ALLOW_NETWORKS": "allow_networks",
    "ARCHIVER_CONNECT_TO": "connect_to",
    "CONCURRENT_REQUESTS": "concurrency",
    "ARCHIVER_DEDUP": "deduplicates",
    "ARCHIVER_CONDITIONAL": "asks_conditionally",
    "ARCHIVER_MIN_FREE_BYTES": "min_free_bytes",
    "ARCHIVER_WARC_SIZE": "warc_size",
}
_PAUSES = {"DOWNLOAD_DELAY": "delay", "ARCHIVER_DELAY_FACTOR": "delay_factor"}
_PAUSES |= {"ARCHIVER_IP_DELAY": "address_delay"}


class Arguments(NamedTuple):
    collection: Path
    harvest: str | None
    seed: str | None
    urls: Path | None


def read_arguments(spider: Any) -> Arguments:
    if not (collection := parse_argument(spider, "collection", parse_path)):
        raise ArchiverError("say which collection to patch: -a collection=DIR")
    if spider.seeds or spider.exclusions:
        raise ArchiverError("a patch takes its seeds and exclusions from its harvest")
    return Arguments(collection, spider.harvest, spider.seed, parse_argument(spider, "urls", Path))


def make_plan(spider: Any) -> CrawlPlan:
    path, name, seed, urls = read_arguments(spider)
    harvest, settings = RecordedCrawl.pick(Collection.open(path), name), editable_copy(spider.settings)
    settings.setdict(inherited_settings(harvest), "spider")
    if redis_settings(settings):
        raise ArchiverError("a patch runs on one machine: leave out REDIS_URL")
    _refuse_ruder(options := read_options(spider, settings, has_seeds=False), harvest)
    if urls and options.processes > 1:
        need_file(urls, "the list", "each process reads it")
    renders = parse_argument(spider, "render", parse_render) in ("auto", "always")
    selection = PatchSelection(harvest, seed, list(read_urls(urls)) if urls else (), renders=renders)
    return CrawlPlan(
        mode=partial(PatchMode, selection),
        scope=lambda: selection.scope,
        order="bfs",
        render=harvest.record.render,
        job=selection.job,
        needs_seeds=False,
        picks_urls=True,
        kinds=harvest.kinds,
        only_html=harvest.is_html_only,
        settings=settings,
        exclusions=harvest.exclusions,
        logins=harvest.record.logins,
        commands=harvest.commands,
    )


def inherited_settings(harvest: RecordedCrawl) -> dict[str, Any]:
    run = harvest.record.run
    headers = {name: value for name, value in run["headers"].items() if value != WITHHELD}
    agent = headers.pop("User-Agent")
    _, _, idle, connect = run["fetch_limits"].values()
    return {
        **{name: run[key] for name, key in _SETTINGS.items()},
        **harvest.record.limits(),
        "USER_AGENT": agent if run["contact"] else None,  # a trial's says that it is one
        "DEFAULT_REQUEST_HEADERS": headers,
        "ARCHIVER_IP_DELAY": {"default": run["address_delay"], **run["network_delays"]},
        "ARCHIVER_IDLE_TIMEOUT": idle,
        "ARCHIVER_CONNECT_TIMEOUT": connect,
        "ROBOTSTXT_OBEY": harvest.limits.obeys_robots,
        "ARCHIVER_PROXY": os.environ.get("ARCHIVER_PROXY") or run.get("proxy"),
        "REDIS_URL": "",  # or the environment's would count
    }


def _refuse_ruder(options: Options, harvest: RecordedCrawl) -> None:
    for name, key in _PAUSES.items():
        if getattr(options, key) < (least := harvest.record.run[key]):
            raise ArchiverError(f"a patch is as polite as its harvest: {name} must be {least:g} or more")
    if harvest.limits.obeys_robots and not options.limits.obeys_robots:
        raise ArchiverError("a patch is as polite as its harvest: ROBOTSTXT_OBEY must stay on")
