"""Where a kind of crawl departs from following links from a seed list. The kinds are in archiver/modes."""

import asyncio
from collections.abc import Callable
from typing import Protocol

from archiver.collection.indexes.captures import Visit
from archiver.crawls.folder import Crawl
from archiver.crawls.seeding import SeedFile
from archiver.frontier.counters import Counters
from archiver.frontier.entry import Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.store import Store
from archiver.items import Capture, Rendered
from archiver.policies.policy import Policy
from archiver.policies.rules import CrawlRules
from archiver.policies.scope import Scope
from archiver.policies.traps import Traps
from archiver.runtime.setup.options import Options
from archiver.web.rendering import PageRequest


class WorkerView(Protocol):
    """What a mode may use of its process's worker. Keep no answer: a lost lease brings a new worker."""

    def frontier(self) -> Frontier: ...

    def rules(self) -> CrawlRules: ...

    def id(self) -> str: ...

    def last_commit(self) -> float:
        """When the latest began. Between two commits, the worker takes in what others have sent it."""

    def has_work(self) -> bool: ...

    def settled(self) -> asyncio.Event:
        """Set when the frontier has taken in what was sent until now."""


class Mode:
    """As it stands, this is a plain crawl. A subclass overrides the steps that it needs.

    Every process makes its own. With several, the coordinator's steps and the worker's run in different
    processes, and share only the store and the collection.
    """

    policy: Policy | None = None  # in place of the order that is named
    worker: WorkerView

    def __init__(self, options: Options, scope: Scope, seeds: SeedFile | None) -> None:
        """Nothing has been written yet, so this is the place to refuse."""
        self.options, self.scope, self.seeds = options, scope, seeds

    # In the coordinator

    def open(self, crawl: Crawl, store: Store, say: Callable[[str], None]) -> None:
        """The crawl's folder is locked and as the last run left it. The store is not open yet."""

    async def prepare(self) -> None:
        """The store is open, and no worker has started."""

    async def feed(self) -> None:
        """Send leads to the store. If the plan `picks_urls`, the crawl is finished when this returns."""

    def remark(self) -> str:
        """For the progress line."""
        return ""

    async def conclude(self, is_finished: bool) -> None:
        """After the workers have stopped, and only if `prepare` succeeded."""

    # In each worker

    def make_rules(self, counters: Counters, traps: Traps | None) -> CrawlRules:
        return CrawlRules(self.scope, self.options.limits, counters, traps)

    def enter(self, crawl: Crawl, number: int, say: Callable[[str], None]) -> None:
        """`number` counts the workers on this machine, from 0. The store is not open yet."""

    def attach(self, worker: WorkerView) -> None:
        """Before the worker starts."""
        self.worker = worker

    async def work(self) -> None:
        """Once the worker has started. The crawl does not finish before this returns."""

    async def pace(self, entry: Entry) -> None:
        """Its response is not read before this returns."""

    def select_leads(self, capture: Capture | Rendered) -> None:
        """Change a capture's leads before the scope sees them."""

    def process_capture(self, capture: Capture) -> None:
        """After the scope, the traps and the order, and before the capture is written."""

    def process_rendering(self, rendered: Rendered) -> None:
        """The same, for what a page showed in a browser."""

    def serves(self, request: PageRequest, visit: Visit, page: Entry) -> bool:
        """Whether this capture of an earlier crawl answers a rendered page's request, and spares a fetch."""
        return False

    def close(self, is_sound: bool) -> None:
        """After the last commit. Without `is_sound`, what is in memory may be half changed."""
