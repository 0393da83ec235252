"""The verdicts of a stored harvest, its patches included, as every command shows them."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from archiver.crawls.folder import (
    DOMAINS,
    UNQUEUED_SEEDS,
    is_running,
    job_of,
    latest_run,
    own_totals,
    patched_by,
    patches_of,
    state_of,
    store_summary,
    summary_of,
    worker_locks,
)
from archiver.crawls.inheritance import Terms
from archiver.crawls.losses import ELSEWHERE
from archiver.crawls.outcomes.awaited import Awaited
from archiver.crawls.outcomes.counts import Counts, counts_of, end_of_seed
from archiver.crawls.outcomes.domains import rewrite_domains
from archiver.crawls.outcomes.recount import Recount
from archiver.crawls.outcomes.unfinished import Unfinished
from archiver.crawls.outcomes.verdict import (
    LIMITS,
    MERGE_ALL,
    SOUND,
    UNMERGED,
    UNTRIED,
    WAITS,
    Verdict,
    judge,
)
from archiver.frontier import labels
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

Row = dict[str, Any]


def seed_outcome(url: str, counts: Counts, unfinished: str = "pending", crawl: str = "NAME") -> Row:
    return {"url": url, **_outcome(tuple(counts.items()), unfinished, crawl)}


@lru_cache(maxsize=1024)  # most of a registry's names end in the same few ways
def _outcome(items: tuple[tuple[str, float], ...], unfinished: str, crawl: str) -> Row:
    verdict = judge(counts := dict(items), unfinished)
    return {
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


def tally_outcomes(seeds: Iterable[Row], job: Mapping[str, Any], more: Iterable[str] = ()) -> Row:
    """`more` are the outcomes of seeds that have no row."""
    outcomes, fine = Counter(seed["outcome"] for seed in seeds) + Counter(more), expected(job)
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
    with closing(Outcomes(folder, summary)) as outcomes:
        outcomes.only = dict.fromkeys((*outcomes.listed, *wanted))
        return outcomes.of(outcomes.only)


class Outcomes:
    """For more seeds than fit in memory at once. It reads the logs once at most. Close it after use."""

    def __init__(self, folder: Path, summary: Mapping[str, Any] | None = None) -> None:
        if harvest := patched_by(folder):
            folder, summary = folder.with_name(harvest), None
        self._summary = summary = summary or summary_of(folder)
        self._folder, self._patches = folder, patches_of(folder)
        self.listed: dict[str, Row] = {seed["url"]: seed for seed in summary.get("seeds", ())}
        self._has_ended = bool(summary) and not worker_locks(folder)
        self._is_current = (
            "outcomes" in summary.get("totals", {})
            and self._has_ended
            and not any(map(is_running, self._patches))
            and summary.get("patches", []) == [patch.name for patch in self._patches]
        )
        self._is_broad, self._stack = job_of(folder).get("spider") == "nl_broad", ExitStack()
        self.only: Collection[str] | None = None  # if no other seeds will be asked for

    def of(self, urls: Iterable[str]) -> dict[str, Row]:
        rows = {url: self.listed.get(url, {}) for url in urls}
        if stale := [url for url, row in rows.items() if not (self._is_current and row)]:
            counted = self._recount.seeds(stale)
            for url in stale:
                rows[url] = self._from_logs(url, counted.pop(url, Counter()), rows[url])
        if state_of(self._folder).get(ELSEWHERE):  # the summary counts what a merge has left out
            counted = self._recount.seeds(list(rows))
            for url, row in rows.items():
                if (lacking := row["urls"] - counted[url]["urls"]) > 0:
                    rows[url] = row | _told(judge({UNMERGED: lacking})) | {"next_step": MERGE_ALL}
        return rows

    def is_finished(self, url: str) -> bool:
        """Whether a seed without a row is known to have nothing left at its sites, nor to wait for."""
        if not self._has_ended or self._summary["stop_reason"] == "finished":
            return self._has_ended
        left = self._unfinished if url else None
        return bool(left and not left.has_any([url, *self._recount.sites_of(url)]))

    def close(self) -> None:
        self._stack.close()

    @cached_property
    def _recount(self) -> Recount:
        return self._stack.enter_context(closing(Recount([self._folder, *self._patches], only=self.only)))

    @cached_property
    def _unfinished(self) -> Unfinished | None:
        left = Unfinished.read(self._folder, self._recount.captures) if self._is_broad else None
        return left and self._stack.enter_context(closing(left))

    def _from_logs(self, url: str, counts: Counter[str], row: Row) -> Row:
        summary = self._summary
        if row and self._has_ended:
            counts += _left(row)
        is_known = self._has_ended and bool(row)
        row = row | _recounted(url, counts, row, summary)
        if not (counts or is_known) and self._is_broad and (site := self._recount.around(url)):
            row |= _told(judge(site))  # a link came before the seed, so its pages count under another
        is_whole = row["outcome"] in ("complete", "narrow")
        if is_whole and not (is_known or self.is_finished(url)):  # the log has no queue
            row |= _told(judge({}, _unfinished(summary))._replace(finding="The crawl has not finished."))
        return row


def _told(verdict: Verdict) -> Row:
    outcome = verdict.outcome
    return {
        "outcome": outcome,
        "finding": verdict.finding,
        "stop_reason": outcome,
        "next_step": verdict.next_step,
    }


def recount_summary(folder: Path, unreached: Iterable[tuple[str, str]] | None = None) -> Row:
    """Count the patches in summary.json and domains.csv. Without `unreached`, what was pending still is."""
    summary, patches = summary_of(folder), patches_of(folder)
    if not summary:
        return summary
    if unlisted_seeds(summary):
        summary["seeds"] += _unlisted_rows(folder, summary)
    with (
        closing(Unfinished()) as unfinished,
        closing(Awaited()) as awaited,
        closing(Recount([folder, *patches], _noting(unreached or (), unfinished, awaited))) as recount,
    ):
        for url in awaited.waiting([folder, *patches]):
            recount.note_waiting(url)
            unfinished.update([domain_of(host_of(url))])
        # Links say nothing of renders that are pending.
        if (
            unreached is not None
            and recount.is_broad
            and latest_run(folder).get("render", "never") == "never"
        ):
            unfinished.write(folder, recount.captures)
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
    if unreached is not None and summary["totals"].get("seeds_unqueued"):  # domains.csv now has them all
        summary["totals"]["seeds_unqueued"] = 0
        (folder / UNQUEUED_SEEDS).unlink(missing_ok=True)
    store_summary(folder, summary)
    return summary


def _noting(
    unreached: Iterable[tuple[str, str]], unfinished: Unfinished, awaited: Awaited
) -> Iterator[tuple[str, str]]:
    for url, seed in unreached:
        awaited.update([url])
        unfinished.update((seed, domain_of(host_of(url))))
        yield url, seed


def unlisted_seeds(summary: Mapping[str, Any]) -> int:
    """How many seeds count in its outcomes, but have a line in unqueued.txt in place of a row."""
    return max(sum(summary["totals"].get("outcomes", {}).values()) - len(summary["seeds"]), 0)


def _unlisted_rows(folder: Path, summary: Mapping[str, Any]) -> list[Row]:
    listed = {row["url"] for row in summary["seeds"]}
    pending = seed_outcome("", {"pending": 1}, _unfinished(summary), summary["crawl"])
    return [
        pending | {"url": seed.url, "category": seed.category, "metadata": dict(seed.metadata)}
        for seed in Terms(folder, job_of(folder), {}).seeds()
        if seed.url not in listed
    ]


def _left(row: Row) -> Counter[str]:
    """The logs have no queue. What is pending of a seed that counts as finished was only guessed."""
    is_finished = row.get("outcome", "pending") not in ("pending", "time")
    waits = "outcome" in row and bool(row["urls"]) and not (is_finished or row["pending"])
    return Counter({"pending": row["pending"], UNTRIED: row["pending"] * is_finished, WAITS: waits})


def _recounted(url: str, counts: Counter[str], row: Row, summary: Mapping[str, Any]) -> Row:
    if row.get("status") and not any(name.startswith("seed/") for name in counts):
        counts[f"seed/status/0/{row['status']}"] = 1  # another machine has that line
    if row and not counts and row["stop_reason"] == "complete":
        counts["seed/known"] = 1  # another seed had brought its page
    return seed_outcome(url, counts, _unfinished(summary), summary.get("crawl", "NAME"))


def _unfinished(summary: Mapping[str, Any]) -> str:
    return "time" if summary.get("stop_reason") == "time" else "pending"
