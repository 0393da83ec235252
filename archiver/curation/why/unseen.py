"""What can be said of a URL that no crawl has met."""

import time
from collections.abc import Iterator

from archiver.collection.layout import Collection, crawl_of
from archiver.crawls.recorded import RecordedCrawl
from archiver.curation.why.crawl import CrawlFiles
from archiver.curation.why.robots import forbidding_line
from archiver.frontier.entry import Entry
from archiver.web.urls import host_of

MAX_LINKS = 5


def links_to(collection: Collection, crawls: set[str] | None, url: str) -> list[dict[str, str]]:
    """A few link records that point to the URL."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    links: list[dict[str, str]] = []
    for warc in reversed(collection.sealed_warcs()):
        if crawls is not None and crawl_of(warc) not in crawls:
            continue
        try:
            with pq.ParquetFile(collection.links_path(warc)) as file:
                for group in range(file.num_row_groups):
                    targets = file.read_row_group(group, ["target_url"])["target_url"]
                    if pc.any(pc.starts_with(targets, url)).as_py():
                        rows = file.read_row_group(group, ["source_url", "kind"])
                        links += rows.filter(pc.equal(targets, url)).slice(0, MAX_LINKS).to_pylist()
                    if len(links) >= MAX_LINKS:
                        return links[:MAX_LINKS]
        except (OSError, pa.ArrowException):
            continue  # damage is for `verify` to report
    return links


def link_words(links: list[dict[str, str]], crawl: CrawlFiles | None) -> str:
    if not links:
        return "no page that is archived so far links to it"
    source, kind = links[0]["source_url"], links[0]["kind"]
    followed = crawl.settings.get("link_kinds", "all") if crawl else "all"
    if followed != "all" and kind not in followed:
        return f"{source} links to it, but the spider does not follow links of the kind {kind}"
    return f"{source} has a link to it of the kind {kind}, which was not followed"


def obstacles(collection: Collection, crawl: CrawlFiles | None, url: str) -> Iterator[str]:
    """Whether the crawl's scope and the site's robots.txt would let it in."""
    if crawl and crawl.has_short_seed_list and crawl.settings and "topic" not in crawl.state["job"]:
        scope = RecordedCrawl(collection, crawl.folder).scope()
        is_in, rule = scope.decide(Entry(url, host_of(url), path="L"))
        yield f"As a page it would be {'in' if is_in else 'out of'} the scope of {crawl.name} ({rule})."
    if line := forbidding_line(collection, url, time.time()):
        yield f'Line {line.number} of {line.url} would disallow it: "{line.text}".'
    else:
        yield "No archived robots.txt disallows it."
