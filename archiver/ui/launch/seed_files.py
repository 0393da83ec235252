"""The seed list of a crawl that goes on with other seeds or options than it had."""

from collections.abc import Iterable
from pathlib import Path

from archiver.files import replacing
from archiver.seeds import Seed, SeedList
from archiver.seeds.writer import inert, write_rows
from archiver.ui.sites.cells import stored, text_of
from archiver.ui.sites.models import SEED_OPTIONS


def seeds_in(listed: SeedList) -> list[Seed]:
    return [item for item in listed if isinstance(item, Seed)]


def write_seeds(seeds: Iterable[Seed], path: Path) -> None:
    seeds = list(seeds)
    others = list(dict.fromkeys(name for seed in seeds for name in seed.metadata))
    rows = (
        [
            seed.url.removeprefix("https://") if seed.bare else seed.url,
            *(text_of(name, stored(name, getattr(seed, name))) for name in SEED_OPTIONS),
            *(seed.metadata.get(name, "") for name in others),
        ]
        for seed in seeds
    )
    with replacing(path) as file:
        write_rows(file, [["url", *SEED_OPTIONS, *map(inert, others)], *rows])
