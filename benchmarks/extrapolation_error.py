"""The error of extrapolating from the first quarter of a crawl's links to all of them.

    python -m benchmarks.extrapolation_error [--edges EDGE_LIST [--start NODE]] [--collection DIR]

Always measures breadth-first crawls of a generated (synthetic) web. Prints a Markdown table.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse.csgraph import breadth_first_order

from archiver.analysis.census.extrapolation import NAMES, extrapolate
from archiver.analysis.database import open_database
from archiver.analysis.graphs.graph import Graph
from archiver.analysis.loading import load_graph
from archiver.collection.indexes.link_files import find_link_files
from archiver.errors import ArchiverError

SHARES = (0.05, 0.25, 1)  # of the pages that can be reached
DOMAINS, HOSTS, LINKS_PER_PAGE, LOCAL_SHARE = 20_000, 40_000, 12, 0.75


def synthetic_web():
    """Hosts have heavy-tailed sizes. A link stays on its host or picks one by size, and favours top pages."""
    rng = np.random.default_rng(0)
    sizes = np.minimum(3 * (1 + rng.pareto(1.2, HOSTS)), 5000).astype(int)
    homes, host_of = sizes.cumsum() - sizes, np.repeat(np.arange(HOSTS), sizes)
    domains = (DOMAINS * rng.random(HOSTS) ** 2).astype(int)
    sources = np.repeat(np.arange(len(host_of)), LINKS_PER_PAGE)
    is_local = rng.random(len(sources)) < LOCAL_SHARE
    hosts = np.where(is_local, host_of[sources], rng.choice(host_of, len(sources)))
    targets = homes[hosts] + (sizes[hosts] * rng.random(len(sources)) ** np.where(is_local, 2, 8)).astype(int)
    urls = [f"http://h{host}.site{domains[host]}.nl/{page}" for page, host in enumerate(host_of)]
    return Graph.from_arcs(sources.astype(np.int32), targets.astype(np.int32), pa.array(urls), "urls")


def measure(name, files, levels):
    with open_database() as db:
        result = extrapolate(db, files, pages=0, seconds=0, ratios=())
    for level in levels:
        measured = result["levels"][level]
        cells = [name, f"{result['links']:,}", NAMES[level], f"{measured['found']:,}"]
        if test := measured["backtest"]:
            unchanged = test["found_in_quarter"] / measured["found"] - 1
            linear = 4 * test["found_in_quarter"] / measured["found"] - 1
            cells += [test["model"], *(f"{error:+.1%}" for error in (test["error"], unchanged, linear))]
        else:
            cells += ["too few links", "", "", ""]
        print("|", " | ".join(cells), "|", flush=True)


def measure_breadth_first(name, graph, start):
    order = breadth_first_order(graph.matrix(), start, return_predecessors=False)
    urls = graph.labels.cast(pa.string())
    if graph.naming != "urls":
        urls = pc.binary_join_element_wise("http://graph.invalid", urls, "/")
    for share in SHARES:
        links = graph.matrix()[order[: round(share * len(order))]].tocoo()
        times = pa.array(links.row.astype(np.int64), pa.timestamp("us", "UTC"))
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "crawl.parquet")
            pq.write_table(pa.table({"target_url": urls.take(links.col), "crawl_time": times}), file)
            measure(f"{name}, {share:.0%}", [file], NAMES if graph.naming == "urls" else ["urls"])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--edges", type=Path, help="an edge list to crawl breadth-first")
    parser.add_argument("--start", help="the node to start at; by default the one with the most out-links")
    parser.add_argument("--collection", type=Path, help="a collection with link records")
    options = parser.parse_args()
    print("| Crawl | Links | Curve | Found | Model | Error | No growth | Linear |\n" + "|---" * 8 + "|")
    web = synthetic_web()
    measure_breadth_first("Synthetic", web, web.out_degrees().argmax())
    if options.edges:
        graph = load_graph(options.edges)
        if not graph.arcs:
            raise ArchiverError(f"{options.edges} has no arcs")
        [start] = graph.find([options.start]) if options.start else [graph.out_degrees().argmax()]
        if start is None:
            raise ArchiverError(f"{options.edges} has no node {options.start}")
        measure_breadth_first(options.edges.stem, graph, start)
    if options.collection:
        measure(options.collection.name, find_link_files(options.collection).records, NAMES)


if __name__ == "__main__":
    try:
        main()
    except ArchiverError as error:
        raise SystemExit(str(error)) from error
