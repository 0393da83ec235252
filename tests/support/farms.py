"""Honest sites and one link farm, crawled by the real frontier without a network."""

import random
from collections import Counter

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


def farmed_web(kind, links, sites):
    """Sites of 200 pages link to one another. One home page links to the farm, which has no end."""

    def links_of(url):
        rng = random.Random(url)
        host, page = url.split("/")[2:]
        if "farm" in host:
            found = [FARMS[kind].format(rng.getrandbits(48)) for _ in range(links)]
            if kind == "domains with pages":  # they also back the first, to raise its budget
                found += [f"http://{host}/{rng.getrandbits(48)}" for _ in range(links)] + ["http://farm.nl/"]
            return found
        found = [f"http://{host}/{rng.randrange(200)}" for _ in range(10)]
        if not page:
            found += [f"http://s{rng.randrange(sites)}.nl/" for _ in range(3)]
        return [*found, "http://farm.nl/"] if url == "http://s0.nl/" else found

    return links_of


async def fetches_by_domain(store, web, seeds, fetches, order="onepass"):
    run = DryRun(
        store,
        web,
        policy=make_policy(order, has_budgets=True),
        budgets=Star,
        concurrency=8,
        pauses=Pauses(1, 0, 1, 0),
    )
    await (await run.join(seeds)).run(fetches)
    return Counter(visit.entry.host.split(".")[-2] for visit in run.visits)


def farm_share(fetches):
    return sum(count for domain, count in fetches.items() if "farm" in domain) / fetches.total()
