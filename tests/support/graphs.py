"""Small graphs, made from their arcs."""

import numpy as np
import pyarrow as pa

from archiver.analysis.graphs.graph import Graph


def numbered(count, arcs):
    """`count` nodes, each labelled with its number."""
    sources, targets = np.array(arcs, np.int32).reshape(-1, 2).T.copy()
    return Graph.from_arcs(sources, targets, pa.array(np.arange(count)), "numbers")
