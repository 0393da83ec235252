"""The tail of a distribution as a power law: Hill's estimator, cut off as by Clauset, Shalizi and Newman."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

MIN_TAIL = 25
MIN_DISTINCT = 3  # a power law passes through any two values
MIN_SPAN = 1 + 1e-6  # values that are closer than this factor differ by rounding only
MAX_CUTOFFS = 200
CURVE_POINTS = 120
# Stephens's 10% point of the scaled distance from an exponential law with a fitted mean. The logarithms of a
# power law's values have that law.
CRITICAL_DISTANCE = 0.99
TOLERATED_DISTANCE = 0.05  # in a tail of thousands, any real graph differs significantly from any law
CRITICAL_Z = 1.28  # the normal law's one-sided 10% point

MISFIT = "the tail is too far from a power law"
NOT_HEAVY = "a power law fits no better than an exponential law"


@dataclass(frozen=True)
class Tail:
    exponent: float  # of the density: p(x) ~ x ** -exponent
    cutoff: float  # the least value in the tail
    size: int
    error: float  # the exponent's standard error, given the cut-off
    distance: float  # Kolmogorov and Smirnov's, between the tail and the law


def hill(values: ArrayLike) -> Tail | None:
    """The tail that a power law fits best, or None if there is too little to fit.

    Values of an integer type are taken as discrete. Those at or below zero are left out.
    """
    distinct, at_least = _survival(values)
    usable = (at_least >= MIN_TAIL) & (distinct * MIN_SPAN < distinct.max(initial=0))
    usable[1 - MIN_DISTINCT :] = False
    starts = np.flatnonzero(usable)
    if len(starts) > MAX_CUTOFFS:
        starts = _spread(at_least[starts], MAX_CUTOFFS)
    fits = (_fit(distinct[start:], at_least[start:]) for start in starts)
    return min(fits, key=lambda tail: tail.distance, default=None)


def rejection(values: ArrayLike, tail: Tail) -> str | None:
    """Why the values do not bear out this power law, if they do not. Nearly anything can be fitted."""
    root = tail.size**0.5
    scaled = (tail.distance - 0.2 / tail.size) * (root + 0.26 + 0.5 / root)
    if scaled > CRITICAL_DISTANCE and tail.distance > TOLERATED_DISTANCE:
        return MISFIT
    numbers = np.asarray(values)
    gains = _gains_on_exponential(numbers[numbers >= tail.cutoff], tail)
    return None if gains.mean() * root > CRITICAL_Z * gains.std() else NOT_HEAVY  # Vuong's test


def _gains_on_exponential(values: NDArray[Any], tail: Tail) -> NDArray[np.float64]:
    """For each value, its log-likelihood under the power law, less that under the best exponential law."""
    excess = values - tail.cutoff
    mean, share = excess.mean(), law(values, tail.cutoff, tail.exponent)
    if _half_step(values):
        power = np.log(share - law(values + 1, tail.cutoff, tail.exponent))
        exponential = excess * np.log(mean / (1 + mean)) - np.log1p(mean)
    else:
        power = np.log((tail.exponent - 1) / tail.cutoff) - tail.exponent * np.log(values / tail.cutoff)
        exponential = -excess / mean - np.log(mean)
    return np.asarray(power - exponential, np.float64)


def law(values: NDArray[Any], cutoff: float, exponent: float) -> NDArray[np.float64]:
    """The share of a fitted tail that is at or above each value."""
    half = _half_step(values)
    return np.asarray(((values - half) / (cutoff - half)) ** (1 - exponent), np.float64)


def curve(values: ArrayLike) -> list[list[float]]:
    """Pairs of a value and how many are at least as large, thinned for a log-log plot."""
    distinct, at_least = _survival(values)
    if len(distinct) > CURVE_POINTS:
        kept = np.union1d(_spread(at_least, CURVE_POINTS // 2), _spread(1 / distinct, CURVE_POINTS // 2))
        distinct, at_least = distinct[kept], at_least[kept]
    return [[value, count] for value, count in zip(distinct.tolist(), at_least.tolist(), strict=True)]


def _fit(distinct: NDArray[Any], at_least: NDArray[np.int64]) -> Tail:
    cutoff, size, half = distinct[0].item(), int(at_least[0]), _half_step(distinct)
    above = np.append(at_least[1:], 0)
    exponent = 1 + size / float(np.sum((at_least - above) * np.log(distinct / (cutoff - half))))
    # The widest gap is at the top or at the foot of one of the data's steps.
    top = law(distinct, cutoff, exponent)
    foot = law(distinct + 1, cutoff, exponent) if half else top
    distance = max(np.abs(at_least / size - top).max(), np.abs(above / size - foot).max())
    return Tail(exponent, cutoff, size, (exponent - 1) / size**0.5, float(distance))


def _half_step(values: NDArray[Any]) -> float:
    """The correction for discreteness: a whole number k stands for all from k - 1/2 to k + 1/2."""
    return 0.5 if np.issubdtype(values.dtype, np.integer) else 0.0


def _survival(values: ArrayLike) -> tuple[NDArray[Any], NDArray[np.int64]]:
    numbers = np.asarray(values)
    distinct, counts = np.unique(numbers[numbers > 0], return_counts=True)
    return distinct, counts[::-1].cumsum()[::-1]


def _spread(falling: NDArray[Any], most: int) -> NDArray[np.intp]:
    """Places in a falling sequence whose values are evenly apart on a log scale."""
    return np.unique(np.searchsorted(-falling, -np.geomspace(falling[0], falling[-1], most)))
