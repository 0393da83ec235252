"""A crawl's rules for one URL: its scope, then traps, then depth, then quotas."""

from collections.abc import Collection

from archiver.frontier import keys, reasons
from archiver.frontier.counters import Counters
from archiver.frontier.entry import EMBED, PAGE, ROBOTS, Entry
from archiver.frontier.host import Host
from archiver.frontier.recorder import BYTES_LEFT_OUT
from archiver.frontier.rules import NO_DOUBT, Doubt
from archiver.frontier.unqueued import UNQUEUED, lead_in, line_of
from archiver.policies import scripted
from archiver.policies.guesses import is_spent
from archiver.policies.limits import Limits, amend
from archiver.policies.scope import Scope
from archiver.policies.traps import Traps
from archiver.seeds import Seed
from archiver.web.urls import host_of, target_of
from archiver.web.urls.domains import domain_of


class CrawlRules:
    def __init__(self, scope: Scope, limits: Limits, counters: Counters, traps: Traps | None = None) -> None:
        self._scope, self._limits, self._counters, self._traps = scope, limits, counters, traps
        self._seeds = scope.index.seeds

    def judge(self, entry: Entry, host: Host) -> str:
        is_in, rule = self._scope.decide(entry)
        if not is_in:
            return rule
        if entry.role == ROBOTS:
            return ""
        if self._traps and (reason := self._traps.judge(entry)):
            return reason
        if entry.extra and keys.SCRIPTED in entry.extra:
            if reason := scripted.refusal(entry, host):
                return reason
        elif is_spent(entry, host):
            return f"{reasons.QUOTA}:guesses"
        limit = self._depth_limit(entry)
        if limit is not None and entry.depth > limit and entry.role != EMBED:
            return f"{reasons.DEPTH}:{limit}"
        if entry.role != EMBED and self._pages_left(entry, host) <= 0:
            return f"{reasons.QUOTA}:max_pages"
        return f"{reasons.QUOTA}:max_bytes" if self._is_out_of_bytes(entry, host) else ""

    def doubt(self, entry: Entry, host: Host) -> Doubt:
        return self._traps.doubt(entry, host) if self._traps else NO_DOUBT

    def may_overrun(self, entry: Entry, host: Host, fetching: Collection[Host]) -> bool:
        if entry.role != PAGE or (left := self._pages_left(entry, host)) > len(fetching):
            return False
        seed, _ = self._terms(entry.seed, entry.host)
        by_seed = seed is not None and seed.max_pages is not None
        rivals = (
            other.taken.seed == entry.seed if by_seed else other.domain is host.domain
            for other in fetching
            if other.taken and other.taken.role == PAGE
        )
        return sum(rivals) >= left

    def obeys_robots(self, entry: Entry) -> bool:
        seed = self._seeds.get(entry.seed)
        if seed and seed.robots and domain_of(host_of(seed.url)) == domain_of(entry.host):
            return seed.robots == "obey"
        return self._limits.obeys_robots

    def keeps_links(self, entry: Entry) -> bool:
        seed, limits = self._terms(entry.seed, entry.host)
        if seed and seed.max_depth is not None:
            return True
        return limits.depth is not None and limits.is_depth_exact

    def has_account(self, seed: str) -> bool:
        return seed in self._seeds

    def unqueued_seed(self, url: str) -> Entry | None:
        seed = self._seeds.get(url)
        return lead_in(line_of(url, seed.bare)) if seed and self._counters.get(UNQUEUED) else None

    def is_capped(self, seed_url: str) -> bool:
        seed, limits = self._terms(seed_url, host_of(seed_url) if self._scope.quotas and seed_url else "")
        own = (seed.max_depth, seed.max_pages, seed.max_bytes) if seed else ()
        return any(cap is not None for cap in (limits.depth, limits.domain_pages, limits.domain_bytes, *own))

    def _terms(self, seed_url: str, host: str) -> tuple[Seed | None, Limits]:
        seed, quotas = self._seeds.get(seed_url), self._scope.quotas
        return amend(quotas, seed, host, self._limits) if quotas else (seed, self._limits)

    def _depth_limit(self, entry: Entry) -> int | None:
        seed, limits = self._terms(entry.seed, entry.host)
        return seed.max_depth if seed and seed.max_depth is not None else limits.depth

    def _pages_left(self, entry: Entry, host: Host) -> float:
        seed, limits = self._terms(entry.seed, entry.host)
        if seed and seed.max_pages is not None:
            left = seed.max_pages - self._counters.get("pages", seed.url)
            return 1 if left <= 0 and entry.is_seed else left
        limit = limits.domain_pages
        left = float("inf") if limit is None else limit - host.domain.counts.get("pages", 0)
        return 1 if left <= 0 and _is_home_seed(entry, host) else left

    def _is_out_of_bytes(self, entry: Entry, host: Host) -> bool:
        seed, limits = self._terms(entry.seed, entry.host)
        if seed and seed.max_bytes is not None:
            used = self._counters.get("bytes", seed.url) + self._counters.get(BYTES_LEFT_OUT, seed.url)
            return used + self._bytes_before(seed.url) >= seed.max_bytes and not entry.is_seed
        if (limit := limits.domain_bytes) is None:
            return False
        used = host.domain.counts.get("bytes", 0) + host.domain.counts.get(BYTES_LEFT_OUT, 0)
        if used + self._bytes_before(host.domain.name) < limit or _is_home_seed(entry, host):
            return False
        # A shared image or script host is not cut off for the sites that embed from it.
        return entry.role != EMBED or domain_of(host_of(entry.via)) == host.domain.name

    def _bytes_before(self, account: str) -> int:
        """What a seed or a domain had used of its quota when this crawl began."""
        return 0


def _is_home_seed(entry: Entry, host: Host) -> bool:
    """No quota keeps it out: links may have used that up while the seed waited in a long list."""
    if not (entry.is_seed and entry.seed):
        return False
    return target_of(entry.seed) == "/" and host_of(entry.seed).removeprefix("www.") == host.domain.name
