"""The share of a broad crawl's fetches that a link farm gets.

python -m benchmarks.link_farms
"""

import argparse
import asyncio
import tempfile
from pathlib import Path

from archiver.frontier.stores.sqlite import SqliteStore
from benchmarks.helpers.tables import print_table
from support.farms import FARMS, farm_share, farmed_web, fetches_by_domain

ORDERS = ("opic", "onepass")


async def share(kind, links, options, order):
    seeds = [f"http://s{number}.nl/" for number in range(options.seeds)]
    with tempfile.TemporaryDirectory() as folder:
        store, web = SqliteStore(Path(folder, "frontier")), farmed_web(kind, links, options.sites)
        fetches = await fetches_by_domain(store, web, seeds, options.fetches, order)
        await store.close()
    return farm_share(fetches)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sites", type=int, default=300)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--fetches", type=int, default=5000)
    options = parser.parse_args()

    def worst(kind, order):
        return f"{max(asyncio.run(share(kind, links, options, order)) for links in (2, 8)):.1%}"

    rows = ([kind.capitalize(), *(worst(kind, order) for order in ORDERS)] for kind in FARMS)
    print_table(["A farm of", *(f"`{order}`" for order in ORDERS)], rows)


if __name__ == "__main__":
    main()
