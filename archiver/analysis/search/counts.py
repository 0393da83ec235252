"""Exact counts of pages. A page with captures in two years counts once in each."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from archiver.analysis.search.matching import Matches
from archiver.analysis.search.storage.tables import NONE, Array
from archiver.analysis.search.view import site_name

MOST_SITES = 100
DAY = 86_400
Unit = Literal["month", "year"]


@dataclass(frozen=True)
class TrendPoint:
    period: str  # "2008" or "2008-04"
    pages: int  # that match by their title and main text
    all_pages: int  # with text, that pass the filters
    share: float | None  # None where nothing was captured


def counts_of(matches: Matches) -> dict[str, dict[str, int]]:
    """By site (the largest), year, type and language."""
    index, rows = matches.view.index, matches.captures
    tables, page = index.tables, matches.view.page[rows].astype(np.intp)
    sites = np.bincount(tables["pages.site"][matches.pages])
    largest = np.argsort(-sites, kind="stable")[:MOST_SITES].tolist()
    counts = {"site": {site_name(index.site_keys[site]): int(sites[site]) for site in largest if sites[site]}}
    years = _pages_by(page, _periods(tables["captures.time"][rows], "year"))
    counts["year"] = {_period_name(year, "year"): count for year, count in years.items()}
    for name, names in (("type", index.manifest.types), ("language", index.manifest.languages)):
        found = sorted(_pages_by(page, tables[f"captures.{name}"][rows]).items(), key=lambda pair: -pair[1])
        counts[name] = {names[code]: count for code, count in found if code}
    return counts


def trend_of(matches: Matches, unit: Unit) -> list[TrendPoint]:
    """From the first period with captures to the last. Links do not count, as they have other dates."""
    view = matches.view
    found, sizes = (
        _pages_by(view.page[rows], _periods(view.index.tables["captures.time"][rows], unit))
        for rows in (matches.by_main_text, matches.passing & view.has_text)
    )
    return [
        TrendPoint(
            _period_name(at, unit),
            pages := found.get(at, 0),
            size := sizes.get(at, 0),
            pages / size if size else None,
        )
        for at in range(min(sizes, default=0), max(sizes, default=-1) + 1)
    ]


def _periods(times: Array, unit: Unit) -> Array:
    """Years or months since 1970."""
    days = np.arange(int(times.max(initial=0)) // DAY + 1).astype("M8[D]")
    return np.asarray(days.astype(f"M8[{unit[0].upper()}]").astype("i2").take(times // DAY))


def _period_name(number: int, unit: Unit) -> str:
    return str(1970 + number) if unit == "year" else f"{1970 + number // 12}-{number % 12 + 1:02}"


def _pages_by(pages: Array, values: Array) -> dict[int, int]:
    """How many different pages have each value. Only the values after one of each page need sorting."""
    one = np.full(int(pages.max(initial=0)) + 1, NONE, "i2")
    one[pages] = values
    if len(values) and values.min() == values.max():
        return {int(values[0]): int(np.count_nonzero(one != NONE))}
    more = np.flatnonzero(one.take(pages) != values)
    pairs = pages.take(more).astype("i8", copy=False) << 16 | values.take(more)
    pairs.sort()
    repeats = pairs[1:][pairs[1:] == pairs[:-1]] & 0xFFFF
    size = int(values.max(initial=0)) + 1
    counts = np.bincount(one + 1, minlength=size + 1)[1:] + np.bincount(values.take(more), minlength=size)
    counts -= np.bincount(repeats, minlength=size)
    return {value: int(counts[value]) for value in np.flatnonzero(counts).tolist()}
