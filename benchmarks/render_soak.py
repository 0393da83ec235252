"""Many renders of sites that scripts build, while the browser and the crawler keep being killed.

    python -m benchmarks.render_soak [PAGES] [PROCESSES] [RENDERS_BETWEEN_KILLS]

At the end every page and every answer of the API must be there once, each page with one whole rendering, and
`verify` content. No Chromium may outlive its crawler. In the second half only the browser is killed, so that
one run of the crawler lasts long enough to show whether its memory grows. Needs Linux.
"""

import json
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

from archiver.collection.layout import Collection
from archiver.collection.renderings.stored import renderings_of
from archiver.crawls.log import read_renders
from archiver.curation.integrity.verify import verify
from benchmarks.helpers.generated_web import WORDS, FirstVisit
from support.crawl import Job
from support.web import Site, response

SITES = 4
MOST_GROWTH = {"crawler": 1.2, "browsers": 1.5}  # from the second quarter of the last run to its fourth
GRACE_SECONDS = 10  # for Chromium to end after its crawler
STALL_SECONDS = 300
SHELL = '<!doctype html><main></main><script src="/app.js"></script>'
APP = """
const number = +location.pathname.slice(1), json = (answer) => answer.json();
const asked = {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify({number})};
const answers = [fetch(`/api/${number}`).then(json), fetch("/api/links", asked).then(json)];
Promise.all(answers).then(([text, more]) => {
  document.querySelector("main").innerHTML = `<p>${text}</p>` + more.map((n) => `<a href=/${n}>verder</a> `);
});
"""


def story(host, number):
    return " ".join(random.Random(f"{host}/{number}").choices(WORDS, k=40))


def routes(site_pages):
    def reply(visit):
        name = visit.target[1:]
        if name == "app.js":
            return response(APP, mime="text/javascript")
        if name == "api/links":
            number = json.loads(visit.request.partition(b"\r\n\r\n")[2] or "{}").get("number", 0)
            value = [n for n in range(3 * number + 1, 3 * number + 4) if n < site_pages]
        elif name.startswith("api/"):
            value = story(visit.host, name[4:])
        else:
            return SHELL if not name or name.isdecimal() else response("", 404)
        return response(json.dumps(value), mime="application/json")

    return {"*": reply}


class Process(NamedTuple):
    pid: int
    parent: int
    session: int
    name: str

    @property
    def megabytes(self):
        with suppress(OSError, IndexError):
            return (
                int(Path(f"/proc/{self.pid}/status").read_text().partition("RssAnon:")[2].split()[0]) / 1000
            )
        return 0


def living():
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            start, _, rest = (path / "stat").read_text().rpartition(")")
            if (fields := rest.split())[0] != "Z":
                numbers = (int(fields[n]) for n in (1, 3))
                yield Process(int(path.name), *numbers, start.partition("(")[2])


class Soak:
    def __init__(self, job, pages, between_kills):
        self.job, self.pages, self.between_kills = job, pages, between_kills
        self.kills, self.left_behind, self.memory = Counter(), 0, []
        self._sessions = set()  # which this run's processes have started; an orphan stays in its own

    def run(self):
        while True:
            run, self.memory = self.job.start(), []
            self._sessions = {run.process.pid}
            was_killed = self._watch(run)
            self._count_left_behind()
            print(f"run {len(self.job.runs)}: {self._rendered()} rendered", flush=True)
            if not was_killed:
                return run

    def _watch(self, run):
        done, since = self._rendered(), time.monotonic()
        due = done + self.between_kills * random.uniform(0.5, 1.5)
        while run.code is None:
            time.sleep(random.uniform(0.1, 0.5))
            own = self._processes()
            crawlers = [each for each in own if each.session == run.process.pid]
            browsers = [each for each in own if "chrom" in each.name]
            if (now := self._rendered()) > done:
                done, since = now, time.monotonic()
                sizes = (sum(each.megabytes for each in group) for group in (crawlers, browsers))
                self.memory.append(dict(zip(MOST_GROWTH, sizes, strict=True)))
            assert time.monotonic() < since + STALL_SECONDS, f"the crawl has stalled:\n{run.output}"
            if done >= due and browsers and random.random() < 0.5:  # at any point of a render
                if done < self.pages / 2 and self.kills["crawler"] <= self.kills["browser"]:
                    self.kills["crawler"] += 1
                    run.kill()
                    return True
                whole = [each for each in browsers if each.pid == each.session]
                with suppress(ProcessLookupError):  # a whole browser, or any of its processes
                    os.kill(random.choice(random.choice([whole or browsers, browsers])).pid, signal.SIGKILL)
                    self.kills["browser"] += 1
                due = done + self.between_kills * random.uniform(0.5, 1.5)
        return False

    def _processes(self):
        everyone = list(living())
        own = {each.pid for each in everyone if each.session in self._sessions}
        self._sessions = {each.session for each in everyone if {each.pid, each.parent} & own}
        return [each for each in everyone if each.session in self._sessions]

    def _count_left_behind(self):
        deadline = time.monotonic() + GRACE_SECONDS
        while self._processes() and time.monotonic() < deadline:
            time.sleep(0.1)
        self.left_behind += len(self._processes())

    def _rendered(self):
        return sum(1 for _ in read_renders(self.job.collection / "crawls/soak/crawl.log"))

    def growth(self):
        """For the crawler and the browsers: megabytes early and late in the last run."""
        quarter = max(len(self.memory) // 4, 1)
        early, late = self.memory[quarter : 2 * quarter] or self.memory, self.memory[-quarter:]
        return {name: [median(each[name] for each in part) for part in (early, late)] for name in MOST_GROWTH}


def faults_in(collection, hosts, site_pages):
    pages = {f"http://{host}/{n or ''}": story(host, n) for host in hosts for n in range(site_pages)}
    expected = Counter(list(pages))
    for host in hosts:
        expected.update(f"http://{host}/api/{n}" for n in range(site_pages))
        expected.update(f"http://{host}/api/links number={n}" for n in range(site_pages))
    stored = Counter()
    for index in collection.indexes.glob("*.cdxj"):
        captures = (json.loads(line.split(" ", 2)[2]) for line in index.read_text().splitlines())
        stored.update(f"{each['url']} {each.get('requestBody', '')}".strip() for each in captures)
    renderings = list(renderings_of(collection))
    whole = {
        each.info.url for each in renderings if each.screenshot() and pages[each.info.url] in each.text()
    }
    notes = {each.info.url: each.info.notes for each in renderings}
    return {
        "missing": list(expected - stored),
        "stored twice": [name for name in expected if stored[name] > 1],
        "without a whole rendering": [(url, notes.get(url)) for url in pages.keys() - whole],
        "rendered twice": [url for url, n in Counter(each.info.url for each in renderings).items() if n > 1],
        "problems that verify finds": verify(collection).problems,
    }


def main(pages=1000, processes=1, between_kills=20):
    hosts, site_pages, started = [f"plaats{n}.nl" for n in range(SITES)], pages // SITES, time.monotonic()
    with tempfile.TemporaryDirectory() as folder, Site(routes(site_pages)) as site:
        site.visits = FirstVisit()
        seeds = [f"http://{host}/" for host in hosts]
        job = Job(Path(folder), site, seeds, render="always", crawl="soak", ARCHIVER_PROCESSES=processes)
        soak = Soak(job, pages, between_kills)
        try:
            run = soak.run()
        finally:
            job.close()
        assert run.code == 0, run.output
        faults = faults_in(Collection.open(job.collection), hosts, site_pages)
    print(f"{SITES * site_pages:,} pages in {time.monotonic() - started:.0f} s; kills: {dict(soak.kills)}")
    for name, found in faults.items():
        print(f"{name}: {len(found)}", *found[:5])
    print(f"processes left behind: {soak.left_behind}")
    has_grown = False
    for name, (early, late) in soak.growth().items():
        print(f"memory of the {name}: {early:.0f} MB early in the last run, {late:.0f} MB late")
        has_grown |= pages >= 100 and late > early * MOST_GROWTH[name]  # a short run is all warming up
    sys.exit(bool(any(faults.values()) or soak.left_behind or has_grown))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
