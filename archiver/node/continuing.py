"""The job that goes on with a crawl under the terms of its last run, whoever started that."""

import json
from filecmp import cmp
from pathlib import Path
from typing import Any, NamedTuple

from archiver.crawls.recorded import RecordedCrawl
from archiver.errors import ArchiverError
from archiver.modes.patch.plan import inherited_settings
from archiver.web.http.credentials import WITHHELD

SPIDERS = ("seeds_deep", "nl_broad", "focused")

_SETTINGS = {
    "ARCHIVER_GUESS_URLS": "guesses_urls",
    "ARCHIVER_CHROMIUM": "chromium",
    "ARCHIVER_BROWSERS": "browsers",
    "ARCHIVER_BUDGETS": "has_budgets",
    "ARCHIVER_LOCATION_SCORES": "location_scores",
    "ARCHIVER_BASELINE": "baseline",
    "ARCHIVER_PROCESSES": "processes",
}
_RENDER_LIMITS = ("ARCHIVER_RENDER_TIMEOUT", "ARCHIVER_RENDER_MEMORY", "ARCHIVER_RENDER_REQUESTS")
_WITH_COMMAS = ("ARCHIVER_ALLOW_NETWORKS", "ARCHIVER_BASELINE")


class Continuation(NamedTuple):
    spider: str
    seeds: Path | None  # the crawl's own copy, as the original may have changed or gone
    arguments: dict[str, str]
    settings: dict[str, str]


def continuation(crawl: RecordedCrawl) -> Continuation:
    """The crawl itself remembers its order or strategy, its rendering and its logins."""
    job, terms = crawl.job, crawl.record
    if job["spider"] not in SPIDERS or job["store"] != "sqlite" or WITHHELD in terms.run["headers"].values():
        raise ArchiverError(f"the crawl {crawl.name} can only be continued in the way that it was started")
    arguments = {
        **{name: terms.term(name) for name in ("tlds", "content", "off_topic")},
        **{name: job.get(name) for name in ("topic", "keywords")},
        "frequency": ",".join(job.get("frequency", ())),
        "exclusions": next(reversed(terms.exclusion_files()), None),
        "max_duration": (seconds := terms.run.get("max_duration")) and f"{seconds:.3f}",
    }
    copy, original = terms.copy("seeds"), Path(job.get("seeds") or "")
    if copy and original.is_file() and cmp(original, copy, shallow=False):
        arguments["seeds"] = original  # so that the command that began it can still continue it
    settings = {
        **inherited_settings(crawl),
        **{name: terms.run.get(key) for name, key in _SETTINGS.items()},
        **dict(zip(_RENDER_LIMITS, terms.run.get("render_limits", ()), strict=False)),
    }
    if not crawl.limits.is_depth_exact:
        del settings["DEPTH_LIMIT"]
    if terms.run.get("proxy") != settings["ARCHIVER_PROXY"]:  # the environment's, which may hold a password
        del settings["ARCHIVER_PROXY"]
    for name in ("ARCHIVER_DOMAIN_MAX_PAGES", "ARCHIVER_DOMAIN_MAX_BYTES"):
        settings[name] = settings[name] or 0  # or the spider's default would return
    return Continuation(
        job["spider"],
        copy,
        {name: str(value) for name, value in arguments.items() if value},
        {name: _text(name, value) for name, value in settings.items() if value not in (None, "", [], {})},
    )


def _text(name: str, value: Any) -> str:
    if name in _WITH_COMMAS:
        return ",".join(value)
    return json.dumps(value) if isinstance(value, dict | list) else str(value)
