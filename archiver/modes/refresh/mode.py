"""A refresh: the coordinator queues what is due, and the workers set aside the new pages that they find."""

from collections.abc import Callable

from archiver.collection.indexes.captures import Visit
from archiver.collection.layout import Collection
from archiver.collection.statuses import is_error
from archiver.crawls.folder import Crawl
from archiver.crawls.seeding import SeedFile
from archiver.frontier.counters import Counters
from archiver.frontier.entry import Entry
from archiver.frontier.store import Store
from archiver.items import Capture, Rendered
from archiver.modes.refresh.feeder import Feeder
from archiver.modes.refresh.leads import LeadSorter
from archiver.modes.refresh.rules import BatchRules, SteadyRules
from archiver.policies.held import HeldScope
from archiver.policies.recall import Recall
from archiver.policies.rules import CrawlRules
from archiver.policies.scope import Scope
from archiver.policies.traps import Traps
from archiver.refresh.agenda import RefreshTerms
from archiver.refresh.lists import Inherited
from archiver.runtime.setup.mode import Mode, WorkerView
from archiver.runtime.setup.options import Options
from archiver.web.link import RESOURCE
from archiver.web.rendering import NAVIGATION, PageRequest


class RefreshMode(Mode):
    def __init__(
        self,
        collection: Collection,
        terms: RefreshTerms,
        is_inplace: bool,
        secrets: set[str],
        inherited: Inherited,
        options: Options,
        scope: Scope,
        seeds: SeedFile | None,
    ) -> None:
        """`secrets` names the headers that the harvests sent, and whose values were not kept."""
        super().__init__(options, scope, seeds)
        self._collection, self._terms = collection, terms
        self._is_inplace, self._secrets, self._inherited = is_inplace, secrets, inherited
        scope.reach.recall = Recall(collection, scope.index)

    def open(self, crawl: Crawl, store: Store, say: Callable[[str], None]) -> None:
        for name in sorted(self._secrets - self.options.headers.keys()):
            say(f"The harvest sent the header {name}. To send it again, give it in DEFAULT_REQUEST_HEADERS.")
        if isinstance(self.scope, HeldScope):
            say("The imported URLs are revisited. To follow links to new pages too, give -a seeds=FILE.")
        self._feeder = Feeder(crawl, self._terms, self._is_inplace, self.scope, self.options, store, say)

    async def prepare(self) -> None:
        await self._feeder.prepare(self.seeds, self._inherited)

    async def feed(self) -> None:
        await self._feeder.run()

    def remark(self) -> str:
        return self._feeder.remark

    async def conclude(self, is_finished: bool) -> None:
        await self._feeder.conclude(is_finished)

    def make_rules(self, counters: Counters, traps: Traps | None) -> CrawlRules:
        rules = SteadyRules if self._terms.is_steady else BatchRules
        return rules(self.scope, self.options.limits, counters, traps)

    def attach(self, worker: WorkerView) -> None:
        self._sorter = LeadSorter(self._collection, self.options, self.scope, worker)

    def process_capture(self, capture: Capture) -> None:
        self._sorter.sort(capture)

    def process_rendering(self, rendered: Rendered) -> None:
        self._sorter.sort(rendered)

    def serves(self, request: PageRequest, visit: Visit, page: Entry) -> bool:
        """An application changes in its data, so that is fetched again with its page."""
        return request.kind not in (RESOURCE, NAVIGATION) and not is_error(visit.status)

    def close(self, is_sound: bool) -> None:
        self._sorter.close()
