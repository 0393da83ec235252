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
    assert seen["our output"] == seen["stock output"] == ["1", "2", "3", "4", "KeyError"]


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
