import math
import random

import pytest

from archiver.frontier.entry import Entry
from archiver.frontier.host import Domain
from archiver.frontier.maintenance import CacheLimits
from archiver.frontier.queue import AWAITED, END, URGENT, priority_of, rank_in_tier, rank_of
from archiver.frontier.store import fingerprint
from archiver.policies.budgets import Star
from archiver.policies.orders import make_policy
from support.dry_run import DryRun, distances, random_web
from support.farms import FARMS, farm_seeds, farm_share, farmed_web, fetched_domains, seeded_farm


def test_a_page_shares_its_damped_cash_and_seeds_go_first():
    policy, page = make_policy("onepass"), Entry("http://a.nl/", "a.nl", cash=0.25)
    leads = [Entry(f"http://b.nl/{n}", "b.nl", path="L") for n in range(4)]
    policy.appraise(page, leads)
    assert [policy.priority(lead) for lead in leads] == pytest.approx([0.85 * 0.4 / 4] * 4)
    assert policy.priority(page) == math.inf


@pytest.mark.parametrize("order", ["onepass", "2*onepass+0.1*location"])
def test_a_budget_begins_later_for_each_domain_past_the_first(order):
    policy, page = make_policy(order, has_budgets=True), Entry("http://a.nl/", "a.nl")

    def period(entry):
        return policy.first_period(priority_of(rank_of(policy.priority(entry))))

    def followed(page, host, hop="L"):
        lead = Entry(f"http://{host}/x", host, path=page.path + hop)
        policy.appraise(page, [lead])
        return lead

    moved = page = followed(page, "moved.nl", "R")
    periods = []
    for host in ("www.moved.nl", "b.nl", "x.b.nl", "c.nl", "c.nl", "d.nl"):
        page = followed(page, host)
        periods.append(period(page))
    assert periods == [0, 0, 0, 100, 100, 200]
    page.add_evidence(followed(moved, "d.nl"))
    assert period(page) == 0
    for rank in (URGENT, AWAITED, END[0], rank_in_tier(0), rank_in_tier(2, page.rank)):
        assert policy.first_period(priority_of(rank)) == 0


async def test_distant_domains_wait_and_are_never_dropped(store):
    web = {f"http://d{n}.nl/": [f"http://d{n + 1}.nl/"] for n in range(5)}
    web["http://d1.nl/"] += [f"http://d1.nl/{n}" for n in range(25)]
    policy = make_policy("onepass", has_budgets=True)
    run = DryRun(store, web, policy=policy, budgets=Star, concurrency=1)
    await (await run.join(["http://d0.nl/"])).run()
    assert [url.split("/")[2] for url in run.pages] == [
        "d0.nl",
        *["d1.nl"] * 26,
        *(f"d{n}.nl" for n in (2, 3, 4, 5)),
    ]
    assert run.frontier.workbench.period >= 100


@pytest.mark.slow
@pytest.mark.parametrize("kind", FARMS)
async def test_a_farm_gets_under_one_fetch_in_a_hundred(store, kind):
    seeds = [f"http://s{n}.nl/" for n in range(150)]
    fetches = await fetched_domains(store, farmed_web(kind, 2, 200), seeds, 3000)
    assert 0 < farm_share(fetches) < 0.01
    assert len(set(fetches)) > 180


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["all link to all", "each page links to one"])
async def test_a_farm_among_the_seeds_gets_at_most_half_as_much_again(store, scheme):
    seeds = [f"http://s{n}.nl/" for n in range(40)] + farm_seeds(10)
    fetches = await fetched_domains(store, seeded_farm(scheme, 10, 40), seeds, 3000)
    assert 0.1 < farm_share(fetches) < 1.5 * 10 / 50


async def test_a_domain_has_five_votes_also_across_a_restart(store):
    others = [f"http://d{n}.nl/" for n in range(8)]
    web = {"http://a.nl/": [*others[:3], "http://www.d0.nl/", "http://www.a.nl/"], "http://a.nl/more": others}
    for seed in web:
        run = DryRun(store, web, budgets=Star)
        await (await run.join([seed])).run()
    await run.frontier.load_hosts([f"d{n}.nl" for n in range(8)], run.now)
    domains = [run.frontier.cache.domains[f"d{n}.nl"] for n in range(8)]
    assert [(each.backers, each.votes) for each in domains] == [(1, 1)] * 5 + [(1, 0)] * 3


def test_a_domain_that_was_stored_without_votes_keeps_its_rank():
    assert Domain.decode("a.nl", '[{"pages":3},7,1,2,[]]').votes == 7


@pytest.mark.parametrize(
    ("role", "path", "period"),
    [("sitemap", "PM", 0), ("embed", "EE", 0), ("sitemap", "LLLPM", 200), ("embed", "LE", 100)],
)
def test_a_sitemap_or_frame_brings_no_far_domain_near(role, path, period):
    policy, lead = make_policy("onepass", has_budgets=True), Entry("http://a.nl/x", "a.nl", path=path + "L")
    policy.appraise(Entry("http://a.nl/", "a.nl", role, path), [lead])
    assert policy.first_period(policy.priority(lead)) == period


async def stored_cash(store, url):
    (data,) = await store.urls([("a.nl", fingerprint(url))])
    return Entry.decode(data, url, "a.nl").cash


@pytest.mark.parametrize(("order", "waits"), [("onepass", True), ("opic", False)])
async def test_further_links_to_a_queued_page_reach_the_store_by_a_later_commit(store, order, waits):
    pages = [f"http://a.nl/{n}" for n in range(20)]
    web = {"http://a.nl/": pages, pages[0]: pages[1:]}
    run = DryRun(store, web, policy=make_policy(order), room=CacheLimits(entries=1), concurrency=1)
    await (await run.join(["http://a.nl/"])).run(fetches=2)
    await run.commit()
    before = await stored_cash(store, pages[-1])
    run.credit_delay = 100
    await run.run(fetches=3)
    await run.commit()
    assert (await stored_cash(store, pages[-1]) == before) == waits
    run.credit_delay = 0
    await run.commit()
    assert await stored_cash(store, pages[-1]) > before


@pytest.mark.parametrize("room", [CacheLimits(), CacheLimits(hosts=4, entries=10)], ids=["roomy", "tiny"])
async def test_a_crash_that_loses_credits_loses_no_page(store, room):
    web = random_web(random.Random(5), 4, 2, 30, 8)
    seed, committed, now = max(web, key=lambda url: len(web[url])), set(), 1000.0
    while True:
        run = DryRun(store, web, policy=make_policy("onepass"), room=room, now=now + 1, credit_delay=5)
        await (await run.join([seed])).run(fetches=70)
        committed, now = committed.union(run.committed), run.now
        if not run.has_work:
            break
    assert {url for url in committed if not url.endswith("robots.txt")} == set(distances(web, [seed]))
