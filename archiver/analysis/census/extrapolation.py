"""What a crawl r times as large would find, after Ahmed et al., "Around the Web in Six Weeks" (2015)."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from archiver.analysis.census.discovery import LEVELS, Curve, measure_curves
from archiver.analysis.census.growth_fit import Fit, best_fit, fitted_part, r_squared, scatter
from archiver.analysis.database import Database
from archiver.errors import ArchiverError

NAMES = {"urls": "URLs", "hosts": "hosts", "plds": "PLDs"}
DEFAULT_RATIOS = (2, 10, 100)
LARGEST_RATIO = 1_000_000_000

FEW_LINKS = 10_000
FEW_FINDS = 100
POOR_R_SQUARED = 0.8
POOR_SCATTER = 0.1  # a level curve has a low R squared however well it is fitted
POOR_BACKTEST = 0.1


def extrapolate(
    db: Database,
    link_files: Sequence[Path],
    *,
    pages: int,
    seconds: float,
    ratios: Sequence[float] = DEFAULT_RATIOS,
) -> dict[str, Any]:
    """The curves, their fits and the predictions, as JSON, for a crawl that took `seconds` for `pages`."""
    check_ratios(ratios)
    curves = measure_curves(db, link_files)
    fits = {level: best_fit(curve) for level, curve in curves.items()}
    links = curves["urls"].links
    result = {
        "links": links,
        "pages": pages,
        "seconds": seconds,
        "levels": {level: _describe(curves[level], fits[level]) for level in LEVELS},
        "predictions": [
            {
                "ratio": ratio,
                "links": round(ratio * links),
                "pages": round(ratio * pages),
                "seconds": ratio * seconds if seconds > 0 else None,
                **_predict(curves, fits, ratio * links),
            }
            for ratio in sorted(set(ratios))
        ],
    }
    return {**result, "warnings": list(_warnings(result))}


def check_ratios(ratios: Sequence[float]) -> None:
    for ratio in ratios:
        if not 1 <= ratio <= LARGEST_RATIO:
            raise ArchiverError(f"a ratio must be from 1 to {LARGEST_RATIO:,}, not {ratio:g}")


def backtest(curve: Curve) -> dict[str, Any] | None:
    """The whole crawl as its first quarter predicts it. The model is chosen within that quarter too."""
    quarter = curve.between(0, curve.links // 4)
    fit = best_fit(quarter)
    if not fit or not curve.total:
        return None
    predicted = quarter.total + round(fit.new_between(quarter.links, curve.links))
    return {
        "model": fit.model,
        "found_in_quarter": quarter.total,
        "predicted": predicted,
        "error": predicted / curve.total - 1,
    }


def _predict(curves: dict[str, Curve], fits: dict[str, Fit | None], links: float) -> dict[str, int | None]:
    totals: dict[str, int | None] = dict.fromkeys(LEVELS)
    new = links
    for level in LEVELS:
        if fit := fits[level]:
            # The fits are separate, but a new PLD takes a new host, and that a new URL.
            new = min(new, fit.new_between(fit.links, links))
            totals[level] = curves[level].total + round(new)
    return totals


def _describe(curve: Curve, fit: Fit | None) -> dict[str, Any]:
    edges, chances = curve.edges.tolist(), curve.chances().tolist()
    fitted = fit.chances(fitted_part(curve)).tolist() if fit else []
    fitted = [None] * (len(chances) - len(fitted)) + fitted
    bins = zip(edges[:-1], edges[1:], np.diff(curve.found).tolist(), chances, fitted, strict=True)
    return {
        "found": curve.total,
        "fit": _describe_fit(curve, fit) if fit else None,
        "backtest": backtest(curve),
        "curve": [
            {"first": start + 1, "last": end, "new": new, "p": p, "fitted_p": fitted_p}
            for start, end, new, p, fitted_p in bins
        ],
    }


def _describe_fit(curve: Curve, fit: Fit) -> dict[str, Any]:
    return {
        "model": fit.model,
        "beta": fit.beta,
        "decay": fit.decay,
        "finds": curve.total - int(fitted_part(curve).found[0]),
        "r_squared": r_squared(curve, fit),
        "scatter": scatter(curve, fit),
    }


def _warnings(result: dict[str, Any]) -> Iterator[dict[str, str | None]]:
    links = result["links"]
    if links < FEW_LINKS:
        text = f"Too few links to trust a prediction: {links:,}, where {FEW_LINKS:,} are needed."
        yield {"kind": "few_data", "level": None, "text": text}
    else:
        for level, measured in result["levels"].items():
            for kind, text in _doubts(NAMES[level], measured["fit"], measured["backtest"]):
                yield {"kind": kind, "level": level, "text": text}
    for row in result["predictions"]:
        if row["urls"] is not None and row["pages"] > row["urls"]:
            text = (
                f"A crawl {row['ratio']:g} times as large would run out of URLs: it needs "
                f"{row['pages']:,} pages, and would find only {row['urls']:,} URLs."
            )
            yield {"kind": "runs_out", "level": "urls", "text": text}


def _doubts(name: str, fit: dict[str, Any], test: dict[str, Any] | None) -> Iterator[tuple[str, str]]:
    # No finds at all in so many links is a clear result, as for the hosts of a crawl of one site.
    if 0 < fit["finds"] < FEW_FINDS:
        yield "few_data", f"Too few new {name} to trust their prediction: the fit rests on {fit['finds']}."
        return
    if fit["scatter"] > POOR_SCATTER and fit["r_squared"] < POOR_R_SQUARED:
        yield "poor_fit", f"Do not rely on the predicted {name}: the fit is poor (R² {fit['r_squared']:.2f})."
    if test and abs(test["error"]) > POOR_BACKTEST:
        miss = f"the first quarter of this crawl predicts its whole with an error of {test['error']:+.0%}"
        yield "poor_backtest", f"Do not rely on the predicted {name}: {miss}."
