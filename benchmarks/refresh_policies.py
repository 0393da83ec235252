"""Freshness and age under each revisit policy: on Poisson pages, and on recorded changes.

python -m benchmarks.refresh_policies [TRACE]

TRACE is the file that benchmarks.prepare.open_terms_archive wrote.
"""

import sys

from benchmarks.helpers.tables import print_table
from support.command import answered

FRIDAY, MONDAY = "2021-01-01", "2021-01-04"


def simulated(mode, *options):
    policies = answered("refresh", "simulate", "--json", *options)["policies"]
    return {name: modes[mode]["inplace"] for name, modes in policies.items()}


def compare(columns):
    first = next(iter(columns.values()))
    rows = (
        [f"`{name}`", *(f"{one[name]['freshness']:.1%}, {one[name]['age']:.2f}" for one in columns.values())]
        for name in first
    )
    print_table(["Policy", *columns], rows)


def main(trace=None):
    compare({"Learned rates": simulated("steady"), "Known rates": simulated("steady", "--known-rates")})
    if trace:
        compare(
            {
                "Steady": simulated("steady", "--trace", trace, "--start", FRIDAY),
                "Batches on Fridays": simulated("batch", "--trace", trace, "--start", FRIDAY),
                "Batches on Mondays": simulated("batch", "--trace", trace, "--start", MONDAY),
            }
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
