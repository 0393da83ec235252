"""Shares a budget of fetches a day between pages (Cho and Garcia-Molina, 2000).

At the best plan, one more visit gains as much at any page that is not at a bound. That gain is the price
of a visit, and bisection finds the price at which the pages together ask for the whole budget.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from archiver.errors import ArchiverError, did_you_mean
from archiver.refresh import poisson
from archiver.refresh.rates import Floats
from archiver.terminal import counted

POLICIES = ("uniform", "proportional", "freshness", "age", "balanced")
DEFAULT_POLICY = "balanced"
# `balanced` is a mix of two plans. The best for age is hardly fresher than uniform, and sometimes less so.
FOR_FRESHNESS = 0.3
RESERVE = 0.25  # in both, every page gets at least this much of an even share

LOG_PRICES = (-4096.0, 4096.0)  # wide enough for any floating-point rate, weight and budget
PRECISION = 1e-4
SAMPLE = 10_000  # so many pages give a first guess at the price
SAMPLE_ERROR = 0.02


class RevisitPlan(NamedTuple):
    frequencies: Floats  # visits a day, for each page
    freshness: float  # expected, as a weighted mean over the pages
    age: float  # likewise, in days; infinite if a page that changes is never visited


class _Bounds(NamedTuple):
    """On a page's frequency."""

    least: float
    most: float


def plan(
    rates: ArrayLike,
    budget: float,
    policy: str = DEFAULT_POLICY,
    weights: ArrayLike | None = None,
    least_interval: float | None = None,
    greatest_interval: float | None = None,
) -> RevisitPlan:
    """Rates are changes a day, and intervals days. Only `least_interval` can leave budget unspent."""
    check_policy(policy)
    rates = _amounts(rates, "rate")
    weights = np.ones_like(rates) if weights is None else _amounts(weights, "weight")
    if weights.shape != rates.shape:
        raise ArchiverError(f"there are {counted(weights.size, 'weight')} for {counted(rates.size, 'rate')}")
    if not 0 <= budget < math.inf:
        raise ArchiverError(f"the budget must be 0 or more fetches a day, not {budget:g}")
    if not rates.size:
        return RevisitPlan(rates, 1.0, 0.0)
    if not weights.any():
        raise ArchiverError("all weights are 0: give at least one page a weight above 0")
    weights = weights / weights.max()
    bounds = _bounds(rates.size, budget, least_interval, greatest_interval)
    frequencies = _share(rates, weights, min(budget, rates.size * bounds.most), policy, bounds)
    counts = weights > 0
    freshness, age = (
        float(np.average(measure(rates, frequencies)[counts], weights=weights[counts]))
        for measure in (poisson.freshness, poisson.age)
    )
    return RevisitPlan(frequencies, freshness, age)


def check_policy(policy: str) -> None:
    if policy not in POLICIES:
        raise ArchiverError(f"there is no refresh policy {policy!r}{did_you_mean(policy, POLICIES)}")


def _amounts(values: ArrayLike, name: str) -> Floats:
    amounts = np.asarray(values, np.float64)
    if (wrong := amounts[~(np.isfinite(amounts) & (amounts >= 0))]).size:
        raise ArchiverError(f"a {name} must be a number of 0 or more, not {wrong[0]:g}")
    return amounts


def _bounds(pages: int, budget: float, least: float | None, greatest: float | None) -> _Bounds:
    if least is not None and not least >= 0:
        raise ArchiverError(f"the least interval must be 0 or more days, not {least:g}")
    if greatest is not None and not greatest > 0:
        raise ArchiverError(f"the greatest interval must be above 0 days, not {greatest:g}")
    least, greatest = least or 0.0, greatest or math.inf
    if least > greatest:
        raise ArchiverError(f"the least interval, {least:g} days, is above the greatest, {greatest:g} days")
    if pages / greatest > budget * (1 + 1e-9):
        raise ArchiverError(
            f"to visit {counted(pages, 'page')} every {greatest:g} days takes {pages / greatest:,.10g} "
            f"fetches a day, and the budget is {budget:,.10g}: raise it, or the greatest interval"
        )
    return _Bounds(1 / greatest, min(budget, 1 / least if least else math.inf))


def _share(rates: Floats, weights: Floats, budget: float, policy: str, bounds: _Bounds) -> Floats:
    even = budget / rates.size
    if policy == "balanced":
        bounds = bounds._replace(least=max(bounds.least, RESERVE * even))
        young, fresh = (_share(rates, weights, budget, name, bounds) for name in ("age", "freshness"))
        return young + FOR_FRESHNESS * (fresh - young)
    gains = rates > 0 if policy == "proportional" else (rates > 0) & (weights > 0)
    if policy == "uniform" or not gains.any() or not bounds.least < even < bounds.most:
        return np.full(rates.size, even)
    # Pages that gain nothing from a visit get the least, and what the others cannot use.
    wanting, idle = int(gains.sum()), int((~gains).sum())
    available = min(budget - idle * bounds.least, wanting * bounds.most)
    frequencies = np.full(rates.size, max(bounds.least, (budget - available) / max(idle, 1)))
    frequencies[gains] = _optimum(np.log(rates[gains]), weights[gains], available, policy, bounds)
    return frequencies


def _optimum(log_rates: Floats, weights: Floats, budget: float, policy: str, bounds: _Bounds) -> Floats:
    if policy == "proportional":
        return _spend(lambda price, some: log_rates[some] - price, len(log_rates), budget, bounds)
    power, log_r = (1, poisson.log_r_for_freshness) if policy == "freshness" else (2, poisson.log_r_for_age)
    scales = power * log_rates - np.log(weights)
    order = np.argsort(scales)  # sorted values are looked up in a table several times faster
    log_rates, scales, frequencies = log_rates[order], scales[order], np.empty_like(log_rates)
    frequencies[order] = _spend(
        lambda price, some: log_rates[some] - log_r(scales[some] + price), len(order), budget, bounds
    )
    return frequencies


def _spend(
    log_demand: Callable[[float, slice], Floats], pages: int, budget: float, bounds: _Bounds
) -> Floats:
    """Prices are logarithms."""

    def demand(price: float, step: int = 1) -> Floats:
        with np.errstate(over="ignore"):
            return np.clip(np.exp(log_demand(price, slice(step // 2, None, step))), *bounds)

    def narrow(cheap: float, dear: float, step: int = 1) -> tuple[float, float]:
        while dear - cheap > PRECISION:
            middle = (cheap + dear) / 2
            cheap, dear = (middle, dear) if demand(middle, step).mean() > budget / pages else (cheap, middle)
        return cheap, dear

    cheap, dear = LOG_PRICES
    if (step := pages // SAMPLE) > 1:
        guess, _ = narrow(cheap, dear, step)
        if demand(guess - SAMPLE_ERROR).sum() > budget >= demand(guess + SAMPLE_ERROR).sum():
            cheap, dear = guess - SAMPLE_ERROR, guess + SAMPLE_ERROR
    # Demand jumps where freshness gives a page up. A mix of both sides spends the budget exactly.
    more, less = map(demand, narrow(cheap, dear))
    gap = float(more.sum() - less.sum())
    return less + (more - less) * min(max((budget - float(less.sum())) / gap, 0), 1) if gap else less
