"""Orders by the links that point at a page (Cho, Garcia-Molina and Page, 1998)."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from archiver.frontier.counters import Counters
from archiver.frontier.entry import Entry
from archiver.policies.policy import Policy

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DAMPING = 0.85
TOLERANCE = 1e-6
MAX_ITERATIONS = 100
GROWTH_BETWEEN_REVIEWS = 1.1  # so that all reviews together cost about ten times the last


class MostBacklinks(Policy):
    def priority(self, entry: Entry) -> float:
        return entry.backlinks if entry.path else float("inf")


class PageRank(Policy):
    """PageRank on the graph so far, scaled to a mean of 1. The graph is in memory, as numbered arcs.

    Until the next review, a new page has what the best page that links to it would pass on.
    """

    needs_graph = True

    def bind(self, counters: Counters) -> None:
        super().bind(counters)
        self._numbers: dict[str, int] = {}
        self._sources, self._targets = array("i"), array("i")
        self._fetched: set[int] = set()
        self._reviewed = 0

    def priority(self, entry: Entry) -> float:
        return entry.score if entry.path else float("inf")

    def appraise(self, page: Entry, leads: Sequence[Entry]) -> None:
        self.recall(page.url, (lead.url for lead in leads))
        for lead in leads:
            lead.score = 1 - DAMPING + DAMPING * (page.score or 1) / len(leads)

    def recall(self, page: str, targets: Iterable[str]) -> None:
        numbers = self._numbers
        source = numbers.setdefault(page, len(numbers))
        if source not in self._fetched:
            self._fetched.add(source)
            found = [numbers.setdefault(target, len(numbers)) for target in targets]
            self._targets.extend(found)
            self._sources.extend([source] * len(found))

    def review(self) -> Callable[[], Mapping[str, float]] | None:
        if len(self._fetched) <= self._reviewed * GROWTH_BETWEEN_REVIEWS:
            return None
        self._reviewed = len(self._fetched)
        urls, fetched = list(self._numbers), set(self._fetched)
        sources, targets = self._sources[:], self._targets[:]

        def compute() -> Mapping[str, float]:
            import numpy as np

            ranks = pagerank(np.asarray(sources), np.asarray(targets), len(urls)) * len(urls)
            return {urls[number]: rank for number, rank in enumerate(ranks.tolist()) if number not in fetched}

        return compute


def pagerank(sources: "NDArray[np.int32]", targets: "NDArray[np.int32]", nodes: int) -> "NDArray[np.float64]":
    """By power iteration; the ranks sum to 1. A page without links passes its rank to all."""
    import numpy as np

    degrees = np.maximum(np.bincount(sources, minlength=nodes), 1)
    ranks = np.full(nodes, 1 / max(nodes, 1))
    for _ in range(MAX_ITERATIONS):
        passed = DAMPING * np.bincount(targets, (ranks / degrees)[sources], nodes)
        ranks, before = passed + (1 - passed.sum()) / max(nodes, 1), ranks
        if np.abs(ranks - before).sum() < TOLERANCE:
            break
    return ranks
