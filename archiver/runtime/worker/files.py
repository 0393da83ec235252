"""The files that one worker writes, and what each step of a commit does to them."""

import asyncio
from importlib import import_module
from pathlib import Path
from typing import IO

from archiver.collection.indexes.baseline import Baseline, load_baseline
from archiver.collection.indexes.catalog import Catalog
from archiver.collection.indexes.originals import Originals
from archiver.collection.renderings.held import Held
from archiver.collection.writing.writer import ArchiveWriter
from archiver.crawls.folder import Crawl
from archiver.crawls.log import CrawlLog
from archiver.runtime.worker.journal import Checkpoint
from archiver.runtime.worker.recovery import lock_worker


class WorkerFiles:
    def __init__(self, crawl: Crawl, worker: str, warcinfo: dict[str, str], warc_size: int) -> None:
        import_module("pyarrow.parquet")  # or the first link records would hold up the fetches under way
        self._crawl, self._worker = crawl, worker
        self.archive = ArchiveWriter(crawl.collection, crawl.name, worker, warcinfo, warc_size)
        self.writing = asyncio.Lock()  # a large record is written in a thread
        self.log = CrawlLog(crawl.log_path)
        self._catalog = Catalog(crawl.collection)
        self.originals = Originals(crawl.collection, self._catalog, None)
        self.held = Held(crawl.collection, self._catalog, self.archive)
        self._lock: IO[bytes] | None = None

    async def load_originals(self, indexes: list[Path], is_first: bool) -> None:
        """The first worker on a machine brings the catalog up to date for all."""
        if is_first:
            await asyncio.to_thread(self._catalog.catch_up)
        baseline = None
        if indexes:
            database = self._crawl.folder / "baseline.sqlite"
            await asyncio.to_thread(load_baseline, indexes, database)
            baseline = self.held.baseline = Baseline(database)
        self.originals = Originals(self._crawl.collection, self._catalog, baseline)

    def lock(self) -> None:
        """Shows that the worker lives, so that no other recovers its files."""
        self._lock = lock_worker(self._crawl, self._worker)

    def sync(self) -> None:
        """Before a commit."""
        self.archive.sync()
        self.log.sync()  # this commit replaces the checkpoint that holds the log's last lines

    def publish(self, checkpoint: Checkpoint) -> None:
        """After a commit."""
        self.log.append(checkpoint.log)
        if visits := self.archive.take_visits(checkpoint.warcs):
            self._catalog.add(visits, {visit.warc: checkpoint.warcs[visit.warc] for visit in visits})
        self.archive.seal(checkpoint.warcs)

    def seal(self, last: Checkpoint) -> None:
        self.log.sync()
        self.archive.close(last.warcs)

    def release(self) -> None:
        """Let go of all files. Whatever has not been sealed is left to recovery."""
        self.archive.abandon()
        self.log.close()
        self.originals.close()
        self._catalog.close()
        if self._lock:
            self._lock.close()
