"""The few lines that end a run, from its summary.json."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from archiver.crawls.folder import UNQUEUED_SEEDS
from archiver.crawls.outcomes.scripts import INSTALL
from archiver.crawls.outcomes.verdict import OUTCOMES, SOUND
from archiver.frontier import render_notes
from archiver.report.figures import duration, size
from archiver.terminal import counted

FINAL_REASONS = ("finished", "time")
SHOWN = 10

_ENDINGS = {
    "finished": "Finished",
    "time": "Finished at max_duration",
    "trial": "Stopped at the end of the trial",
    "shutdown": "Stopped on request",
    "failed": "Stopped by an error",
}


def describe(summary: Mapping[str, Any], errors: Mapping[str, str], folder: Path) -> Iterator[str]:
    """`errors` has an example of each cause of failure."""
    totals, reason = summary["totals"], summary["stop_reason"]
    yield (
        f"{_ENDINGS.get(reason, f'Stopped ({reason})')} after {duration(summary['seconds'])}: "
        f"{counted(totals['urls'], 'URL')} captured "
        f"({counted(totals['pages'], 'page')}, {size(totals['bytes'])})."
    )
    if totals["revisits"]:
        yield f"  Stored as revisits, as the collection had their content: {totals['revisits']:,}"
    if rendered := (renders := totals.get("renders", {})).get(render_notes.DONE):
        gained, passed = (renders.get(name, 0) for name in (render_notes.GAINED, render_notes.PASSED_OVER))
        yield (
            f"  Rendered in a browser: {counted(rendered, 'page')}, and scripts added to {gained:,}. "
            f"Passed over: {passed:,}"
        )
    if renders.get(render_notes.NO_BROWSER):
        yield f"  No scripts were run. {INSTALL}"
    seeds, with_outcome = summary["seeds"], sum(totals["outcomes"].values())
    if with_outcome == totals["seeds"] > 0:
        yield f"  Seeds: {listing(totals['outcomes'])}"
    if not seeds or with_outcome < totals["seeds"]:
        yield f"  Domains: {listing(summary['domain_stop_reasons']) or 'none'}"
    if unqueued := totals.get("seeds_unqueued"):
        yield f"  The crawl has not come to {counted(unqueued, 'seed')}: see {UNQUEUED_SEEDS}."
    for title in ("skipped", "failed"):
        if totals[title]:
            yield f"  {title.title()}: {listing(totals[title])}"
    yield from (f"    {cause}: {errors[cause]}" for cause in totals["failed"] if cause in errors)
    if traps := summary["traps"]:
        yield "  Cut as traps (ARCHIVER_NOT_TRAPS overrules that):"
        for trap in traps[:SHOWN]:
            yield f"    {trap['domain']} {trap['trap']}: {counted(trap['urls'], 'URL')}"
    if flagged := [seed for seed in seeds if seed["outcome"] not in (*SOUND, "pending")]:
        yield f"  {counted(len(flagged), 'seed')} to look at:"
        for seed in flagged[:SHOWN]:
            yield f"    {seed['url']} {OUTCOMES[seed['outcome']][0]}. {seed['finding']}"
            yield f"      {seed['next_step']}"
    if others := sum(seed["dead_elsewhere"] for seed in seeds):
        yield f"  Files of other parties that could not be had, which fails no seed: {others:,}"
    if totals["pending"] and reason not in FINAL_REASONS:
        yield f"  {counted(totals['pending'], 'URL')} pending; the same command continues the crawl."
    elif totals["pending"]:
        yield f"  Still to fetch when the time ran out: {counted(totals['pending'], 'URL')}"
    yield f"  WARCs are in {folder.parent.parent / 'archive'}, and the log and summary in {folder}"


def listing(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{n:,} {name}" for name, n in sorted(counts.items(), key=lambda item: -item[1]))
