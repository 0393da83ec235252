"""What is in a focused crawl."""

from collections.abc import Collection

from archiver.frontier import keys, reasons
from archiver.frontier.counters import Counters
from archiver.frontier.entry import PAGE, SITEMAP, Entry
from archiver.frontier.host import Host
from archiver.modes.focused.evaluator import PageEvaluator
from archiver.modes.focused.order import linked_as
from archiver.modes.focused.quota import LEFT_OUT, Claims, quotas_of
from archiver.policies.limits import Limits
from archiver.policies.rules import CrawlRules
from archiver.policies.scope import Decision, Scope
from archiver.policies.traps import Traps
from archiver.seeds import Seed


class OpenScope(Scope):
    """Any host, unless the seed that a page descends from has a scope."""

    is_selective = False
    _open_seed = ""  # the first without a scope

    def add(self, seed: Seed) -> None:
        self.index.add(seed, seed.scope or "page")
        if not (seed.scope or self._open_seed):
            self._open_seed = seed.url

    def decide(self, entry: Entry) -> Decision:
        if entry.role == SITEMAP:  # it lists a whole site, and says nothing of any page's topic
            return False, f"{reasons.SCOPE}:sitemap"
        return super().decide(entry)

    def cover(self, entry: Entry) -> str | None:
        seeds = self.index.seeds
        if not entry.seed and entry.path.endswith("L"):
            # What an example or a scout leads to must not escape the seeds' scopes and limits.
            entry.seed = self.index.find(entry.url, entry.host) or self._open_seed or next(iter(seeds), "")
        seed = seeds.get(entry.seed)
        return super().cover(entry) if seed and seed.scope else "focus"


class FocusRules(CrawlRules):
    def __init__(
        self, evaluator: PageEvaluator, scope: Scope, limits: Limits, counters: Counters, traps: Traps | None
    ) -> None:
        super().__init__(scope, limits, counters, traps)
        self._evaluator = evaluator
        self.claims: Claims | None = None  # if there may be other workers

    def judge(self, entry: Entry, host: Host) -> str:
        reason = super().judge(entry, host)
        if reason and entry.has(keys.TRAIL):
            self._evaluator.forget(linked_as(entry))
        return reason or (entry.get(keys.UNFOLLOWED, "") if self._evaluator.is_open and entry.path else "")

    def may_overrun(self, entry: Entry, host: Host, fetching: Collection[Host]) -> bool:
        """Ordinary pages also wait until the examples have been studied."""
        if not self._evaluator.is_open and entry.role == PAGE and not self._evaluator.examples.needs(entry):
            return True
        if super().may_overrun(entry, host, fetching):
            return True
        seed, _ = self._terms(entry.seed, entry.host)
        if not seed or (seed.max_pages is None and seed.max_bytes is None):
            return False
        counts = self._counters.totals(seed.url)
        # Only the seed itself gets here past a quota that is used up, and it is fetched all the same.
        quotas = [quota for quota in quotas_of(entry, seed, counts) if quota.room(counts) > 0]
        if self.claims:
            return not self.claims.take(quotas)
        return any(quota.under_way(fetching) >= quota.room(counts) for quota in quotas)

    def _pages_left(self, entry: Entry, host: Host) -> float:
        """A page that is left out of the WARC has cost its site a fetch all the same."""
        seed, _ = self._terms(entry.seed, entry.host)
        if seed and seed.max_pages is not None:
            return super()._pages_left(entry, host) - self._counters.get(LEFT_OUT, seed.url)
        return super()._pages_left(entry, host) - host.domain.counts.get(LEFT_OUT, 0)
