"""Pages a second, as a ratio to `wget --recursive --warc-file`.

    python -m benchmarks.against_wget [--processes N] [--rounds N] [--sites N] [--pages N]
    python -m benchmarks.against_wget --real FOLDER_OF_HTML [--render never]

In a round both fetch the whole of the same web, without pauses: nl_broad a generated one, and seeds_deep six
copies of the real pages. The server times each from its first request to its exit. wget reaches the server as
its proxy, so neither crawler looks up a name.
"""

import argparse
import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.helpers.generated_web import FirstVisit, copies_of, home, routes
from support.crawl import Job
from support.web import Site, links

START = "http://start.nl/"  # wget would walk the generated web again for each further seed
COPIES = 6


def archiver(site, folder, seeds, **options):
    run = Job(folder, site, seeds, **options).start().wait(limit=None)
    assert run.code == 0, run.output


def wget(site, folder, seeds):
    command = ["wget", "--no-config", "--quiet", "--recursive", "--level=inf", "--page-requisites"]
    command += ["--warc-file=crawl", "--no-directories", "--delete-after", *seeds]
    command += ["--span-hosts"] if seeds == [START] else []
    proxy = {"PATH": os.environ["PATH"], "http_proxy": f"http://{site.address}:{site.port}"}
    code = subprocess.run(command, cwd=folder, env=proxy, check=False).returncode
    assert code in (0, 8), code  # 8: a page was not found


def fetch(crawler, web, seeds):
    """The pages that it fetched, and how many a second."""
    served = set()

    def reply(visit):
        visit.target = visit.target.removeprefix(f"http://{visit.host}")  # as wget asks its proxy
        if visit.target.endswith((".html", "/")) or visit.target[-1].isdigit():
            served.add(visit.key)
        return web(visit)

    with tempfile.TemporaryDirectory() as folder, Site({"*": reply}) as site:
        site.visits = FirstVisit()
        crawler(site, Path(folder), seeds)
        return served, len(served) / (time.monotonic() - site.visits[0].start)


def generated(sites, pages):
    page, start = routes(sites, pages)["*"], links(*map(home, range(sites)))
    return lambda visit: start if (visit.host, visit.target) == ("start.nl", "/") else page(visit)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--sites", type=int, default=200)
    parser.add_argument("--pages", type=int, default=50, help="of each site")
    parser.add_argument("--real", type=Path, metavar="FOLDER", help="with an index.html")
    parser.add_argument("--render", default="auto", help="for the real pages")
    options = parser.parse_args()
    if options.real:
        web, seeds = copies_of(options.real)["*"], [f"{home(n)}index.html" for n in range(COPIES)]
        ours = partial(archiver, render=options.render, ARCHIVER_PROCESSES=options.processes)
    else:
        web, seeds = generated(options.sites, options.pages), [START]
        ours = partial(archiver, spider="nl_broad", ARCHIVER_PROCESSES=options.processes)
    ratios = []
    for _ in range(options.rounds):
        (pages, rate), (their_pages, their_rate) = (fetch(crawler, web, seeds) for crawler in (ours, wget))
        assert pages >= their_pages, f"archiver missed {len(their_pages - pages)} pages"
        ratios.append(rate / their_rate)
        print(f"archiver {len(pages)} pages, {rate:.0f} a second;", end=" ")
        print(f"wget {len(their_pages)}, {their_rate:.0f} a second: {ratios[-1]:.2f}", flush=True)
    print(f"median ratio {median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    main()
