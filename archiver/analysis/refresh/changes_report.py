"""The document of `archiver changes`, as lines for a terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from archiver.terminal import counted

SHOWN = 10


def describe_changes(report: Mapping[str, Any]) -> list[str]:
    return [*_statistics(report), "", *_fit(report["poisson"]), "", *_comparison(report["between"])]


def _statistics(report: Mapping[str, Any]) -> Iterator[str]:
    intervals, lifetimes = report["change_intervals"], report["lifetimes"]
    yield (
        f"{counted(report['pages'], 'page')}: {sum(intervals['changed'].values()):,} changed, "
        f"{intervals['never_changed']:,} never did, {intervals['seen_once']:,} seen only once. "
        f"Retired: {report['retired']:,}."
    )
    yield ""
    yield f"{'Pages by':<18}{'change interval':>17}{'lifetime, if gone':>19}{'age, if still there':>21}"
    for span, count in intervals["changed"].items():
        yield f"{span:<18}{count:>17,}{lifetimes['gone'][span]:>19,}{lifetimes['still_there'][span]:>21,}"
    if intervals["busiest"]:
        yield from ("", "Changing most often:")
    for page in intervals["busiest"]:
        seen = f"{counted(page['changes'], 'change')} in {page['visits']:,} visits"
        yield f"  {page['url']}  every {_span(page['days'])} ({seen})"


def _span(days: float) -> str:
    for unit, in_a_day in (("days", 1), ("hours", 24), ("minutes", 1440)):
        if days * in_a_day >= 1:
            return f"{days * in_a_day:,.1f} {unit}"
    return f"{days * 86_400:.1f} seconds"


def _fit(fit: Mapping[str, Any] | None) -> Iterator[str]:
    if not fit:
        yield "No page has been visited often enough to test the Poisson model."
        return
    yield (
        f"The Poisson model, fitted to the earlier visits of {counted(fit['pages'], 'page')}, "
        f"is off by {fit['error']:.1%} of the later ones:"
    )
    yield f"{'Chance of a change':<18}{'visits':>17}{'changes expected':>19}{'changes seen':>21}"
    for row in fit["classes"]:
        chance = f"up to {row['chance_up_to']:.0%}"
        yield f"{chance:<18}{row['intervals']:>17,}{row['expected']:>19,.1f}{row['observed']:>21,}"


def _comparison(between: Mapping[str, Any] | None) -> Iterator[str]:
    if not between:
        yield "There is only one crawl, so nothing to compare."
        return
    yield f"From {between['first']} to {between['second']}:"
    yield f"  Unchanged: {between['unchanged']:,}"
    titles = {"new": "New", "changed": "Changed", "gone": "Gone", "not_seen": "Not seen in the second"}
    for key, title in titles.items():
        urls = between[key]
        yield f"  {title}: {len(urls):,}"
        yield from (f"    {url}" for url in urls[:SHOWN])
        if len(urls) > SHOWN:
            yield f"    and {len(urls) - SHOWN:,} more, which --json lists"
