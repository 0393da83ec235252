import asyncio
import math
import random
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archiver.errors import ArchiverError
from archiver.frontier.counters import Counters
from archiver.frontier.entry import Entry
from archiver.frontier.host import Domain
from archiver.frontier.maintenance import CacheLimits
from archiver.frontier.pauses import Pauses
from archiver.frontier.stores.sqlite import SqliteStore
from archiver.policies.budgets import Star
from archiver.policies.limits import Limits
from archiver.policies.opic import Opic
from archiver.policies.orders import make_policy
from support.dry_run import DryRun, random_web


def site(**links):
    def url(name):
        return f"http://{name.replace('_', '.nl/')}" if "_" in name else f"http://a.nl/{name}"

    return {url(page): [url(target) for target in targets.split()] for page, targets in links.items()}


async def order_of(store, web, order, **more):
    run = DryRun(store, web, policy=make_policy(order), concurrency=1, **more)
    await (await run.join([next(iter(web))])).run()
    return " ".join(url.rpartition("/")[2] for url in run.pages)


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(1, 8))
def test_opic_conserves_cash(seed, seeds, concurrency):
    async def check(store):
        rng = random.Random(seed)
        web, policy = random_web(rng, domains=4, hosts=2, pages=8), Opic()
        run = DryRun(store, web, policy=policy, concurrency=concurrency, limits=Limits(domain_pages=12))
        await run.join(rng.sample(sorted(web), seeds))
        while run.has_work:
            await run.step()
            hosts = run.frontier.cache.hosts.values()
            pending = [entry for host in hosts for entry in host.queue.entries.values() if entry.is_pending]
            if pending:  # `cash_of` is never negative, so a debt would show as a surplus
                assert sum(map(policy.cash_of, pending)) == pytest.approx(seeds)

        await store.close()

    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(check(SqliteStore(Path(folder, "f"))))


@pytest.mark.parametrize("order", ["opic", "onepass", "backlinks"])
async def test_a_queued_page_rises_as_links_reach_it(store, order):
    web = site(home="x y p q star", x="star", y="star")
    assert await order_of(store, web, order) == "home x star y p q"


async def test_the_best_page_goes_first_whatever_its_host(store):
    web = site(home="b_0 c_0 d_0", b_0="b_p d_star", c_0="c_q d_star", d_0="d_r d_star")
    order = (await order_of(store, web, "backlinks")).split()
    assert order.index("star") < min(order.index("q"), order.index("r"))


@pytest.mark.parametrize("order", ["opic", "onepass", "backlinks", "opic+0.2*location"])
async def test_scores_survive_a_resume_and_eviction(store, tmp_path, order):
    web = random_web(random.Random(3), 1, 1, 150)
    seed = max(web, key=lambda url: len(web[url]))
    other = SqliteStore(tmp_path / "whole")
    whole = await (await DryRun(other, web, policy=make_policy(order)).join([seed])).run()
    await other.close()
    committed, now = [], 1000.0
    while len(committed) <= len(whole.pages):
        run = DryRun(store, web, policy=make_policy(order), room=CacheLimits(entries=10), now=now + 1)
        await (await run.join([seed])).run(fetches=40)
        committed, now = committed + run.committed, run.now
    assert committed[1:] == whole.pages


def test_location_prefers_short_addresses_and_the_curators_patterns():
    policy = make_policy("location", {"/nieuws/": 2, "*.pdf": -1})
    paths = ["/nieuws/2020/x", "/", "/a", "/a/b/", "/a/b?c", "/a.pdf"]
    scores = [policy.priority(Entry(f"http://a.nl{path}", "a.nl")) for path in paths]
    assert scores == pytest.approx([2.25, 1, 1 / 2, 1 / 3, 1 / 4, -1 / 2])


def test_a_sum_of_orders_weighs_its_terms():
    policy = make_policy("0.5*backlinks + 2*bfs + archiver.policies.location.Location")
    assert policy.priority(Entry("http://a.nl/x", "a.nl", path="LL", depth=2, backlinks=6)) == 3 - 4 + 0.5


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ("opik", "did you mean opic"),
        ("opic+", "sum"),
        ("opic+opic", "sum"),
        ("no.such", "loaded"),
        ("a*opic", "sum"),
        ("builtins.dict", "subclass"),
    ],
)
def test_a_wrong_order_is_named(order, message):
    with pytest.raises(ArchiverError, match=message):
        make_policy(order)


def test_pagerank_scores_the_pages_not_yet_fetched():
    policy = make_policy("pagerank")
    policy.bind(Counters())
    policy.recall("a", ["b", "c"])
    policy.recall("b", ["c"])
    # a = x, b = x(1 + d/2), c = x(1 + d/2)(1 + d), scaled to a mean of 1
    assert policy.review()() == {"c": pytest.approx(3 * 1.425 * 1.85 / (1 + 1.425 + 1.425 * 1.85), rel=1e-4)}
    assert policy.review() is None


@pytest.mark.parametrize(("domains", "most"), [(300, 69), (6_250_000, 10_000), (89_000_000, 10_000)])
def test_budgets_fall_with_rank_at_any_scale(domains, most):
    counters = Counters()
    counters.add("domains", domains)
    star, ranked = Star(counters), [Domain(f"d{n}.nl") for n in range(4)]
    for domain, backers in zip(ranked, (12_000, 10_000, 3, 1), strict=True):
        for _ in range(backers):
            star.back(domain)
    budgets = [star.pages(domain) for domain in ranked]
    assert budgets == [most, most - 1, 13, 10]


def farmed(url):
    """Twenty sites that link to one another, one of which links to a farm of endless hosts."""
    if "farm" in url:
        return [f"http://h{hash((url, n)) % 10**9}.farm.nl/" for n in range(20)]
    host, page = url.split("/")[2:]
    inside = [f"http://{host}/{int(page or 0) * 3 + n}" for n in (1, 2, 3) if int(page or 0) < 20]
    return inside + (
        [] if page else ["http://s1.nl/", "http://www.farm.nl/" if host == "s0.nl" else "http://s0.nl/"]
    )


@pytest.mark.parametrize("concurrency", [1, 5, 100])
@pytest.mark.parametrize("delay", [0, 2])
@pytest.mark.slow
async def test_a_farm_gets_no_more_than_an_honest_site_and_is_never_dropped(store, concurrency, delay):
    run = DryRun(
        store, farmed, policy=Opic(), budgets=Star, concurrency=concurrency, pauses=Pauses(delay, 0, 1, 0)
    )
    await (await run.join([f"http://s{n}.nl/" for n in range(20)])).run(fetches=900)
    pages = Counter(url.split("/")[2].split(".")[-2] for url in run.pages)
    assert 10 < pages["farm"] < 1.5 * len(run.pages) / 21
    await run.run(fetches=1700)
    assert sum("farm" not in url for url in run.pages) == 20 * 61
    assert (run.reasons, run.frontier.cache.domains["s1.nl"].backers) == ({}, 19)


async def test_without_budgets_the_farm_takes_over(store):
    run = DryRun(store, farmed, concurrency=100, pauses=Pauses(2, 0, 1, 0))
    await (await run.join([f"http://s{n}.nl/" for n in range(20)])).run(fetches=900)
    assert sum("farm" in url for url in run.pages) > len(run.pages) / 2


@pytest.mark.slow
async def test_a_slow_domain_within_budget_does_not_idle_the_rest(store):
    web = {f"http://s{n}.nl/": [f"http://s{n}.nl/{page}" for page in range(50)] for n in range(3)}
    run = DryRun(store, web, budgets=Star, duration_of=lambda url: 20 if "s0" in url else 0.1)
    await (await run.join(list(web))).run()
    assert max(visit.end for visit in run.visits if "s0" not in visit.entry.url) < 1000 + 10
    assert math.isfinite(run.now) and len(run.pages) == 153
