"""summary.json, and the few lines that end a run."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from archiver.collection.crawl_files import (
    DOMAINS,
    FORMAT_VERSION,
    REMAINING,
    SUMMARY,
    patched_by,
)
from archiver.collection.times import utc_now
from archiver.crawls.counts import counts_of, under
from archiver.crawls.domains import write_domains
from archiver.crawls.outcomes import outcomes_of, patches_of, recount_summary, seed_outcome, tally_outcomes
from archiver.crawls.remaining import Remaining
from archiver.crawls.verdict import OUTCOMES, SOUND
from archiver.files import write_json
from archiver.frontier import reasons
from archiver.frontier.recorder import SIGNED
from archiver.report.figures import duration, size
from archiver.terminal import counted

if TYPE_CHECKING:
    from archiver.runtime.setup.session import Session  # `archiver status` does without Scrapy

FINAL_REASONS = ("finished", "time")
SHOWN = 10

_UNRESOLVED = {reasons.DNS, reasons.NO_SUCH_HOST}
_ENDINGS = {
    "finished": "Finished",
    "time": "Finished at max_duration",
    "trial": "Stopped at the end of the trial",
    "shutdown": "Stopped on request",
    "failed": "Stopped by an error",
}


async def write_summary(session: "Session", seconds: float, reason: str, error: str) -> dict[str, Any]:
    await session.shared.refresh()
    with closing(Remaining(session.store, session.scope.index.seeds)) as remaining:
        await remaining.count(session.crawl.folder / REMAINING, is_final=reason == "time")
        return await _write_summary(session, remaining, seconds, reason, error)


async def _write_summary(
    session: "Session", remaining: Remaining, seconds: float, reason: str, error: str
) -> dict[str, Any]:
    tallies, crawl, listed = await session.store.tallies(), session.crawl, session.seeds
    totals, unfinished = (
        remaining.added_to(tallies.get("", {}), ""),
        "time" if reason == "time" else "pending",
    )
    seeds: list[dict[str, Any]] = [
        seed_outcome(url, remaining.added_to(tallies.get(url, {}), url), unfinished)
        | {"category": seed.category, "metadata": dict(seed.metadata)}
        for url, seed in session.scope.index.seeds.items()
        if url in tallies or not session.plan.source
    ]
    if patched_by(crawl.folder):  # a seed has one verdict, which is on all that is held of it
        harvested = outcomes_of(crawl.folder)
        seeds = [seed | harvested.get(seed["url"], {}) for seed in seeds]
    summary = {
        "format_version": FORMAT_VERSION,
        "crawl": crawl.name,
        "spider": session.options.spider,
        "state": "failed" if error else "finished" if reason in FINAL_REASONS else "stopped",
        "stop_reason": reason,
        "error": error or None,
        "started": crawl.state["started"],
        "ended": utc_now(),
        "seconds": round(seconds, 1),
        "totals": {
            **counts_of(totals),
            "seeds": max(listed.count if listed else 0, len(session.scope.index.seeds)),
            "seeds_captured": int(totals.get("seeds/captured", 0)),
            "links_to_other_sites": int(totals.get("outside", 0)),
            "revisits": int(totals.get("revisits", 0)),
            "statuses": under(totals, "status/"),
            **tally_outcomes(seeds, session.job),
        },
        "seeds": seeds,
        **await write_domains(remaining.domains(), crawl.folder / DOMAINS, seeds, unfinished),
        "rejected_seeds": [
            {"line": line.line, "text": line.text, "reason": line.reason}
            for line in (listed.rejected if listed else ())
        ],
    }
    needs_seed = not (session.plan.source or session.plan.finds_seeds or (listed and not listed.count))
    if reason in FINAL_REASONS and needs_seed and not totals.get("seeds/captured"):
        failed = counts_of(totals)["failed"].keys()
        hint = ": no name resolves. Is the network down?" if failed and failed <= _UNRESOLVED else ""
        summary |= {"state": "failed", "error": f"no seed could be captured{hint}"}
    write_json(crawl.folder / SUMMARY, summary)
    # A crawl that an older version began lacks the signs of its first pages, which its log has.
    lacks_signs = totals.get(SIGNED, 0) < totals.get("urls", 0) and not session.redis
    return recount_summary(crawl.folder) if lacks_signs or patches_of(crawl.folder) else summary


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
    if len(seeds := summary["seeds"]) == totals["seeds"] > 0:
        yield f"  Seeds: {listing(Counter(seed['outcome'] for seed in seeds))}"
    if not seeds or len(seeds) < totals["seeds"]:
        yield f"  Domains: {listing(summary['domain_stop_reasons']) or 'none'}"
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
