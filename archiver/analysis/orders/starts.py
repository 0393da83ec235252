"""Where a simulated crawl begins."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from archiver.analysis.arguments import comma_separated
from archiver.analysis.extras import require
from archiver.analysis.graphs.graph import Graph
from archiver.analysis.graphs.sources.recorded import seed_urls
from archiver.collection.indexes.link_files import collection_at
from archiver.errors import ArchiverError
from archiver.web.urls import normalize


class Starts(NamedTuple):
    nodes: list[int]
    reason: str


def choose_starts(graph: Graph, path: Path, given: Sequence[str] = ()) -> Starts:
    if given:
        return Starts(_given(graph, given), "as given")
    if collection := collection_at(path):
        found = graph.find(list(dict.fromkeys(seed_urls(collection))))
        if seeds := [node for node in found if node is not None and graph.crawled[node]]:
            return Starts(seeds, "the collection's seeds")
    _, components = require("scipy.sparse.csgraph").connected_components(graph.matrix(), connection="strong")
    sizes = np.bincount(components)[components]
    candidates = (
        Starts([int(np.argmax(graph.out_degrees() > 0))], "the first page with links"),
        Starts([int(np.argmax(sizes))], "the first page of the largest strongly connected component"),
    )
    return max(candidates, key=lambda starts: int((graph.reach(starts.nodes) & graph.crawled).sum()))


def _given(graph: Graph, given: Sequence[str]) -> list[int]:
    if graph.naming == "numbers":
        given = comma_separated(given)
    elif graph.naming == "urls":
        given = [normalize(text) or text for text in given]
    nodes = []
    for label, node in zip(given, graph.find(given), strict=True):
        if node is None:
            raise ArchiverError(
                f"--start {label}: the graph has no such node; its first is {graph.labels[0]}"
            )
        if not graph.crawled[node]:
            raise ArchiverError(f"--start {label}: that page was not crawled, so its links are not known")
        nodes.append(node)
    return list(dict.fromkeys(nodes))
