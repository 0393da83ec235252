"""Two crawls of one site would double the load on it, so the second waits until the first is done with it.

National and focused crawls take no part: they cannot say beforehand which sites they will visit.
"""

import asyncio
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from archiver.crawls.folder import copies_of, is_running, job_of
from archiver.crawls.store import open_store
from archiver.errors import ArchiverError
from archiver.policies.scope import Scope
from archiver.seeds import Seed, SeedList
from archiver.ui.harvests.models import Harvest, Kind, State
from archiver.ui.launch.models import Launch
from archiver.web.urls import host_of

OF_SITES = (Kind.SITES, Kind.TRIAL)


def overlapping(ours: Sequence[Seed], theirs: Sequence[Seed]) -> set[tuple[str, str]]:
    """The URLs of one of ours and one of theirs, where a crawl of the one would take in the other."""
    return {*_covered(ours, theirs), *((our, their) for their, our in _covered(theirs, ours))}


def _covered(seeds: Sequence[Seed], by: Sequence[Seed]) -> Iterator[tuple[str, str]]:
    scope = Scope()
    for seed in by:
        scope.add(seed)
    for seed in seeds:
        if found := scope.index.find(seed.url, host_of(seed.url), preferred=seed.url):
            yield seed.url, found


def seeds_of(launch: Launch) -> tuple[Seed, ...]:
    if launch.harvest.kind not in OF_SITES:
        return ()
    if url := launch.arguments.get("seed"):
        return (next((seed for seed in _kept(launch.harvest.folder) if seed.url == url), Seed(url)),)
    if name := launch.files.get("seeds") or launch.files.get("urls"):
        return _listed(launch.folder / name, tuple(launch.arguments.get("frequency", "").split(",")))
    return _kept(launch.harvest.folder)


def in_hand(wanted: Sequence[Seed], launches: Iterable[Launch]) -> Iterator[tuple[str, str, Harvest]]:
    """The URLs whose site a launch or another crawl is not done with, each with that seed and harvest."""
    for harvest, folder, seeds in _crawls(launches) if wanted else ():
        shared = sorted(overlapping(wanted, seeds))
        done = asyncio.run(_done(folder, [seed for _, seed in shared])) if shared else set()
        yield from ((url, seed, harvest) for url, seed in shared if seed not in done)


def _crawls(launches: Iterable[Launch]) -> Iterator[tuple[Harvest, Path, tuple[Seed, ...]]]:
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


def _kept(folder: Path) -> tuple[Seed, ...]:
    copies = copies_of(folder, "seeds")
    return _listed(copies[-1], tuple(job_of(folder).get("frequency", ()))) if copies else ()


@lru_cache(64)
def _listed(path: Path, frequencies: tuple[str, ...]) -> tuple[Seed, ...]:
    with suppress(ArchiverError):  # the crawl itself says what is wrong with its list
        seeds = (item for item in SeedList(path) if isinstance(item, Seed))
        return tuple(seed for seed in seeds if not any(frequencies) or seed.frequency in frequencies)
    return ()
