"""Reaching a crawl's store, in SQLite or Redis, from outside the run."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from archiver.collection.layout import Collection, check_crawl_name
from archiver.crawls.control import NOTE_PREFIX, Steering, commands_in, read_commands
from archiver.crawls.folder import FRONTIER, is_imported_crawl, job_of, pick_crawl, state_of, worker_locks
from archiver.errors import ArchiverError
from archiver.files import is_locked
from archiver.frontier.store import Store
from archiver.frontier.stores.sqlite import SqliteStore


@dataclass(frozen=True)
class OpenCrawl:
    """A crawl's folder, its store, or both."""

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
            return Steering(commands_in(await self.store.values(NOTE_PREFIX)))
        return Steering(read_commands(self.folder) if self.folder else ())

    async def workers(self) -> list[str]:
        """Those that live. A lock on this machine tells sooner than a lease that runs out."""
        here = {path.stem: is_locked(path) for path in worker_locks(self.folder)} if self.folder else {}
        is_shared = self.state.get("job", {}).get("store") == "redis"
        leased = await self.store.live_workers() if self.store and is_shared else []
        return sorted(name for name, lives in (dict.fromkeys(leased, True) | here).items() if lives)


@asynccontextmanager
async def open_crawl(
    collection: Path, crawl: str | None, redis: str | None, *, writes: bool = False
) -> AsyncIterator[OpenCrawl]:
    """Without such a collection, its last part names the spider of a crawl on Redis."""
    if crawl and not collection.exists() and (redis or os.environ.get("REDIS_URL")):
        check_crawl_name(crawl)
        job = {"spider": collection.name, "store": "redis"}
        target = OpenCrawl(crawl, None, {"job": job}, await _connect(collection.name, crawl, redis))
    else:
        folder = pick_crawl(Collection.open(collection), crawl)
        if writes and not os.access(folder, os.W_OK):
            raise ArchiverError(f"cannot write in {folder}: give the command as the user who runs the crawl")
        try:
            store, obstacle = await reach_store(folder, redis, writes=writes), ""
        except ArchiverError as error:
            store, obstacle = None, str(error)
        target = OpenCrawl(folder.name, folder, state_of(folder), store, obstacle)
    try:
        yield target
    finally:
        if target.store:
            await target.store.close()


async def _connect(spider: str, crawl: str, redis_url: str | None) -> Store:
    """A crawl on Redis, at this URL or else at REDIS_URL."""
    if not (url := redis_url or os.environ.get("REDIS_URL")):
        raise ArchiverError(f"the crawl {crawl} is kept in Redis: set REDIS_URL to the server's address")
    from archiver.frontier.stores.redis_url import store_at

    store = store_at(url, f"{spider}:{crawl}")
    try:
        if not await store.exists():
            raise ArchiverError(f"Redis at {store.address} has no crawl {crawl} of the spider {spider}")
    except ArchiverError:
        await store.close()
        raise
    return store


async def reach_store(folder: Path, redis_url: str | None = None, *, writes: bool = False) -> Store:
    """The crawl's store, for the caller to close. Raises ArchiverError with why there is none."""
    job = job_of(folder)
    if job.get("store") == "redis":
        return await _connect(job["spider"], folder.name, redis_url)
    if is_imported_crawl(folder):
        raise ArchiverError(f"{folder.name} was imported, so there is no crawl to steer")
    if not (folder / FRONTIER).exists():
        raise ArchiverError(f"the crawl {folder.name} has no frontier here: it was merged, or has not begun")
    return SqliteStore(folder / FRONTIER, is_read_only=not writes)


@asynccontextmanager
async def open_store(folder: Path) -> AsyncIterator[Store]:
    """The crawl's store for reading. Raises ArchiverError if it is gone or out of reach."""
    store = await reach_store(folder)
    try:
        yield store
    finally:
        await store.close()
