"""summary.json, and the few lines that end a run."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from archiver.collection.crawl_files import (
    DOMAINS,
    FORMAT_VERSION,
    SUMMARY,
)
from archiver.collection.statuses import is_error
from archiver.collection.times import utc_now
from archiver.files import write_json
from archiver.frontier import reasons
from archiver.report.figures import duration, size
from archiver.run.totals.domains import write_domains
from archiver.run.totals.outcomes import Counts, counts_of, end_of_seed, has_failed, stop_reason, under
from archiver.terminal import counted

if TYPE_CHECKING:
    from archiver.run.setup.session import Session  # `archiver status` does without Scrapy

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
    tallies, crawl, listed = await session.store.tallies(), session.crawl, session.seeds
    totals, unfinished = tallies.get("", {}), "time" if reason == "time" else "pending"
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
        },
        "seeds": [
            seed_outcome(url, tallies.get(url, {}), unfinished)
            | {"category": seed.category, "metadata": dict(seed.metadata)}
            for url, seed in session.scope.index.seeds.items()
            if url in tallies or not session.plan.source
        ],
        **await write_domains(session.store, crawl.folder / DOMAINS, unfinished),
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
    return summary


def seed_outcome(url: str, counts: Counts, unfinished: str = "pending") -> dict[str, Any]:
    """What became of a seed, as the summary and `archiver status` tell it."""
    outcome = {
        "url": url,
        "stop_reason": stop_reason(counts, unfinished) if counts or unfinished == "time" else "pending",
        **end_of_seed(counts),
        **counts_of(counts),
    }
    return outcome | {"stop_reason": "unreachable"} if has_failed(outcome) else outcome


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
        yield f"  Seeds: {listing(Counter(seed['stop_reason'] for seed in seeds))}"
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
    flagged = [f"    {seed['url']} {flag}" for seed in seeds if (flag := _flag(seed))]
    if flagged:
        yield f"  {counted(len(flagged), 'seed')} to look at:"
        yield from flagged[:SHOWN]
    if totals["pending"] and reason not in FINAL_REASONS:
        yield f"  {counted(totals['pending'], 'URL')} pending; the same command continues the crawl."
    yield f"  WARCs are in {folder.parent.parent / 'archive'}, and the log and summary in {folder}"


def listing(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{n:,} {name}" for name, n in sorted(counts.items(), key=lambda item: -item[1]))


def _flag(seed: Mapping[str, Any]) -> str:
    if seed["redirected_to"]:
        return f"redirects outside its scope, to {seed['redirected_to']}"
    if seed["problem"]:
        return f"was not captured: {seed['problem']}"
    if is_error(seed["status"] or 0):
        return f"answers {seed['status']}"
    if seed["stop_reason"] == "unreachable":
        return "stopped answering; -a crawl=NAME -a retry=failed tries again"
    return ""
