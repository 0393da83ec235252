"""What brought a capture: its harvest, its seed, and the pages that load it. None of this ever changes."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from archiver.collection.layout import Collection, crawl_of
from archiver.crawls.folder import patched_by
from archiver.errors import ArchiverError
from archiver.web.link import EMBEDS, REDIRECT


def harvest_of(collection: Collection, crawl: str | None) -> str:
    """A patch belongs to the harvest that it mends. Empty if that cannot be told."""
    try:
        return _harvest_of(collection.crawls, crawl) if crawl else ""
    except ArchiverError:
        return ""


@lru_cache(maxsize=10_000)
def _harvest_of(crawls: Path, crawl: str) -> str:
    return patched_by(crawls / crawl) or crawl


def embedders(collection: Collection, harvest: str, url: str) -> Iterator[str]:
    """The URLs in a harvest that load this one, or redirect to it."""
    for warc in collection.sealed_warcs():
        if (
            harvest_of(collection, crawl_of(warc)) == harvest
            and (path := collection.links_path(warc)).exists()
        ):
            yield from _embedders(path, url)


@lru_cache(maxsize=4096)
def _embedders(links: Path, url: str) -> list[str]:
    import pyarrow.parquet as pq

    wanted = [("target_url", "==", url), ("kind", "in", [*EMBEDS, REDIRECT])]
    return list(
        pq.read_table(links, columns=["source_url"], filters=wanted)["source_url"].unique().to_pylist()
    )
