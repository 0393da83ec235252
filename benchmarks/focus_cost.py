"""The CPU time of real focused crawls: against nl_broad, and early against late in a crawl.

python -m benchmarks.focus_cost [PAGES]

It runs without word vectors, unless ARCHIVER_VECTORS_DIR says where they are.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.helpers.generated_web import home, routes
from support.crawl import Job
from support.web import Site

SITES, SITE_PAGES, SEEDS = 200, 1000, 20
WARM_UP = 200  # pages, which bear the cost of starting


def costs(spider, spans):
    """For each span of requests, the crawler's milliseconds of CPU a request and its megabytes at the end."""
    with tempfile.TemporaryDirectory() as folder, Site(routes(SITES, SITE_PAGES)) as site:
        run = Job(Path(folder), site, map(home, range(SEEDS)), spider=spider).start()

        def sample(requests):
            while len(site.visits) < requests:
                assert run.code is None, run.output
                time.sleep(0.01)
            fields = Path(f"/proc/{run.process.pid}/stat").read_text().rpartition(")")[2].split()
            seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
            return len(site.visits), seconds, int(fields[21]) * os.sysconf("SC_PAGESIZE") / 1e6

        try:
            samples = [(sample(start), sample(end)) for start, end in spans]
        finally:
            run.kill()
    return [(1000 * (end[1] - start[1]) / (end[0] - start[0]), end[2]) for start, end in samples]


def main(pages=20_000):
    spans = [(WARM_UP, pages // 10), (pages - pages // 10, pages)]
    [(broad, _)] = costs("nl_broad", spans[:1])
    print(f"nl_broad, pages {WARM_UP} to {pages // 10}: {broad:.1f} ms of CPU a page", flush=True)
    early, late = measured = costs("focused", spans)
    for (start, end), (cost, megabytes) in zip(spans, measured, strict=True):
        print(f"focused, pages {start} to {end}: {cost:.1f} ms of CPU a page, {megabytes:.0f} MB")
    print(f"focused has {broad / early[0]:.2f} of nl_broad's pages per CPU second (the aim is 0.25 or more)")
    print(f"a late page costs {late[0] / early[0]:.2f} of an early one")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
