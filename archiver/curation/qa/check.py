"""Holds each seed of a harvest against the thresholds."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any

from archiver.collection.access import Access
from archiver.crawls.folder import has_finished, is_on_redis
from archiver.crawls.gaps.results import UrlResult, UrlResults
from archiver.crawls.gaps.states import ABSENT, ELSEWHERE, KEPT_OUT, MISSING, NEVER_REACHED, WHOLE
from archiver.crawls.gaps.unreached import add_unreached
from archiver.crawls.gaps.untouched import Untouched
from archiver.crawls.losses import urls_elsewhere
from archiver.crawls.outcomes.seeds import Outcomes, expected
from archiver.crawls.outcomes.verdict import COMPLETE, INCOMPLETE, OUTCOMES, judge
from archiver.crawls.recorded import RecordedCrawl
from archiver.crawls.report.replay_results import NEXT_STEP, ReplayResults
from archiver.curation.qa.previous import Previous, Totals, totals_of
from archiver.frontier.labels import UNREAD
from archiver.terminal import counted

LISTED = 10_000  # URLs of each state; the counts are of all
LEAST_BYTES = 100_000  # a smaller loss is no sign of anything
SEEDS_AT_ONCE = 10_000
_COUNTED_AS = {  # the field of SeedCheck, for a page and for an embed
    WHOLE: ("", "embeds"),
    MISSING: ("missing_pages", "missing_embeds"),
    ELSEWHERE: ("dead_elsewhere", "dead_elsewhere"),
    ABSENT: ("absent", "absent"),
    KEPT_OUT: ("kept_out", "kept_out"),
}


@dataclass(frozen=True)
class Thresholds:
    """Shares are percentages."""

    max_missing_pages: float = 0
    max_missing_embeds: float = 0
    max_url_drop: float = 20
    max_byte_drop: float = 50
    max_error_rise: float = 10
    min_change: int = 5
    strict: bool = False
    accept: tuple[str, ...] = ()  # outcomes that pass


@dataclass
class SeedCheck:
    totals: Totals
    outcome: str = COMPLETE
    finding: str = ""
    next_step: str = ""
    problem: str | None = None
    redirected_to: str | None = None
    pages: int = 0
    embeds: int = 0
    missing_pages: int = 0
    missing_embeds: int = 0
    never_reached: int = 0
    dead_elsewhere: int = 0
    absent: int = 0
    kept_out: int = 0
    previous: Totals | None = None
    replay: str = "unchecked"
    failures: list[str] = field(default_factory=list)


def check(
    harvest: RecordedCrawl,
    thresholds: Thresholds,
    previous: str | None = None,
    needs_replay: bool = False,
    listed_of_seed: int = 0,
    most_seeds: int | None = None,
    most_untouched: int = sys.maxsize,
    tell: Callable[[dict[str, Any], int], None] | None = None,
) -> dict[str, Any]:
    """The document that `archiver qa --json` prints.

    `listed_of_seed` URLs of each seed and cause are listed even when the lists are full.
    Every seed is checked, but only `most_seeds` are listed, those that fail first.
    Of the seeds of which the harvest has no trace, all but `most_untouched` are only counted.
    `tell` is given the row of every seed, listed or not, and the number of seeds that it stands for.
    """
    doubts = list(filter(None, map(harvest.unsettled, harvest.crawls)))
    is_partial = bool(doubts) and (is_on_redis(harvest.folder) or bool(urls_elsewhere(harvest.folder)))
    replay, fine = ReplayResults.of(harvest.folder), expected(harvest.job) | {*thresholds.accept}
    replayed = replay.by_seed.keys() if replay else set()
    kept: list[tuple[str, SeedCheck]] = []
    checked = failed = unchecked = 0
    with ExitStack() as stack:
        results = stack.enter_context(closing(UrlResults(harvest)))
        earlier = None if is_partial else stack.enter_context(closing(Previous(harvest, previous)))
        outcomes = stack.enter_context(closing(Outcomes(harvest.folder)))
        if earlier and earlier.exists and {"pending", "time"} & fine:  # each may fail by its own past
            most_untouched = sys.maxsize
        untouched = Untouched(results, most_untouched, {*outcomes.listed, *replayed})
        # Other machines' URLs would pass for missing.
        wanted = set() if is_partial else _complete(results, untouched, outcomes)
        listed = _listed(results, listed_of_seed)
        for urls in _batches(results, {*wanted, *replayed}):
            seeds = _measured(results, urls, wanted)
            rows, before = outcomes.of(urls), earlier.of(urls) if earlier else {}
            for url, seed in seeds.items():
                seed.previous = before.get(url)
                _take_verdict(seed, rows[url])
                seed.failures = [
                    *_gaps(seed, thresholds, fine),
                    *_changes(seed.totals, seed.previous, thresholds),
                ]
                if replay and url in replayed:
                    _take_replay(seed, url, replay)
                if tell:
                    tell(_row(url, seed), 1 + untouched.counted * (url == untouched.example))
            checked += len(seeds)
            failed += sum(bool(seed.failures) for seed in seeds.values())
            if example := untouched.counted and seeds.get(untouched.example):
                checked += untouched.counted
                failed += untouched.counted * bool(example.failures)
            unchecked += _unchecked(seeds, Access.of(harvest.collection)) if needs_replay else 0
            kept += seeds.items()
            if most_seeds is not None:
                kept = sorted(kept, key=_failures_first)[:most_seeds]
    if not (checked or is_partial):
        doubts.append(f"the crawl {harvest.name} has logged no URL")
    if unchecked and not (failed or doubts):
        doubts.append(
            f"no page of {counted(unchecked, 'seed')} was rendered, so there is nothing to compare "
            "replay with: harvest with Chromium installed and -a render=auto"
        )
    return {
        "verdict": "unknown" if doubts else "fail" if failed else "pass",
        "doubts": doubts,
        "crawl": harvest.name,
        "patches": [patch.name for patch in harvest.patches],
        "thresholds": asdict(thresholds),
        "seeds_failed": failed,
        "seeds_checked": checked,
        "seeds_only_counted": untouched.counted,
        "seeds": [_row(url, seed) for url, seed in sorted(kept, key=_failures_first)],
        "replay": replay and replay.document(),
        **listed,
    }


def _complete(results: UrlResults, untouched: Untouched, outcomes: Outcomes) -> set[str]:
    """Add what was never reached. Returns the seeds that must have a result."""
    scope, wanted = results.harvest.scope(), set()

    def sift(seeds: Iterable[str]) -> Iterator[str]:
        for url in untouched.sift(seeds):
            if url in scope.index.seeds:
                wanted.add(url)
            yield url

    is_cut_short = not (scope.is_selective or has_finished(results.harvest.folder))
    add_unreached(results, scope, sift, lru_cache(1)(outcomes.is_finished) if is_cut_short else None)
    return wanted


def _batches(results: UrlResults, others: set[str]) -> Iterator[list[str]]:
    """The seeds that have URLs, and then the rest of `others`."""
    for urls in results.seed_batches(SEEDS_AT_ONCE):
        others.difference_update(urls)
        yield urls
    yield list(others)


def _measured(results: UrlResults, urls: list[str], wanted: set[str]) -> dict[str, SeedCheck]:
    totals = dict(totals_of(results, urls))
    seeds = {url: SeedCheck(totals.get(url) or Totals(results.harvest.name)) for url in urls}
    for url, state, is_embed, count, unreached in results.states(urls):
        if name := _COUNTED_AS.get(state, ("", ""))[is_embed]:
            setattr(seeds[url], name, getattr(seeds[url], name) + count)
        seeds[url].never_reached += unreached if state == MISSING else 0
    for url, seed in seeds.items():
        if end := results.end_of_seed(url):
            seed.problem = end.reason or None
        elif url in wanted:
            seed.problem = NEVER_REACHED
    return seeds


def _failures_first(item: tuple[str, SeedCheck]) -> tuple[bool, str]:
    return not item[1].failures, item[0]


def _row(url: str, seed: SeedCheck) -> dict[str, Any]:
    """`asdict` is too slow for a long list."""
    return {
        "url": url,
        **vars(seed),
        "totals": vars(seed.totals),
        "previous": seed.previous and vars(seed.previous),
    }


def _take_verdict(seed: SeedCheck, row: dict[str, Any]) -> None:
    seed.outcome, seed.finding, seed.next_step = row["outcome"], row["finding"], row["next_step"]
    seed.pages, seed.redirected_to = row["pages"], row.get("redirected_to")
    if seed.never_reached and seed.outcome == COMPLETE:  # added as a seed after the summary was written
        verdict = judge({"pending": seed.never_reached})
        seed.outcome, seed.finding, seed.next_step = verdict.outcome, verdict.finding, verdict.next_step


def _take_replay(seed: SeedCheck, url: str, replay: ReplayResults) -> None:
    seed.replay = replay.outcome(url)
    if failure := replay.failure(url):
        seed.next_step = seed.next_step if seed.failures else NEXT_STEP
        seed.failures.append(failure)


def _unchecked(seeds: dict[str, SeedCheck], access: Access) -> int:
    """Of those that have pages to show."""
    return sum(s.replay == "unchecked" and s.pages > 0 and not access.hides(url) for url, s in seeds.items())


def _listed(results: UrlResults, each: int) -> dict[str, list[dict[str, str]]]:
    listed: dict[str, list[dict[str, str]]] = {
        MISSING: [],
        ABSENT: [],
        KEPT_OUT: [],
        ELSEWHERE: [],
        UNREAD: [],
    }
    of_seed: Counter[tuple[str, ...]] = Counter()

    def add(state: str, result: UrlResult) -> None:
        key = (state, result.seed, result.reason.partition(":")[0])
        if is_first := bool(each) and of_seed[key] < each:
            of_seed[key] += 1
        if len(listed[state]) < LISTED or is_first:
            listed[state].append(
                {name: getattr(result, name) for name in ("url", "role", "reason", "via", "seed")}
            )

    for result in results.captured():
        if result.state == WHOLE and result.reason.startswith(UNREAD):
            add(UNREAD, result._replace(reason=result.reason.partition(":")[2]))
    for result in results.not_whole():
        add(result.state, result)
    return listed


def _gaps(seed: SeedCheck, limits: Thresholds, fine: frozenset[str]) -> Iterator[str]:
    is_measured = seed.outcome == INCOMPLETE and (seed.missing_pages or seed.missing_embeds)
    if seed.outcome not in fine and not is_measured:  # the thresholds say how much may be missing
        yield f"{OUTCOMES[seed.outcome][0]}. {seed.finding}"
    for noun, missing, held, most in (
        ("page", seed.missing_pages, seed.pages, limits.max_missing_pages),
        ("embed", seed.missing_embeds, seed.embeds, limits.max_missing_embeds),
    ):
        if missing * 100 > most * (missing + held) and seed.outcome not in limits.accept:
            yield f"{missing:,} of {counted(missing + held, noun)} missing"
    if limits.strict and seed.kept_out:
        yield f"{counted(seed.kept_out, 'URL')} kept out by a rule"


def _changes(now: Totals, before: Totals | None, limits: Thresholds) -> Iterator[str]:
    if not before:
        return
    for noun, new, old, least, most in (
        ("URLs", now.urls, before.urls, limits.min_change, limits.max_url_drop),
        ("bytes", now.bytes, before.bytes, LEAST_BYTES, limits.max_byte_drop),
    ):
        # One large file is one URL, so it does not trip a tiny site either.
        is_telling = before.urls >= limits.min_change
        if is_telling and new is not None and old and old - new >= least and (old - new) * 100 > most * old:
            yield f"{noun} fell from {old:,} to {new:,}"
    rise = _error_share(now) - _error_share(before)
    if now.errors - before.errors >= limits.min_change and rise > limits.max_error_rise:
        yield f"errors rose from {before.errors:,} to {now.errors:,}"


def _error_share(totals: Totals) -> float:
    return 100 * totals.errors / max(totals.urls + totals.errors, 1)
