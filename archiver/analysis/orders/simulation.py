"""Orders compared on one graph."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from archiver.analysis.graphs.graph import Graph
from archiver.analysis.orders.baseline import RandomOrder
from archiver.analysis.orders.scoring import Measure, OrderScorer, Threshold, importance_of, pages_at
from archiver.analysis.replay import Replay
from archiver.errors import ArchiverError
from archiver.policies.orders import make_policy
from archiver.policies.policy import Policy

RANDOM = "random"


class OrderScore(NamedTuple):
    at: float  # a percentage of the reachable pages
    pages: int
    crawl_and_stop: float
    with_threshold: float


def policy_for(order: str, random_seed: int = 0) -> Policy:
    return RandomOrder(random_seed) if order == RANDOM else make_policy(order)


class OrderSimulation:
    def __init__(self, graph: Graph, starts: Sequence[int], against: Measure, threshold: Threshold) -> None:
        self.graph, self.starts, self.against = graph, starts, against
        self.scorer = OrderScorer(
            importance_of(graph, against), graph.reach(starts) & graph.crawled, threshold
        )

    def check(self, order: str) -> None:
        if self.graph.naming != "urls" and "location" in re.split(r"[\s+*]", order):
            raise ArchiverError(f"the order location judges URLs, and this graph has {self.graph.naming}")

    def run(self, policy: Policy, percentages: Sequence[float]) -> dict[float, OrderScore]:
        """One crawl, scored as if it had stopped at each percentage."""
        scorer = self.scorer
        stops = {at: pages_at(at, scorer.pages) for at in sorted(percentages)}
        visits = itertools.islice(Replay(self.graph, policy, self.starts), max(stops.values()))
        fetched = np.fromiter((node for node, _ in visits), np.int32)
        return {
            at: OrderScore(
                at,
                pages,
                scorer.crawl_and_stop(fetched[:pages]),
                scorer.with_threshold(fetched[:pages]),
            )
            for at, pages in stops.items()
        }
