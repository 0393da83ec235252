import numpy as np
import pyarrow as pa
import pytest

from archiver.analysis.database import open_database
from archiver.analysis.graphs.graph import Graph


@pytest.fixture
def graph_of():
    """From "ab ac bc" to the graph of a→b, a→c and b→c. Nodes are numbered in alphabetical order."""

    def make(text, uncrawled=""):
        names = sorted(set(text.replace(" ", "")))
        sources, targets = np.array([[names.index(end) for end in arc] for arc in text.split()], np.int32).T
        crawled = np.array([name not in uncrawled for name in names])
        return Graph.from_arcs(sources, targets, pa.array(names), "names", crawled)

    return make


@pytest.fixture(scope="module")
def db():
    with open_database() as db:
        yield db
