"""How far a crawl has come in each domain. There may be millions, so the largest are kept."""

import csv
import heapq
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from archiver.crawls.folder import DOMAINS, worker_locks
from archiver.crawls.outcomes.counts import counts_of
from archiver.crawls.outcomes.verdict import judge
from archiver.crawls.store import OpenCrawl, open_crawl
from archiver.frontier.host import Domain

KEPT = 25_000
SECONDS = 10.0
_COUNTS = ("urls", "pages", "bytes", "pending")

Row = dict[str, Any]


async def domains_of(collection: Path, crawl: str, part: str = "") -> tuple[list[Row], bool]:
    """Those with `part` in their name, the busiest first, and whether they are all."""
    rows: list[Row] = []
    deadline, is_whole = time.monotonic() + SECONDS, True
    async with open_crawl(collection, crawl, None) as target:
        async for found in _batches(target, part):
            rows += found
            if len(rows) > 2 * KEPT:
                rows, is_whole = _busiest(rows), False
            if time.monotonic() > deadline:
                is_whole = False
                break
    return _busiest(rows), is_whole and len(rows) <= KEPT


def _busiest(rows: list[Row]) -> list[Row]:
    return heapq.nsmallest(KEPT, rows, lambda row: (-row["pending"], -row["pages"], row["domain"]))


async def _batches(target: OpenCrawl, part: str) -> AsyncIterator[list[Row]]:
    folder = target.folder
    if folder and (folder / DOMAINS).exists() and not (worker_locks(folder) or await target.workers()):
        with (folder / DOMAINS).open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                yield [_written(row)] if part in row["domain"] else []
    elif store := target.store:
        if part and (data := (await store.domains([part]))[0]):  # found even if the time runs out
            yield [_live(part, data)]
        async for pairs in store.all_domains():
            yield [_live(name, data) for name, data in pairs if part in name and name != part]


def _written(row: Row) -> Row:
    told = {"domain": row["domain"], "outcome": row["stop_reason"], "finding": row.get("finding", "")}
    return told | {name: int(row[name]) for name in _COUNTS}


def _live(name: str, data: str) -> Row:
    counts = Domain.decode(name, data).counts
    verdict, figures = judge(counts or {"urls": 0}), counts_of(counts)
    told = {"domain": name, "outcome": verdict.outcome, "finding": verdict.finding}
    return told | {key: figures[key] for key in _COUNTS}
