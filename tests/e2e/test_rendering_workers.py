"""Pending renders outlast stops, crashes and a missing browser, in one process and in several."""

import contextlib
import os
import signal
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from support.apps import app, chain, data, renders, text_of
from support.command import printed
from support.redis import RedisServer
from support.sites import prose
from support.web import Script

pytestmark = [pytest.mark.chromium, pytest.mark.slow]

HOSTS = [f"site{n}.nl" for n in range(4)]


def assert_whole(hosts, pages, *runs):
    """Each page was rendered once, and it and its data were captured once."""
    urls = [f"http://{host}/p{n}" for host in hosts for n in range(pages)]
    assert sorted(line.url for line in renders(*runs)) == sorted(url + "#" for url in urls)
    stored = Counter(record.url for run in runs for record in run.records if record.type != "metadata")
    for url in urls:
        assert stored[url] == stored[url.replace("/p", "/api/")] == 2  # a request and a response
        assert stored[f"urn:text:{url}"] == 1


def browsers_of(pid):
    found = []
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in map(int, children.read_text().split()):
                is_browser = b"--remote-debugging-pipe" in Path(f"/proc/{child}/cmdline").read_bytes()
                found += [child] if is_browser else browsers_of(child)
    return found


def sites(pages):
    return {key: route for host in HOSTS for key, route in chain(host, pages, cdn="cdn.com").items()}


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_crawl_resumes_with_its_pending_renders(new_job, stop):
    job = new_job(chain("a.nl", 8), ["http://a.nl/p0"], render="always", DOWNLOAD_DELAY=0.1)
    for page in (2, 5):
        job.start().wait_until(lambda page=page: f"a.nl/api/{page}" in job.site.asked).signal(stop).wait()
    run = job.run()
    run.assert_sound()
    assert_whole(["a.nl"], 8, run)


def test_a_browser_that_is_killed_costs_no_page(new_job):
    job = new_job(chain("a.nl", 6), ["http://a.nl/p0"], render="always")
    run = job.start()
    for page in (1, 3):
        run.wait_until(lambda page=page: f"a.nl/api/{page}" in job.site.asked)
        browsers = browsers_of(run.process.pid)
        assert browsers
        for browser in browsers:
            os.killpg(browser, signal.SIGKILL)
    run.wait().assert_sound()
    assert_whole(["a.nl"], 6, run)


def freeze_renderers(group, number):
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getpgid(pid := int(path.name)) == group and b"=renderer" in (path / "cmdline").read_bytes():
                os.kill(pid, number)


@pytest.mark.parametrize("freeze", [os.killpg, freeze_renderers])
def test_a_browser_that_hangs_costs_no_page(new_job, freeze):
    job = new_job(chain("a.nl", 3), ["http://a.nl/p0"], render="auto", ARCHIVER_RENDER_TIMEOUT=10)
    run = job.start().wait_until(lambda: "a.nl/api/1" in job.site.asked)
    browsers = browsers_of(run.process.pid)
    assert browsers
    for browser in browsers:
        freeze(browser, signal.SIGSTOP)
    run.wait().assert_sound()
    assert_whole(["a.nl"], 3, run)


def test_renders_that_the_time_limit_leaves_are_done_later(new_job):
    web = chain("a.nl", 3) | {"a.nl/api/1": Script(8, data(prose("late")))}
    job = new_job(web, ["http://a.nl/p1"], render="auto", crawl="one")
    assert job.run(max_duration="4s").seed("a.nl/p1")["outcome"] == "time"
    run = job.run()
    assert run.seed("a.nl/p1")["outcome"] == "complete" and "a.nl/api/2" in run.captures


def test_a_patch_with_a_higher_limit_gets_the_rest_of_a_list(new_job):
    more = "let n = 0; b.onclick = async () => n < 8 && show(await get('/ap' + 'i/' + n++))"
    web = chain("a.nl", 1) | {"a.nl/": app(more, "<button id=b>Load more</button>")}
    job = new_job(web, ["http://a.nl/"], render="auto")
    assert job.run(ARCHIVER_RENDER_REQUESTS=20).seed("a.nl/")["outcome"] == "scripts"
    job.spider = "patch"
    patch = job.run(seeds=None, render=None, ARCHIVER_RENDER_REQUESTS=40)
    assert [key for key in patch.asked if "/api/" in key] == [f"a.nl/api/{n}" for n in (5, 6, 7)]
    assert [seed["outcome"] for seed in patch.archiver("qa")["seeds"]] == ["complete"]


def test_a_page_that_always_ends_its_browser_is_recorded_as_failed(new_job):
    def fatal(visit):
        for browser in browsers_of(run.process.pid):
            os.killpg(browser, signal.SIGKILL)
        return data("")

    job = new_job({"a.nl/": app("get('/' + [...String(Date.now())].join('/'))")}, ["http://a.nl/"])
    job.site.routes |= {f"a.nl/{digit}*": fatal for digit in range(10)}
    run = job.start(render="always")
    run.wait().assert_sound()
    assert "unrendered:failed:crashed" in run.logged("a.nl/#").annotations
    assert run.seed("a.nl/")["outcome"] != "complete"
    job.site.routes |= {f"a.nl/{digit}*": data("") for digit in range(10)}
    job.spider = "patch"
    patch = job.run(seeds=None, render=None)
    assert [line.url for line in renders(patch)] == ["http://a.nl/#"]


def test_processes_fetch_for_each_others_pages(new_job):
    seeds = [f"http://{host}/p0" for host in HOSTS]
    run = new_job(sites(3), seeds, render="auto", ARCHIVER_PROCESSES=2, ARCHIVER_BROWSERS=1).run()
    run.assert_sound()
    assert_whole(HOSTS, 3, run)
    assert len({line.worker for line in renders(run)}) == 2 and len(run.visits_to("cdn.com/app.js")) == 1


def test_machines_send_each_other_what_their_pages_need_also_when_one_leaves(new_job, tmp_path):
    job = new_job(sites(6), [f"http://{host}/p0" for host in HOSTS], render="auto", ARCHIVER_BROWSERS=1)
    with RedisServer(tmp_path) as redis:
        shared = {"REDIS_URL": redis.url, "crawl": "shared", "DOWNLOAD_DELAY": 0.3}
        a, b = (job.start(collection=job.folder / name, **shared) for name in "ab")
        a.wait_until(lambda: sum("/api/3" in key for key in job.site.asked) > 2)
        a.signal(signal.SIGINT).wait().assert_sound()
        b.wait().assert_sound()
    assert {seed["outcome"] for seed in b.summary["seeds"]} == {"complete"}
    assert renders(a) and len(renders(a, b)) == len(HOSTS) * 6
    for run in (a, b):
        for url in (line.url.removesuffix("#") for line in renders(run)):
            assert prose(url.removeprefix("http://").replace("/p", "/api/"))[3:30] in text_of(run, url)


def test_without_chromium_always_refuses_and_auto_renders_later(new_job, tmp_path):
    job, nowhere = new_job(chain("a.nl", 2), ["http://a.nl/p0"], crawl="one"), {"PATH": str(tmp_path)}
    run = job.run(render="always", env=nowhere)
    assert (run.code, run.visits) == (1, []) and "apt install" in run.output
    run = job.run(render="auto", env=nowhere)
    assert run.code == 0 and "unrendered:no-browser" in run.logged("a.nl/p0#").annotations
    run = job.run(render="auto")
    assert_whole(["a.nl"], 2, run)
    assert run.seed("a.nl/p0")["outcome"] == "complete"


@pytest.mark.parametrize(("render", "code"), [("always", 1), ("auto", 0)])
def test_a_chromium_that_cannot_start_is_told(new_job, tmp_path, render, code):
    (broken := tmp_path / "chromium").write_text("#!/bin/sh\necho libnss3 is missing >&2; exit 1")
    broken.chmod(0o755)
    run = new_job(chain("a.nl", 2), ["http://a.nl/p0"], render=render, ARCHIVER_CHROMIUM=broken).run()
    assert run.code == code and run.output.count("libnss3 is missing") == 1, run.output
    assert "Traceback" not in run.output and run.seed("a.nl/p0")["outcome"] != "complete"


@pytest.mark.parametrize(
    ("spider", "options"),
    [
        ("nl_broad", {}),
        ("focused", {"keywords": "museum"}),
        ("ruled", {"SPIDER_MODULES": "support.stock_spiders"}),
    ],
)
def test_every_spider_renders(new_job, spider, options):
    routes = {"a.nl/": app("get('/a' + 'pi').then(show)"), "a.nl/api": data(f"<p>museum {prose(1)}")}
    seeds = None if spider == "ruled" else ["http://a.nl/"]
    run = new_job(routes, seeds, spider=spider, render="always", **options).run()
    run.assert_sound()
    assert text_of(run, "http://a.nl/").startswith("museum")


def test_a_patch_renders_what_its_harvest_could_not(new_job, tmp_path):
    job = new_job(chain("a.nl", 2), ["http://a.nl/p0"])
    assert job.run(render="auto", env={"PATH": str(tmp_path)}).code == 0
    job.spider, job.options["seeds"] = "patch", None
    run = job.run(render=None)
    run.assert_sound()
    assert len(renders(run)) == 2 and not run.visits_to("a.nl/app.js")


def test_a_refresh_fetches_a_pages_data_anew(new_job):
    job = new_job(chain("a.nl", 1), ["http://a.nl/p0"])
    assert job.run(render="auto").code == 0
    job.site.routes["a.nl/api/*"] = data(f"<p>changed {prose(2)}")
    job.spider, job.options["seeds"] = "refresh", None
    run = job.run(render=None, budget=10**9)
    run.assert_sound()
    assert text_of(run, "http://a.nl/p0").startswith("changed")


def test_a_pause_breaks_off_a_render_that_a_resume_finishes(new_job):
    def pausing(visit):
        printed("control", job.collection, "pause")
        return data(prose(0))

    job = new_job(chain("a.nl", 2) | {"a.nl/api/0": pausing}, ["http://a.nl/p0"], render="always")
    run = job.start()
    run.wait_until(lambda: "Paused" in run.output).signal(signal.SIGINT).wait().assert_sound()
    assert "a.nl/api/1" not in run.asked and run.summary["totals"]["pending"]
    printed("control", job.collection, "resume")
    assert_whole(["a.nl"], 2, job.run())
