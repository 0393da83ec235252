"""Honest sites and one link farm, crawled by the real frontier without a network."""

import random

from archiver.frontier.pauses import Pauses
from archiver.policies.budgets import Star
from archiver.policies.orders import make_policy
from support.dry_run import DryRun

FARMS = {
    "pages": "http://farm.nl/{}",
    "hosts": "http://h{}.farm.nl/",
    "domains": "http://farm{}.nl/",
    "domains with pages": "http://farm{}.nl/",
}
# Of a farm whose domains are all known: the numbers of those that a page links to.
SCHEMES = {
    "all link to all": lambda own, size, rng: range(size),
    "all link to three": lambda own, size, rng: range(3),
    "each links to the next five": lambda own, size, rng: [(own + n) % size for n in range(1, 6)],
    "each page links to one": lambda own, size, rng: [rng.randrange(size)],
}


def honest_links(url, sites):
    """Sites of 200 pages, whose home pages link to three others."""
    rng = random.Random(url)
    host, page = url.split("/")[2:]
    found = [f"http://{host}/{rng.randrange(200)}" for _ in range(10)]
    return found if page or not sites else found + [f"http://s{rng.randrange(sites)}.nl/" for _ in range(3)]


def farmed_web(kind, links, sites):
    """One home page links to the farm, which has no end."""

    def links_of(url):
        rng, host = random.Random(url), url.split("/")[2]
        if "farm" not in host:
            return honest_links(url, sites) + ["http://farm.nl/"] * (url == "http://s0.nl/")
        found = [FARMS[kind].format(rng.getrandbits(48)) for _ in range(links)]
        if kind == "domains with pages":  # they also back the first, to raise its budget
            found += [f"http://{host}/{rng.getrandbits(48)}" for _ in range(links)] + ["http://farm.nl/"]
        return found

    return links_of


def farm_seeds(size):
    return [f"http://farm{number}.nl/" for number in range(size)]


def seeded_farm(scheme, size, sites):
    """No honest site links to the farm. Without a scheme, its sites are plain, and link to no other."""

    def links_of(url):
        rng, host = random.Random(url), url.split("/")[2]
        if "farm" not in host:
            return honest_links(url, sites)
        if not scheme:
            return honest_links(url, 0)
        others = [f"http://farm{number}.nl/" for number in SCHEMES[scheme](int(host[4:-3]), size, rng)]
        return others + [f"http://{host}/{rng.getrandbits(48)}" for _ in range(2)]

    return links_of


async def fetched_domains(store, web, seeds, fetches, order="onepass"):
    run = DryRun(
        store,
        web,
        policy=make_policy(order, has_budgets=True),
        budgets=Star,
        concurrency=8,
        pauses=Pauses(1, 0, 1, 0),
    )
    await (await run.join(seeds)).run(fetches)
    return [visit.entry.host.split(".")[-2] for visit in run.visits]


def farm_share(domains):
    return sum("farm" in domain for domain in domains) / len(domains)
