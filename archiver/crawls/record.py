"""A crawl's folder: choosing it, locking it, and the record of how it was run."""

import shutil
from collections.abc import Mapping
from datetime import UTC, datetime
from filecmp import cmp
from itertools import count
from pathlib import Path
from typing import IO, Any

from archiver.collection.crawl_files import (
    FORMAT_VERSION,
    FRONTIER,
    LOG,
    MERGED,
    SEED_RULES,
    SETTINGS,
    STATE,
    copy_paths,
    crawls_of,
    runs_of,
    state_of,
)
from archiver.collection.layout import Collection
from archiver.collection.times import utc_now
from archiver.errors import ArchiverError
from archiver.files import replacing, try_lock, write_json


class Crawl:
    def __init__(self, collection: Collection, name: str) -> None:
        self.collection, self.name = collection, name
        self.folder = collection.crawl_dir(name)
        self.frontier_path, self.log_path = self.folder / FRONTIER, self.folder / LOG
        self.state = state_of(self.folder)
        self.is_new = not self.state
        self._lock: IO[bytes] | None = None

    @classmethod
    def acquire(cls, collection: Collection, name: str | None, job: Mapping[str, Any]) -> "Crawl":
        """Lock the named crawl, or else the unfinished one of this job, or else a new one."""
        with collection.locked():  # two commands that start together must not each make a crawl
            crawl = cls(collection, name or _unfinished(collection, job) or _dated(collection, job["spider"]))
            if crawl.state and crawl.state["job"]["spider"] != job["spider"]:
                raise ArchiverError(
                    f"the crawl {crawl.name} belongs to the spider {crawl.state['job']['spider']}"
                )
            if crawl.state and crawl.state["job"]["store"] == MERGED:
                raise ArchiverError(
                    f"the crawl {crawl.name} was merged here: continue it in its workers' collections"
                )
            if crawl.state and crawl.state["job"]["store"] != job["store"]:
                raise ArchiverError(
                    f"the crawl {crawl.name} was started {'without' if job['store'] == 'redis' else 'with'} "
                    "REDIS_URL, and can only go on that way"
                )
            crawl.folder.mkdir(exist_ok=True)
            crawl._lock = try_lock(crawl.folder / "lock", is_shared=job["store"] == "redis")
            if not crawl._lock:
                raise ArchiverError(f"the crawl {crawl.name} is already running in {collection.root}")
            crawl.state = state_of(crawl.folder)
            if crawl.is_new:
                crawl.state["seed_rules"] = SEED_RULES
                crawl.update(format_version=FORMAT_VERSION, job=dict(job), started=utc_now(), finished=False)
        return crawl

    def update(self, **changes: Any) -> None:
        self.state |= changes
        write_json(self.folder / STATE, self.state)

    def keep_copy(self, source: Path, stem: str) -> None:
        """Keep an input file as it was used. A later version gets a number, and the earlier ones stay."""
        for copy in copy_paths(self.folder, stem, source.suffix):
            if not copy.exists():
                with source.open("rb") as original, replacing(copy) as file:
                    shutil.copyfileobj(original, file.buffer)
                return
            if cmp(source, copy, shallow=False):
                return

    def record_run(self, run: Mapping[str, Any]) -> None:
        runs = [*runs_of(self.folder), run]
        write_json(self.folder / SETTINGS, {"format_version": FORMAT_VERSION, "runs": runs})

    def release(self) -> None:
        if self._lock:
            self._lock.close()


def _unfinished(collection: Collection, job: Mapping[str, Any]) -> str | None:
    states = ((folder.name, state_of(folder)) for folder in reversed(crawls_of(collection)))
    return next((name for name, state in states if state["job"] == job and not state["finished"]), None)


def _dated(collection: Collection, spider: str) -> str:
    stem = f"{spider}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not collection.crawl_dir(name).exists())
