"""The methods of Becchetti et al. (2006). Each puts all nodes in an order, and a sample is its beginning."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from archiver.analysis.graphs.graph import Graph, Mask, Nodes
from archiver.analysis.graphs.sampling import crawls, walk
from archiver.analysis.graphs.sampling.sites import Sites

NODES_PER_RANDOM_START = 1000


class SampleOrder(NamedTuple):
    nodes: Nodes
    unreached: Mask  # nodes that the method did not come to from its starts


class Samplers:
    """One repeat. Each use of chance has its own stream, so no method depends on which others are run."""

    def __init__(
        self, graph: Graph, sites: Sites | None, homes: Nodes | None, seed: int, repeat: int
    ) -> None:
        self._graph, self._sites = graph, sites
        self._streams = np.random.SeedSequence([seed, repeat]).spawn(5)
        self._shuffled = self._rng(0).permutation(graph.nodes).astype(np.int32)
        if homes is None:
            homes = self._shuffled[graph.crawled[self._shuffled]][: random_starts(graph)]
        self.starts: Nodes = self._rng(1).permutation(homes)

    def order(self, method: str) -> SampleOrder:
        by_name = {
            "uniform": self._uniform,
            "sites": self._by_sites,
            "bfs": self._bfs,
            "opic": self._opic,
            "walk": self._walk,
        }
        return by_name[method]()

    def _rng(self, stream: int) -> np.random.Generator:
        return np.random.default_rng(self._streams[stream])

    @cached_property
    def _by_breadth(self) -> Nodes:
        return crawls.breadth_first(self._graph, self.starts, self._shuffled)

    def _uniform(self) -> SampleOrder:
        nodes = self._graph.nodes
        return SampleOrder(self._rng(2).permutation(nodes).astype(np.int32), np.zeros(nodes, bool))

    def _by_sites(self) -> SampleOrder:
        """Breadth-first within a site, so that the one which a sample cuts short keeps its top."""
        assert self._sites is not None
        turns = self._rng(3).permutation(len(self._sites.hosts))[self._sites.of_node]
        nodes = self._by_breadth[np.argsort(turns[self._by_breadth], kind="stable")]
        return SampleOrder(nodes, np.zeros(len(nodes), bool))

    def _bfs(self) -> SampleOrder:
        return SampleOrder(self._by_breadth, ~self._graph.reach(self.starts.tolist()))

    def _opic(self) -> SampleOrder:
        return SampleOrder(crawls.opic(self._graph, self.starts, self._by_breadth), self._bfs().unreached)

    def _walk(self) -> SampleOrder:
        rng = self._rng(4)
        visits = walk.walk(self._graph, self.starts, rng)
        return SampleOrder(walk.resample(self._graph, visits, rng), visits == 0)


def random_starts(graph: Graph) -> int:
    return math.ceil(int(graph.crawled.sum()) / NODES_PER_RANDOM_START)
