"""Two crawls of one site would double the load on it, so the second waits until the first is done with it.

National and focused crawls take no part: they cannot say beforehand which sites they will visit.
"""

import asyncio
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from archiver.crawls.folder import copies_of, is_running, job_of
from archiver.crawls.store import open_store
from archiver.errors import ArchiverError
from archiver.seeds import Seed, SeedList
from archiver.ui.harvests.models import Harvest, Kind, State
from archiver.ui.launch.models import Launch

Place = tuple[str, str]  # a host without "www.", and a folder on it

OF_SITES = (Kind.SITES, Kind.TRIAL)


def place_of(url: str) -> Place:
    parts = urlsplit(url)
    folder, _, last = parts.path.rpartition("/")
    path = folder if "." in last or not last else parts.path
    return parts.netloc.removeprefix("www."), f"{path}/"


def overlaps(one: Place, other: Place) -> bool:
    """Two sites on one platform, such as host/anna/ and host/bert/, do not."""
    return one[0] == other[0] and (one[1].startswith(other[1]) or other[1].startswith(one[1]))


def seeds_of(launch: Launch) -> tuple[str, ...]:
    if launch.harvest.kind not in OF_SITES:
        return ()
    if seed := launch.arguments.get("seed"):
        return (seed,)
    if name := launch.files.get("seeds") or launch.files.get("urls"):
        return _listed(launch.folder / name, tuple(launch.arguments.get("frequency", "").split(",")))
    return _kept(launch.harvest.folder)


def in_hand(urls: Iterable[str], launches: Iterable[Launch]) -> Iterator[tuple[str, str, Harvest]]:
    """The URLs whose site a launch or another crawl is not done with, each with that seed and harvest."""
    wanted = defaultdict(list)
    for url in urls:
        own = place_of(url)
        wanted[own[0]].append((url, own))
    for harvest, folder, seeds in _crawls(launches) if wanted else ():
        shared = [
            (url, seed)
            for seed, place in zip(seeds, map(place_of, seeds), strict=True)
            for url, other in wanted.get(place[0], ())
            if overlaps(place, other)
        ]
        done = asyncio.run(_done(folder, [seed for _, seed in shared])) if shared else set()
        yield from ((url, seed, harvest) for url, seed in shared if seed not in done)


def _crawls(launches: Iterable[Launch]) -> Iterator[tuple[Harvest, Path, tuple[str, ...]]]:
    for launch in launches:
        yield launch.harvest, launch.crawl_folder, seeds_of(launch)
    live = Harvest.objects.filter(kind__in=OF_SITES, state__in=(State.RUNNING, State.PAUSED))
    for harvest in live.exclude(launches__is_open=True).select_related("collection"):
        if is_running(harvest.folder):
            yield harvest, harvest.folder, _kept(harvest.folder)


async def _done(folder: Path, seeds: list[str]) -> set[str]:
    """Only a crawl that runs is asked: one that is about to may be given more to do."""
    with suppress(ArchiverError, sqlite3.Error):
        if is_running(folder):
            async with open_store(folder) as store:
                counts = await store.tallies(seeds)
            return {seed for seed, tally in counts.items() if tally.get("pages") and not tally.get("pending")}
    return set()


def _kept(folder: Path) -> tuple[str, ...]:
    copies = copies_of(folder, "seeds")
    return _listed(copies[-1], tuple(job_of(folder).get("frequency", ()))) if copies else ()


@lru_cache(64)
def _listed(path: Path, frequencies: tuple[str, ...]) -> tuple[str, ...]:
    with suppress(ArchiverError):  # the crawl itself says what is wrong with its list
        seeds = (item for item in SeedList(path) if isinstance(item, Seed))
        return tuple(seed.url for seed in seeds if not any(frequencies) or seed.frequency in frequencies)
    return ()
