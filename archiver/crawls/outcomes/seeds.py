"""The verdicts of a stored harvest, its patches included, as every command shows them."""

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from archiver.crawls.folder import (
    DOMAINS,
    is_running,
    job_of,
    own_totals,
    patched_by,
    patches_of,
    state_of,
    store_summary,
    summary_of,
    worker_locks,
)
from archiver.crawls.losses import ELSEWHERE
from archiver.crawls.outcomes.counts import Counts, counts_of, end_of_seed
from archiver.crawls.outcomes.domains import rewrite_domains
from archiver.crawls.outcomes.recount import Recount, counts_by_seed
from archiver.crawls.outcomes.verdict import LIMITS, MERGE_ALL, SOUND, UNMERGED, UNTRIED, Verdict, judge
from archiver.frontier import labels

Row = dict[str, Any]


def seed_outcome(url: str, counts: Counts, unfinished: str = "pending", crawl: str = "NAME") -> Row:
    verdict = judge(counts, unfinished)
    return {
        "url": url,
        "outcome": verdict.outcome,
        "finding": verdict.finding,
        "next_step": verdict.next_step.replace("crawl=NAME", f"crawl={shlex.quote(crawl)}"),
        "stop_reason": verdict.outcome,
        **end_of_seed(counts),
        **counts_of(counts),
        "dead_elsewhere": int(counts.get(f"sign/{labels.ELSEWHERE}", 0)),
    }


def expected(job: Mapping[str, Any]) -> frozenset[str]:
    """The outcomes that fail nothing. A refresh and a focused crawl never set out to hold whole sites."""
    return SOUND | {*LIMITS, "pending", "narrow"} if "refresh" in job or "topic" in job else SOUND


def tally_outcomes(seeds: Iterable[Row], job: Mapping[str, Any]) -> Row:
    outcomes, fine = Counter(seed["outcome"] for seed in seeds), expected(job)
    return {
        "outcomes": dict(outcomes),
        "seeds_failed": sum(outcomes[name] for name in outcomes.keys() - fine),
    }


def outcomes_of(
    folder: Path, wanted: Iterable[str] = (), summary: Mapping[str, Any] | None = None
) -> dict[str, Row]:
    """By seed: those of the summary and the `wanted`. The logs tell what the summary does not.

    A caller that has read the folder's `summary` can pass it, which spares a second copy.
    """
    if harvest := patched_by(folder):
        folder, summary = folder.with_name(harvest), None
    rows = _outcomes_of(folder, wanted, summary or summary_of(folder))
    if state_of(folder).get(ELSEWHERE):  # the summary counts what a merge has left out
        counted = counts_by_seed([folder, *patches_of(folder)], rows)
        for url, row in rows.items():
            if (lacking := row["urls"] - counted[url]["urls"]) > 0:
                rows[url] = row | _told(judge({UNMERGED: lacking})) | {"next_step": MERGE_ALL}
    return rows


def _told(verdict: Verdict) -> Row:
    outcome = verdict.outcome
    return {
        "outcome": outcome,
        "finding": verdict.finding,
        "stop_reason": outcome,
        "next_step": verdict.next_step,
    }


def _outcomes_of(folder: Path, wanted: Iterable[str], summary: Mapping[str, Any]) -> dict[str, Row]:
    patches = patches_of(folder)
    rows = {seed["url"]: seed for seed in summary.get("seeds", ())}
    is_current = (
        "outcomes" in summary.get("totals", {})
        and not (worker_locks(folder) or any(map(is_running, patches)))
        and summary.get("patches", []) == [patch.name for patch in patches]
    )
    urls = [url for url in dict.fromkeys([*rows, *wanted]) if not (is_current and url in rows)]
    if not urls:
        return rows
    counted = counts_by_seed([folder, *patches], set(urls))
    has_ended = bool(summary) and not worker_locks(folder)
    for url in urls:
        counts, row = counted[url], rows.get(url, {})
        if row and has_ended:
            counts += _left(row)
        rows[url] = row | _recounted(url, counts, row, summary)
        is_known = has_ended and (row or summary["stop_reason"] == "finished")
        if not is_known and rows[url]["outcome"] in ("complete", "narrow"):  # the log has no queue
            verdict = judge({}, _unfinished(summary))._replace(finding="The crawl has not finished.")
            rows[url] |= _told(verdict)
    return rows


def recount_summary(folder: Path, unreached: Iterable[tuple[str, str]] | None = None) -> Row:
    """Count the patches in summary.json and domains.csv. Without `unreached`, what was pending still is."""
    summary, patches = summary_of(folder), patches_of(folder)
    if not summary:
        return summary
    with closing(Recount([folder, *patches], unreached or ())) as recount:
        counted = recount.seeds()
        for row in summary["seeds"]:
            if unreached is None:
                counted[row["url"]] += _left(row)
            row |= _recounted(row["url"], counted[row["url"]], row, summary)
        if unreached is not None or not summary["totals"]["pending"]:  # the logs do not say whose those are
            summary |= rewrite_domains(
                folder / DOMAINS, recount.domains(), summary["seeds"], _unfinished(summary)
            )
    total: Counter[str] = Counter()
    for counts in counted.values():
        total.update({name: n for name, n in counts.items() if not name.startswith("seed/")})
    summary |= {"before_patches": own_totals(summary), "patches": [patch.name for patch in patches]}
    outcomes = tally_outcomes(summary["seeds"], job_of(folder))
    left = {"pending": summary["totals"]["pending"]} if unreached is None else {}
    summary["totals"] = summary["totals"] | counts_of(total) | outcomes | left
    store_summary(folder, summary)
    return summary


def _left(row: Row) -> Counter[str]:
    """The logs have no queue. What is pending of a seed that counts as finished was only guessed."""
    is_finished = row.get("outcome", "pending") not in ("pending", "time")
    return Counter({"pending": row["pending"], UNTRIED: row["pending"] * is_finished})


def _recounted(url: str, counts: Counter[str], row: Row, summary: Mapping[str, Any]) -> Row:
    if row.get("status") and not any(name.startswith("seed/") for name in counts):
        counts[f"seed/status/0/{row['status']}"] = 1  # another machine has that line
    if row and not counts and row["stop_reason"] == "complete":
        counts["seed/known"] = 1  # another seed had brought its page
    return seed_outcome(url, counts, _unfinished(summary), summary.get("crawl", "NAME"))


def _unfinished(summary: Mapping[str, Any]) -> str:
    return "time" if summary.get("stop_reason") == "time" else "pending"
