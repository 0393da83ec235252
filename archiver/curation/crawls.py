"""Picking one of a collection's crawls, and looking into its store."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from archiver.collection.crawl_files import (
    FRONTIER,
    STATE,
    crawls_of,
    is_running,
    patched_by,
    state_of,
)
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.frontier.store import Store
from archiver.frontier.stores.sqlite import SqliteStore


def pick_crawl(collection: Collection, name: str | None) -> Path:
    """The named crawl, or else the latest that is running, or else the latest but for finished patches."""
    if name and ((folder := collection.crawl_dir(name)) / STATE).exists():
        return folder
    if not (folders := crawls_of(collection)):
        raise ArchiverError(f"{collection.root} has no crawl yet: start one with `archiver crawl`")
    if name:
        latest = ", ".join(folder.name for folder in folders[-5:])
        raise ArchiverError(f"{collection.root} has no crawl {name}: its latest are {latest}")
    folders = [one for one in folders if not (patched_by(one) and state_of(one)["finished"])] or folders
    return next(filter(is_running, reversed(folders)), folders[-1])


async def connect(spider: str, crawl: str, redis_url: str | None) -> Store:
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
    job = state_of(folder).get("job", {})
    if job.get("store") == "redis":
        return await connect(job["spider"], folder.name, redis_url)
    if not (folder / FRONTIER).exists():
        raise ArchiverError(f"the crawl {folder.name} has no frontier here: it was merged, or has not begun")
    return SqliteStore(folder / FRONTIER, is_read_only=not writes)


@asynccontextmanager
async def open_store(folder: Path, redis_url: str | None = None) -> AsyncIterator[Store]:
    """The crawl's store for reading. Raises ArchiverError if it is gone or out of reach."""
    store = await reach_store(folder, redis_url)
    try:
        yield store
    finally:
        await store.close()
