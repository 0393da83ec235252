"""A comparison of orders, as lines for a terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from archiver.analysis.captures.span import captured_in
from archiver.analysis.orders.scoring import MEASURE_NAMES
from archiver.terminal import counted

SCORES = {"crawl_and_stop": "crawl and stop", "with_threshold": "with threshold"}


def describe(result: Mapping[str, Any]) -> list[str]:
    warnings = (f"Warning: {text}." for text in result["warnings"])
    return [*_setting(result), *warnings, "", *_table(result["orders"])]


def _setting(result: Mapping[str, Any]) -> Iterator[str]:
    pages, starts, hot = result["pages"], result["start"]["nodes"], result["hot"]
    uncrawled = (
        f", and {counted(n, 'target')} that were not crawled" if (n := result["nodes"] - pages) else ""
    )
    yield f"Graph: {counted(pages, 'page')}, {counted(result['arcs'], 'link')}{uncrawled}"
    if when := captured_in(result["period"]):
        yield f"Time:  {when}"
    more = f" and {len(starts) - 1:,} more" if starts[1:] else ""
    yield f"Start: {starts[0]}{more} ({result['start']['reason']})"
    yield f"Reach: {counted(result['reachable'], 'page')}, {result['reachable'] / pages:.1%} of the graph"
    measure = MEASURE_NAMES[result["against"]]
    yield f"Hot:   the best {counted(hot['pages'], 'page')} by {measure}, from {hot['least_importance']:g} up"


def _table(orders: Mapping[str, list[dict[str, float]]]) -> Iterator[str]:
    stops = "".join(f"{score['at']:g}%".rjust(8) for score in next(iter(orders.values())))
    rows = [("", *SCORES.values()), ("stopped at", stops, stops)]
    rows += [
        (name, *("".join(f"{score[key]:8.1%}" for score in scores) for key in SCORES))
        for name, scores in orders.items()
    ]
    first, width = max(len(row[0]) for row in rows), max(len(row[1]) for row in rows)
    return (f"{name:<{first}}  {left:>{width}}    {right:>{width}}" for name, left, right in rows)
