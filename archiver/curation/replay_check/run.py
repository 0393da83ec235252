"""Checks a sample of a harvest's pages in replay, and stores the results with the crawl."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from archiver.browser import Browser, BrowserError, BrowserLostError, find_chromium
from archiver.collection.layout import Collection
from archiver.collection.renderings.stored import StoredRendering
from archiver.collection.times import utc_now
from archiver.crawls.folder import latest_run, runs_of
from archiver.crawls.recorded import RecordedCrawl
from archiver.crawls.report import write_report
from archiver.crawls.report.replay_results import PageResult, ReplayResults
from archiver.curation.replay.captures import Captures
from archiver.curation.replay.endpoint import serving
from archiver.curation.replay.environment import find_wayback
from archiver.curation.replay.server import Pywb, free_port, running
from archiver.curation.replay_check.page import WATCH_SECONDS, PageCheck
from archiver.curation.replay_check.sample import sample
from archiver.errors import ArchiverError
from archiver.web.rendering import RenderLimits

PAIRS = 10  # the pages whose pictures are kept
ROOM = 3  # times the harvest's limits, as replay rewrites each file in the browser

Say = Callable[[str], None]


@dataclass(frozen=True)
class ReplayOptions:
    size: int  # of each seed's sample
    chromium: str = ""
    wayback: Path | None = None
    baselines: Sequence[Collection] = ()


def check_replay(harvest: RecordedCrawl, options: ReplayOptions, say: Say) -> None:
    if not (chromium := find_chromium(options.chromium)):
        raise ArchiverError(
            "--replay needs Chromium, which was not found. Install it (on Debian: "
            "apt install chromium-headless-shell), or name its program with --chromium PATH"
        )
    pages: list[PageResult] = []
    if chosen := sample(harvest, options.size):
        wayback = find_wayback(options.wayback, say)
        captures = Captures(harvest.collection, say, baselines=[*options.baselines, *_baselines_of(harvest)])
        with (
            serving(captures) as source,
            running(wayback, harvest.collection, "qa", source, free_port(0)) as pywb,
        ):
            pages = asyncio.run(_check_all(chosen, pywb, captures, chromium, harvest.folder, say))
    ReplayResults(utc_now(), pages).save(harvest.folder)
    write_report(harvest.folder)


def _baselines_of(harvest: RecordedCrawl) -> list[Collection]:
    """The collections whose indexes it was deduplicated against, if they are still there."""
    runs = (run for crawl in harvest.crawls for run in runs_of(crawl))
    roots = {Path(index).parent.parent for run in runs for index in run.get("baseline", ())}
    return [Collection.open(root) for root in sorted(roots) if (root / "collection.json").is_file()]


async def _check_all(
    chosen: Sequence[StoredRendering], pywb: Pywb, captures: Captures, chromium: Path, crawl: Path, say: Say
) -> list[PageResult]:
    run = latest_run(crawl)
    headers, limits = run.get("headers", {}), _with_room(RenderLimits(*run.get("render_limits", ())))
    browser = Browser(chromium, limits, headers.get("User-Agent", ""), headers.get("Accept-Language", ""))
    worst: list[PageResult] = []
    others: list[PageResult] = []
    try:
        for number, harvested in enumerate(chosen, 1):
            say(f"Replaying {number:,} of {len(chosen):,}: {harvested.info.url}")
            try:
                result = await PageCheck(harvested, pywb, limits.body).run(browser)
            except BrowserLostError:
                result = await PageCheck(harvested, pywb, limits.body).run(browser)
            if (status := pywb.process.poll()) is not None:
                raise pywb.failure(f"ended with status {status}")
            if result.faults and captures.lacks_baseline:
                raise ArchiverError(
                    f"cannot check {result.url}, since its files are in the harvest's baseline. "
                    "Name the collection that holds them with --baseline COLLECTION"
                )
            captures.lacks_baseline = False
            worst = sorted([*worst, result], key=lambda page: page.rank)
            if len(worst) > PAIRS:
                others.append(replace(worst.pop(), evidence=None))
    except BrowserError as error:
        raise ArchiverError(str(error)) from error
    finally:
        await browser.close()
    return worst + others


def _with_room(limits: RenderLimits) -> RenderLimits:
    """The service worker's requests all look like a script's, so a gallery would pass for polling."""
    return limits._replace(
        seconds=ROOM * limits.seconds + WATCH_SECONDS,
        memory=ROOM * limits.memory,
        requests=ROOM * limits.requests,
        requests_alike=limits.requests,
    )
