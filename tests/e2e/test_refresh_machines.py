"""Refreshes on Redis, of a harvest of which each machine has a part."""

import itertools
import json
import shutil
import signal
import sqlite3
import time
from collections import Counter
from contextlib import closing

import pytest
from redis import Redis

from archiver.collection.layout import Collection
from archiver.curation.integrity.verify import verify
from archiver.curation.merge.collections import merge
from archiver.refresh.history import load_history
from support.command import printed
from support.redis import RedisServer
from support.web import Script, links, redirect, response

pytestmark = pytest.mark.slow

PLENTY = 10**9  # every page is due after a second
HOSTS = [f"site{n}.nl" for n in range(12)]
PATHS = ("", "news", "clock", "tagged", "moved", "logo.png")
PAGES = {f"{host}/{path}" for host in HOSTS for path in PATHS}


class Library:
    """Two machines that have harvested the sites together. Only `a` was given the lists."""

    def __init__(self, new_job, redis):
        self.edition, self.redis, ticks = 1, redis, itertools.count(1_800_000_000)
        self.home = links("/news", "/clock", "/tagged", "/moved", "/private") + "<img src=/logo.png>"
        routes = {
            "": lambda visit: f"<title>{visit.host}</title>{self.home}",
            "news": lambda visit: f"<p>{visit.host} has edition {self.edition}",
            "clock": lambda visit: f"<p>{visit.host}<script>now = {next(ticks)}</script>",
            "tagged": self._tagged,
            "moved": redirect("/news"),
            "logo.png": lambda visit: response(visit.host, mime="image/png"),
        }
        self.web = {f"{host}/{path}": route for host in HOSTS for path, route in routes.items()}
        job = self.job = new_job(self.web, [f"http://{host}/" for host in HOSTS], REDIS_URL=redis.url)
        job.options |= {"DOWNLOAD_DELAY": 0.1, "ARCHIVER_LEASE_SECONDS": 60}
        lists = {
            "seeds": job.options["seeds"],
            "exclusions": job.write("not.txt", [f"{h}/private" for h in HOSTS]),
        }
        job.options["seeds"] = None
        b = self.start("b", "harvest", DOWNLOAD_DELAY=0.7)
        b.wait_until(lambda: "Waiting for seeds" in b.output)
        for run in (self.start("a", "harvest", DOWNLOAD_DELAY=0.7, **lists), b):
            run.wait().assert_sound()
            assert run.captures
        job.spider, job.options["budget"] = "refresh", PLENTY

    def _tagged(self, visit):
        tag = f'"{min(self.edition, 2)}"'
        if visit.header("if-none-match") == tag:
            return f"HTTP/1.1 304 Not Modified\r\nETag: {tag}\r\n\r\n".encode()
        return response(f"<p>{visit.host} in version {tag}", headers=[f"ETag: {tag}"])

    def start(self, machine, crawl, **options):
        return self.job.start(crawl=crawl, collection=self.job.folder / machine, **options)

    def refresh(self, crawl, machines="ab", **options):
        """Returns how often each page was asked for."""
        self.runs = [self.start(machine, crawl, **options) for machine in machines]
        for run in self.runs:
            assert run.wait().code == 0 and "may be incomplete" not in run.output, run.output
        return self.asked_since(self.runs[0])

    def asked_since(self, run):
        first = self.job.site.visits.index(run.visits[0]) if run.visits else len(self.job.site.visits)
        return Counter(visit.key for visit in self.job.site.visits[first:] if "robots" not in visit.key)

    def history(self, machine):
        history = load_history(Collection.open(self.job.folder / machine))
        return {page.url.removeprefix("http://"): page for page in (*history.pages, *history.retired)}

    def merged(self, machines="ab"):
        merge([self.job.folder / machine for machine in machines], self.job.folder / "merged")
        collection = Collection.open(self.job.folder / "merged")
        assert verify(collection).problems == []
        return collection


@pytest.fixture
def library(new_job, tmp_path):
    with RedisServer(tmp_path, "--appendonly", "yes") as redis:
        yield Library(new_job, redis)


def test_machines_fetch_each_page_once_and_all_learn_the_whole_history(library):
    with closing(
        sqlite3.connect(library.job.folder / "b/refresh.sqlite")
    ) as db:  # as the last release made it
        db.executescript(
            """PRAGMA journal_mode = WAL; PRAGMA user_version = 1;
            CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
            CREATE TABLE misses (url, micros, is_failure, PRIMARY KEY (url, micros)) WITHOUT ROWID;
            CREATE TABLE finds (name TEXT PRIMARY KEY, lead, first, not_before, is_waiting);"""
        )
    library.edition, library.home = 2, library.home + links("/new")
    library.web |= {f"{host}/new": "<img src=/new.png>" for host in HOSTS}
    library.web |= {f"{host}/new.png": response("new", mime="image/png") for host in HOSTS}
    everything = PAGES | {f"{host}/{path}" for host in HOSTS for path in ("new", "new.png")}
    assert library.refresh("one", "ba") == Counter(everything)
    with closing(sqlite3.connect(library.job.folder / "b/refresh.sqlite")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2,)  # which that release refuses
    assert "has not heard of" in library.runs[0].output
    for run in library.runs:
        run.assert_sound()
        assert any(record.file.startswith("one") for record in run.responses)
    history = library.history("a")
    assert history == library.history("b") and history.keys() == everything
    for key in PAGES:
        assert [changed for _, changed in history[key].intervals] == [key.endswith(("/", "news", "tagged"))]

    library.edition, library.web["site0.nl/news"] = 3, Script(close=True)
    asked = library.refresh("two", ARCHIVER_PROCESSES=2, ARCHIVER_RETRY_DELAY=0)
    assert asked.pop("site0.nl/news") and asked == Counter(everything - {"site0.nl/news"})
    assert library.history("a")["site0.nl/news"].trouble_since

    del library.web["site0.nl/news"]
    assert library.refresh("three") == Counter(everything)
    merged = library.merged()
    assert library.history("a") == library.history("b") == library.history("merged")
    assert json.loads(printed("changes", library.job.folder / "b", "--json"))["pages"] == len(HOSTS) * 6
    view = [
        json.loads(line.split(" ", 2)[2])
        for line in (merged.root / "current/current.cdxj").read_text().splitlines()
    ]
    assert {entry["url"].removeprefix("http://") for entry in view} >= everything
    assert {entry["status"] for entry in view if entry["url"].endswith("tagged")} == {"200"}

    for crawl in ("four", "five"):  # alone, since a domain may go to another machine in each refresh
        alone = library.start("a", crawl, ARCHIVER_LEASE_SECONDS=3).wait()
    assert any(record.status == 304 for record in alone.responses)


def test_the_first_refresh_waits_for_a_late_machine_and_takes_over_its_bans(library):
    b = library.job.folder / "b"
    printed("takedown", b, "site1.nl/", *(f"http://{host}/news" for host in HOSTS))
    (b / "opt-outs.txt").write_text("site2.nl\n")
    library.job.options["ARCHIVER_LEASE_SECONDS"] = 4
    first = library.start("a", "one")
    first.wait_until(lambda: "Waiting for other machines" in first.output)
    time.sleep(5)
    late = library.start("b", "one")
    assert (first.wait().code, late.wait().code) == (0, 0), first.output + late.output
    wanted = {key for key in PAGES if not key.startswith("site2.nl")}
    assert library.asked_since(first).keys() == wanted
    shown = (library.job.folder / "a/current/current.cdxj").read_text()
    assert "/clock" in shown and not [key for key in ("site1.nl", '/news"') if key in shown]
    assert library.asked_since(library.start("a", "two").wait()).keys() == wanted


def test_a_machine_with_all_the_captures_obeys_the_lists_of_one_with_none(new_job, tmp_path):
    with RedisServer(tmp_path) as redis:
        web = {"a.nl/": links("/x", "/private"), "a.nl/*": "<p>Text"}
        job = new_job(web, ["http://a.nl/"], REDIS_URL=redis.url, crawl="harvest")
        seeds, job.options["seeds"] = job.options["seeds"], None
        exclusions = job.write("not.txt", ["a.nl/private"])
        b = job.start(collection="b", exclusions=exclusions)
        b.wait_until(lambda: "Waiting for seeds" in b.output).signal(signal.SIGINT).wait()
        with Redis.from_url(redis.url) as client:
            client.lpush("seeds_deep:start_urls", "http://a.nl/")
        job.run(collection="a").assert_sound()
        job.run(collection="b", seeds=seeds).assert_sound()
        job.spider = "refresh"
        job.options |= {"budget": PLENTY, "crawl": "one"}
        waiting = job.run(collection="a", max_duration="3s")
        assert waiting.code == 1 and "lacks the harvest's seed list" in waiting.output
        alone = job.run(collection="a", seeds=seeds)
        assert alone.code == 0 and set(alone.asked) == {"a.nl/robots.txt", "a.nl/", "a.nl/x"}
        late = job.run(collection="b", seeds=seeds)
        assert (late.code, late.asked) == (0, []) and "have finished this refresh" in late.output


def test_the_budget_and_the_new_pages_outlast_the_machine_that_planned(library):
    seeds = library.job.write("more.txt", [f"http://{host}/more/{n}" for host in HOSTS for n in range(3)])
    library.web |= {f"{host}/more/*": "<p>More" for host in HOSTS}
    early = library.start("b", "early", max_duration="3s").wait()
    assert (early.code, early.asked) == (1, []) and "on all its machines" in early.output
    first = library.refresh("one", budget=20, seeds=seeds)
    assert first.total() == len(first) == 20
    assert not library.refresh("two", "ba", budget=20)
    assert "Left for later: 0 due, 16 new" in library.runs[0].output

    shutil.copytree(library.job.folder / "b", library.job.folder / "c")
    alone = library.start("c", "three", ARCHIVER_LEASE_SECONDS=4).wait()
    assert "may be incomplete" in alone.output and "from 1 machine" in alone.output
    assert len(library.asked_since(alone)) == len(PAGES) + 36 and "12 excluded" in alone.output


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_another_machine_takes_over_from_a_planner_that_dies_or_freezes(library, number):
    library.job.options |= {"ARCHIVER_LEASE_SECONDS": 6, "DOWNLOAD_DELAY": 0.5}
    library.edition = 2
    a, b = library.start("a", "one"), library.start("b", "one")
    a.wait_until(lambda: len(a.visits) > 30).signal(number)
    if number == signal.SIGSTOP:
        b.wait_until(lambda: "Keeping" in b.output)
        assert a.signal(signal.SIGCONT).wait().code == 0, a.output
    assert b.wait().code == 0 and f"Keeping {len(PAGES)} URLs" in b.output, b.output
    asked = library.asked_since(a)
    assert asked.keys() == PAGES and asked.total() <= len(PAGES) + 2 * len(HOSTS)

    again = library.start("a", "one").wait()
    assert (again.code, again.asked) == (0, [])
    assert not library.refresh("two", budget=1, ARCHIVER_LEASE_SECONDS=60)
    library.merged()
    history = library.history("merged")
    assert history == library.history("a") == library.history("b")
    assert all(history[f"{host}/news"].intervals[0][1] for host in HOSTS)


def test_a_steady_budget_holds_for_all_commands_together_over_a_restart_of_redis(library):
    rate = 8
    library.job.options |= {"budget": rate * 86_400, "mode": "steady"}
    runs = [library.start(machine, "steady") for machine in "aab"]
    runs[0].wait_until(lambda: library.asked_since(runs[0]).total() > 30)
    other = library.start("a", "other").wait()
    assert other.code == 1 and "another refresh is running" in other.output
    library.redis.kill()
    time.sleep(1)
    library.redis.start()
    enough = library.asked_since(runs[0]).total() + 30
    runs[0].wait_until(lambda: library.asked_since(runs[0]).total() > enough)
    for run in reversed(runs):
        assert run.signal(signal.SIGTERM).wait().code == 0, run.output
    starts = [visit.start for visit in runs[0].visits if "robots" not in visit.key]
    assert len(starts) <= rate * (starts[-1] - starts[0] + 3)
    library.merged()
    assert library.history("a") == library.history("merged")
