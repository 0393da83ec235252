"""Writes summary.json at the end of a run."""

from contextlib import closing
from itertools import repeat
from typing import Any

from archiver.collection.times import utc_now
from archiver.crawls.folder import (
    DOMAINS,
    FORMAT_VERSION,
    UNFINISHED,
    patched_by,
    patches_of,
    store_summary,
)
from archiver.crawls.losses import unlogged
from archiver.crawls.outcomes.counts import counts_of, under
from archiver.crawls.outcomes.domains import write_domains
from archiver.crawls.outcomes.seeds import outcomes_of, recount_summary, seed_outcome, tally_outcomes
from archiver.crawls.remaining import Remaining
from archiver.crawls.summary import FINAL_REASONS
from archiver.frontier import reasons
from archiver.frontier.recorder import LABELLED
from archiver.runtime.setup.crawl_setup import CrawlSetup

_UNRESOLVED = {reasons.DNS, reasons.NO_SUCH_HOST}


async def write_summary(setup: CrawlSetup, seconds: float, reason: str, error: str) -> dict[str, Any]:
    await setup.shared.refresh()
    is_broad = setup.options.spider == "nl_broad"
    with closing(Remaining(setup.store, setup.scope.index, reason == "time", is_broad)) as remaining:
        await remaining.count(setup.crawl.folder)
        return await _write_summary(setup, remaining, seconds, reason, error)


async def _write_summary(
    setup: CrawlSetup, remaining: Remaining, seconds: float, reason: str, error: str
) -> dict[str, Any]:
    tallies, crawl, listed = await setup.store.tallies(), setup.crawl, setup.seeds
    totals, unfinished = (
        remaining.added_to(tallies.get("", {}), ""),
        "time" if reason == "time" else "pending",
    )
    knows_waiting = remaining.find_waiting(crawl.folder)
    seeds: list[dict[str, Any]] = []
    accounts, unlisted = setup.scope.index.seeds, 0
    for url in accounts:  # a broad crawl has only the few seeds that have options
        if url not in tallies and setup.scope.is_selective and remaining.is_unqueued(url):
            unlisted += 1
        elif url in tallies or not setup.plan.picks_urls:
            row = seed_outcome(url, remaining.added_to(tallies.pop(url, {}), url), unfinished, crawl.name)
            seeds.append(row | {"category": accounts[url].category, "metadata": dict(accounts[url].metadata)})
    if patched_by(crawl.folder):  # a seed has one verdict, which is on all that is held of it
        harvested = outcomes_of(crawl.folder)
        seeds = [seed | harvested.get(seed["url"], {}) for seed in seeds]
    summary = {
        "format_version": FORMAT_VERSION,
        "crawl": crawl.name,
        "spider": setup.options.spider,
        "state": "failed" if error else "finished" if reason in FINAL_REASONS else "stopped",
        "stop_reason": reason,
        "error": error or None,
        "started": crawl.state["started"],
        "ended": utc_now(),
        "seconds": round(seconds, 1),
        "totals": {
            **counts_of(totals),
            "seeds": max(listed.count if listed else 0, len(setup.scope.index.seeds)),
            "seeds_captured": int(totals.get("seeds/captured", 0)),
            "seeds_unqueued": remaining.unqueued,
            "links_to_other_sites": int(totals.get("outside", 0)),
            "revisits": int(totals.get("revisits", 0)),
            "statuses": under(totals, "status/"),
            **tally_outcomes(seeds, setup.job, repeat(unfinished, unlisted)),
        },
        "seeds": seeds,
        **await write_domains(remaining.domains(), crawl.folder / DOMAINS, seeds, unfinished),
        "rejected_seeds": [
            {"line": line.line, "text": line.text, "reason": line.reason}
            for line in (listed.rejected if listed else ())
        ],
    }
    needs_seed = setup.plan.needs_seeds and not (listed and not listed.count)
    if reason in FINAL_REASONS and needs_seed and not totals.get("seeds/captured"):
        failed = counts_of(totals)["failed"].keys()
        is_offline = failed and failed <= _UNRESOLVED and not totals.get("urls")
        hint = ": no name resolves. Is the network down?" if is_offline else ""
        summary |= {"state": "failed", "error": f"no seed could be captured{hint}"}
    (crawl.folder / UNFINISHED).unlink(missing_ok=True)
    # The pages of other machines may wait too, and their links are not here.
    if (
        remaining.unfinished
        and knows_waiting
        and not (setup.redis and unlogged(counts_of(totals), crawl.folder))
    ):
        remaining.unfinished.write(crawl.folder, int(totals.get("urls", 0)))
    store_summary(crawl.folder, summary)
    # A crawl that an older version began lacks the labels of its first pages, which its log has.
    lacks_labels = totals.get(LABELLED, 0) < totals.get("urls", 0) and not setup.redis
    return recount_summary(crawl.folder) if lacks_labels or patches_of(crawl.folder) else summary
