"""A crawl's status as a document, from its store or else from its summary."""

import contextlib
import json
import shutil
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from archiver.crawls.folder import STATE, latest_run, own_totals, summary_of, worker_locks
from archiver.crawls.heartbeat import PAUSES_NOTE, Heartbeat, read_heartbeats
from archiver.crawls.losses import ELSEWHERE, describe_missing_part
from archiver.crawls.outcomes.counts import counts_of, under
from archiver.crawls.outcomes.seeds import outcomes_of, seed_outcome
from archiver.crawls.store import OpenCrawl, open_crawl
from archiver.curation.status.hosts import Waits
from archiver.frontier.unqueued import UNQUEUED
from archiver.policies.seed_index import SeedIndex

_SEED_KEYS = tuple(seed_outcome("", {}))


async def status_of(collection: Path, crawl: str | None = None, redis: str | None = None) -> dict[str, Any]:
    async with open_crawl(collection, crawl, redis) as target:
        return await _status(target)


async def usual_delay(collection: Path, crawl: str, host: str) -> float:
    """The longest pause that a command for this host, or else for all, would replace."""
    async with open_crawl(collection, crawl, None) as target:
        pauses = json.loads(await target.need_store().value(PAUSES_NOTE) or "{}")
    usual, seeds = float(pauses.get("delay", 0)), SeedIndex()
    seeds.delays = pauses.get("seed_delays", {})
    if not host:
        return max([usual, *seeds.delays.values()])
    return usual if (own := seeds.delay(host)) is None else own


async def _status(target: OpenCrawl) -> dict[str, Any]:
    store, folder, now = target.store, target.folder, time.time()
    workers, steering = await target.workers(), await target.steering()
    summary, settings = (summary_of(folder), latest_run(folder)) if folder else ({}, {})
    known = await read_heartbeats(store) if store else {}
    beats = {name: known[name] for name in workers if name in known}
    outage = max((beat.outage for beat in beats.values()), default="")
    if store:
        settings |= json.loads(await store.value(PAUSES_NOTE) or "{}")
    has_ended = bool(folder and summary and not workers and not worker_locks(folder))
    tallies = await store.tallies() if store else {}
    # On Redis, other machines may have gone on since the summary was written.
    if store and not (has_ended and tallies.get("", {}).get("urls", 0) <= own_totals(summary)["urls"]):
        totals = counts_of(whole := tallies.pop("", {}))
        for counts in tallies.values() if whole.get(UNQUEUED) else ():
            if not (counts.get("pending") or under(counts, "seed/")):  # only links have led to its pages
                counts["pending"] = 1
        seeds = [seed_outcome(url, counts, crawl=target.name) for url, counts in tallies.items()]
    else:
        totals = {key: summary.get("totals", {}).get(key, zero) for key, zero in counts_of({}).items()}
        rows = outcomes_of(folder, summary=summary).values() if folder else ()
        seeds = [{key: seed.get(key) for key in _SEED_KEYS} for seed in rows]
    seconds = target.state.get("seconds", 0.0)
    if workers and folder:  # the time is saved now and then
        seconds += max(now - (folder / STATE).stat().st_mtime, 0)
    latest = max(beats.values(), default=None)
    # A worker that has not heard of the pause is still fetching.
    heard = steering.commands.index(steering.pause) if steering.pause else None
    is_paused = heard is not None and all(name in beats and beats[name].commands > heard for name in workers)
    state = "paused" if is_paused else "outage" if outage else "running"
    return {
        "crawl": target.name,
        "spider": target.state["job"]["spider"],
        "state": state if workers else _ending(target, summary, totals["pending"]),
        "error": outage or (None if workers else summary.get("error")),
        "store_problem": target.obstacle or None,
        "partial": describe_missing_part(folder) if folder and target.state.get(ELSEWHERE) else None,
        "started": target.state.get("started"),
        "seconds": seconds or None,
        "totals": totals,
        "rates": {
            "recent": latest and _rates(latest.urls_per_second, latest.bytes_per_second, 1),
            "overall": _rates(totals["urls"], totals["bytes"], seconds) if seconds else None,
        },
        "disk": _disk(folder, list(beats.values()), settings.get("min_free_bytes") or 0),
        "workers": [{"id": name, **(beats[name]._asdict() if name in beats else {})} for name in workers],
        "steering": {
            "paused": steering.pause and asdict(steering.pause),
            "exclusions": steering.exclusions,
            "delays": steering.delays,
            "quotas": steering.quotas,
        },
        "slowest_hosts": await Waits(settings, steering, outage, now).slowest(store) if store else [],
        "seeds": sorted(seeds, key=lambda seed: (-(seed["pending"] or 0), seed["url"])),
    }


def _ending(target: OpenCrawl, summary: dict[str, Any], pending: int) -> str:
    if not target.folder:
        return "stopped" if pending else "finished"
    if worker_locks(target.folder) and summary.get("state") != "failed":
        return "crashed"
    return str(summary.get("state", "stopped"))


def _rates(urls: float, size: float, seconds: float) -> dict[str, float]:
    return {"urls_per_second": urls / seconds, "bytes_per_second": size / seconds}


def _disk(folder: Path | None, beats: list[Heartbeat], reserve: int) -> dict[str, float | None]:
    """The time left is that of the fullest machine, if all fill equally fast."""
    used, free = None, [beat.free_bytes for beat in beats]
    if folder:
        used, free = 0, [*free, shutil.disk_usage(folder).free]
        for path in (*folder.iterdir(), *folder.parents[1].glob("archive/*")):
            with contextlib.suppress(FileNotFoundError):  # a WARC is renamed when it is sealed
                used += path.stat().st_size
    rate = max(beats).bytes_per_second / len({beat.machine for beat in beats}) if beats else 0
    return {
        "used_bytes": used,
        "free_bytes": min(free, default=None),
        "seconds_left": max(min(free) - reserve, 0) / rate if rate > 0 else None,
    }
