"""A patch keeps to its harvest's rules, and to what that has left of each quota."""

from collections import Counter

from archiver.crawls.gaps.results import UrlResults
from archiver.frontier import keys, reasons
from archiver.frontier.counters import Counters
from archiver.frontier.entry import Entry
from archiver.frontier.host import Host
from archiver.frontier.labels import is_page
from archiver.policies.limits import Limits
from archiver.policies.rules import CrawlRules
from archiver.policies.scope import Scope
from archiver.policies.traps import Traps
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of


class QuotaUse:
    """What a harvest holds, by seed and by domain."""

    def __init__(self, results: UrlResults) -> None:
        self.pages: Counter[str] = Counter()
        self.sizes: Counter[str] = Counter()
        for result in results.captured():
            for account in (result.seed, domain_of(host_of(result.url))):
                self.pages[account] += is_page(result.role, result.path, result.status, "", ())
                self.sizes[account] += result.size or 0


class PatchRules(CrawlRules):
    def __init__(
        self, used: QuotaUse, scope: Scope, limits: Limits, counters: Counters, traps: Traps | None
    ) -> None:
        super().__init__(scope, limits, counters, traps)
        self._used = used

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
        return super()._pages_left(entry, host) - self._used.pages[account]

    def _bytes_before(self, account: str) -> int:
        return self._used.sizes[account]
