"""A broad crawl of a national domain, by OPIC and within domain budgets."""

from functools import partial
from typing import Any, Self

from scrapy.crawler import Crawler

from archiver.errors import ArchiverError
from archiver.policies.national import NationalScope, parse_suffixes
from archiver.runtime.setup.plan import CrawlPlan
from archiver.spiders.base import ArchiveSpider, suggest
from archiver.web import link

# IRLbot's choices (Lee et al., 2008)
HTML_KINDS = link.REDIRECTS | {link.ANCHOR, link.FRAME}
HTML_DEFAULTS = {
    "DOWNLOAD_MAXSIZE": "4 MB",
    "DOWNLOAD_TIMEOUT": 180,
    "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html", "Accept-Encoding": "gzip, deflate, br"},
}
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

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if spider.content not in ("all", "html"):
            raise ArchiverError(f"argument content: {spider.content!r} is neither all nor html")
        suggest(crawler.settings, DEFAULTS | (HTML_DEFAULTS if spider.content == "html" else {}))
        return spider

    def plan(self) -> CrawlPlan:
        suffixes, is_html = parse_suffixes(self.tlds), self.content == "html"
        return CrawlPlan(
            scope=partial(NationalScope, suffixes),
            order="opic",
            kinds=HTML_KINDS if is_html else None,
            only_html=is_html,
            terms=(f"tlds={','.join(suffixes)}", f"content={self.content}"),
        )
