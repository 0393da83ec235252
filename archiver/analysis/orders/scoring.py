"""How good a crawl was when it stopped (Cho, Garcia-Molina and Page, 1998)."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from archiver.analysis.graphs.graph import Graph, Mask, Nodes
from archiver.errors import ArchiverError
from archiver.policies.popularity import pagerank

Measure = Literal["pagerank", "backlinks"]
MEASURE_NAMES = {"pagerank": "PageRank", "backlinks": "backlinks"}
Importance = NDArray[np.float32]  # coarse enough for ranks that differ only by rounding to tie


class Threshold(NamedTuple):
    value: float
    is_percentage: bool = False  # of the pages, instead of an importance


def importance_of(graph: Graph, measure: Measure) -> Importance:
    """On the whole graph, less self-loops. PageRank has a mean of 1."""
    sources = graph.sources()
    is_link = sources != graph.targets
    sources, targets = sources[is_link], graph.targets[is_link]
    if measure == "backlinks":
        return np.bincount(targets, minlength=graph.nodes).astype(np.float32)
    return (pagerank(sources, targets, graph.nodes) * graph.nodes).astype(np.float32)


def pages_at(percentage: float, pages: int) -> int:
    return max(1, int(percentage * pages / 100 + 0.5))


class OrderScorer:
    """Scores crawls against the best of the pages that they could have reached."""

    def __init__(self, importance: Importance, reachable: Mask, threshold: Threshold) -> None:
        self._importance, self._falling = importance, np.sort(importance[reachable])[::-1]
        self.pages = len(self._falling)
        if threshold.is_percentage:
            self.hot = pages_at(threshold.value, self.pages)
        else:
            self.hot = int(np.count_nonzero(self._falling > threshold.value))
        if not self.hot:
            raise ArchiverError(
                f"no page is above --threshold {threshold.value:g}: the best has {self._falling[0]:g}"
            )
        self.least_hot = float(self._falling[self.hot - 1])

    def crawl_and_stop(self, fetched: Nodes) -> float:
        return self._found(fetched, len(fetched)) / len(fetched)

    def with_threshold(self, fetched: Nodes) -> float:
        return self._found(fetched, self.hot) / self.hot

    def _found(self, fetched: Nodes, best: int) -> int:
        """How many of the `best` pages were fetched. Any page that ties at the cut-off can fill a place."""
        cut_off, values = self._falling[best - 1], self._importance[fetched]
        places_left = best - np.count_nonzero(self._falling > cut_off)
        return int(np.count_nonzero(values > cut_off) + min(places_left, np.count_nonzero(values == cut_off)))
