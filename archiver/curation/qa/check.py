"""Holds each seed of a harvest against the thresholds."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field
from typing import Any

from archiver.collection.access import Access
from archiver.crawls.folder import crawls_of, is_on_redis, state_of, summary_of
from archiver.crawls.gaps.results import UrlResult, UrlResults
from archiver.crawls.gaps.states import ABSENT, ELSEWHERE, KEPT_OUT, MISSING, NEVER_REACHED, WHOLE
from archiver.crawls.gaps.unreached import add_unreached
from archiver.crawls.losses import urls_elsewhere
from archiver.crawls.outcomes.seeds import expected, outcomes_of
from archiver.crawls.outcomes.verdict import COMPLETE, INCOMPLETE, OUTCOMES, judge
from archiver.crawls.recorded import RecordedCrawl
from archiver.crawls.report.replay_results import NEXT_STEP, ReplayResults
from archiver.errors import ArchiverError
from archiver.frontier.entry import EMBED
from archiver.frontier.labels import UNREAD
from archiver.terminal import counted

LISTED = 10_000  # URLs of each state; the counts are of all
LEAST_BYTES = 100_000  # a smaller loss is no sign of anything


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
class Totals:
    crawl: str
    urls: int = 0
    bytes: int | None = 0  # None if the original of a 304 is in no log
    errors: int = 0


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
) -> dict[str, Any]:
    """The document that `archiver qa --json` prints.

    `listed_of_seed` URLs of each seed and cause are listed even when the lists are full.
    """
    doubts = list(filter(None, map(harvest.unsettled, harvest.crawls)))
    is_partial = bool(doubts) and (is_on_redis(harvest.folder) or bool(urls_elsewhere(harvest.folder)))
    seeds: dict[str, SeedCheck] = defaultdict(lambda: SeedCheck(Totals(harvest.name)))
    with closing(UrlResults(harvest)) as results:
        scope = harvest.scope()
        if not is_partial:  # what other machines fetched would pass for missing
            add_unreached(results, scope)
        for url, totals in _totals(results):
            seeds[url].totals = totals
        listed = _count(results, seeds, listed_of_seed)
        for url in () if harvest.is_refresh or is_partial else scope.index.seeds:
            seeds[url].problem = NEVER_REACHED
        for url, seed in seeds.items():
            if end := results.end_of_seed(url):
                seed.problem = end.reason or None
    if not is_partial:
        _add_previous(harvest, previous, seeds)
    rows, fine = outcomes_of(harvest.folder, seeds), expected(harvest.job) | {*thresholds.accept}
    for url, seed in seeds.items():
        _take_verdict(seed, rows[url])
        seed.failures = [*_gaps(seed, thresholds, fine), *_changes(seed.totals, seed.previous, thresholds)]
    if replay := ReplayResults.of(harvest.folder):
        _take_replay(seeds, replay)
    if not (seeds or is_partial):
        doubts.append(f"the crawl {harvest.name} has logged no URL")
    failed = sum(bool(seed.failures) for seed in seeds.values())
    if needs_replay and not (failed or doubts) and (n := _unchecked(seeds, Access.of(harvest.collection))):
        doubts.append(
            f"no page of {counted(n, 'seed')} was rendered, so there is nothing to compare replay with: "
            "harvest with Chromium installed and -a render=auto"
        )
    return {
        "verdict": "unknown" if doubts else "fail" if failed else "pass",
        "doubts": doubts,
        "crawl": harvest.name,
        "patches": [patch.name for patch in harvest.patches],
        "thresholds": asdict(thresholds),
        "seeds_failed": failed,
        "seeds": [
            {"url": url, **asdict(seeds[url])}
            for url in sorted(seeds, key=lambda url: (not seeds[url].failures, url))
        ],
        "replay": replay and replay.document(),
        **listed,
    }


def _take_verdict(seed: SeedCheck, row: dict[str, Any]) -> None:
    seed.outcome, seed.finding, seed.next_step = row["outcome"], row["finding"], row["next_step"]
    seed.pages, seed.redirected_to = row["pages"], row.get("redirected_to")
    if seed.never_reached and seed.outcome == COMPLETE:  # added as a seed after the summary was written
        verdict = judge({"pending": seed.never_reached})
        seed.outcome, seed.finding, seed.next_step = verdict.outcome, verdict.finding, verdict.next_step


def _take_replay(seeds: dict[str, SeedCheck], replay: ReplayResults) -> None:
    for url in replay.by_seed:
        seed = seeds[url]
        seed.replay = replay.outcome(url)
        if failure := replay.failure(url):
            seed.next_step = seed.next_step if seed.failures else NEXT_STEP
            seed.failures.append(failure)


def _unchecked(seeds: dict[str, SeedCheck], access: Access) -> int:
    """Of those that have pages to show."""
    return sum(s.replay == "unchecked" and s.pages > 0 and not access.hides(url) for url, s in seeds.items())


def _totals(results: UrlResults) -> Iterator[tuple[str, Totals]]:
    for seed, urls, size, unsized, errors in results.totals():
        yield seed, Totals(results.harvest.name, urls, None if unsized else int(size), errors)


def _count(results: UrlResults, seeds: dict[str, SeedCheck], each: int) -> dict[str, list[dict[str, str]]]:
    listed: dict[str, list[dict[str, str]]] = {
        MISSING: [],
        ABSENT: [],
        KEPT_OUT: [],
        ELSEWHERE: [],
        UNREAD: [],
    }
    of_seed: Counter[tuple[str, ...]] = Counter()

    def add(state: str, result: UrlResult) -> None:
        of_seed[key := (state, result.seed, result.reason.partition(":")[0])] += 1
        if len(listed[state]) < LISTED or of_seed[key] <= each:
            listed[state].append(
                {name: getattr(result, name) for name in ("url", "role", "reason", "via", "seed")}
            )

    for result in results.captured():
        if result.state == WHOLE:
            seeds[result.seed].embeds += result.role == EMBED
            if result.reason.startswith(UNREAD):
                add(UNREAD, result._replace(reason=result.reason.partition(":")[2]))
    for result in results.not_whole():
        seed = seeds[result.seed]
        if result.state == MISSING:
            seed.missing_embeds += result.role == EMBED
            seed.missing_pages += result.role != EMBED
            seed.never_reached += result.reason == NEVER_REACHED
        seed.dead_elsewhere += result.state == ELSEWHERE
        seed.absent += result.state == ABSENT
        seed.kept_out += result.state == KEPT_OUT
        add(result.state, result)
    return listed


def _add_previous(harvest: RecordedCrawl, name: str | None, seeds: dict[str, SeedCheck]) -> None:
    wanted = set(seeds)
    for earlier in _earlier(harvest, name, wanted):
        with closing(UrlResults(earlier)) as results:
            for url, totals in _totals(results):
                if url in wanted:
                    seeds[url].previous = totals
                    wanted.remove(url)


def _earlier(harvest: RecordedCrawl, name: str | None, wanted: set[str]) -> Iterator[RecordedCrawl]:
    """Latest first, the finished harvests of this spider that may have one of the seeds still `wanted`."""
    if name:
        if (named := RecordedCrawl.pick(harvest.collection, name)).name == harvest.name:
            raise ArchiverError(f"--previous {name} is the harvest being checked: name another")
        yield named
        return
    crawls = crawls_of(harvest.collection)
    for crawl in () if harvest.is_refresh else reversed(crawls[: crawls.index(harvest.folder)]):
        state = state_of(crawl)
        if wanted and state["finished"] and state["job"]["spider"] == harvest.job["spider"]:
            summary = summary_of(crawl)
            urls = {seed["url"] for seed in summary.get("seeds", ())}
            lists_all = bool(urls) and len(urls) == summary["totals"]["seeds"]
            if not (lists_all and wanted.isdisjoint(urls)):
                yield RecordedCrawl(harvest.collection, crawl)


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
