"""What a collection knows of its graph besides the links: the seeds."""

from collections.abc import Iterator

from archiver.collection.layout import Collection
from archiver.crawls.folder import copies_of
from archiver.crawls.kept_lists import kept_seeds
from archiver.seeds import Seed


def seed_urls(collection: Collection) -> Iterator[str]:
    """From the copies of the lists that its crawls used. A bare host may have answered on either scheme."""
    for path in (
        path for crawl in sorted(collection.crawls.glob("*/")) for path in copies_of(crawl, "seeds")
    ):
        for seed in kept_seeds(path):
            if isinstance(seed, Seed):
                yield seed.url
                if seed.bare:
                    yield "http" + seed.url.removeprefix("https")
