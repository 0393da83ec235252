"""A crawl's queue by URL pattern, and what an exclusion would match."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from archiver.crawls.folder import LOG
from archiver.crawls.store import open_crawl
from archiver.curation.control.request import parse_request
from archiver.curation.status.queue import Sample, sample_log, sample_queue, sample_unqueued
from archiver.frontier.unqueued import UNQUEUED
from archiver.seeds import Exclusions
from archiver.seeds.patterns import comparable, is_pattern, parse_pattern
from archiver.web.urls import target_of
from archiver.web.urls.domains import domain_of

URLS_GROUPED = 20_000
URLS_MATCHED = 50_000
SHOWN = 100
EXAMPLES = 3
PREVIEWED = 10
DEEPEST = 3  # folders in a pattern
LEAST_URLS, LEAST_SHARE = 3, 0.05  # of its site's queue, for a pattern of its own
MANY_HOSTS = 20  # with too few URLs each for a pattern, so that their domain gets one

_PLAIN = re.compile(r"[\w%.~:@-]*[^\W\d][\w%.~:@-]*")  # has no sign that a pattern reads, and is no date


async def queue_of(collection: Path, crawl: str | None = None, redis: str | None = None) -> dict[str, Any]:
    async with open_crawl(collection, crawl, redis) as target:
        store, excluded = target.need_store(), Exclusions((await target.steering()).exclusions)
        sample = await sample_queue(store, URLS_GROUPED)
        totals = (await store.tallies([""])).get("", {})
    kept = [pair for pair in sample.urls if not excluded.match(pair[0])]
    groups = by_pattern(kept)
    return {
        "crawl": target.name,
        "pending": int(totals.get("pending", 0)),
        "unqueued": int(totals.get(UNQUEUED, 0)),
        "urls": _total(kept),
        "excluded": _total(sample.urls) - _total(kept),  # they leave the queue when their turn comes
        "sampled": None if sample.is_whole else len(sample.urls),
        "patterns": groups[:SHOWN],
        "in_other_patterns": sum(group["urls"] for group in groups[SHOWN:]),
    }


async def preview_exclusion(
    collection: Path, crawl: str | None, pattern: str, redis: str | None = None
) -> dict[str, Any]:
    """What it matches in the queue and among what was fetched; None for a part that is out of reach."""
    parse_request("exclude", [pattern])
    kind, value, _ = parse_pattern(pattern)
    site = value.partition("/")[0].partition(":")[0] if kind in ("host", "prefix") else ""
    exclusions = Exclusions([pattern])
    async with open_crawl(collection, crawl, redis) as target:
        queued = None
        if store := target.store:
            queued = await sample_queue(store, URLS_MATCHED, site)
            queued = queued.joined(await sample_unqueued(store, URLS_MATCHED, site))
    fetched = sample_log(target.folder / LOG) if target.folder else None
    return {
        "crawl": target.name,
        "pattern": pattern,
        "queued": queued and _matches(queued, exclusions),
        "fetched": fetched and _matches(fetched, exclusions),
    }


def by_pattern(urls: Iterable[tuple[str, float]]) -> list[dict[str, Any]]:
    """Each URL goes to the narrowest pattern that many of its site's share. The largest group is first."""
    choices = [(url, weight, _patterns_of(url)) for url, weight in urls]
    seen = Counter(pattern for *_, patterns in choices for pattern in patterns)
    scattered = _scattered({patterns[-1] for *_, patterns in choices if seen[patterns[-1]] < LEAST_URLS})
    domains = set(scattered.values())
    seen.update(one for *_, patterns in choices if (one := _domain_pattern(patterns[-1])) in domains)
    groups: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for url, weight, patterns in choices:
        least = max(LEAST_URLS, LEAST_SHARE * seen[patterns[-1]])
        widest = scattered.get(patterns[-1], patterns[-1])
        groups[next((one for one in patterns if seen[one] >= least), widest)].append((url, weight))
    rows: list[dict[str, Any]] = [
        {
            "pattern": pattern,
            "urls": _total(members),
            "is_rest": len(members) < seen[pattern],  # it also matches URLs of other groups
            "examples": _spread(members, EXAMPLES),
        }
        for pattern, members in groups.items()
    ]
    rows.sort(key=lambda row: (-row["urls"], row["pattern"]))
    for row in rows[:SHOWN]:
        row["can_exclude"] = is_pattern(row["pattern"])
    return rows


def _scattered(sites: set[str]) -> dict[str, str]:
    """Those that are one of many subdomains, as in a link farm, each with the pattern of their domain."""
    domains = {site: _domain_pattern(site) for site in sites}
    counts = Counter(domains.values())
    return {site: domain for site, domain in domains.items() if counts[domain] >= MANY_HOSTS}


def _domain_pattern(site: str) -> str:
    return f"*.{domain_of(site.removesuffix('/').partition(':')[0])}"


def _patterns_of(url: str) -> list[str]:
    """As exclusions are written, from narrow to wide. The last is the whole site."""
    path, _, query = target_of(url).partition("?")
    folders = [comparable(url)[0] + "/"]
    for step in path.split("/")[1:-1][:DEEPEST]:
        if not _PLAIN.fullmatch(step):
            break
        folders.insert(0, f"{folders[0]}{step}/")
    name, is_named, _ = query.partition("&")[0].partition("=")
    if not (is_named and _PLAIN.fullmatch(name)):
        return folders
    is_plain = all(_PLAIN.fullmatch(step) for step in path.split("/") if step)
    own = [f"{folders[-1]}{path[1:]}?{name}="] if is_plain else []
    return [*own, *(f"{folder}*?{name}=" for folder in folders), *folders]


def _matches(sample: Sample, exclusions: Exclusions) -> dict[str, Any]:
    found = [pair for pair in sample.urls if exclusions.match(pair[0])]
    return {
        "urls": _total(found),
        "sampled": None if sample.is_whole else len(sample.urls),
        "examples": _spread(found, PREVIEWED),
    }


def _total(urls: list[tuple[str, float]]) -> int:
    return round(sum(weight for _, weight in urls))


def _spread(urls: list[tuple[str, float]], count: int) -> list[str]:
    """From first to last in the alphabet, so that they show how far a pattern reaches."""
    names = sorted(url for url, _ in urls)
    return list(dict.fromkeys(names[(len(names) - 1) * n // (count - 1)] for n in range(count) if names))
