"""The SQLite frontier with ten URLs on each of a million hosts, beside one of a tenth that size.

Each is filled, reopened in a new process, and driven without a network under OPIC and budgets.
"""

import asyncio
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

from archiver.frontier.entry import Entry
from archiver.frontier.host import Domain, Host
from archiver.frontier.queue import rank_of
from archiver.frontier.states import QUEUED
from archiver.frontier.store import Batch, HostRow, UrlRow, fingerprint
from archiver.frontier.stores.sqlite import SqliteStore
from archiver.policies.budgets import Star
from archiver.policies.opic import HOLDERS, Opic
from support.dry_run import DryRun

URLS_PER_HOST = 10
PAGES = 15_000


def url(host, page):
    return f"http://www.plaats{host}.nl/nieuws/bericht-{page}"


async def open_run(store, hosts):
    rng = random.Random(1)

    def links(page):
        inside = [page.rpartition("-")[0] + f"-{rng.randrange(2 * URLS_PER_HOST)}" for _ in range(18)]
        return inside + [url(rng.randrange(hosts), 0) for _ in range(2)]

    return await DryRun(store, links, policy=Opic(), budgets=Star, concurrency=200).join()


async def fill(store, hosts):
    """Writes the records that a crawl would have left, without the hours that it would take."""
    rng, names = random.Random(0), sorted(range(hosts), key=str)
    for first in range(0, hosts, 2000):
        batch = Batch()
        for number in names[first : first + 2000]:
            host, via = Host(f"www.plaats{number}.nl", Domain(f"plaats{number}.nl")), url(number, 0)
            for page in range(URLS_PER_HOST):
                entry = Entry(
                    url(number, page), host.name, path="L", via=via, seed=via, depth=1, state=QUEUED
                )
                entry.cash, entry.serial = rng.random(), page
                entry.rank = rank_of(entry.cash)
                host.queue.cutoff = min(host.queue.cutoff, (entry.rank, page))
                batch.urls.append(UrlRow(host.name, fingerprint(entry.url), entry.encode(), entry.rank, page))
            host.domain.counts["pending"] = URLS_PER_HOST
            batch.hosts.append(HostRow(host.name, host.domain.shard, host.encode(), 0, host.queue.cutoff[0]))
            batch.domains.append((host.domain.name, host.domain.encode()))
        batch.tallies[""] = {
            "pending": len(batch.urls),
            HOLDERS: len(batch.urls),
            "domains": len(batch.hosts),
        }
        receipt = await store.commit(batch)
    return {"URLs": receipt.tallies[""]["pending"]}


async def drive(store, hosts):
    started = time.monotonic()
    run = await (await open_run(store, hosts)).run(fetches=1)
    opened = time.monotonic()
    while run.counters.get("pages") < PAGES:
        await run.step()
    await run.commit()
    return {"reopen s": opened - started, "pages/s": run.counters.get("pages") / (time.monotonic() - opened)}


def step(work, path, hosts):
    store = SqliteStore(path)
    figures = asyncio.run(work(store, hosts))
    asyncio.run(store.close())
    return figures | {f"{work.__name__} MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000}


if __name__ == "__main__":
    largest, rates = int(sys.argv[1]) if sys.argv[1:] else 1_000_000, []
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        sizes = {hosts: Path(folder, str(hosts)) for hosts in (largest // 10, largest)}
        filled = {hosts: pool.apply(step, (fill, path, hosts)) for hosts, path in sizes.items()}
        for hosts, path in sizes.items():
            figures = (
                filled[hosts]
                | {"file MB": path.stat().st_size / 1e6}
                | pool.apply(step, (drive, path, hosts))
            )
            rates.append(figures["pages/s"])
            print(f"{hosts:>9,} hosts:", ", ".join(f"{value:,.1f} {name}" for name, value in figures.items()))
    print(f"throughput ratio: {rates[1] / rates[0]:.2f}")
