"""A generated national web, and a way to crawl it and measure the crawler's process."""

import os
import random
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from support.crawl import Job
from support.web import Site, response

_rng = random.Random(0)
WORDS = ["".join(_rng.choices("aeeeinnorstdlgkmv", k=_rng.randint(3, 9))) for _ in range(5000)]
PARAGRAPHS = [
    "".join(
        f"<p class=t>{' '.join(_rng.choices(WORDS, k=12))} <em>{_rng.choice(WORDS)}</em>" for _ in range(20)
    )
    for _ in range(1000)
]


def home(site):
    return f"http://www.plaats{site}.nl/"


def routes(sites, pages):
    """Pages of about 25 KB with 60 links: a menu of 30, 24 more in the site, and 6 to other sites."""

    def page(visit):
        site, number = int(visit.host[10:-3]), int(visit.target.rpartition("/")[2] or 0)
        rng = random.Random(site * pages + number)
        inside = [*range(30), *range(2 * number + 1, 2 * number + 3), *rng.choices(range(pages), k=22)]
        links = [
            (f"/{WORDS[n % pages % 9]}/{n % pages}" if n % pages else "/", WORDS[n % 5000]) for n in inside
        ]
        links += [(home(int(sites * rng.random() ** 2)), rng.choice(WORDS)) for _ in range(6)]
        items = "".join(f'<li><a href="{href}">{text}</a>' for href, text in links)
        prose = "".join(rng.sample(PARAGRAPHS, 10))
        return f"<!doctype html><title>{site} {number}</title><ul>{items}</ul>{prose}"

    return {"*": lambda visit: response("", 404) if visit.target.endswith("/robots.txt") else page(visit)}


def copies_of(folder):
    """The same files on every host. A mark keeps them from being stored as revisits."""
    pages = {f"/{path.relative_to(folder)}": path.read_bytes() for path in folder.rglob("*.html")}

    def reply(visit):
        page = pages.get(visit.target)
        return response(page + f"<!-- {visit.host} -->".encode()) if page else response("", 404)

    return {"*": reply}


class Measured(NamedTuple):
    pages: int
    seconds: float  # from the first request to the exit
    peak_mb: float


class FirstVisit(list):
    """Stands in for the site's list of visits, which would grow by every page served."""

    def append(self, visit):
        if not self:
            super().append(visit)


def crawl(sites, pages, **options):
    with tempfile.TemporaryDirectory() as folder, Site(routes(sites, pages)) as site:
        site.visits = FirstVisit()
        run = Job(Path(folder), site, map(home, range(sites)), spider="nl_broad", **options).start()
        peak = 0
        while not os.waitid(os.P_PID, run.process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            status = Path(f"/proc/{run.process.pid}/status").read_text().partition("VmHWM:")[2].split()
            peak = int(status[0]) if status else peak
            time.sleep(0.05)
        seconds = time.monotonic() - site.visits[0].start
        assert run.wait().code == 0, run.output
        return Measured(run.summary["totals"]["pages"], seconds, peak / 1000)
