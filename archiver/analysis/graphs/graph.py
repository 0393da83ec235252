"""A directed graph as compressed sparse rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from archiver.analysis.extras import require

Nodes = NDArray[np.int32]
Mask = NDArray[np.bool_]
Naming = Literal["numbers", "urls", "names"]


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes are numbered from 0. Arcs are distinct, include self-loops, and keep their order at a node."""

    offsets: NDArray[np.int64]  # node n links to targets[offsets[n] : offsets[n + 1]]
    targets: Nodes
    labels: Any  # an Arrow array: what the input calls each node
    naming: Naming
    crawled: Mask  # False for a target of link records that was never fetched
    weights: NDArray[np.int64] | None = None  # between hosts or PLDs: the page links behind each arc
    dates: NDArray[np.int64] | None = None  # two rows: when each arc was first and last seen, in microseconds

    @classmethod
    def from_arcs(
        cls, sources: Nodes, targets: Nodes, labels: Any, naming: Naming, crawled: Mask | None = None
    ) -> Self:
        nodes = len(labels)
        if (firsts := _without_repeats(sources.astype(np.int64) * nodes + targets)) is not None:
            sources, targets = sources[firsts], targets[firsts]
        offsets = np.concatenate([[0], np.bincount(sources, minlength=nodes).cumsum()])
        if (sources[1:] < sources[:-1]).any():
            targets = targets[np.argsort(sources, kind="stable")]
        return cls(offsets, targets, labels, naming, np.ones(nodes, bool) if crawled is None else crawled)

    @property
    def nodes(self) -> int:
        return len(self.labels)

    @property
    def arcs(self) -> int:
        return len(self.targets)

    def out_degrees(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def sources(self) -> Nodes:
        """The source of each arc, beside `targets`."""
        return np.repeat(np.arange(self.nodes, dtype=np.int32), self.out_degrees())

    def induced(self, kept: Mask) -> Self:
        """The kept nodes, in their order, and the arcs between them."""
        stays = np.repeat(kept, self.out_degrees()) & kept[self.targets]
        before = np.zeros(self.arcs + 1, np.int64)
        np.cumsum(stays, out=before[1:])
        numbers = np.cumsum(kept, dtype=np.int32) - np.int32(1)
        return type(self)(
            before[self.offsets[np.append(kept, True)]],
            numbers[self.targets[stays]],
            self.labels.filter(pa.array(kept)),
            self.naming,
            self.crawled[kept],
            None if self.weights is None else self.weights[stays],
            None if self.dates is None else self.dates[:, stays],
        )

    def dated(self, sources: Nodes, targets: Nodes, times: NDArray[np.int64]) -> Self:
        """With its `dates`, from each sighting of each arc."""
        keys = self.sources().astype(np.int64) * self.nodes + self.targets
        order = np.argsort(keys)
        arcs = order[np.searchsorted(keys, sources.astype(np.int64) * self.nodes + targets, sorter=order)]
        dates = np.empty((2, self.arcs), np.int64)
        dates[:, arcs] = times
        np.minimum.at(dates[0], arcs, times)
        np.maximum.at(dates[1], arcs, times)
        return replace(self, dates=dates)

    def find(self, labels: Sequence[str]) -> list[int | None]:
        wanted = pa.array(labels, pa.large_string())
        found: list[int | None] = pc.index_in(wanted, self.labels.cast(pa.large_string())).to_pylist()
        return found

    def matrix(self) -> Any:
        """The adjacency matrix, as a scipy sparse array."""
        return _matrix(self.offsets, self.targets)

    def reach(self, starts: Sequence[int]) -> Mask:
        """The nodes that a path leads to from any of `starts`, and these themselves."""
        # One search, from an extra node that links to all starts.
        offsets = np.append(self.offsets, self.arcs + len(starts))
        matrix = _matrix(offsets, np.concatenate([self.targets, np.array(starts, np.int32)]))
        search = require("scipy.sparse.csgraph").breadth_first_order
        reached = np.zeros(self.nodes, bool)
        reached[search(matrix, self.nodes, return_predecessors=False)[1:]] = True
        return reached


def _without_repeats(keys: NDArray[np.int64]) -> Mask | None:
    """Where each key first occurs, or None if none is repeated, which takes far less time to find out."""
    if (keys[1:] > keys[:-1]).all():
        return None
    rising = np.sort(keys)
    is_new = np.append(True, rising[1:] != rising[:-1])
    del rising
    if is_new.all():
        return None
    firsts = np.zeros(len(keys), bool)
    firsts[np.argsort(keys, kind="stable")[is_new]] = True
    return firsts


def _matrix(offsets: NDArray[np.int64], targets: Nodes) -> Any:
    shape = (len(offsets) - 1,) * 2
    return require("scipy.sparse").csr_matrix((np.ones(len(targets)), targets, offsets), shape)
