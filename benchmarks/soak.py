"""A long crawl of a web that keeps failing, by a crawler that keeps being killed.

    python -m benchmarks.soak [PAGES] [SECONDS_BETWEEN_KILLS]

The servers reset connections, cut bodies short, stall and answer 5xx; the name server fails and falls silent;
the crawler may open few files. At the end every page must be there once and whole, and `verify` content.
"""

import json
import random
import socket
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from archiver.collection.layout import Collection
from archiver.curation.integrity.verify import verify
from benchmarks.helpers.generated_web import WORDS, FirstVisit
from support.crawl import Job
from support.web import Script, Site, response

SITE_PAGES = 500
OPEN_FILES = 128
IDLE_TIMEOUT = 5
FAULTY = 0.02  # of the pages; each fails up to twice, which the crawler must outlast
# The crawler as it is, but for its name server and its limit on files.
LAUNCH = """
import resource, sys
from archiver.cli import main
from archiver.fetch.dns import Resolver
resource.setrlimit(resource.RLIMIT_NOFILE, ({files}, {files}))
Resolver.__init__.__defaults__ = (["127.0.0.1:{port}"], None)
main()
"""


class FlakyWeb:
    def __init__(self, sites):
        self.sites, self.port, self.faults, self._failed = sites, 0, Counter(), Counter()

    def url(self, site, number):
        return f"http://www.plaats{site}.nl:{self.port}/{number or ''}"

    def reply(self, visit):
        if visit.target == "/robots.txt":
            return self._perhaps_broken(visit.key, random.Random(visit.key), response("", 404))
        site, number = int(visit.host[10:].partition(".")[0]), int(visit.target[1:] or 0)
        chance = random.Random(site * SITE_PAGES + number)
        inside = (2 * number + 1, 2 * number + 2, *chance.choices(range(SITE_PAGES), k=3))
        urls = [*(self.url(site, n % SITE_PAGES) for n in inside), self.url(chance.randrange(self.sites), 0)]
        page = " ".join(chance.choices(WORDS, k=60)) + "".join(f'<a href="{url}">verder</a>' for url in urls)
        return self._perhaps_broken(visit.key, chance, response(page))

    def _perhaps_broken(self, key, chance, whole):
        if chance.random() > FAULTY or self._failed[key] >= chance.randint(1, 2):
            return whole
        self._failed[key] += 1
        faults = {
            "reset": Script(close=True),
            "cut short": Script(whole[:-20], close=True),
            "5xx": response("", random.choice([500, 502, 503])),
            "stall": Script(IDLE_TIMEOUT + 1, close=True),
        }
        [name] = random.choices(list(faults), [4, 4, 4, 1])
        self.faults[name] += 1
        return faults[name]

    def serve_names(self, server):
        """Every name is 127.0.0.1, when it answers at all."""
        while True:
            query, client = server.recvfrom(512)
            question = query[12 : query.index(0, 12) + 5]
            [fault] = random.choices([None, "DNS failure", "DNS silence"], [70, 29, 1])
            is_answered = not fault and question.endswith(b"\0\1\0\1")
            head = query[:2] + bytes([0x81, 0x82 if fault else 0x80, 0, 1, 0, is_answered, 0, 0, 0, 0])
            address = bytes.fromhex("c00c 0001 0001 0000012c 0004 7f000001") if is_answered else b""
            self.faults.update(filter(None, [fault]))
            if fault != "DNS silence":
                server.sendto(head + question + address, client)


def peak_mb(run, seconds):
    """Watches the run for that long, or until it ends."""
    deadline, peak = time.monotonic() + seconds, 0
    while run.code is None and time.monotonic() < deadline:
        status = Path(f"/proc/{run.process.pid}/status").read_text().partition("VmHWM:")[2].split()
        peak = int(status[0]) // 1000 if status else peak
        time.sleep(0.2)
    return peak


def main(pages=500_000, between_kills=60):
    web, started, peaks = FlakyWeb(pages // SITE_PAGES), time.monotonic(), []
    names = socket.socket(type=socket.SOCK_DGRAM)
    names.bind(("127.0.0.1", 0))
    threading.Thread(target=web.serve_names, args=(names,), daemon=True).start()
    command = (sys.executable, "-c", LAUNCH.format(files=OPEN_FILES, port=names.getsockname()[1]))
    with tempfile.TemporaryDirectory() as folder, Site({"*": web.reply}) as site:
        web.port, site.visits = site.port, FirstVisit()
        job = Job(
            Path(folder),
            site,
            [web.url(number, 0) for number in range(web.sites)],
            spider="nl_broad",
            ARCHIVER_CONNECT_TO=None,
            ARCHIVER_ALLOW_NETWORKS="127.0.0.0/8",
            ARCHIVER_IDLE_TIMEOUT=IDLE_TIMEOUT,
            ARCHIVER_RETRY_DELAY=0.2,
            crawl="soak",
        )
        try:
            while True:
                run = job.start(command=command)
                peaks.append(peak_mb(run, between_kills * random.uniform(0.7, 1.3)))
                last = run.output.strip().rpartition("\n")[2]
                print(f"run {len(peaks)}: {peaks[-1]} MB; {last[:100]}", flush=True)
                if run.code is not None:
                    break
                run.kill()
        finally:
            job.close()
        assert run.code == 0, run.output
        stored = Counter()
        for index in job.collection.glob("indexes/*.cdxj"):
            with index.open() as lines:
                captures = (json.loads(line.split(" ", 2)[2]) for line in lines)
                stored.update(capture["url"] for capture in captures if capture["status"] == "200")
        with (job.collection / "crawls/soak/crawl.log").open() as lines:
            partial = sum("truncated:" in line for line in lines)
        expected = {web.url(site, number) for site in range(web.sites) for number in range(SITE_PAGES)}
        missing, twice = len(expected - stored.keys()), sum(count > 1 for count in stored.values())
        print(
            f"{len(expected):,} pages in {time.monotonic() - started:.0f} s, through {len(peaks) - 1} kills"
        )
        print(
            f"faults: {dict(web.faults)}\nmissing: {missing}, twice: {twice}, incomplete: {partial}",
            flush=True,
        )
        problems = verify(Collection.open(job.collection)).problems
        print(f"problems that verify finds: {len(problems)}", *problems[:5])
        sys.exit(bool(missing or twice or partial or problems))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
