"""In a refresh, a link is no reason to fetch a page now.

A URL that the collection has waits until it is due, and a new page waits for the budget. Only what completes
the page in hand goes at once, and is charged afterwards.
"""

import time
from functools import cache, cached_property

from archiver.collection.indexes.catalog import Visit
from archiver.collection.layout import Collection, is_imported
from archiver.frontier import keys, reasons
from archiver.frontier.entry import EMBED, ROBOTS, SITEMAP, Entry
from archiver.items import Capture, Rendered
from archiver.modes.refresh.rules import UNPAID
from archiver.policies.scope import Scope
from archiver.refresh.elsewhere import WholeCatalog
from archiver.refresh.finds import Finds
from archiver.refresh.misses import earlier_cut
from archiver.refresh.state import RefreshState
from archiver.refresh.versions import MISSING
from archiver.runtime.setup.mode import WorkerView
from archiver.runtime.setup.options import Options
from archiver.seeds import Exclusions
from archiver.web.extract import extract_links
from archiver.web.robots import is_allowed
from archiver.web.urls import origin_of


class LeadSorter:
    def __init__(self, collection: Collection, options: Options, scope: Scope, worker: WorkerView) -> None:
        self._catalog, self._refresh_state = WholeCatalog(collection), RefreshState(collection)
        self._cuts_traps = bool(options.trap_patience)
        self._options, self._scope, self._worker = options, scope, worker

    @cached_property
    def _not_traps(self) -> Exclusions:
        """Not at the start, when the seeds may still be on another machine."""
        return Exclusions([*self._options.not_traps, *self._scope.index.not_traps])

    def sort(self, capture: Capture | Rendered) -> None:
        """Leave in the capture the leads that go at once, and store the new pages for later."""
        page = capture.entry
        if isinstance(capture, Capture) and page.role != ROBOTS and not page.get(keys.PAID):
            self._worker.frontier().counters.add(UNPAID)
        earlier_links = cache(lambda: self._earlier_links(page))
        is_same = cache(lambda: isinstance(capture, Capture) and self._is_same(capture))
        at_once, finds = [], []
        for lead in (*capture.leads, *capture.finished):
            if lead.get(keys.AGAIN) or lead.reason:
                at_once.append(lead)
            elif lead.get(keys.COOKIE):  # a gate has to be passed on every visit
                lead.set(keys.AGAIN, lead.url not in lead.get(keys.CHAIN, ()))
                at_once.append(lead)
            elif (latest := self._catalog.latest(lead.url)) and not self._is_never_due(lead, latest):
                is_link = page.role != ROBOTS and not lead.is_guess
                if latest.status in MISSING and is_link and not (is_same() or lead.url in earlier_links()):
                    finds.append(lead)
            elif lead.role == EMBED or lead.path.endswith("R"):
                at_once.append(lead)
            else:
                lead.reason = self._refusal(lead, page) or self._standing_cut(lead, capture)
                (at_once if lead.reason else finds).append(lead)
        capture.leads = at_once
        Finds(self._refresh_state).offer(finds, time.time())

    def _is_never_due(self, lead: Entry, latest: Visit) -> bool:
        """An imported embed has no seed, so outside the scope only its page can ask for it."""
        known = Entry(lead.url, lead.host, extra={keys.KNOWN: True})
        return lead.role == EMBED and is_imported(latest.warc) and not self._scope.cover(known)

    def close(self) -> None:
        self._catalog.close()
        self._refresh_state.close()

    def _refusal(self, lead: Entry, page: Entry) -> str:
        """What would never be fetched must not take a turn."""
        rules, host = self._worker.rules(), self._worker.frontier().host(page)
        robots = host.robots.get(origin_of(lead.url))
        if robots and robots.rules and not is_allowed(robots.rules, lead.url) and rules.obeys_robots(lead):
            return reasons.DISALLOWED
        return rules.judge(lead, host)

    def _standing_cut(self, lead: Entry, capture: Capture | Rendered) -> str:
        """An endless calendar stays cut where it was, until a page with something new links on."""
        if not self._cuts_traps or self._not_traps.match(lead.url):
            return ""
        if not (reason := earlier_cut(lead.url, self._refresh_state)) or lead.get(keys.MAPPED):
            return ""
        if isinstance(capture, Rendered):
            return reason if lead.get(keys.DOUBTFUL) or not capture.is_news else ""
        return reason if self._is_same(capture) or lead.has(keys.DOUBTFUL) else ""

    def _is_same(self, capture: Capture) -> bool:
        latest = self._catalog.latest(capture.entry.url)
        return bool(capture.unchanged or (latest and latest.digest == capture.exchange.payload_digest))

    def _earlier_links(self, page: Entry) -> set[str]:
        """Those of this machine's capture before this one, which the catalog does not have yet."""
        latest, is_sitemap = self._catalog.latest_here(page.url), page.role == SITEMAP
        if not latest or not (read := self._catalog.read(latest, always=is_sitemap)):
            return set()
        found = extract_links(
            page.url, *read, sitemap=is_sitemap, stylesheet=page.get(keys.STYLESHEET, False)
        )
        return {link.url for link in found.links}
