"""Variants of `onepass` against `onepass` itself, each from three starts.

python -m benchmarks.order_variants EDGES|ARTICLES
"""

import argparse
import math
from pathlib import Path

import numpy as np

from archiver.analysis.orders.scoring import importance_of
from archiver.policies.onepass import OnePass
from benchmarks.helpers.tables import print_table
from benchmarks.second_crawl import STOPS, graph_and_start, other_starts, scores


class Variant(OnePass):
    def __init__(self, damping=0.85, spread=1.0, by_links=0.0, by_depth=0.0):
        self._damping, self._spread, self._by_links, self._by_depth = damping, spread, by_links, by_depth

    def priority(self, entry):
        if not entry.path:
            return math.inf
        return entry.cash * entry.backlinks**self._by_links * entry.depth**self._by_depth

    def appraise(self, page, leads):
        cash = self._damping * (1 - self._damping + page.cash) / (len(leads) or 1) ** self._spread
        for lead in leads:
            lead.cash = cash


VARIANTS = {
    "Damping 0.5": {"damping": 0.5},
    "Damping 0.95": {"damping": 0.95},
    "Shared by links^1.5": {"spread": 1.5},
    "Times √backlinks": {"by_links": 0.5},
    "Divided by √backlinks": {"by_links": -0.5},
    "Divided by √depth": {"by_depth": -0.5},
}


def rows(graph, start):
    importance, starts = importance_of(graph, "pagerank"), [start, *other_starts(graph, start)]

    def measured(policy):
        return np.array([scores(graph, importance, policy, start) for start in starts])

    base = measured(OnePass())
    yield ["`onepass`", *(f"{score:.1%}" for score in base.mean(0)), ""]
    for name, options in VARIANTS.items():
        found = measured(Variant(**options))
        wins = (found.mean(1) > base.mean(1)).sum()
        yield [name, *(f"{score:.1%}" for score in found.mean(0)), f"{wins} of {len(starts)}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("graph", type=Path)
    graph, start = graph_and_start(parser.parse_args().graph)
    print_table(["Crawl and stop", *(f"{at}%" for at in STOPS), "Starts won"], rows(graph, start))


if __name__ == "__main__":
    main()
