"""Pages a second of nl_broad with one process, as a ratio to `wget --recursive --warc-file`.

    python -m benchmarks.against_wget [--rounds N] [--sites N] [--pages N]

In a round both fetch the whole of the same generated web, without pauses. The server times each from its
first request to its exit. wget reaches the server as its proxy, so neither crawler looks up a name.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.helpers.generated_web import FirstVisit, home, routes
from support.crawl import Job
from support.web import Site, links

START = "http://start.nl/"  # wget would walk the web again for each further seed


def archiver(site, folder):
    run = Job(folder, site, [START], spider="nl_broad").start().wait(limit=None)
    assert run.code == 0, run.output


def wget(site, folder):
    command = ["wget", "--no-config", "--quiet", "--recursive", "--level=inf", "--span-hosts"]
    command += ["--warc-file=crawl", "--no-directories", "--delete-after", START]
    proxy = {"PATH": os.environ["PATH"], "http_proxy": f"http://{site.address}:{site.port}"}
    subprocess.run(command, cwd=folder, env=proxy, check=True)


def rate(crawler, sites, pages):
    page, served = routes(sites, pages)["*"], set()

    def reply(visit):
        if visit.target.endswith("/robots.txt"):
            return page(visit)
        served.add(visit.key)
        return links(*map(home, range(sites))) if visit.host == "start.nl" else page(visit)

    with tempfile.TemporaryDirectory() as folder, Site({"*": reply}) as site:
        site.visits = FirstVisit()
        crawler(site, Path(folder))
        seconds = time.monotonic() - site.visits[0].start
    assert len(served) == sites * pages + 1, f"{crawler.__name__} fetched only {len(served)} pages"
    return len(served) / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--sites", type=int, default=200)
    parser.add_argument("--pages", type=int, default=50, help="of each site")
    options = parser.parse_args()
    ratios = []
    for _ in range(options.rounds):
        ours, theirs = (rate(crawler, options.sites, options.pages) for crawler in (archiver, wget))
        ratios.append(ours / theirs)
        print(f"archiver {ours:.0f} pages/s, wget {theirs:.0f}: {ratios[-1]:.2f}", flush=True)
    print(f"median ratio {median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    main()
