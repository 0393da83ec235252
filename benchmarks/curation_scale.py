"""Times why, status, report and qa on a collection of 100,000 captures from 10,000 seeds.

    python -m benchmarks.curation_scale [FOLDER [SEEDS]]

FOLDER is filled by the real frontier, writer and log, with tiny pages in place of HTTP. The real crawler
then ends the crawl, which writes its summary and catalog. A later run uses FOLDER again.
"""

import asyncio
import json
import resource
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from archiver.collection.layout import Collection
from archiver.collection.writing.writer import Provenance
from archiver.crawls.folder import FRONTIER
from archiver.crawls.log import CrawlLog
from archiver.frontier import reasons
from archiver.frontier.entry import ROBOTS
from archiver.frontier.frontier import Frontier
from archiver.frontier.maintenance import Maintenance
from archiver.frontier.pauses import Pauses
from archiver.frontier.recorder import Fetch
from archiver.frontier.reports import FetchReport, RobotsResult
from archiver.frontier.stores.sqlite import SqliteStore
from archiver.policies.leads import leads_of
from archiver.policies.limits import Limits
from archiver.policies.rules import CrawlRules
from archiver.policies.scope import Scope
from archiver.runtime.worker.journal import WorkerJournal
from archiver.seeds import Seed
from archiver.web.link import Link
from archiver.web.robots import parse_robots
from support.captures import exchange, writer_for
from support.dry_run import DryRun

CRAWL = "harvest"
PAGES = 9  # of a site, in a chain; its robots.txt is the tenth capture
TEXT = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n"
RULES = b"User-agent: *\nDisallow: /private\n"
ARCHIVER = [sys.executable, "-m", "archiver"]


class WrittenRun(DryRun):
    """A dry run that leaves WARCs, link records and a log."""

    def __init__(self, collection, store, urls):
        super().__init__(store, web=None, concurrency=1000, now=time.time() - 3600)
        self.writer, self.journal = writer_for(collection, CRAWL), WorkerJournal(0)
        scope = Scope()
        for url in urls:
            scope.add(Seed(url))
        rules, pauses = CrawlRules(scope, Limits(), self.counters), Pauses(0, 0, 1, 0)
        self.frontier = Frontier(store, self.counters, self.journal, self.policy, rules, pauses, self.now)
        self.maintenance = Maintenance(self.frontier)

    def _start(self, entry):
        if entry.url.endswith("/private"):
            self.frontier.skip(entry, reasons.DISALLOWED, self.now)
        else:
            super()._start(entry)

    def _end(self, visit):
        entry, links, robots = visit.entry, [], None
        if entry.role == ROBOTS:
            capture = exchange(entry.url, RULES, TEXT, started=visit.start)
            robots = RobotsResult(parse_robots(RULES, entry.url).rules)
        else:
            following = int(entry.url.removeprefix(entry.seed) or 0) + 1
            links = [Link(f"{entry.seed}{following if following < PAGES else 'private'}", "a")]
            page = f'<title>{entry.url}</title><a href="{links[0].url}"></a>'
            capture = exchange(entry.url, page.encode(), started=visit.start)
        position = self.writer.write(capture, Provenance(entry.via, entry.path, entry.seed, entry.role))
        if links:
            self.writer.add_links(position, capture, links)
        facts = (capture.size, capture.head.mime, capture.payload_digest, capture.started, capture.duration)
        leads = leads_of(entry, links)
        self.policy.appraise(entry, leads)
        self.frontier.answered(entry, capture.duration, self.now)
        self.frontier.finish(FetchReport(entry, Fetch(200, *facts, (), *position), leads, robots=robots))


def site(number):
    return f"http://www.plaats{number}.example/"


async def fill(collection, urls):
    folder = collection.crawl_dir(CRAWL)
    folder.mkdir()
    store, log = SqliteStore(folder / FRONTIER), CrawlLog(folder / "crawl.log")
    run = await WrittenRun(collection, store, urls).join(urls)
    await run.run()
    await run.commit()
    checkpoint = run.journal.drain(0)
    run.writer.close(checkpoint.warcs)
    log.append(checkpoint.log)
    log.close()
    await store.dismiss([run.name])
    await store.close()


def build(folder, seeds):
    if folder.exists() and any(folder.iterdir()):
        sys.exit(f"{folder} holds something other than a finished build: empty it, or name another folder")
    asyncio.run(fill(Collection.create(folder), [site(n) for n in range(seeds)]))
    listed = folder / "seeds.csv"
    listed.write_text("url,category\n" + "".join(f"{site(n)},Group {n % 20}\n" for n in range(seeds)))
    with socket.socket() as dead_end:  # nothing is left to fetch, and nothing could leave this machine
        dead_end.bind(("127.0.0.1", 0))
        command = [*ARCHIVER, "crawl", "seeds_deep", "-a", f"seeds={listed}", "-a", f"collection={folder}"]
        command += ["-a", f"crawl={CRAWL}", "-s", "ARCHIVER_CONTACT=https://library.example/"]
        command += ["-a", "render=never"]
        command += ["-s", f"ARCHIVER_CONNECT_TO=*=127.0.0.1:{dead_end.getsockname()[1]}"]
        subprocess.run(command, check=True)


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(title, aim, *arguments):
    wall, cpu = time.monotonic(), cpu_seconds()
    result = subprocess.run([*ARCHIVER, *arguments], capture_output=True, text=True, check=False)
    wall, cpu = time.monotonic() - wall, cpu_seconds() - cpu
    remarks = [f"{wall / aim:.2f} of the aim of {aim} s"] if aim else []
    if result.returncode:
        remarks += [f"exit status {result.returncode}", *result.stderr.splitlines()[-1:]]
    print(f"{title:<15}{wall:6.2f} s wall {cpu:6.2f} s CPU  {'; '.join(remarks)}", flush=True)


def main(folder, seeds=10_000):
    folder, seeds = Path(folder).resolve(), int(seeds)
    state = folder / "crawls" / CRAWL / "crawl.json"
    if not (state.exists() and json.loads(state.read_bytes())["finished"]):
        build(folder, seeds)
    captures = sum(index.read_bytes().count(b"\n") for index in folder.glob("indexes/*.cdxj"))
    print(f"{captures:,} captures")
    last = site(seeds - 1)
    measure("why, captured", 2, "why", folder, f"{last}{PAGES - 1}")
    measure("why, skipped", 2, "why", folder, f"{last}private")
    measure("why, unseen", 2, "why", folder, f"{last}unseen")
    measure("status", 2, "status", folder)
    measure("report", 30, "report", folder)
    measure("qa", None, "qa", folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(*sys.argv[1:] or [scratch])
