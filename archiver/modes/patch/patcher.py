"""How a patch runs: under its harvest's settings and rules, until its frontier is empty."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from typing import Any

from archiver.crawls import seeding
from archiver.crawls.gaps.results import UrlResults
from archiver.crawls.gaps.states import NEVER_REACHED
from archiver.crawls.gaps.unreached import add_unreached
from archiver.crawls.outcomes.seeds import recount_summary
from archiver.crawls.recorded import RecordedCrawl
from archiver.crawls.report import announce_report
from archiver.errors import ArchiverError
from archiver.frontier import keys, reasons
from archiver.frontier.entry import EMBED, Entry
from archiver.frontier.host import Host
from archiver.frontier.signs import is_page
from archiver.frontier.store import Batch
from archiver.modes.patch.order import PatchOrder
from archiver.policies.limits import CrawlRules
from archiver.runtime.setup.crawl_setup import CrawlSetup
from archiver.runtime.setup.options import Options
from archiver.web.http.credentials import WITHHELD
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

POLL_INTERVAL = 0.1

_SETTINGS = {
    "ARCHIVER_CONTACT": "contact",
    "ARCHIVER_OPERATOR": "operator",
    "DOWNLOAD_DELAY": "delay",
    "ARCHIVER_DELAY_FACTOR": "delay_factor",
    "ARCHIVER_RETRY_DELAY": "retry_delay",
    "ARCHIVER_OUTAGE_LIMIT": "outage_limit",
    "ARCHIVER_ALLOW_NETWORKS": "allow_networks",
    "ARCHIVER_CONNECT_TO": "connect_to",
    "CONCURRENT_REQUESTS": "concurrency",
    "ARCHIVER_DEDUP": "deduplicates",
    "ARCHIVER_CONDITIONAL": "asks_conditionally",
    "ARCHIVER_MIN_FREE_BYTES": "min_free_bytes",
    "ARCHIVER_WARC_SIZE": "warc_size",
}
_PAUSES = {"DOWNLOAD_DELAY": "delay", "ARCHIVER_DELAY_FACTOR": "delay_factor"}
_PAUSES |= {"ARCHIVER_IP_DELAY": "address_delay"}


def inherited_settings(harvest: RecordedCrawl) -> dict[str, Any]:
    run = harvest.record.run
    headers = {name: value for name, value in run["headers"].items() if value != WITHHELD}
    agent = headers.pop("User-Agent")
    _, _, idle, connect = run["fetch_limits"].values()
    return {
        **{name: run[key] for name, key in _SETTINGS.items()},
        **harvest.record.limits(),
        "USER_AGENT": agent if run["contact"] else None,  # a trial's says that it is one
        "DEFAULT_REQUEST_HEADERS": headers,
        "ARCHIVER_IP_DELAY": {"default": run["address_delay"], **run["network_delays"]},
        "ARCHIVER_IDLE_TIMEOUT": idle,
        "ARCHIVER_CONNECT_TIMEOUT": connect,
        "ROBOTSTXT_OBEY": harvest.limits.obeys_robots,
        "REDIS_URL": "",  # or the environment's would count
    }


def refuse_ruder(options: Options, harvest: RecordedCrawl) -> None:
    for name, key in _PAUSES.items():
        if getattr(options, key) < (least := harvest.record.run[key]):
            raise ArchiverError(f"a patch is as polite as its harvest: {name} must be {least:g} or more")
    if harvest.limits.obeys_robots and not options.limits.obeys_robots:
        raise ArchiverError("a patch is as polite as its harvest: ROBOTSTXT_OBEY must stay on")


def patch_rules(order: PatchOrder) -> type[CrawlRules]:
    """The harvest's rules, with what it has used of each quota."""
    pages: Counter[str] = Counter()  # by seed and by domain
    sizes: Counter[str] = Counter()
    for result in order.results.captured():
        for account in (result.seed, domain_of(host_of(result.url))):
            pages[account] += is_page(result.role, result.path, result.status, ())
            sizes[account] += result.size or 0

    class PatchRules(CrawlRules):
        def judge(self, entry: Entry, host: Host) -> str:
            if not entry.get(keys.ADMITTED):
                return super().judge(entry, host)
            is_in, rule = self._scope.decide(entry)
            return "" if is_in or reasons.cause_of(rule) == reasons.SCOPE else rule

        def _pages_left(self, entry: Entry, host: Host) -> float:
            if entry.get(keys.ADMITTED):
                return float("inf")
            seed, _ = self._terms(entry.seed, entry.host)
            account = seed.url if seed and seed.max_pages is not None else host.domain.name
            return super()._pages_left(entry, host) - pages[account]

        def _is_out_of_bytes(self, entry: Entry, host: Host) -> bool:
            seed, limits = self._terms(entry.seed, entry.host)
            if seed and seed.max_bytes is not None:
                return self._counters.get("bytes", seed.url) + sizes[seed.url] >= seed.max_bytes
            used, limit = host.domain.counts.get("bytes", 0), limits.domain_bytes
            is_own = entry.role != EMBED or domain_of(host_of(entry.via)) == host.domain.name
            return limit is not None and is_own and used + sizes[host.domain.name] >= limit

    return PatchRules


class Patcher:
    """The Source of a patch. A lead that is posted again on a resume does no harm."""

    remark = ""

    def __init__(self, order: PatchOrder, setup: CrawlSetup, say: Callable[[str], None]) -> None:
        self._say = say
        self._order, self._store = order, setup.store
        setup.crawl.update(patches=order.harvest.name)
        for name, value in order.harvest.record.run["headers"].items():
            if value == WITHHELD and name not in setup.options.headers:
                say(f"The harvest's record withheld the header {name}: give it in DEFAULT_REQUEST_HEADERS.")

    async def prepare(self) -> None:
        await seeding.post(self._store, self._order.leads())

    async def run(self) -> None:
        while (await self._store.commit(Batch())).has_work:
            await asyncio.sleep(POLL_INTERVAL)

    async def conclude(self, is_finished: bool) -> None:
        self._order.results.close()
        harvest = RecordedCrawl(
            self._order.harvest.collection, self._order.harvest.folder
        )  # now with this patch
        with closing(UrlResults(harvest)) as results:
            add_unreached(results, self._order.scope)
            left = (
                (result.url, result.seed) for result in results.missing() if result.reason == NEVER_REACHED
            )
            recount_summary(harvest.folder, left)
        self._say(f"The verdicts of {harvest.name} now count this patch. {announce_report(harvest.folder)}")
