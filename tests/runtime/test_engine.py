"""archiver/engine.py leans on Scrapy's internals. These tests fail when those change.

Each is a name or a behaviour in Scrapy itself, so a failure here says what to look at. tests/e2e shows
whether the crawler still works.
"""

import ast
import inspect
import json
import subprocess
import sys
import textwrap
from dataclasses import make_dataclass

import pytest
from itemadapter.adapter import DataclassAdapter
from scrapy.commands import crawl
from scrapy.core import downloader, engine, scraper
from scrapy.core.downloader.handlers import DownloadHandlers
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager

from support.crawl import PATIENCE, environment


def parameters(function):
    return list(inspect.signature(function).parameters)[1:]


def attributes_used(code, of):
    """The names that follow `of.` in the source."""
    nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(code))))
    return {node.attr for node in nodes if isinstance(node, ast.Attribute) and ast.unparse(node.value) == of}


def test_the_engine_asks_no_more_of_a_downloader_than_ours_provides():
    assert attributes_used(engine, "self.downloader") == {"fetch", "active", "needs_backout", "close"}


def test_the_fetch_that_we_replace_does_nothing_else():
    assert parameters(downloader.Downloader.fetch) == ["request", "spider"]
    assert attributes_used(downloader.Downloader.fetch, "self") == {
        "active",
        "middleware",
        "_enqueue_request",
    }
    assert attributes_used(downloader.Downloader.needs_backout, "self") == {"active", "total_concurrency"}
    assert {"active", "handlers", "middleware"} <= attributes_used(downloader.Downloader.__init__, "self")


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (DownloaderMiddlewareManager.download_async, ["download_func", "request"]),
        (DownloadHandlers.download_request_async, ["request"]),
    ],
)
def test_the_calls_that_make_a_download(function, expected):
    assert inspect.iscoroutinefunction(function) and parameters(function) == expected


def test_the_handling_of_a_spiders_output_that_we_replace_does_nothing_else():
    handle = scraper.Scraper.handle_spider_output_async
    assert parameters(handle) == ["result", "request", "response"]
    assert attributes_used(handle, "self") == {
        "handle_spider_error",
        "concurrent_items",
        "_process_spidermw_output",  # without asyncio
        "_process_spidermw_output_async",
    }
    assert parameters(scraper.Scraper._process_spidermw_output_async) == ["output", "response"]


def test_an_adapter_of_a_dataclass_keeps_only_the_item_and_its_fields():
    assert vars(DataclassAdapter(make_dataclass("Item", ["a"])(1))).keys() == {"item", "_fields_dict"}


@pytest.mark.parametrize(("module", "call"), [(engine, "crawled"), (scraper, "scraped")])
def test_a_log_formatter_may_answer_none(module, call):
    after = inspect.getsource(module).partition(f"logformatter.{call}(")[2]
    assert after.splitlines()[1].strip() == "if logkws is not None:"


def test_the_crawl_command_makes_its_crawler_as_ours_does():
    assert parameters(crawl.Command._create_crawler) == ["spidercls"]
    assert "_create_crawler" in attributes_used(crawl.Command.run, "self")


def test_the_waker_wakes_a_real_engine_and_is_closing_sees_it_wait(tmp_path):
    command = [sys.executable, "-m", "support.engine_probe"]
    result = subprocess.run(
        command,
        cwd=tmp_path,
        env=environment(),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == {"running": False, "waiting for a download": True}
