"""The parts of a strategy: a judge of pages, a scorer of links, a rule for when to stop, and scouts.

A part opens no connection and keeps a bounded amount in memory. Its life is: `wants`, `study`, on a
resume its `saved` attributes are put back, and then its own methods are called page by page.

Each worker of a crawl has its own parts, which see the pages of its own domains. One worker calls `wants`,
and the others begin as if they resumed from its first model.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from archiver.focus.page import Page, Visit
from archiver.focus.topic import Topic


@dataclass
class Examples:
    """The pages that were read before the crawl began."""

    positive: list[Page] = field(default_factory=list)
    negative: list[Page] = field(default_factory=list)
    classes: dict[str, list[Page]] = field(default_factory=dict)  # of the taxonomy
    wanted: dict[str, Page] = field(default_factory=dict)  # by the URL in `wants`; without those that failed


class Part:
    # The attributes that are saved with the crawl. Each holds JSON data with string keys, a numpy array of
    # numbers, a set, deque or Counter of JSON values, or an object with `saved` of its own.
    saved: tuple[str, ...] = ()

    def __init__(self, topic: Topic) -> None:
        """Raises ArchiverError if the topic lacks what this part needs."""
        self.topic = topic

    def wants(self) -> Iterable[str]:
        """Further URLs to read before the crawl begins. It runs in a thread, so it may ask a provider."""
        return ()

    def study(self, examples: Examples) -> None:
        """Called once, before the first page."""


class Judge(Part):
    threshold = 0.5  # a page is relevant from here on

    def relevance(self, page: Page) -> float:
        """From 0 to 1. Called once for each page of the crawl, so it may learn."""
        raise NotImplementedError


class Scorer(Part):
    revises = False  # whether a further link's score replaces a queued URL's, or only ever raises it

    def meet(self, judge: Judge) -> None:
        """Called first, for a scorer that reads its judge's model."""

    def scores(self, visit: Visit) -> Sequence[float]:
        """One for each of the page's links; higher is fetched sooner. Some may have been fetched already."""
        raise NotImplementedError

    def inherited(self, visit: Visit) -> float:
        """What the page's children will find in their `trail.inherited`."""
        return 0.0

    def review(self) -> Mapping[str, float]:
        """New scores for URLs, which count if they are still queued. Asked after every page."""
        return {}

    def forget(self, url: str) -> None:
        """This URL has left the queue without a page to judge."""


class Expansion(Part):
    """This one follows every link."""

    def distance(self, visit: Visit) -> float | None:
        """What the page's children will find in their `trail.distance`. None follows no link."""
        return 0.0

    def chosen(self, visit: Visit, scores: Sequence[float]) -> Iterable[int]:
        """The places of the links to follow."""
        return range(len(scores))


class Advice(NamedTuple):
    seeds: Sequence[str] = ()  # URLs to fetch soon
    revisits: Sequence[str] = ()  # URLs to fetch once more
    queries: Sequence[str] = ()  # for the topic's search provider; their results are fetched soon


class Scout(Part):
    """Finds work that no link leads to."""

    def observe(self, visit: Visit) -> None:
        """Sees every page."""

    def advise(self, is_idle: bool) -> Advice:
        """Asked at the start, after every page, and with `is_idle` when the queue is empty."""
        raise NotImplementedError


@dataclass(frozen=True)
class Strategy:
    judge: Callable[[Topic], Judge]
    scorer: Callable[[Topic], Scorer]
    expansion: Callable[[Topic], Expansion] = Expansion
    scouts: tuple[Callable[[Topic], Scout], ...] = ()
    needs_graph: bool = False  # True if it is wrong unless one process sees every page
