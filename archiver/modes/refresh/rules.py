"""A crawl's rules, as they apply to pages that the collection has and to those that would join them."""

import math
from collections import Counter
from collections.abc import Iterable
from copy import copy
from typing import cast

from archiver.frontier import keys, reasons
from archiver.frontier.entry import EMBED, PAGE, SITEMAP, Entry, Role
from archiver.frontier.host import Host
from archiver.frontier.rules import Doubt
from archiver.policies.leads import depth_of
from archiver.policies.limits import Limits
from archiver.policies.rules import CrawlRules
from archiver.policies.scope import Scope
from archiver.policies.traps.shapes import without_cache_buster
from archiver.refresh.history import KnownPage
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

UNPAID = "refresh/unpaid"  # counts the embeds and redirects that workers fetched unasked


class BatchRules(CrawlRules):
    """A page that was let in once is only held to the scope. Page quotas are left to `Sizes`."""

    def judge(self, entry: Entry, host: Host) -> str:
        if not entry.get(keys.KNOWN):
            return super().judge(entry, host)
        is_in, rule = self._scope.decide(entry)
        return "" if is_in else rule

    def doubt(self, entry: Entry, host: Host) -> Doubt:
        """A new page is judged as in a harvest, though it is asked for `again`."""
        if entry.get(keys.AGAIN) and entry.get(keys.PAID) and not entry.get(keys.KNOWN):
            entry = copy(entry)
            entry.set(keys.AGAIN, False)
        return super().doubt(entry, host)

    def keeps_links(self, entry: Entry) -> bool:
        return False

    def _pages_left(self, entry: Entry, host: Host) -> float:
        return math.inf


class SteadyRules(BatchRules):
    def _is_out_of_bytes(self, entry: Entry, host: Host) -> bool:
        return False  # a crawl without an end would reach any quota


class Sizes:
    """A quota of pages bounds what is live in the collection, not how often that is fetched."""

    def __init__(self, scope: Scope, limits: Limits, live: Iterable[Entry]) -> None:
        self._seeds, self._domain_pages = scope.index.seeds, limits.domain_pages
        self._counts = Counter(self._quota(entry)[0] for entry in live if entry.role == PAGE)

    def admit(self, lead: Entry) -> str:
        """Count a new page, or say why there is no room for it."""
        if lead.role == PAGE:
            account, limit = self._quota(lead)
            if limit is not None and self._counts[account] >= limit:
                return f"{reasons.QUOTA}:max_pages"
            self._counts[account] += 1
        return ""

    def _quota(self, entry: Entry) -> tuple[str, int | None]:
        seed = self._seeds.get(entry.seed)
        if seed and seed.max_pages is not None:
            return seed.url, seed.max_pages
        return domain_of(entry.host), self._domain_pages


def lead_for(page: KnownPage) -> Entry:
    role = cast(Role, page.role or PAGE)
    path, extra = page.hop_path, {keys.AGAIN: True, keys.PAID: True, keys.KNOWN: True}
    if page.is_file and role == PAGE:
        extra[keys.FILE] = True
    return Entry(page.url, host_of(page.url), role, path, "", page.seed, depth_of(path, role), extra=extra)


def is_wanted(scope: Scope, page: KnownPage) -> bool:
    """What is only in scope for another page's sake goes with its seed."""
    lead = lead_for(page)
    if lead.role == EMBED and without_cache_buster(lead.url) != lead.url:
        return False  # it has a cache buster, so its page will link to its successor
    is_in, rule = scope.decide(lead)
    if is_in and rule in (EMBED, SITEMAP, "redirect"):
        own = page.seed or page.url  # what was imported has no seed, and has to be in scope itself
        return bool(scope.cover(Entry(own, host_of(own), extra={keys.KNOWN: True})))
    return is_in
