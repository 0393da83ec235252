"""Queues the best pages of an earlier crawl before the workers start."""

from collections.abc import Callable
from pathlib import Path

from archiver.collection.warc.fixity import sha256_of
from archiver.crawls.folder import Crawl
from archiver.crawls.seeding import SeedFile, send_messages
from archiver.errors import ArchiverError
from archiver.frontier.store import Batch, Store
from archiver.modes.broad.ranks import ranked_leads
from archiver.policies.scope import Scope
from archiver.runtime.setup.mode import Mode
from archiver.runtime.setup.options import Options
from archiver.runtime.setup.values import need_file

_QUEUED = "ranks/queued"


class RankedStart(Mode):
    def __init__(self, ranks: Path, options: Options, scope: Scope, seeds: SeedFile | None) -> None:
        super().__init__(options, scope, seeds)
        self._ranks = need_file(ranks, "the table of ranks")
        _check_order(options.order or "onepass")
        next(ranked_leads(self._ranks), None)  # refuses a wrong file before anything is written

    def open(self, crawl: Crawl, store: Store, say: Callable[[str], None]) -> None:
        _check_order(crawl.state.get("order", "onepass") or "opic")
        self._store, self._say = store, say

    async def prepare(self) -> None:
        digest = sha256_of(self._ranks)
        if await self._store.value(_QUEUED) != digest:
            self._say(f"Queueing the best pages of {self._ranks}.")
            await send_messages(self._store, ranked_leads(self._ranks))
            await self._store.commit(Batch(values={_QUEUED: digest}))


def _check_order(order: str) -> None:
    if "onepass" not in order:
        raise ArchiverError(f"the argument ranks needs order=onepass, and this crawl has order={order}")
