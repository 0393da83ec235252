"""`archiver refresh plan` and `simulate`: from their inputs to their JSON."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from archiver.analysis.arguments import comma_separated
from archiver.analysis.refresh.files import (
    Rates,
    day_of,
    numbered,
    read_rates,
    read_trace,
    site_of,
    write_plan,
)
from archiver.analysis.refresh.plot import draw_plan, draw_scores
from archiver.analysis.refresh.report import outcome_document, plan_document, plan_title, simulation_title
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError, did_you_mean
from archiver.refresh.plan import plan
from archiver.refresh.rates import estimate_rates
from archiver.refresh.simulation import MODES, POLICIES, Setting, simulate
from archiver.refresh.trace import Trace, measured_rates, poisson_trace


def plan_revisits(
    pages: Rates,
    budget: float,
    policy: str,
    least: float | None,
    greatest: float | None,
    out: Path | None,
    plot: Path | None,
) -> dict[str, Any]:
    """`least` and `greatest` bound the days between two visits."""
    chosen, uniform = (
        plan(pages.rates, budget, name, pages.weights, least, greatest) for name in (policy, "uniform")
    )
    document = plan_document(pages, budget, policy, chosen, uniform)
    if out:
        write_plan(out, pages, chosen.frequencies)
    if plot:
        draw_plan(plot, f"Revisits for {plan_title(document)}", policy, pages.rates, chosen.frequencies)
    return document


def policies_named(texts: Sequence[str]) -> Sequence[str]:
    """All of them, if none is."""
    names = list(filter(None, comma_separated(texts))) or POLICIES
    if unknown := next((name for name in names if name not in POLICIES), None):
        raise ArchiverError(f"there is no refresh policy {unknown!r}{did_you_mean(unknown, POLICIES)}")
    return names


def compare_policies(
    changes: Trace,
    names: Sequence[str],
    setting: Setting,
    plot: Path | None,
    show_step: Callable[[str], None],
) -> dict[str, Any]:
    results = {}
    for name in dict.fromkeys(names):
        show_step(f"Simulating {name}")
        results[name] = {mode: outcome_document(simulate(changes, name, mode, setting)) for mode in MODES}
    document = {
        "pages": len(changes.births),
        "changes": changes.changes,
        "days": changes.days,
        "budget": setting.budget,
        "every": setting.every if setting.budget is None else None,
        "cycle": setting.cycle,
        "batch": setting.batch,
        "known_rates": setting.known_rates is not None,
        "policies": results,
    }
    if plot:
        draw_scores(plot, f"Refresh policies on {simulation_title(document)}", results)
    return document


def pages_to_plan(collection: Path | None, rates: Path | None) -> Rates:
    if rates and not collection:
        return read_rates(rates)
    if rates or not collection:
        raise ArchiverError("give either a collection or --rates CSV")
    if collection.is_file():
        raise ArchiverError(f"{collection} is not a collection; put --rates before a file of rates")

    from archiver.refresh.history import load_history

    history = load_history(Collection.open(collection))
    if not history.urls:
        raise ArchiverError(f"{collection} holds no pages to revisit")
    return Rates(history.urls, estimate_rates(history.observations))


def recorded_changes(path: Path, start: str | None) -> tuple[Trace, Rates]:
    try:
        first_day = day_of(start) if start else -math.inf
    except ValueError as error:
        raise ArchiverError(f"--start {start!r} {error}") from error
    trace = read_trace(path, first_day)
    return trace, Rates([], trace.true_rates())


def poisson_changes(path: Path | None, pages: int, days: float, seed: int) -> tuple[Trace, Rates]:
    truth = read_rates(path) if path else Rates([], measured_rates(pages))
    hosts = numbered(map(site_of, truth.urls)) if path else None
    return poisson_trace(truth.rates, days, seed, hosts), truth
