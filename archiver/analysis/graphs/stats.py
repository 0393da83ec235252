"""The measures of Becchetti and others (2006), as the JSON of `archiver graph stats`."""

from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archiver.analysis.graphs import tails
from archiver.analysis.graphs.bowtie import BowTie, component_sizes, components, largest
from archiver.analysis.graphs.centrality import pagerank
from archiver.analysis.graphs.degrees import assortativity, correlation, reciprocity, self_loops
from archiver.analysis.graphs.graph import Graph, Mask
from archiver.policies.popularity import DAMPING


def measure(graph: Graph) -> dict[str, Any]:
    """What is undefined for this graph is None."""
    scores, iterations, residual = pagerank(graph)
    outward = graph.matrix()
    inward = outward.T.tocsr()
    ins, outs = np.diff(inward.indptr).astype(np.int64), graph.out_degrees()
    strong = components(outward, "strong")
    bowtie = BowTie.around(largest(strong), outward, inward)
    return {
        "nodes": graph.nodes,
        "arcs": graph.arcs,
        "self_loops": self_loops(outward),
        "bowtie": _counts(bowtie.parts),
        "extended_bowtie": _counts(bowtie.extended(outward, inward)),
        "levels": bowtie.levels,
        "components": {
            "strong": component_sizes(strong),
            "weak": component_sizes(components(outward, "weak")),
        },
        "degrees": {"in": _degrees(ins), "out": _degrees(outs), "total": _degrees(ins + outs)},
        "reciprocity": reciprocity(outward, inward),
        "assortativity": {"in": assortativity(outward, ins), "out": assortativity(outward, outs)},
        "pagerank": {
            "damping": DAMPING,
            "iterations": iterations,
            "residual": residual,
            **_distribution(scores),
        },
        "correlations": {
            "in_out": correlation(ins, outs),
            "in_pagerank": correlation(ins, scores),
            "out_pagerank": correlation(outs, scores),
        },
    }


def _counts(sets: dict[str, Mask]) -> dict[str, int]:
    return {name: int(members.sum()) for name, members in sets.items()}


def _degrees(degrees: NDArray[np.int64]) -> dict[str, Any]:
    return {"zero": int((degrees == 0).sum()), **_distribution(degrees)}


def _distribution(values: NDArray[Any]) -> dict[str, Any]:
    tail = tails.hill(values)
    rejected = tails.rejection(values, tail) if tail else None
    return {
        "mean": float(values.mean()) if len(values) else None,
        "median": float(np.median(values)) if len(values) else None,
        "max": values.max().item() if len(values) else None,
        "tail": asdict(tail) if tail and not rejected else None,
        "tail_rejected": rejected,
        "at_least": tails.curve(values),
    }
