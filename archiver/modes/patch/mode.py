"""How a patch runs: it queues what is missing, and ends when its frontier is empty."""

import asyncio
from collections.abc import Callable
from contextlib import closing

from archiver.collection.indexes.captures import Visit
from archiver.collection.statuses import is_error
from archiver.crawls import seeding
from archiver.crawls.folder import Crawl
from archiver.crawls.gaps.results import UrlResults
from archiver.crawls.gaps.states import NEVER_REACHED
from archiver.crawls.gaps.unreached import add_unreached
from archiver.crawls.outcomes.seeds import recount_summary
from archiver.crawls.recorded import RecordedCrawl
from archiver.crawls.report import announce_report
from archiver.crawls.seeding import SeedFile
from archiver.frontier.counters import Counters
from archiver.frontier.entry import Entry
from archiver.frontier.store import Batch, Store
from archiver.items import Capture, Rendered
from archiver.modes.patch.rules import PatchRules, QuotaUse
from archiver.modes.patch.selection import PatchSelection
from archiver.policies.rules import CrawlRules
from archiver.policies.scope import Scope
from archiver.policies.traps import Traps
from archiver.runtime.setup.mode import Mode
from archiver.runtime.setup.options import Options
from archiver.web.http.credentials import WITHHELD
from archiver.web.rendering import PageRequest

POLL_INTERVAL = 0.1


class PatchMode(Mode):
    def __init__(
        self, selection: PatchSelection, options: Options, scope: Scope, seeds: SeedFile | None
    ) -> None:
        super().__init__(options, scope, seeds)
        self._selection, self._used = selection, QuotaUse(selection.results)

    def open(self, crawl: Crawl, store: Store, say: Callable[[str], None]) -> None:
        self._store, self._say, harvest = store, say, self._selection.harvest
        crawl.update(patches=harvest.name)
        for name, value in harvest.record.run["headers"].items():
            if value == WITHHELD and name not in self.options.headers:
                say(f"The harvest's record withheld the header {name}: give it in DEFAULT_REQUEST_HEADERS.")

    async def prepare(self) -> None:
        """A lead that is sent again on a resume does no harm."""
        await seeding.send_messages(self._store, self._selection.leads())

    async def feed(self) -> None:
        while (await self._store.commit(Batch())).has_work:
            await asyncio.sleep(POLL_INTERVAL)

    async def conclude(self, is_finished: bool) -> None:
        self._selection.results.close()
        before = self._selection.harvest
        harvest = RecordedCrawl(before.collection, before.folder)  # now with this patch
        with closing(UrlResults(harvest)) as results:
            add_unreached(results, self.scope)
            left = (
                (result.url, result.seed) for result in results.missing() if result.reason == NEVER_REACHED
            )
            recount_summary(harvest.folder, left)
        self._say(f"The verdicts of {harvest.name} now count this patch. {announce_report(harvest.folder)}")

    def make_rules(self, counters: Counters, traps: Traps | None) -> CrawlRules:
        return PatchRules(self._used, self.scope, self.options.limits, counters, traps)

    def select_leads(self, capture: Capture | Rendered) -> None:
        capture.leads = [lead for lead in capture.leads if self._selection.follow(capture.entry, lead)]

    def serves(self, request: PageRequest, visit: Visit, page: Entry) -> bool:
        return not is_error(visit.status)
