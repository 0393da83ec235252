"""After a crash: bring a dead worker's files into line with its last commit, and free its domains."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import IO

from archiver.collection.layout import Collection, parse_warc_name
from archiver.collection.writing.recovery import CommittedLength, recover
from archiver.crawls.folder import FRONTIER, WORKER_LOCK, Crawl, worker_locks
from archiver.crawls.log import CrawlLog
from archiver.files import claim, try_lock
from archiver.frontier.store import Batch, Store
from archiver.frontier.stores.sqlite import SqliteStore
from archiver.runtime.worker.journal import NOTE_PREFIX, Checkpoint


def worker_lock_path(crawl: Crawl, worker: str) -> Path:
    return crawl.folder / (worker + WORKER_LOCK)


def lock_worker(crawl: Crawl, worker: str) -> IO[bytes]:
    """The file gets its name only once it is locked, or another worker might take this one for dead."""
    draft = crawl.folder / f".{worker}.draft"
    lock = try_lock(draft)
    assert lock
    draft.rename(worker_lock_path(crawl, worker))
    return lock


def committed_lengths(collection: Collection) -> CommittedLength:
    """Only a SQLite frontier can say: Redis may have rolled back, and may not be there at all."""

    def committed_length(warc: str) -> int | None:
        name = parse_warc_name(warc)
        if not name or not (path := collection.crawl_dir(name.crawl) / FRONTIER).exists():
            return None
        return asyncio.run(_committed_length(path, name.worker, warc))

    return committed_length


async def recover_workers(crawl: Crawl, store: Store, log: CrawlLog, say: Callable[[str], None]) -> None:
    """Each step can be cut short and done again."""
    for path in worker_locks(crawl.folder):
        if lock := claim(path):
            with lock:
                say("Recovering from a run that was cut short; a large open WARC takes a few minutes.")
                if checkpoint := await _checkpoint(store, path.stem):
                    log.restore(checkpoint.log, checkpoint.log_size)
                    log.sync()
                    await store.commit(
                        Batch(values={NOTE_PREFIX + path.stem: Checkpoint(checkpoint.warcs).encode()})
                    )
                await store.dismiss([path.stem])
                path.unlink(missing_ok=True)
    for line in await asyncio.to_thread(
        recover, crawl.collection, committed_lengths(crawl.collection), crawl.name
    ):
        say(line)


async def _committed_length(frontier: Path, worker: str, warc: str) -> int | None:
    store = SqliteStore(frontier)
    try:
        checkpoint = await _checkpoint(store, worker)
    finally:
        await store.close()
    return checkpoint.warcs.get(warc, 0) if checkpoint else None


async def _checkpoint(store: Store, worker: str) -> Checkpoint | None:
    note = await store.value(NOTE_PREFIX + worker)
    return Checkpoint.decode(note) if note else None
