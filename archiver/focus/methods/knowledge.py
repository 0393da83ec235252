"""What an earlier crawl teaches the next: where to start, which words matter, and how good each URL was."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from archiver.collection.indexes.link_files import link_rows
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.focus.hits import hits
from archiver.focus.judgements import NAME, read_judgements
from archiver.focus.page import Visit
from archiver.web.link import ANCHOR, AREA
from archiver.web.urls import host_of

MAX_PAGES = 200_000  # the first of the earlier crawl
MAX_LINKS = 500_000  # between them
SEEDS = 10  # hubs, and as many authorities

Arc = tuple[str, str, str]  # source, target, anchor


class Known(NamedTuple):
    title: str
    relevance: float
    is_relevant: bool


@dataclass(frozen=True)
class Knowledge:
    seeds: Sequence[str] = ()
    labels: Mapping[str, int] = field(default_factory=dict)  # relevant pages' titles and anchors, counted
    predictions: Mapping[str, float] = field(default_factory=dict)  # by URL

    @classmethod
    def from_visits(cls, visits: Iterable[Visit]) -> Self:
        """Of a simulated crawl, which leaves no folder."""
        kept = list(islice(visits, MAX_PAGES))
        pages = {one.page.url: Known(one.page.title, one.relevance, one.is_relevant) for one in kept}
        return cls._of(pages, ((one.page.url, to.url, to.anchor) for one in kept for to in one.page.links))

    @classmethod
    def from_crawl(cls, folder: Path) -> Self:
        judgements = islice(read_judgements(folder), MAX_PAGES)
        pages = {one.url: Known(one.title, one.relevance, one.is_relevant) for one in judgements}
        if not pages:
            raise ArchiverError(f"{folder} is not the folder of a focused crawl: it has no pages in {NAME}")
        return cls._of(pages, _recorded_arcs(folder.resolve()))

    @classmethod
    def _of(cls, pages: Mapping[str, Known], arcs: Iterable[Arc]) -> Self:
        inside = (arc for arc in arcs if arc[0] != arc[1] and arc[0] in pages and arc[1] in pages)
        useful = list(islice((arc for arc in inside if pages[arc[1]].is_relevant), MAX_LINKS))
        labels = Counter(page.title for page in pages.values() if page.is_relevant)
        labels.update(anchor for _, anchor in dict.fromkeys(arc[1:] for arc in useful))  # a menu counts once
        relevance = {url: page.relevance for url, page in pages.items()}
        seeds = _hubs_and_authorities(list(dict.fromkeys(arc[:2] for arc in useful)), relevance)
        best = heapq.nlargest(
            SEEDS, (url for url in pages if pages[url].is_relevant), key=relevance.__getitem__
        )
        return cls(seeds or best, labels, relevance)


def _recorded_arcs(folder: Path) -> Iterator[Arc]:
    collection = Collection.open(folder.parent.parent)
    for warc in collection.sealed_warcs(folder.name):
        if collection.links_path(warc).exists():
            yield from (row[:3] for row in link_rows(collection, warc) if row[3] in (ANCHOR, AREA))


def _hubs_and_authorities(arcs: list[tuple[str, str]], relevance: Mapping[str, float]) -> list[str]:
    """BHITS (Bharat and Henzinger, 1998): links within a host do not count, and a host has one vote."""
    urls = list(dict.fromkeys(url for arc in arcs for url in arc))
    host = {url: host_of(url) for url in urls}
    if between := [(source, target) for source, target in arcs if host[source] != host[target]]:
        arcs = between
    else:  # a crawl of one site, where each page speaks for itself
        host = {url: url for url in urls}
    votes = Counter((host[source], target) for source, target in arcs)
    voted = Counter((source, host[target]) for source, target in arcs)
    place = {url: number for number, url in enumerate(urls)}
    rankings = hits(
        [place[source] for source, _ in arcs],
        [place[target] for _, target in arcs],
        len(urls),
        [1 / votes[host[source], target] for source, target in arcs],
        [relevance[target] / voted[source, host[target]] for source, target in arcs],
    )
    best = (urls[at] for scores in rankings for at in (-scores).argsort(kind="stable")[:SEEDS] if scores[at])
    return list(dict.fromkeys(best))
