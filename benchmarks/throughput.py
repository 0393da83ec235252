"""Pages a second of nl_broad: over HTTP and HTTPS, among slow hosts under the default pauses, on real pages.

    python -m benchmarks.throughput [FOLDER_OF_HTML]

Each is counted at the server for some seconds in the middle of a crawl. The pause between starts at an
address is off, as if every host had an address of its own.
"""

import sys
import tempfile
import time
from pathlib import Path

from benchmarks.helpers.generated_web import copies_of, home, routes
from support.crawl import Job
from support.web import Script, Site, response

WARM_UP, MEASURED = 12, 15  # seconds
HOSTS, LATENCY, PAUSE = 2000, 0.2, 2.0


def rate(web, seeds, **options):
    with tempfile.TemporaryDirectory() as folder, Site(web) as site:
        run = Job(Path(folder), site, seeds, spider="nl_broad", **options).start()
        try:
            time.sleep(WARM_UP)
            site.visits.clear()
            time.sleep(MEASURED)
            assert run.code is None, run.output
            return sum(visit.target != "/robots.txt" for visit in site.visits[:]) / MEASURED
        finally:
            run.kill()


def changed(web, change):
    def reply(visit):
        page = web["*"](visit)
        return change(page) if isinstance(page, str) else page

    return {"*": reply}


def main(folder=None):
    web, seeds = routes(200, 200), [home(site) for site in range(200)]
    print(f"HTTP: {(plain := rate(web, seeds)):.0f} pages/s", flush=True)
    secure = changed(web, lambda page: page.replace("http://", "https://"))
    speed = rate(secure, [seed.replace("http:", "https:") for seed in seeds])
    print(f"HTTPS: {speed:.0f} pages/s, {speed / plain:.2f} of HTTP", flush=True)
    wide = rate(routes(HOSTS, 200), map(home, range(HOSTS)))  # what the CPU allows on this web
    print(f"{HOSTS} hosts at once: {wide:.0f} pages/s, {wide / plain:.2f} of 200 hosts", flush=True)
    slow = changed(routes(HOSTS, 200), lambda page: Script(LATENCY, response(page)))
    speed = rate(slow, map(home, range(HOSTS)), DOWNLOAD_DELAY=None, ARCHIVER_DELAY_FACTOR=None)
    allowed = min(wide, HOSTS / (LATENCY + PAUSE))
    print(f"{HOSTS} slow hosts: {speed:.0f} pages/s, {speed / allowed:.2f} of what pauses and the CPU allow")
    if folder:
        speed = rate(copies_of(Path(folder)), [f"{seed}index.html" for seed in seeds[:50]], content="html")
        print(f"{folder}: {speed:.0f} pages/s")


if __name__ == "__main__":
    main(*sys.argv[1:])
