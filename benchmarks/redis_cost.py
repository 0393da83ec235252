"""What the frontier costs Redis: memory per URL, and CPU per page.

The real frontier is driven without a network, under OPIC and budgets, on a server with default encodings.
"""

import asyncio
import random
import tempfile
import time
from collections import Counter

from scrapy.settings import Settings

from archiver.frontier.entry import Entry
from archiver.policies.budgets import Star
from archiver.policies.limits import Limits
from archiver.policies.opic import Opic
from archiver.runtime.setup.stores import redis_store
from support.dry_run import DryRun
from support.redis import RedisServer

SHAPES = {
    (400, 50): 0.3,
    (4, 3000): 0.7,
}  # hosts and the URLs on each; their assumed share of all URLs
SITES, SITE_PAGES, PAGES = 200, 200, 6000  # the web on which CPU is measured, and how much is fetched
CONCURRENCY = 40  # makes 400 pages a commit, as a busy worker does


def host(site):
    return f"www.gemeente-plaats{site}.nl"


def url(site, page):
    """About 70 characters, but for the home page."""
    return f"https://{host(site)}/" + (f"nieuws/2025/bericht-over-de-wijk-{page:05d}" if page else "")


def links(page):
    """A menu of 30, 24 more in the site, and 6 to other sites."""
    rng, site = random.Random(page), int(page.split(".")[1].removeprefix("gemeente-plaats"))
    inside = [url(site, n) for n in (*range(30), *rng.sample(range(30, SITE_PAGES), 24))]
    return inside + [url(int(SITES * rng.random() ** 2), 0) for _ in range(6)]


async def join(server, web, name="w", workers=1, **more):
    store = redis_store(Settings({"REDIS_URL": server.url}), "nl_broad", "nl-2025")
    await store.open()
    run = DryRun(store, web, policy=Opic(), budgets=Star, concurrency=CONCURRENCY, name=name, **more)
    return await run.join([url(site, 0) for site in range(SITES)] if web and name == "0" else (), workers)


async def fill(server, hosts, urls, **more):
    run, rng = await join(server, {}, **more), random.Random(0)
    for site in range(hosts):
        for page in range(urls):
            via, seed = url(site, rng.randrange(urls)), url(site, 0)
            lead = Entry(url(site, page), host(site), path="LLL", via=via, seed=seed, depth=3, backlinks=1)
            lead.cash = rng.random() / 1000
            run.frontier.router.send(lead)
    await run.frontier.settle(run.now)
    await run.commit()
    return run


async def weigh(server, run):
    """All the memory that Redis uses, and that of each kind of key."""
    await run.store.client.connection_pool.disconnect()  # its buffers are no part of the frontier
    kinds = Counter()
    for key in server.client.scan_iter(count=1000):
        kinds[key.split(":")[3]] += server.client.memory_usage(key, samples=0)
    return used_memory(server), kinds


def used_memory(server):
    time.sleep(0.3)  # Redis frees some of it on a timer
    info = server.client.info("memory")
    return info["used_memory"] - info["mem_clients_normal"]


async def memory(server, hosts, urls):
    """Bytes for a URL in each state."""
    sizes = {}

    def show(states):
        server.client.flushall()
        empty = used_memory(server)  # measured last, when the scripts are loaded
        for state, (used, kinds) in states.items():
            parts = ", ".join(f"{kind} {size / total:.1f}" for kind, size in kinds.most_common(5))
            sizes[state] = (used - empty) / total
            print(f"{urls:>5,} URLs a host, {state:<8} {sizes[state]:6.1f} bytes a URL ({parts})")

    total, run = hosts * urls, await fill(server, hosts, urls)
    queued = await weigh(server, run)
    await run.run()
    assert run.counters.get("pages") == total
    show({"queued": queued, "finished": await weigh(server, run)})
    show({"held": await weigh(server, await fill(server, hosts, urls, limits=Limits(depth=1)))})
    return sizes


async def cpu(server, workers):
    def seconds():
        info = server.client.info("cpu")
        return info["used_cpu_user"] + info["used_cpu_sys"]

    server.client.flushall()
    runs = [await join(server, links, str(number), workers) for number in range(workers)]
    server.client.slowlog_reset()
    before = seconds()
    while sum(len(run.committed) for run in runs) < PAGES:
        await min(runs, key=lambda run: run.now).step()
    spent, pages = seconds() - before, sum(len(run.committed) for run in runs)
    longest = max((entry["duration"] for entry in server.client.slowlog_get(128)), default=0)
    print(
        f"{workers} worker(s): {spent / pages * 1000:.3f} ms of Redis CPU a page, longest script "
        f"{longest / 1000:.0f} ms, {pages:,} pages by {[len(run.committed) for run in runs]}"
    )
    for run in runs:
        await run.store.close()


async def main(server):
    print(f"Redis {server.client.info()['redis_version']}, URLs of {len(url(100, 1))} characters")
    mixed = Counter()
    for (hosts, urls), share in SHAPES.items():
        for state, size in (await memory(server, hosts, urls)).items():
            mixed[state] += share * size
    print("bytes a URL in that mix:", ", ".join(f"{state} {size:.0f}" for state, size in mixed.items()))
    for workers in (1, 3):
        await cpu(server, workers)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, RedisServer(folder) as server:
        asyncio.run(main(server))
