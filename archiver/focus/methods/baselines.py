"""Orders that ignore the topic. Their judge serves only the report."""

from collections.abc import Mapping, Sequence

import numpy as np

from archiver.focus.judges import fitting_judge
from archiver.focus.page import Visit
from archiver.focus.parts import Scorer, Strategy
from archiver.focus.topic import Topic
from archiver.policies.popularity import DAMPING, GROWTH_BETWEEN_REVIEWS, pagerank

MAX_NODES = 200_000
MAX_ARCS = 2_000_000


class BreadthFirst(Scorer):
    def scores(self, visit: Visit) -> Sequence[float]:
        return [-float(visit.depth)] * len(visit.page.links)


class PageRankScorer(Scorer):
    """PageRank on the graph so far, scaled to a mean of 1 (Cho, Garcia-Molina and Page, 1998).

    Between two reviews, a page passes its rank on to its links once. A full graph takes in no more pages.
    """

    saved = ("numbers", "ranks", "sources", "targets", "fetched", "reviewed")

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self.numbers: dict[str, int] = {}
        self.ranks: list[float] = []
        self.sources: list[int] = []
        self.targets: list[int] = []
        self.fetched: set[int] = set()
        self.reviewed = 0

    def scores(self, visit: Visit) -> Sequence[float]:
        links, known = visit.page.links, self.numbers.get(visit.linked_as)
        passed = DAMPING * (1.0 if known is None else self.ranks[known]) / max(len(links), 1)
        if len(self.numbers) >= MAX_NODES or len(self.targets) >= MAX_ARCS or known in self.fetched:
            return [1 - DAMPING + passed] * len(links)
        source, targets = self._number(visit.linked_as), [self._number(link.url) for link in links]
        self.fetched.add(source)
        self.sources += [source] * len(targets)
        self.targets += targets
        for target in targets:
            self.ranks[target] += passed
        return [self.ranks[target] for target in targets]

    def review(self) -> Mapping[str, float]:
        if len(self.fetched) <= self.reviewed * GROWTH_BETWEEN_REVIEWS:
            return {}
        self.reviewed, nodes = len(self.fetched), len(self.numbers)
        ranks = pagerank(np.array(self.sources, np.int32), np.array(self.targets, np.int32), nodes)
        self.ranks = (ranks * nodes).tolist()
        return {url: self.ranks[number] for url, number in self.numbers.items() if number not in self.fetched}

    def _number(self, url: str) -> int:
        if url not in self.numbers:
            self.numbers[url] = len(self.ranks)
            self.ranks.append(1 - DAMPING)
        return self.numbers[url]


BFS = Strategy(fitting_judge, BreadthFirst)
PAGERANK = Strategy(fitting_judge, PageRankScorer, needs_graph=True)
