"""Do BFS and OPIC beat sampling by sites, as Becchetti et al. found?

python -m benchmarks.sampling_bias [EDGE_LIST] [--repeats N] [--seed N]

Without an edge list it generates a web with sites. That web is synthetic: it shows what follows from the
rules below, and is no evidence about the real one.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pyarrow as pa

from archiver.analysis.graphs.graph import Graph
from archiver.analysis.graphs.sampling.bias import MEASURES
from archiver.analysis.graphs.sampling.plan import SamplingPlan
from archiver.analysis.graphs.sampling.report import sampling_report
from archiver.analysis.graphs.sampling.study import Study
from archiver.analysis.loading import load_graph
from archiver.report.console import show
from archiver.report.model import Report

SITES = 1500
SMALLEST_SITE, LARGEST_SITE, SITE_TAIL = 8, 5000, 1.1
DEAD_ENDS = 0.25  # pages without links, as documents are
EXTERNAL = 0.1  # of the links beyond a site's tree
TO_HOME = 0.8  # of the external links
PREFERENTIAL = 0.8  # of the external links


def generate_web(rng, sites=SITES):
    """Each site is a random tree under its home page, with links back home and a heavy tail of others."""
    sizes = np.minimum(SMALLEST_SITE * (1 + rng.pareto(SITE_TAIL, sites)), LARGEST_SITE).astype(int)
    homes = sizes.cumsum() - sizes
    site = np.repeat(np.arange(sites), sizes)
    pages = np.arange(len(site))
    inner = pages[pages != homes[site]]
    linking = np.union1d(homes, pages[rng.random(len(pages)) >= DEAD_ENDS])
    first, earlier = np.searchsorted(linking, [homes[site[inner]], inner])
    parents = linking[rng.integers(first, earlier)]

    sources = np.repeat(linking, np.minimum(3 * (1 + rng.pareto(2, len(linking))), 300).astype(int))
    leaves = rng.random(len(sources)) < EXTERNAL
    to_site = site[sources]
    to_site[leaves] = attach(rng, leaves.sum(), sites)
    places = (sizes[to_site] * rng.random(len(sources)) ** 3).astype(int)  # the top of a site is favoured
    places[leaves & (rng.random(len(sources)) < TO_HOME)] = 0

    labels = [f"http://site{s}.example/{page - homes[s] or ''}" for page, s in enumerate(site)]
    sources = np.concatenate([parents, linking, sources], dtype=np.int32)
    targets = np.concatenate([inner, homes[site[linking]], homes[to_site] + places], dtype=np.int32)
    return Graph.from_arcs(sources[sources != targets], targets[sources != targets], pa.array(labels), "urls")


def attach(rng, links, sites):
    """Preferential attachment: a link copies an earlier one's target, or else takes any site."""
    targets = rng.integers(sites, size=links)
    copies = rng.random(links) < PREFERENTIAL
    origins = np.where(copies, rng.integers(np.maximum(np.arange(links), 1)), np.arange(links))
    while (origins[origins] != origins).any():
        origins = origins[origins]
    return rng.permutation(targets[origins])


def duel(verdict, method, rival):
    pairs = [(one["errors"][method], one["errors"][rival]) for one in verdict["measures"].values()]
    pairs = [[np.inf if error is None else error for error in pair] for pair in pairs if pair != (None, None)]
    return f"{sum(own < other for own, other in pairs)} of {len(pairs)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("edges", nargs="?", type=Path)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    graph = load_graph(options.edges) if options.edges else generate_web(np.random.default_rng(options.seed))
    began = time.process_time()
    result = Study(graph, SamplingPlan(repeats=options.repeats, seed=options.seed)).run()
    seconds = time.process_time() - began
    report = sampling_report(result, str(options.edges or "a synthetic web"))
    show(Report(report.title, [report.sections[0], report.sections[-1]], report.subtitle), most_rows=None)
    rival = "sites" if "sites" in result["methods"] else "uniform"
    print(f"\nOf the {len(MEASURES)} measures, those with less error than by {rival}:")
    for method in ("bfs", "opic"):
        by_size = [f"{one['size']:g}%: {duel(one, method, rival)}" for one in result["bias"]["by_size"]]
        print(f"{method:5} overall: {duel(result['bias']['overall'], method, rival)};", "; ".join(by_size))
    print(f"{seconds:.0f} s of CPU time")


if __name__ == "__main__":
    main()
