"""archiver/runtime/engine leans on Scrapy's private parts. A release that changes them fails here."""

import json
import subprocess
import sys
import time

import pytest

from support.crawl import PATIENCE, environment
from support.web import links

SPIDER = """
import scrapy
from scrapy.exceptions import NotSupported

class Mine(scrapy.Spider):
    name = "mine"
    start_urls = [f"http://site{number}.nl/" for number in range(6)]

    async def parse(self, response):
        try:
            await self.crawler.engine.download_async(scrapy.Request(response.urljoin("/direct")))
        except NotSupported:
            yield {"refused": response.url}
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    result = subprocess.run(
        [sys.executable, "-m", "support.engine_probe"],
        cwd=tmp_path_factory.mktemp("probe"),
        env=environment(),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert result.returncode == 0 and "error" not in result.stdout, result.stdout + result.stderr
    return json.loads(result.stdout)


def test_a_spiders_items_requests_and_errors_go_where_scrapy_sends_them(seen):
    items_and_errors, responses = (
        ["1", "2", "3", "4", "KeyError", "LookupError"],
        ["data:,", "data:,", "data:,there"],
    )
    assert seen["our output"] == seen["stock output"] == items_and_errors + responses


def test_a_sleeping_engine_can_be_woken(seen):
    assert not seen["asked while asleep"] and seen["asked when woken"]


def test_an_engine_that_waits_for_its_last_download_is_closing(seen):
    assert seen["closing while it waits"] and not seen["closing while it runs"]


@pytest.fixture(scope="module")
def mine(new_module_job):
    """The job, and how many requests were open at the start of each."""
    open_now, counts = set(), []

    def slowly(visit):
        open_now.add(visit.key)
        counts.append(len(open_now))
        time.sleep(0.1)
        open_now.remove(visit.key)
        return links()

    job = new_module_job({"*": slowly}, None, spider="mine", CONCURRENT_REQUESTS=2, LOG_LEVEL="DEBUG")
    job.write("mine.py", [SPIDER])
    script = "import sys, scrapy.cmdline as c; c.execute(['scrapy', 'runspider', 'mine.py', *sys.argv[3:]])"
    project = {"SCRAPY_SETTINGS_MODULE": "archiver.settings"}
    job.run("-o", "items.jsonl", command=(sys.executable, "-c", script), env=project)
    return job, counts


def test_a_spider_in_a_file_is_archived(mine):
    [run] = mine[0].runs
    run.assert_sound()
    assert run.captured() == {f"site{number}.nl/" for number in range(6)}


def test_the_downloader_keeps_to_concurrent_requests(mine):
    assert max(mine[1]) == 2


def test_a_download_around_the_frontier_is_refused(mine):
    job, _ = mine
    assert len((job.folder / "items.jsonl").read_text().splitlines()) == 6
    assert not any(key.endswith("/direct") for key in job.runs[0].asked)


def test_scrapy_logs_no_line_for_each_page(mine):
    output = mine[0].runs[0].output
    assert "DEBUG" in output and "Crawled (" not in output and "Scraped from" not in output


BETWEEN = """
from archiver.items import Capture

class Between:
    async def process_spider_output(self, response, result):
        async for output in result:
            if isinstance(output, Capture) and output.entry.role == "page":
                for lead in output.leads:
                    print("between", lead.url, lead.reason.partition(":")[0] or "in", lead.cash > 0)
            yield output
"""


@pytest.mark.slow
def test_a_users_middleware_runs_at_its_place_among_ours(new_job):
    web = {"site.nl/": links("/kept", "/barred"), "site.nl/kept": "Kept"}
    job = new_job(web, ["http://site.nl/"], spider="nl_broad")
    job.write("between.py", BETWEEN.encode())
    run = job.run(
        env={"PYTHONPATH": str(job.folder)},
        exclusions=job.write("exclude.txt", ["http://site.nl/barred"]),
        SPIDER_MIDDLEWARES=json.dumps({"between.Between": 150}),
    )
    seen = [line.removeprefix("between ") for line in run.output.splitlines() if line.startswith("between")]
    # The scope has spoken, and the order has not.
    assert seen == ["http://site.nl/kept in False", "http://site.nl/barred excluded False"], run.output


OWN_TRAPS = """
import scrapy
from archiver.items import Capture
from archiver.middlewares.traps import TrapsMiddleware
from archiver.runtime.engine.requests import PARENT

class Traps(TrapsMiddleware):
    async def process_spider_output(self, response, result):
        async for output in super().process_spider_output(response, result):
            if isinstance(output, Capture):
                print("own traps", response.url)
            yield output

class Careless:
    async def process_spider_output(self, response, result):
        if response.url == "http://site.nl/":
            yield scrapy.Request("http://site.nl/odd", cookies=[("name", "value")])
        async for output in result:
            yield output

class Faulty:
    async def process_spider_output(self, response, result):
        yield scrapy.Request("http://site.nl/odd", meta={PARENT: "no entry"})
        async for output in result:
            yield output
"""


@pytest.fixture(scope="module")
def own_middlewares(new_module_job):
    job = new_module_job({"site.nl/": links("/next"), "site.nl/next": "Next"}, ["http://site.nl/"])
    job.write("own.py", OWN_TRAPS.encode())
    middlewares = {"archiver.middlewares.traps.TrapsMiddleware": None, "own.Traps": 200, "own.Careless": 950}
    return job.start(env={"PYTHONPATH": str(job.folder)}, SPIDER_MIDDLEWARES=json.dumps(middlewares)).wait()


@pytest.mark.slow
def test_a_subclass_of_one_of_our_middlewares_runs_its_own_method(own_middlewares):
    assert "own traps http://site.nl/next" in own_middlewares.output


@pytest.mark.slow
def test_a_request_that_cannot_be_scheduled_does_not_cost_its_page(own_middlewares):
    assert own_middlewares.captured() == {"site.nl/", "site.nl/next"}
    assert own_middlewares.code == 0 and "/odd> cannot be stored" in own_middlewares.output


@pytest.mark.slow
def test_an_error_in_the_scheduler_ends_the_crawl(new_job):
    job = new_job({"site.nl/": "Home"}, ["http://site.nl/"])
    job.write("own.py", OWN_TRAPS.encode())
    run = job.run(env={"PYTHONPATH": str(job.folder)}, SPIDER_MIDDLEWARES=json.dumps({"own.Faulty": 500}))
    assert run.code == 1 and "AttributeError" in run.output, run.output


COUNTING = """
from scrapy import signals

class Counting:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect(cls.count, signals.scheduler_empty)
        return cls()

    @staticmethod
    def count():
        print("nothing to fetch")
"""


@pytest.mark.slow
@pytest.mark.parametrize("processes", [1, 2])
def test_a_worker_sleeps_while_its_hosts_pause(new_job, processes):
    job = new_job({"site.nl/": links("/a", "/b"), "site.nl/a": "A", "site.nl/b": "B"}, ["http://site.nl/"])
    job.write("counting.py", COUNTING.encode())
    run = job.run(
        env={"PYTHONPATH": str(job.folder)},
        EXTENSIONS=json.dumps({"counting.Counting": 1}),
        DOWNLOAD_DELAY=0.6,
        ARCHIVER_PROCESSES=processes,
    )
    run.assert_sound()
    assert 0 < run.output.count("nothing to fetch") < 500
