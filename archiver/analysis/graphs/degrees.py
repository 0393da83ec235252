"""What can be measured at each node: reciprocity, assortativity and correlations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from archiver.report.figures import ratio

ROUNDING = 1e-12  # values that are closer than this share of the largest count as equal


def reciprocity(outward: Any, inward: Any) -> dict[str, Any]:
    """Of the adjacency matrix and its transpose. A self-loop is its own reverse."""
    arcs, loops = int(outward.nnz), self_loops(outward)
    mutual = int(outward.astype(bool).multiply(inward.astype(bool)).nnz)
    return {
        "without_self_loops": _share(mutual - loops, arcs - loops),
        "with_self_loops": _share(mutual, arcs),
    }


def self_loops(outward: Any) -> int:
    return int(np.count_nonzero(outward.diagonal()))


def assortativity(outward: Any, degrees: NDArray[np.int64]) -> float | None:
    """Over the nodes with out-arcs: the correlation of their degree with the mean degree of their targets."""
    targets = np.diff(outward.indptr)
    linking = targets > 0
    return correlation(degrees[linking], (outward @ degrees)[linking] / targets[linking])


def correlation(first: NDArray[Any], second: NDArray[Any]) -> float | None:
    """Pearson's, of values that are not negative. It is undefined unless both vary."""
    if not all(len(values) and np.ptp(values) > ROUNDING * values.max() for values in (first, second)):
        return None
    return float(np.corrcoef(first, second)[0, 1])


def _share(reciprocated: int, arcs: int) -> dict[str, float | None]:
    return {"reciprocated": reciprocated, "arcs": arcs, "share": ratio(reciprocated, arcs)}
