"""A crawl's arguments and settings, checked before anything is fetched or written."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from scrapy import Spider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from archiver import __version__
from archiver.collection.indexes.baseline import index_files
from archiver.errors import ArchiverError
from archiver.fetch.client import FetchLimits
from archiver.fetch.connect_to import parse_connect_to
from archiver.fetch.proxies import Proxies
from archiver.frontier.pauses import Network
from archiver.inputs.units import parse_count, parse_size
from archiver.policies.limits import Limits
from archiver.runtime.setup.settings_check import check_settings
from archiver.runtime.setup.values import (
    need_file,
    parse_address_delays,
    parse_flag,
    parse_frequencies,
    parse_header_text,
    parse_headers,
    parse_listening_address,
    parse_number,
    parse_path,
    parse_patterns,
    parse_retry,
    parse_scores,
    parse_seconds,
    parse_whole,
    positive,
)
from archiver.seeds import starter_list
from archiver.seeds.columns import parse_render
from archiver.web.rendering import RenderLimits

T = TypeVar("T")


@dataclass(frozen=True)
class Options:
    spider: str
    seeds: Path | None
    frequencies: tuple[str, ...]
    exclusions: Path | None
    logins: tuple[Path, ...]
    collection: Path
    crawl: str | None
    order: str | None
    render: str  # auto, always or never
    max_duration: float | None
    retries_failed: bool
    contact: str | None
    operator: str | None
    headers: dict[str, str]
    delay: float
    delay_factor: float
    retry_delay: float
    address_delay: float
    network_delays: dict[Network, float]
    outage_limit: float
    obeys_nofollow: bool
    guesses_urls: bool
    allow_networks: list[str]
    connect_to: dict[str, str]
    proxy: Proxies
    concurrency: int
    fetch_limits: FetchLimits
    chromium: str | None
    browsers: int
    render_limits: RenderLimits
    limits: Limits
    trap_patience: int
    not_traps: list[str]
    has_budgets: bool
    location_scores: dict[str, float]
    deduplicates: bool
    asks_conditionally: bool
    baseline: list[Path]
    min_free_bytes: int
    warc_size: int
    processes: int
    lease_seconds: float
    idle_time: float
    metrics: tuple[str, int] | None


def read_options(
    spider: Spider, settings: BaseSettings, has_seeds: bool, needs_seeds: bool = True, render: str = "never"
) -> Options:
    check_settings(settings)

    def argument(name: str, parse: Callable[[str], T]) -> T | None:
        return parse_argument(spider, name, parse)

    def setting(name: str, parse: Callable[[str], T]) -> T:
        return parse_setting(settings, name, parse)

    def cap(name: str, parse: Callable[[str], int]) -> int | None:
        return (setting(name, parse) or None) if settings.get(name) not in (None, "") else None

    contact = setting("ARCHIVER_CONTACT", parse_header_text) or _parsed(
        "environment variable ARCHIVER_CONTACT", os.environ.get("ARCHIVER_CONTACT"), parse_header_text
    )
    seeds = argument("seeds", parse_path) if has_seeds else None
    if has_seeds and needs_seeds and not seeds:
        seeds = starter_list(spider.name)
    address_delay, network_delays = setting("ARCHIVER_IP_DELAY", parse_address_delays)
    baseline = index_files(parse_path(str(path)) for path in settings.getlist("ARCHIVER_BASELINE") if path)
    return Options(
        spider=spider.name,
        seeds=seeds,
        frequencies=argument("frequency", parse_frequencies) or (),
        exclusions=argument("exclusions", parse_path),
        logins=argument("logins", lambda text: (parse_path(text).absolute(),)) or (),
        collection=argument("collection", parse_path) or Path("collections", spider.name),
        crawl=argument("crawl", str),
        order=argument("order", str),
        render=argument("render", parse_render) or render,
        max_duration=argument("max_duration", positive(parse_seconds)),
        retries_failed=bool(argument("retry", parse_retry)),
        contact=contact or None,
        operator=settings.get("ARCHIVER_OPERATOR"),
        headers={
            "User-Agent": _user_agent(setting("USER_AGENT", parse_header_text), contact),
            **setting("DEFAULT_REQUEST_HEADERS", parse_headers),
        },
        delay=setting("DOWNLOAD_DELAY", parse_seconds),
        delay_factor=setting("ARCHIVER_DELAY_FACTOR", parse_number),
        retry_delay=setting("ARCHIVER_RETRY_DELAY", parse_seconds),
        address_delay=address_delay,
        network_delays=network_delays,
        outage_limit=setting("ARCHIVER_OUTAGE_LIMIT", parse_seconds),
        obeys_nofollow=setting("ARCHIVER_OBEY_NOFOLLOW", parse_flag),
        guesses_urls=setting("ARCHIVER_GUESS_URLS", parse_flag),
        allow_networks=[text.strip() for text in settings.getlist("ARCHIVER_ALLOW_NETWORKS") if text.strip()],
        connect_to=parse_connect_to(_plain(settings.get("ARCHIVER_CONNECT_TO"))),
        proxy=Proxies(
            setting("ARCHIVER_PROXY", str) or os.environ.get("ARCHIVER_PROXY", ""),
            os.environ if setting("HTTPPROXY_ENABLED", parse_flag) else {},
        ),
        concurrency=setting("CONCURRENT_REQUESTS", positive(parse_count)),
        fetch_limits=FetchLimits(
            setting("DOWNLOAD_MAXSIZE", parse_size),
            setting("DOWNLOAD_TIMEOUT", parse_seconds),
            setting("ARCHIVER_IDLE_TIMEOUT", parse_seconds),
            setting("ARCHIVER_CONNECT_TIMEOUT", parse_seconds),
        ),
        chromium=settings.get("ARCHIVER_CHROMIUM") or None,
        browsers=setting("ARCHIVER_BROWSERS", positive(parse_whole)),
        render_limits=RenderLimits(
            setting("ARCHIVER_RENDER_TIMEOUT", positive(parse_seconds)),
            setting("ARCHIVER_RENDER_MEMORY", positive(parse_size)),
            setting("ARCHIVER_RENDER_REQUESTS", positive(parse_count)),
        ),
        limits=Limits(
            depth=cap("DEPTH_LIMIT", parse_count),
            is_depth_exact=settings.getpriority("DEPTH_LIMIT") != SETTINGS_PRIORITIES["addon"],
            domain_pages=cap("ARCHIVER_DOMAIN_MAX_PAGES", parse_count),
            domain_bytes=cap("ARCHIVER_DOMAIN_MAX_BYTES", parse_size),
            obeys_robots=setting("ROBOTSTXT_OBEY", parse_flag),
        ),
        trap_patience=setting("ARCHIVER_TRAP_PATIENCE", parse_count),
        not_traps=setting("ARCHIVER_NOT_TRAPS", parse_patterns),
        has_budgets=setting("ARCHIVER_BUDGETS", parse_flag),
        location_scores=setting("ARCHIVER_LOCATION_SCORES", parse_scores),
        deduplicates=setting("ARCHIVER_DEDUP", parse_flag),
        asks_conditionally=setting("ARCHIVER_CONDITIONAL", parse_flag),
        baseline=[need_file(path, "the baseline") for path in baseline],
        min_free_bytes=setting("ARCHIVER_MIN_FREE_BYTES", parse_size),
        warc_size=setting("ARCHIVER_WARC_SIZE", positive(parse_size)),
        processes=setting("ARCHIVER_PROCESSES", positive(parse_whole)),
        lease_seconds=setting("ARCHIVER_LEASE_SECONDS", positive(parse_seconds)),
        idle_time=setting("MAX_IDLE_TIME_BEFORE_CLOSE", parse_seconds),
        metrics=setting("ARCHIVER_METRICS", parse_listening_address),
    )


def parse_argument(spider: Spider, name: str, parse: Callable[[str], T]) -> T | None:
    value = getattr(spider, name, None)
    return None if value is None else _parsed(f"argument {name}", value, parse)


def parse_setting(settings: BaseSettings, name: str, parse: Callable[[str], T]) -> T:
    return _parsed(f"setting {name}", settings.get(name), parse)


def _plain(value: Any) -> Any:
    return value.copy_to_dict() if isinstance(value, BaseSettings) else value


def _parsed(what: str, value: Any, parse: Callable[[str], T]) -> T:
    value = _plain(value)
    try:
        return parse(
            json.dumps(value)
            if isinstance(value, Mapping | list | tuple)
            else ""
            if value is None
            else str(value)
        )
    except ValueError as error:
        raise ArchiverError(f"{what}: {error}") from None


def _user_agent(own: str, contact: str | None) -> str:
    if not own:
        return (
            f"Mozilla/5.0 (compatible; archiver/{__version__}; {f'+{contact}' if contact else 'trial run'})"
        )
    return own if not contact or contact in own else f"{own} (+{contact})"
