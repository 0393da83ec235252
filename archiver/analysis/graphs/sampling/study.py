"""Draws the samples of a plan, measures them and compares them with the whole graph."""

from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from archiver.analysis.graphs.bowtie import components, largest
from archiver.analysis.graphs.graph import Graph, Mask, Nodes
from archiver.analysis.graphs.levels import Level
from archiver.analysis.graphs.sampling.bias import errors_of, judge, mean, values_of
from archiver.analysis.graphs.sampling.plan import METHODS, SamplingPlan
from archiver.analysis.graphs.sampling.samplers import Samplers, random_starts
from archiver.analysis.graphs.sampling.sites import Sites
from archiver.analysis.graphs.stats import measure
from archiver.errors import ArchiverError
from archiver.report.csv_files import write_rows


class _Members(NamedTuple):
    """Of the whole graph's nodes, those in a sample and those in its core."""

    nodes: Mask
    core: Mask


class Study:
    def __init__(
        self, graph: Graph, plan: SamplingPlan, level: Level = "page", folder: Path | None = None
    ) -> None:
        """Each sample's nodes are written to `folder`, if there is one."""
        if not graph.crawled.any():
            raise ArchiverError("the graph has no crawled nodes to sample")
        self._graph, self._plan, self._level, self._folder = graph, plan, level, folder
        self._sites = sites = Sites.of(graph, level)
        self._homes = sites.home_pages(graph) if sites and level == "page" else None
        self._left_out: dict[str, str] = {}
        if self._homes is None and "sites" in plan.methods:
            self._left_out["sites"] = "its nodes are not pages" if sites else "the graph has no URLs"
        self._methods = [method for method in plan.methods if method not in self._left_out]
        if not self._methods:
            raise ArchiverError(f"cannot sample by sites: {self._left_out['sites']}")
        self._verticals = self._choose_verticals()

    def run(self, progress: Callable[[str], None] = lambda _: None) -> dict[str, Any]:
        """The JSON of `archiver graph sample`."""
        graph, plan = self._graph, self._plan
        progress("Measuring the whole graph")
        stats = measure(graph)
        self._whole = values_of(stats)
        samples: list[dict[str, Any]] = []
        overlaps: list[dict[str, Any]] = []
        total = plan.repeats * len(self._methods) * len(plan.sizes)
        for repeat in range(1, plan.repeats + 1):
            samplers, members = Samplers(graph, self._sites, self._homes, plan.seed, repeat), {}
            for method in self._methods:
                order = samplers.order(method)
                for size in plan.sizes:
                    progress(f"Sample {len(samples) + 1} of {total}: {METHODS[method]}, {size:g}%")
                    nodes = order.nodes[: max(1, round(graph.nodes * size / 100))]
                    found, members[method, size] = self._examine(nodes, f"{method}-{size:.15g}-{repeat}")
                    unreached = int(order.unreached[nodes].sum())
                    samples.append(
                        {"method": method, "size": size, "repeat": repeat, "unreached": unreached, **found}
                    )
            overlaps += self._overlaps(members)
        vertical = []
        for suffix, nodes in self._verticals.items():
            progress(f"Vertical sample: .{suffix}")
            found, _ = self._examine(nodes, f"suffix-{suffix}")
            vertical.append({"suffix": suffix, "size": 100 * len(nodes) / graph.nodes, **found})
        return {
            "nodes": graph.nodes,
            "arcs": graph.arcs,
            "level": self._level,
            "seed": plan.seed,
            "repeats": plan.repeats,
            "methods": self._methods,
            "sizes": list(plan.sizes),
            "left_out": self._left_out,
            "starts": {
                "kind": "random nodes" if self._homes is None else "home pages",
                "count": random_starts(graph) if self._homes is None else len(self._homes),
            },
            "whole": {"bowtie": stats["bowtie"], "values": self._whole},
            "samples": samples,
            "vertical": vertical,
            "overlaps": _mean_overlaps(overlaps, plan.repeats),
            "bias": {
                "overall": judge(samples),
                "by_size": [
                    {"size": size, **judge([sample for sample in samples if sample["size"] == size])}
                    for size in plan.sizes
                ],
            },
        }

    def _choose_verticals(self) -> dict[str, Nodes]:
        if not self._sites:
            self._left_out["vertical"] = "the graph has no URLs"
            return {}
        suffixes = self._sites.largest_suffixes() if self._plan.suffixes is None else self._plan.suffixes
        verticals = {name: np.flatnonzero(self._sites.under(name)).astype(np.int32) for name in suffixes}
        if empty := [f".{name}" for name, nodes in verticals.items() if not len(nodes)]:
            self._left_out["vertical"] = f"no host ends in {' or '.join(empty)}"
        elif not verticals:
            self._left_out["vertical"] = "no top-level domain sets a part of the graph apart; give --suffix"
        return {name: nodes for name, nodes in verticals.items() if len(nodes)}

    def _examine(self, nodes: Nodes, name: str) -> tuple[dict[str, Any], _Members]:
        if self._folder:
            labels = self._graph.labels.take(nodes).to_pylist()
            write_rows(self._folder / f"{name}.csv", ["node"], zip(labels))
        kept, core = np.zeros((2, self._graph.nodes), bool)
        kept[nodes] = True
        sample = self._graph.induced(kept)
        core[kept] = largest(components(sample.matrix(), "strong"))
        values = values_of(measure(sample))
        errors = errors_of(values, self._whole)
        found = {"nodes": sample.nodes, "arcs": sample.arcs, "values": values, "errors": errors}
        return found, _Members(kept, core)

    def _overlaps(self, members: dict[tuple[str, float], _Members]) -> Iterator[dict[str, Any]]:
        for methods in combinations(self._methods, 2):
            for size in self._plan.sizes:
                one, other = (members[method, size] for method in methods)
                yield {
                    "methods": list(methods),
                    "size": size,
                    "nodes": float((one.nodes & other.nodes).sum() / one.nodes.sum()),
                    "cores": float((one.core & other.core).sum() / (one.core | other.core).sum()),
                }


def _mean_overlaps(overlaps: list[dict[str, Any]], repeats: int) -> list[dict[str, Any]]:
    """Each repeat lists the same pairs in the same order."""
    count = len(overlaps) // repeats
    return [
        first | {key: mean(overlap[key] for overlap in overlaps[place::count]) for key in ("nodes", "cores")}
        for place, first in enumerate(overlaps[:count])
    ]
