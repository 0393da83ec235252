"""The share of a broad crawl's fetches that a link farm gets.

python -m benchmarks.link_farms
"""

import argparse
import asyncio
import tempfile
from pathlib import Path

from archiver.frontier.stores.sqlite import SqliteStore
from benchmarks.helpers.tables import print_table
from support.farms import FARMS, SCHEMES, farm_seeds, farm_share, farmed_web, fetched_domains, seeded_farm

ORDERS = ("opic", "onepass")


async def crawl(web, seeds, fetches, order="onepass"):
    with tempfile.TemporaryDirectory() as folder:
        store = SqliteStore(Path(folder, "frontier"))
        domains = await fetched_domains(store, web, seeds, fetches, order)
        await store.close()
    return domains


def honest_seeds(count):
    return [f"http://s{number}.nl/" for number in range(count)]


def linked(options):
    def worst(kind, order):
        webs, seeds = (
            (farmed_web(kind, links, options.sites) for links in (2, 8)),
            honest_seeds(options.seeds),
        )
        return (
            f"{max(farm_share(asyncio.run(crawl(web, seeds, options.fetches, order))) for web in webs):.1%}"
        )

    rows = ([kind.capitalize(), *(worst(kind, order) for order in ORDERS)] for kind in FARMS)
    print_table(["A farm of", *(f"`{order}`" for order in ORDERS)], rows)


def seeded(options):
    """Every domain is a seed, as with a zone file."""
    seeds = honest_seeds(options.sites) + farm_seeds(options.farm)
    stops = (options.fetches // 4, options.fetches, options.fetches * 3)

    def row(scheme):
        web = seeded_farm(scheme, options.farm, options.sites)
        domains = asyncio.run(crawl(web, seeds, stops[-1]))
        shares = (f"{farm_share(domains[:stop]):.1%}" for stop in stops)
        return [(scheme or "plain sites").capitalize(), *shares]

    heads = [f"{options.farm} domains among the seeds", *(f"{stop:,} fetches" for stop in stops)]
    print_table(heads, map(row, [None, *SCHEMES]))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sites", type=int, default=300)
    parser.add_argument("--seeds", type=int, default=200, help="honest seeds, where one links to the farm")
    parser.add_argument("--farm", type=int, default=20, help="the farm's domains, where they are seeds")
    parser.add_argument("--fetches", type=int, default=5000)
    parser.add_argument("--only", choices=["linked", "seeded"])
    options = parser.parse_args()
    for table in (linked, seeded):
        if options.only in (None, table.__name__):
            table(options)


if __name__ == "__main__":
    main()
