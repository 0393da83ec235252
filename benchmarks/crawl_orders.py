"""How early each crawl order finds the important pages of a known graph.

python -m benchmarks.crawl_orders EDGE_LIST
"""

import argparse

from benchmarks.helpers.tables import print_table
from support.command import answered

ORDERS = "bfs,dfs,backlinks,opic,onepass,pagerank"
SCORES = ("crawl_and_stop", "with_threshold")
HEADS = ["Order", "Crawl and stop, 10%", "20%", "50%", "With threshold, 10%", "20%", "50%"]


def rows(edges, against):
    command = ["simulate", edges, "--against", against, "--json"]
    orders = answered(*command, "--order", ORDERS)["orders"]
    again = answered(*command, "--order", "random", "--random-seed", 1)["orders"]["random"]
    for name, stops in [*((f"`{name}`", one) for name, one in orders.items()), ("`random`, again", again)]:
        yield [name, *(f"{stop[score]:.1%}" for score in SCORES for stop in stops)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("edges")
    edges = parser.parse_args().edges
    for against in ("pagerank", "backlinks"):
        print(f"Against {against}:\n")
        print_table(HEADS, rows(edges, against))


if __name__ == "__main__":
    main()
