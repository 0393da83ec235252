"""What a collection's captures tell of each URL: when it was seen, when it changed, whether it is gone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Literal, NamedTuple

import numpy as np

from archiver.collection.indexes.catalog import Catalog, Visit
from archiver.collection.layout import Collection, is_imported
from archiver.collection.statuses import is_failure, is_redirect
from archiver.frontier.entry import EMBED, ROBOTS
from archiver.refresh.elsewhere import WholeCatalog
from archiver.refresh.misses import Miss, read_misses
from archiver.refresh.rates import Observations
from archiver.refresh.state import RefreshState
from archiver.refresh.versions import MISSING, Versions
from archiver.web.urls import host_of

DAY = 86_400
STRIKES = 3  # 404s or failures in a row, after which a page is retired
LONGEST_GATE = 300  # seconds from a cookie gate's redirect to the page behind it

State = Literal["live", "gone", "failing"]


class KnownPage(NamedTuple):
    """Times are seconds since the epoch."""

    url: str
    role: str
    seed: str
    hop_path: str
    state: State
    first_seen: float | None  # None if it never answered with anything but 404, 410 or a failure
    last_seen: float | None
    trouble_since: float | None  # the first of the 404s and failures that its history ends with
    last_tried: float
    intervals: tuple[tuple[float, bool], ...]  # the days between two visits, and whether it changed
    is_file: bool = False  # and not HTML


class History(NamedTuple):
    urls: list[str]  # of the live pages
    observations: Observations  # likewise
    pages: list[KnownPage]  # likewise
    retired: list[KnownPage]


def load_history(collection: Collection, is_wanted: Callable[[KnownPage], bool] | None = None) -> History:
    """Of every URL but robots.txt, or of those that are wanted."""
    with closing(WholeCatalog(collection)) as catalog, closing(RefreshState(collection)) as refresh_state:
        catalog.catch_up()
        misses, versions = (
            read_misses(collection, refresh_state),
            Versions(collection, catalog, refresh_state),
        )
        everything = (_page(visits, misses.get(visits[0].url, ()), versions) for visits in by_url(catalog))
        wanted = list(filter(is_wanted, everything))
    pages = [page for page in wanted if page.state == "live"]
    retired = [page for page in wanted if page.state != "live"]
    return History([page.url for page in pages], observe(pages), pages, retired)


def by_url(catalog: Catalog) -> Iterator[list[Visit]]:
    for _, group in groupby(catalog.visits(), attrgetter("url")):
        if visits := [visit for visit in group if visit.role != ROBOTS]:
            yield visits


def observe(pages: Sequence[KnownPage]) -> Observations:
    hosts: dict[str, int] = {}
    return Observations(
        np.repeat(np.arange(len(pages)), np.array([len(page.intervals) for page in pages], np.intp)),
        np.array([days for page in pages for days, _ in page.intervals], np.float64),
        np.array([changed for page in pages for _, changed in page.intervals], bool),
        np.array([hosts.setdefault(host_of(page.url), len(hosts)) for page in pages], np.intp),
    )


def _page(visits: list[Visit], misses: Sequence[Miss], versions: Versions) -> KnownPage:
    seen = [visit.micros for visit in visits if visit.status not in MISSING and not is_failure(visit.status)]
    troubles = [(visit.micros, visit.status) for visit in visits]
    troubles += [(miss.micros, 0) for miss in misses if miss.is_failure]
    troubles = sorted(trouble for trouble in troubles if not seen or trouble[0] > seen[-1])
    telling = (visit for visit in _without_gates(visits) if visit.is_whole and not is_failure(visit.status))
    nearest = min(reversed(visits), key=lambda visit: (is_imported(visit.warc), visit.hop_path.count("L")))
    if is_imported(nearest.warc):  # another crawler's seed and path mean nothing to our scope
        nearest = nearest._replace(seed="", hop_path="E" if nearest.role == EMBED else "L")
    return KnownPage(
        url=nearest.url,
        role=nearest.role,
        seed=nearest.seed,
        hop_path=nearest.hop_path,
        state=_state([status for _, status in troubles], was_seen=bool(seen)),
        first_seen=seen[0] / 1e6 if seen else None,
        last_seen=seen[-1] / 1e6 if seen else None,
        trouble_since=troubles[0][0] / 1e6 if troubles else None,
        last_tried=max(visits[-1].micros, misses[-1].micros if misses else 0) / 1e6,
        intervals=tuple(_intervals(telling, versions)),
        is_file=bool(visits[-1].content_type) and "html" not in visits[-1].content_type.lower(),
    )


def _without_gates(visits: list[Visit]) -> Iterator[Visit]:
    """A cookie gate redirects and then shows the page. That is one visit, and not two changes."""
    for visit, later in pairwise(visits):
        is_prompt = later.micros - visit.micros <= LONGEST_GATE * 1e6
        if not (is_prompt and is_redirect(visit.status) and not is_redirect(later.status)):
            yield visit
    yield visits[-1]


def _intervals(visits: Iterable[Visit], versions: Versions) -> Iterator[tuple[float, bool]]:
    for old, new in pairwise(visits):
        if old.status not in MISSING:
            yield (new.micros - old.micros) / 1e6 / DAY, versions.differ(old, new)


def _state(troubles: list[int], was_seen: bool) -> State:
    """`troubles` are the statuses since the page was last seen, with 0 for no answer."""
    if 410 in troubles or troubles.count(404) >= (STRIKES if was_seen else 1):
        return "gone"
    return "failing" if len(troubles) >= STRIKES else "live"
