import asyncio
import itertools
import random
from collections import Counter, defaultdict

import pytest

from archiver.crawls.seeding import reconsider
from archiver.frontier import frontier, prerequisites, reasons
from archiver.frontier.entry import Entry
from archiver.frontier.maintenance import CacheLimits
from archiver.frontier.pauses import Pauses
from archiver.frontier.queue import URGENT, rank_in_tier, rank_of
from archiver.policies.budgets import Star
from archiver.policies.limits import Limits
from archiver.policies.opic import VIRTUAL, Opic
from archiver.policies.traversal import BreadthFirst, DepthFirst
from support.dry_run import DryRun, distances, random_web

TINY = CacheLimits(hosts=6, entries=20)


def web_and_seeds(seed):
    rng = random.Random(seed)
    web = random_web(rng)
    return rng, web, rng.sample(sorted(web), 5)


def grouped(visits, key):
    groups = defaultdict(list)
    for visit in visits:
        groups[key(visit)].append(visit)
    return groups.values()


@pytest.mark.parametrize("room", [None, TINY])
@pytest.mark.parametrize("policy", [BreadthFirst, DepthFirst])
@pytest.mark.parametrize("seed", range(3))
async def test_every_page_is_fetched_once_and_politely(store, seed, policy, room):
    rng, web, seeds = web_and_seeds(seed)
    run = DryRun(
        store,
        web,
        policy=policy(),
        room=room,
        pauses=Pauses(0.7, 3, 1, 0.2),
        address_of=lambda host: f"192.0.2.{host[1]}",
        duration_of=lambda url: rng.uniform(0.01, 0.6),
    )
    await (await run.join(seeds)).run()
    assert Counter(run.pages) == Counter(distances(web, seeds).keys())
    for visits in grouped(run.visits, lambda visit: visit.entry.host):
        assert [visit.entry.role for visit in visits] == ["robots"] + ["page"] * (len(visits) - 1)
        for a, b in itertools.pairwise(visits):
            assert b.start - a.end >= max(0.7, 3 * (a.end - a.start)) - 1e-9
    for visits in grouped(run.visits, lambda visit: visit.address):
        assert all(b.start - a.start >= 0.2 - 1e-9 for a, b in itertools.pairwise(visits))
    assert (run.counters.get("pending"), run.counters.get("pages")) == (0, len(run.pages))


@pytest.mark.parametrize("seed", range(5))
async def test_crashes_lose_nothing_and_commit_nothing_twice(store, seed, monkeypatch):
    if seed > 2:
        monkeypatch.setattr(frontier, "MESSAGES_AT_ONCE", 3)
    rng, web, seeds = web_and_seeds(seed)
    committed, now, crashes = [], 1000.0, 0
    while True:
        run = DryRun(store, web, room=TINY if seed % 2 else None, now=now + 1)
        await (await run.join(seeds)).run(fetches=rng.randint(30, 70))
        committed, now = committed + run.committed, run.now
        if not run.has_work:
            break
        crashes += 1
    assert crashes > 3
    assert max(Counter(committed).values()) == 1
    assert {url for url in committed if "robots" not in url} == distances(web, seeds).keys()


@pytest.mark.parametrize("room", [None, TINY])
@pytest.mark.parametrize("seed", range(4))
async def test_a_depth_limit_counts_the_shortest_path_in_any_order(store, seed, room):
    _, web, seeds = web_and_seeds(seed)
    run = DryRun(store, web, policy=DepthFirst(), limits=Limits(depth=3), room=room)
    await (await run.join(seeds[:2])).run()
    assert sorted(run.pages) == sorted(url for url, hops in distances(web, seeds[:2]).items() if hops <= 3)


async def test_a_queue_keeps_its_order_when_most_of_it_is_in_the_store(store):
    pages = [f"http://a.nl/{n}" for n in range(700)]
    run = DryRun(store, {"http://a.nl/": pages}, room=TINY)
    await (await run.join(["http://a.nl/"])).run()
    assert run.pages[1:] == pages
    assert len(run.frontier.cache.hosts["a.nl"].queue.entries) < 300


async def test_other_tasks_run_while_very_many_links_are_taken_in(store):
    run = await DryRun(store, {}).join()
    count = 3 * frontier.MESSAGES_AT_ONCE
    run.frontier.router.send_all([Entry(f"http://a.nl/{n}", "a.nl", path="L") for n in range(count)])
    settling, seen = asyncio.ensure_future(run.frontier.settle(run.now)), set()
    while not settling.done():
        seen.add(run.counters.get("pending"))
        await asyncio.sleep(0)
    assert seen == {0, count // 3, 2 * count // 3, count}
    assert len(run.frontier.snapshot().urls) == count


async def test_a_quota_is_exact_over_many_hosts_and_can_be_raised(store):
    _, web, seeds = web_and_seeds(1)
    first = await (await DryRun(store, web, limits=Limits(domain_pages=7), concurrency=30).join(seeds)).run()
    assert set(Counter(url.split(".")[1] for url in first.pages).values()) == {7}
    assert set(first.reasons.values()) == {"quota:max_pages"}
    await reconsider(store, reasons.REVISABLE)
    second = await (await DryRun(store, web, now=first.now).join()).run()
    assert sorted(first.pages + second.pages) == sorted(distances(web, seeds))
    assert second.counters.get("held/quota") == 0


@pytest.mark.parametrize("seed", range(3))
async def test_workers_that_share_a_store_fetch_each_page_once_and_conserve_cash(store, seed):
    _, web, seeds = web_and_seeds(seed)
    runs = [DryRun(store, web, name=name, policy=Opic(), budgets=Star) for name in "abc"]
    for run in runs:
        await run.join(seeds, workers=3)
    while any(run.has_work for run in runs):
        await min(runs, key=lambda run: run.now).step()
    assert Counter(url for run in runs for url in run.pages) == Counter(distances(web, seeds).keys())
    assert sum(bool(run.pages) for run in runs) > 1
    totals = (await store.tallies())[""]
    assert (totals["pending"], totals[VIRTUAL]) == (0, pytest.approx(len(seeds)))


@pytest.mark.slow
async def test_a_crowd_at_one_address_does_not_keep_other_hosts_out_of_memory(store):
    parked = [f"http://parked{n}.nl/" for n in range(1500)]
    others = [f"http://other{n}.nl/" for n in range(300)]
    run = DryRun(
        store,
        {},
        room=CacheLimits(hosts=500, hosts_at_address=40),
        pauses=Pauses(0, 0, 1, 0.1),
        address_of=lambda host: "shared" if "parked" in host else host,
        concurrency=50,
    )
    await (await run.join(parked + others)).run()
    assert sorted(run.pages) == sorted(parked + others)
    assert max(visit.end for visit in run.visits if "other" in visit.entry.host) < 1000 + 30
    assert run.now < 1000 + 2 * len(parked) * 0.1 * 1.25


@pytest.mark.slow
async def test_a_crowd_gets_its_pages_though_a_round_of_it_outlasts_robots_txt(store, monkeypatch):
    monkeypatch.setattr(prerequisites, "ROBOTS_LIFETIME", 20)
    parked, room = [f"http://parked{n}.nl/" for n in range(500)], CacheLimits(hosts=50, hosts_at_address=10)
    run = DryRun(store, {}, room=room, pauses=Pauses(0, 0, 1, 0.1), address_of=lambda host: "shared")
    await (await run.join(parked)).run(fetches=3 * len(parked))
    assert sorted(run.pages) == sorted(parked)


async def test_robots_txt_is_asked_for_again_after_a_day(store):
    run = DryRun(store, {"http://a.nl/": [f"http://a.nl/{n}" for n in range(3)]})
    await (await run.join(["http://a.nl/"])).run(fetches=3)
    run.now += 24 * 3600
    await run.run()
    assert [visit.entry.role for visit in run.visits] == ["robots", "page", "page", "robots", "page", "page"]


def test_ranks_fall_as_priorities_rise():
    priorities = [float("-inf"), -1e300, -2, -1e-300, 0, 1e-300, 0.1, 0.1000000000000001, 7, float("inf")]
    ranks = [
        rank_in_tier(4),
        rank_in_tier(1, rank_of(-1)),
        rank_in_tier(1, rank_of(2)),
        rank_in_tier(0),
        *map(rank_of, priorities),
        URGENT,
    ]
    assert ranks == sorted(set(ranks), reverse=True)


def test_a_long_hop_path_is_counted_rather_than_kept():
    entry = Entry("http://a.nl/", "a.nl")
    for hop in "L" * 60 + "RE":
        entry.path = entry.path_after(hop)
    assert entry.path == "12+" + "L" * 48 + "RE"
