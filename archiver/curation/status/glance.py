"""A harvest and its patches in a few figures, for a list of many."""

import fcntl
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from archiver.collection.layout import Collection, crawl_of
from archiver.crawls.folder import LOG, is_running, own_totals, runs_of, state_of, summary_of, worker_locks
from archiver.crawls.store import open_crawl
from archiver.curation.importing.origins import imported


class Glance(NamedTuple):
    job: dict[str, Any]
    state: str  # running, paused, stopped, finished, failed or crashed
    error: str
    started: str
    ended: str | None
    urls: int
    size: int
    revision: str  # changes when the crawl or a patch has run
    is_at_rest: bool  # if so, nothing changes until a file in a folder does


class _Part(NamedTuple):
    state: str
    error: str
    urls: int
    size: int
    summary: dict[str, Any]


async def glance_at(folder: Path, patches: Sequence[Path] = ()) -> Glance:
    record = state_of(folder)
    job, started = record["job"], record["started"]
    if about := record.get("imported"):
        collection = Collection(folder.parents[1])
        warcs = [collection.warc_path(warc) for warc in imported(collection) if crawl_of(warc) == folder.name]
        size = sum(map(_size, warcs))
        return Glance(
            job, "finished", "", started, about["last"], about["captures"], size, _hash(about), True
        )
    parts = {path: await _part(path) for path in (folder, *patches)}
    own = parts[folder]
    going = [part.state for part in parts.values() if part.state in ("running", "paused")]
    ends = [part.summary.get("ended") for part in parts.values()]
    is_shared = job["store"] == "redis" and own.state != "finished"  # another machine may take it up
    return Glance(
        job,
        going[0] if going else own.state,
        "" if going else own.error,
        started,
        None if going else max(filter(None, ends), default=None),
        sum(part.urls for part in parts.values()),
        sum(part.size for part in parts.values()),
        _hash(ends, [(path.name, len(runs_of(path)), _size(path / LOG)) for path in parts]),
        not (going or is_shared),
    )


async def _part(folder: Path) -> _Part:
    is_alive = is_running(folder) or _is_held(folder)  # first: a run writes its summary before it lets go
    record, summary = state_of(folder), summary_of(folder)
    totals = own_totals(summary)
    state, error = summary.get("state", "stopped"), summary.get("error") or ""
    if not is_alive and worker_locks(folder) and state != "failed":
        state = "crashed"
    elif state == "finished" and not record["finished"]:  # it was taken up again
        state = "stopped"
    if is_alive or not record["finished"]:
        async with open_crawl(folder.parents[1], folder.name, None) as crawl:
            if is_alive or await crawl.workers():
                state = "paused" if (await crawl.steering()).pause else "running"
            if crawl.store:
                totals = (await crawl.store.tallies([""])).get("", totals)
    return _Part(state, error, int(totals.get("urls", 0)), int(totals.get("bytes", 0)), summary)


def _is_held(folder: Path) -> bool:
    """Whether a run has the folder, which it does before its first worker begins and after its last ends.

    A run takes that lock while it has the collection's. So under the latter, a look cannot foil a start.
    """
    with suppress(OSError), (folder.parent / ".lock").open("rb") as collection:
        fcntl.flock(collection, fcntl.LOCK_SH | fcntl.LOCK_NB)
        with (folder / "lock").open("rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
    return False


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _hash(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
