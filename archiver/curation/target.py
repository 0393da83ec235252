"""The crawl that `status` or `control` is aimed at: its folder, its store, or both."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from archiver.collection.crawl_files import (
    state_of,
    worker_locks,
)
from archiver.collection.layout import Collection, check_crawl_name
from archiver.crawls.control import NOTE_PREFIX, Steering, commands_in, recorded
from archiver.curation.crawls import connect, pick_crawl, reach_store
from archiver.errors import ArchiverError
from archiver.files import is_locked
from archiver.frontier.store import Store


@dataclass(frozen=True)
class Target:
    name: str
    folder: Path | None  # None on a machine without the collection
    state: dict[str, Any]
    store: Store | None
    obstacle: str = ""  # why there is no store

    def need_store(self) -> Store:
        if not self.store:
            raise ArchiverError(self.obstacle)
        return self.store

    async def steering(self) -> Steering:
        if self.store:
            return Steering(commands_in(await self.store.notes(NOTE_PREFIX)))
        return Steering(recorded(self.folder) if self.folder else ())

    async def workers(self) -> list[str]:
        """Those that live. A lock on this machine tells sooner than a lease that runs out."""
        here = {path.stem: is_locked(path) for path in worker_locks(self.folder)} if self.folder else {}
        is_shared = self.state.get("job", {}).get("store") == "redis"
        leased = await self.store.live_workers() if self.store and is_shared else []
        return sorted(name for name, lives in (dict.fromkeys(leased, True) | here).items() if lives)


@asynccontextmanager
async def aim(
    collection: Path, crawl: str | None, redis: str | None, *, writes: bool = False
) -> AsyncIterator[Target]:
    """Without such a collection, its last part names the spider of a crawl on Redis."""
    if crawl and not collection.exists() and (redis or os.environ.get("REDIS_URL")):
        check_crawl_name(crawl)
        job = {"spider": collection.name, "store": "redis"}
        target = Target(crawl, None, {"job": job}, await connect(collection.name, crawl, redis))
    else:
        folder = pick_crawl(Collection.open(collection), crawl)
        if writes and not os.access(folder, os.W_OK):
            raise ArchiverError(f"cannot write in {folder}: give the command as the user who runs the crawl")
        try:
            store, obstacle = await reach_store(folder, redis, writes=writes), ""
        except ArchiverError as error:
            store, obstacle = None, str(error)
        target = Target(folder.name, folder, state_of(folder), store, obstacle)
    try:
        yield target
    finally:
        if target.store:
            await target.store.close()
