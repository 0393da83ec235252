"""A broad crawl of a national domain, important pages first and within domain budgets."""

from functools import partial
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.policies.national import NationalScope, parse_suffixes
from archiver.runtime.setup.defaults import HTML_DEFAULTS, HTML_KINDS, suggest
from archiver.runtime.setup.mode import Mode
from archiver.runtime.setup.plan import CrawlPlan
from archiver.spiders.base import ArchiveSpider

DEFAULTS = {
    "CONCURRENT_REQUESTS": 200,
    "DOWNLOAD_MAXSIZE": "100 MB",
    "DOWNLOAD_TIMEOUT": 600,
    "DEPTH_LIMIT": 1_000,
    "ARCHIVER_DOMAIN_MAX_PAGES": 10_000,
    "ARCHIVER_DOMAIN_MAX_BYTES": "1 GB",
    "ARCHIVER_BUDGETS": True,
}


class NlBroadSpider(ArchiveSpider):
    name = "nl_broad"

    tlds = "nl"
    content = "all"
    ranks: str | None = None

    def check_arguments(self) -> None:
        if self.content not in ("all", "html"):
            raise ArchiverError(f"argument content: {self.content!r} is neither all nor html")
        parse_suffixes(self.tlds)
        suggest(self.settings, DEFAULTS | (HTML_DEFAULTS if self.content == "html" else {}))

    def plan(self) -> CrawlPlan:
        from archiver.modes.broad.mode import RankedStart

        suffixes, is_html = parse_suffixes(self.tlds), self.content == "html"
        return CrawlPlan(
            mode=partial(RankedStart, Path(self.ranks)) if self.ranks else Mode,
            scope=partial(NationalScope, suffixes),
            order="onepass",
            former_order="opic",
            kinds=HTML_KINDS if is_html else None,
            only_html=is_html,
            terms=(f"tlds={','.join(suffixes)}", f"content={self.content}"),
        )
