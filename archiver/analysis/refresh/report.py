"""Plans and simulations as documents for `--json`, and those as lines for a terminal."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from archiver.analysis.refresh.files import Rates
from archiver.refresh import poisson
from archiver.refresh.plan import RevisitPlan
from archiver.refresh.simulation import Outcome
from archiver.terminal import counted

# The least rate of each group of pages, from the busiest down
GROUPS = {
    "daily or more": 1,
    "daily to weekly": 1 / 7,
    "weekly to monthly": 1 / 30,
    "monthly to yearly": 1 / 365,
    "more seldom": math.ulp(0),
    "never": 0,
}


def plan_document(
    pages: Rates, budget: float, policy: str, chosen: RevisitPlan, uniform: RevisitPlan
) -> dict[str, Any]:
    """JSON has no infinity, so an unbounded age is null."""
    return {
        "policy": policy,
        "pages": len(pages.urls),
        "budget": budget,
        "fetches": float(chosen.frequencies.sum()),
        "unvisited": int(np.count_nonzero(chosen.frequencies == 0)),
        **_scores(chosen),
        "uniform": _scores(uniform),
        "frequencies": chosen.frequencies,
    }


def _scores(plan: RevisitPlan) -> dict[str, float | None]:
    return {"freshness": plan.freshness, "age": plan.age if math.isfinite(plan.age) else None}


def plan_title(document: Mapping[str, Any]) -> str:
    return f"{counted(document['pages'], 'page')}, {_number(document['budget'])} fetches a day"


def plan_lines(document: Mapping[str, Any], pages: Rates) -> Iterator[str]:
    uniform, frequencies = document["uniform"], document["frequencies"]
    yield f"Plan:      {document['policy']}, for {plan_title(document)}"
    yield f"Freshness: {document['freshness']:.1%} (uniform: {uniform['freshness']:.1%})"
    yield f"Age:       {_days(document['age'])} (uniform: {_days(uniform['age'])})"
    if unvisited := document["unvisited"]:
        remedy = "set --max-interval, or take the default policy" if document["budget"] else "the budget is 0"
        yield f"Given up:  {counted(unvisited, 'page')}; {remedy}"
    if not math.isclose(document["fetches"], document["budget"]):
        yield f"Spent:     only {_number(document['fetches'])} fetches a day, because of --min-interval"
    rows = [("changes", "pages", "fetches a day", "mean interval", "freshness")]
    for name, (most, least) in zip(GROUPS, pairwise([math.inf, *GROUPS.values()]), strict=True):
        if count := int((group := (least <= pages.rates) & (pages.rates < most)).sum()):
            fetches = float(frequencies[group].sum())
            freshness = poisson.freshness(pages.rates[group], frequencies[group]).mean()
            interval = _days(count / fetches) if fetches else "no visits"
            rows.append((name, f"{count:,}", _number(fetches), interval, f"{freshness:.1%}"))
    yield ""
    yield from _aligned(rows)


def outcome_document(outcome: Outcome) -> dict[str, Any]:
    return outcome._asdict() | {"inplace": outcome.inplace._asdict(), "shadow": outcome.shadow._asdict()}


def simulation_title(document: Mapping[str, Any]) -> str:
    return (
        f"{counted(document['pages'], 'page')} with {counted(document['changes'], 'change')} "
        f"in {_days(document['days'])}"
    )


def simulation_lines(document: Mapping[str, Any]) -> Iterator[str]:
    budget = document["budget"]
    share = f"one fetch for each page in {_days(document['every'])}"
    yield f"Pages:  {simulation_title(document)}"
    yield f"Budget: {share if budget is None else f'{_number(budget)} fetches a day'}"
    yield f"Cycle:  {_days(document['cycle'])}, of which a batch takes {_days(document['batch'])}"
    yield f"Rates:  {'known in advance' if document['known_rates'] else 'learned from the simulated visits'}"
    for mode in next(iter(document["policies"].values())):
        rows: list[Sequence[str]] = [
            (mode, "fetches", "freshness in place", "age, days", "freshness in shadow", "age, days")
        ]
        for policy, modes in document["policies"].items():
            scores = (modes[mode][update] for update in ("inplace", "shadow"))
            cells = (
                cell for score in scores for cell in (f"{score['freshness']:.1%}", f"{score['age']:.3f}")
            )
            rows.append((f"  {policy}", f"{modes[mode]['fetches']:,}", *cells))
        yield ""
        yield from _aligned(rows)


def _number(number: float) -> str:
    return f"{number:,.0f}" if 100 <= number < 1e15 else f"{number:.3g}"


def _days(days: float | None) -> str:
    if days is None:
        return "unbounded"
    return "1 day" if (number := _number(days)) == "1" else f"{number} days"


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "   ".join([name.ljust(first), *map(str.rjust, cells, widths)])
