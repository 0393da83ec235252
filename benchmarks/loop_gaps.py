"""How long one hostile page holds up the event loop of a real crawl.

    python -m benchmarks.loop_gaps [NAME ...]

A timer asks to run every 5 ms. Gaps are in the crawler's CPU time, so other processes do not count.
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path

from archiver.web.http.content import MAX_BODY_BYTES, MAX_SITEMAP_BYTES
from support.crawl import Job
from support.hostile import BODIES, HTML, Hostile, numbered
from support.web import Site

TICK = 0.005
# Just few enough tags to be parsed as they are. It is too slow for the tests.
MISNESTED = Hostile(HTML, lambda size: numbered(b"<b a=%d>", 1000) + b"<div>" * 9400 + b"</b>" * 9400)
PAGES = BODIES | {"misnested": MISNESTED}


class Timer:
    """A downloader middleware that writes the longest gap since the first request to gap.txt."""

    longest = 0.0

    def process_request(self, request):
        if request.url.endswith("/robots.txt"):
            self.tick(time.process_time())

    def tick(self, before):
        now = time.process_time()
        if now - before > self.longest:
            self.longest = now - before
            Path("gap.txt").write_text(f"{self.longest:.2f}")
        asyncio.get_running_loop().call_later(TICK, self.tick, now)


def main():
    for name in sys.argv[1:] or PAGES:
        page = PAGES[name].response(MAX_SITEMAP_BYTES if name == "sitemap" else MAX_BODY_BYTES)
        with tempfile.TemporaryDirectory() as folder, Site({"a.nl/": page}) as site:
            job = Job(Path(folder), site, ["http://a.nl/"], CLOSESPIDER_PAGECOUNT=2)
            run = job.run(DOWNLOADER_MIDDLEWARES='{"benchmarks.loop_gaps.Timer": 1}')
            assert "http://a.nl/" in [line.url for line in run.log], run.output
            print(f"{name:12} {Path(folder, 'gap.txt').read_text()} s", flush=True)


if __name__ == "__main__":
    main()
