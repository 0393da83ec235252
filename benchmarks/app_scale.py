"""Times the web app's lists and site pages with 25,000 sites and 500 harvests. Fails if one takes over 0.5 s.

    python -m benchmarks.app_scale [SITES [HARVESTS]]

The sites are uploaded as a spreadsheet. One real harvest is copied, and the app finds and checks each copy.
Each then gets the results of 400 more sites, so that there are 200,000 to review.
A page's time is the median of five requests, while the app's background work goes on.
"""

import json
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from support.app import App, until
from support.launch import harvest, harvesting
from support.sites import tree
from support.web import Site

LIMIT = 0.5  # seconds
RESULTS = 400  # of a harvest
PAGES = """
    /sites/ /sites/?page=400 /sites/?q=number+249 /sites/?collection=1&category=Category+7
    /sites/1/ /sites/2000/ /sites/1/edit/ /sites/change/?all=1 /collections/
    /harvests/ /harvests/?page=9 /harvests/1/ /harvests/new/sites/?all=1 /schedule/
    /review/ /review/?page=3000 /review/?decision=all /review/?harvest=250 /review/1/
    /takedowns/ /downloads/ /settings/audit/ /settings/audit/?page=400
"""


def upload(curator, sites):
    rows = [f"http://site{n}.nl/,Site number {n},Category {n % 40}" for n in range(sites)]
    files = {"file": ("sites.csv", "\n".join(["url,name,category", *rows]))}
    page = curator.get("/sites/add/").submit("Preview", files=files, new_collection="National selection")
    page.submit(f"Add {sites:,} sites")


def copy_harvest(folder, harvests):
    (crawl,) = folder.glob("**/crawls/*/crawl.json")
    for number in range(1, harvests):
        shutil.copytree(crawl.parent, crawl.parent.with_name(f"copy-{number}"))


def add_results(app: App, sites):
    """Every tenth fails."""
    failures = json.dumps(["Cut short by a quota. A quota kept out 12 URLs."])
    app.sql(
        """INSERT INTO harvests_seedresult
           (harvest_id, seed, site_id, outcome, finding, failures, severity, urls, size, decision, note)
           WITH RECURSIVE place(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM place WHERE n + 1 < ?1)
           SELECT h.id, s.url, s.id, iif(n % 10, 'complete', 'quota'), r.finding, iif(n % 10, '[]', ?3),
                  iif(n % 10, 0, 1 + n / 1000.0), 100 + n, 1000000 + n, '', ''
           FROM harvests_harvest h CROSS JOIN place CROSS JOIN sites_site s, harvests_seedresult r
           WHERE s.id = 2 + (h.id * ?1 + n) % (?2 - 1) AND r.id = 1""",
        min(RESULTS, sites - 1),
        sites,
        failures,
    )
    app.sql(
        """INSERT OR IGNORE INTO review_findings (result_id, changed, figures, listed)
           SELECT r.id, f.changed, f.figures, f.listed FROM harvests_seedresult r, review_findings f
           WHERE f.result_id = 1"""
    )


def seconds_for(curator, path):
    start = time.perf_counter()
    page = curator.get(path)
    assert page.status == 200, (path, page.status)
    return time.perf_counter() - start


def sortings_and_filters(curator):
    """Each that the list of sites offers."""
    page = curator.get("/sites/").tree
    yield from (f"/sites/{link}" for link in page.xpath("//th//a/@href"))
    for name in ("frequency", "rights", "verdict"):
        values = page.xpath(f"//select[@name='{name}']/option/@value")
        yield from (f"/sites/?{name}={value}" for value in values if value)


def main(sites=25_000, harvests=500):
    with (
        tempfile.TemporaryDirectory() as home,
        Site(tree("site0.nl", 5)) as web,
        harvesting(folder := Path(home, "archive"), web) as app,
    ):
        curator = app.visitor("administrator")
        start = time.perf_counter()
        upload(curator, sites)
        print(f"Uploading and adding {sites:,} sites: {time.perf_counter() - start:.1f} s", flush=True)
        harvest(app, curator, [1])
        app.stop()
        copy_harvest(folder, harvests)
        app.start()
        checked = "SELECT count(*) FROM harvests_harvest WHERE checked_revision = revision AND revision != ''"
        until(lambda: app.sql(checked) == [(harvests,)], 900)
        add_results(app, sites)
        times = {}
        for path in [*PAGES.split(), *sortings_and_filters(curator)]:
            times[path] = statistics.median(seconds_for(curator, path) for _ in range(5))
            print(f"{times[path]:6.3f} s  {path}", flush=True)
    slowest = max(times, key=times.get)
    print(f"The slowest of {len(times)} pages takes {times[slowest]:.2f} s: {slowest}")
    return times[slowest] > LIMIT


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
