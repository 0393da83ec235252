"""`onepass` from several starts, and as a second crawl with the first one's ranks, beside an oracle.

python -m benchmarks.second_crawl EDGES|ARTICLES
"""

import argparse
import json
import lzma
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np

from archiver.analysis.loading import load_graph
from archiver.analysis.orders.scoring import OrderScorer, Threshold, importance_of, pages_at
from archiver.analysis.orders.starts import choose_starts
from archiver.analysis.replay import Replay
from archiver.policies.orders import make_policy
from archiver.policies.policy import Policy
from archiver.policies.popularity import pagerank
from benchmarks.helpers.tables import print_table

STOPS = (10, 20, 50)


class Oracle(Policy):
    """Knows every page's true rank, but must find it by links."""

    weighs_links = False

    def __init__(self, graph, importance):
        self._ranks = dict(zip(map(str, graph.labels.to_pylist()), importance.tolist(), strict=True))

    def priority(self, entry):
        return self._ranks[entry.url]


def edges_of(articles, folder):
    with lzma.open(articles, "rt", encoding="utf-8") as lines:
        links = {one["name"]: one["links"] for one in map(json.loads, lines)}
    numbers, path = {name: number for number, name in enumerate(links)}, Path(folder, "edges.txt")
    path.write_text("".join(f"{numbers[name]} {numbers[to]}\n" for name in links for to in links[name]))
    return path


def crawl(graph, policy, start, pages, ranks=None):
    return np.fromiter((node for node, _ in islice(Replay(graph, policy, [start], ranks=ranks), pages)), int)


def ranks_after(graph, fetched):
    """As `nl_broad` takes them: from the links that were seen, for the fetched pages above the mean."""
    sources = graph.sources()
    is_seen = np.isin(sources, fetched) & (sources != graph.targets)
    known, arcs = np.unique([sources[is_seen], graph.targets[is_seen]], return_inverse=True)
    ranks = pagerank(*arcs.reshape(2, -1), len(known)) * len(known)
    is_best = (ranks > 1) & np.isin(known, fetched)
    return dict(zip(known[is_best].tolist(), ranks[is_best].tolist(), strict=True))


def scores(graph, importance, policy, start, ranks=None):
    scorer = OrderScorer(importance, graph.reach([start]) & graph.crawled, Threshold(1, True))
    fetched = crawl(graph, policy, start, pages_at(STOPS[-1], scorer.pages), ranks)
    return [scorer.crawl_and_stop(fetched[: pages_at(at, scorer.pages)]) for at in STOPS]


def other_starts(graph, start):
    """Two random ones that reach about as much."""
    drawn, least = (
        np.random.default_rng(0).permutation(graph.nodes).tolist(),
        0.9 * graph.reach([start]).sum(),
    )
    return list(islice((node for node in drawn if graph.reach([node]).sum() > least), 2))


def graph_and_start(path):
    with tempfile.TemporaryDirectory() as folder:
        path = edges_of(path, folder) if path.name.endswith(".jsonl.xz") else path
        graph = load_graph(path)
        return graph, choose_starts(graph, path).nodes[0]


def rows(graph, start):
    importance = importance_of(graph, "pagerank")

    def row(name, policy, start=start, ranks=None):
        return [name, *(f"{score:.0%}" for score in scores(graph, importance, policy, start, ranks))]

    whole = crawl(graph, make_policy("onepass"), start, None)
    yield row("`onepass`", make_policy("onepass"))
    for share in (20, 100):
        ranks = ranks_after(graph, whole[: pages_at(share, len(whole))])
        yield row(f"`onepass`, after a crawl of {share}%", make_policy("onepass"), ranks=ranks)
    yield row("An oracle", Oracle(graph, importance))
    yield row("`opic`", make_policy("opic"))
    for other in other_starts(graph, start):
        yield row(f"`onepass`, from node {graph.labels[other]}", make_policy("onepass"), other)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("graph", type=Path)
    graph, start = graph_and_start(parser.parse_args().graph)
    print_table(["Crawl and stop", *(f"{at}%" for at in STOPS)], rows(graph, start))


if __name__ == "__main__":
    main()
