"""What brought a capture: its harvest, its seed, and the pages that load it. None of this ever changes."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from archiver.collection.layout import Collection, crawl_of
from archiver.crawls.folder import patched_by
from archiver.errors import ArchiverError
from archiver.frontier.entry import SITEMAP
from archiver.web.link import EMBEDS, REDIRECTS

LOADING = (*EMBEDS, *REDIRECTS)  # the kinds of link that a browser follows by itself
MAX_NESTING = 5  # a font of a style sheet of a frame of a page


def harvest_of(collection: Collection, crawl: str | None) -> str:
    """A patch belongs to the harvest that it mends. Empty if that cannot be told."""
    try:
        return _harvest_of(collection.crawls, crawl) if crawl else ""
    except ArchiverError:
        return ""


@lru_cache(maxsize=10_000)
def _harvest_of(crawls: Path, crawl: str) -> str:
    return patched_by(crawls / crawl) or crawl


def dependent_hops(seed: str, role: str, hop_path: str) -> int:
    """How many of a capture's last hops were made only for the sake of the URL before."""
    if not (seed or hop_path):  # imported without them
        return MAX_NESTING
    return len(hop_path) - len(hop_path.rstrip("MR" if role == SITEMAP else "ERX"))


def fetched_for(url: str, hops: int, via_of: Callable[[str], str]) -> Iterator[str]:
    """The URLs that these hops came from: for a font, its style sheet and that one's page."""
    for _ in range(hops):
        if not (url := via_of(url)):
            return
        yield url


def sources(collection: Collection, harvest: str, url: str, kinds: tuple[str, ...] | None) -> Iterator[str]:
    """The URLs in a harvest with a link of these kinds to this one. None is any kind."""
    for warc in collection.sealed_warcs():
        if (
            harvest_of(collection, crawl_of(warc)) == harvest
            and (path := collection.links_path(warc)).exists()
        ):
            yield from _sources(path, url, kinds)


@lru_cache(maxsize=4096)
def _sources(links: Path, url: str, kinds: tuple[str, ...] | None) -> list[str]:
    import pyarrow.parquet as pq

    wanted = [("target_url", "==", url), *([("kind", "in", kinds)] if kinds else [])]
    return list(
        pq.read_table(links, columns=["source_url"], filters=wanted)["source_url"].unique().to_pylist()
    )
