"""`archiver graph stats` on a generated graph, and on one with ten times the nodes and arcs.

    python -m benchmarks.graph_scale [--arcs N] [--locality SHARE]

Each run is a new process, which reads a Parquet edge list and measures it. CPU time is counted after a first
tiny graph, so that imports do not flatter the ratio. Memory is the peak of the whole process.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from archiver.analysis.graphs.stats import measure
from archiver.analysis.loading import load_graph

ARCS_PER_NODE = 10
SITE_NODES = 200
TIMES = 10
MOST_RATIO = 15


def generate(path: Path, arcs: int, locality: float) -> None:
    """Both degrees have heavy tails. A share `locality` of the arcs stays in a site of adjacent nodes."""
    random, nodes = np.random.default_rng(0), arcs // ARCS_PER_NODE

    def skewed(power: float) -> np.ndarray:
        return random.permutation(nodes)[(nodes * random.random(arcs) ** power).astype(int)]

    sources = np.sort(skewed(2))
    nearby = sources - sources % SITE_NODES + (SITE_NODES * random.random(arcs) ** 2).astype(int)
    targets = np.where(random.random(arcs) < locality, nearby, skewed(4))
    pq.write_table(pa.table({"src": sources.astype(np.int32), "dst": targets.astype(np.int32)}), path)


def run(warm_up: Path, path: Path) -> tuple[int, int, int, float, float]:
    measure(load_graph(warm_up))
    start = time.process_time()
    stats = measure(load_graph(path))
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return stats["nodes"], stats["arcs"], stats["pagerank"]["iterations"], seconds, peak * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arcs", type=int, default=3_200_000, help="drawn for the smaller graph")
    parser.add_argument("--locality", type=float, default=0.8, help="the share of arcs within sites")
    options = parser.parse_args()
    times = []
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        warm_up, path = Path(folder, "tiny.parquet"), Path(folder, "edges.parquet")
        generate(warm_up, 1000, options.locality)
        for drawn in (options.arcs, options.arcs * TIMES):
            pool.submit(generate, path, drawn, options.locality).result()
            nodes, arcs, iterations, seconds, peak = pool.submit(run, warm_up, path).result()
            print(f"{nodes:,} nodes, {arcs:,} arcs, {iterations} iterations: {seconds:.2f} s, {peak:,.0f} MB")
            times.append(seconds)
    print(f"{times[1] / times[0]:.1f} times the CPU time (the aim is at most {MOST_RATIO})")


if __name__ == "__main__":
    main()
