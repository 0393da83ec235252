"""`archiver control` and `archiver status`, on real crawls."""

import fcntl
import signal
from contextlib import ExitStack

import pytest

from archiver.crawls.control import Command, Steering
from archiver.errors import ArchiverError
from archiver.policies.limits import EVERYWHERE
from support.command import printed, result_in
from support.redis import RedisServer
from support.web import links, redirect, response

PAGES = {"a.nl/": links("/1", "/2", "/3", "/no"), "b.nl/": "b"} | {f"a.nl/{n}": n for n in ("1", "2", "3")}


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("processes", marks=pytest.mark.slow), "redis"])
def test_commands_steer_a_crawl_and_outlast_its_runs(new_job, tmp_path, kind):
    with ExitStack() as stack:
        options, flags = {"ARCHIVER_PROCESSES": 2} if kind == "processes" else {}, []
        if kind == "redis":
            url = stack.enter_context(RedisServer(tmp_path, password="sesame")).url
            options, flags = {"REDIS_URL": url}, ["--redis", url]
        job = new_job(PAGES, ["http://a.nl/"], crawl="week", DOWNLOAD_DELAY=600, **options)

        def status(place=job.collection):
            return result_in(printed("status", place, "--crawl", "week", "--json", *flags))

        def control(*words):
            return result_in(printed("control", job.collection, *words, "--json", *flags))

        run = job.start().wait_until(lambda: job.site.visits, 20)
        assert control("pause")["taken_up"]
        seen = status("seeds_deep" if flags else job.collection)
        assert seen["state"] == "paused"
        assert "600 s (DOWNLOAD_DELAY)" in seen["slowest_hosts"][0]["waiting_for"]
        assert seen["slowest_hosts"][0]["queued"] >= 1
        assert "a.nl" in printed("status", job.collection, *flags)
        control("stop")
        assert run.wait(20).code == 0
        assert status()["state"] == "stopped"

        for words in (["exclude", "/no"], ["add-seeds", "http://b.nl/"], ["quota", "--pages", "2"]):
            assert not control(*words)["taken_up"]
        for words in (["exclude", "re:("], ["delay", "soon"], ["quota"], ["pause", "--undo"], ["stop"]):
            with pytest.raises(ArchiverError):
                control(*words)
        run = job.start()
        run.wait_until(lambda: "PAUSED" in run.output and status()["workers"], 20)
        control("delay", "0")
        assert not run.asked
        control("resume")
        run.wait(20).assert_sound()
        assert "b.nl/" in run.asked
        assert status()["totals"]["skipped"]["quota"] >= 2

        control("quota", "--undo")
        job.run().assert_sound()
        assert {"a.nl/1", "a.nl/2", "a.nl/3"} <= set(job.site.asked)
        assert "a.nl/no" not in job.site.asked
        printed("merge", job.collection, "--out", tmp_path / "merged")
        assert result_in(printed("control", tmp_path / "merged", "log", "--json")) == control("log")
        assert status(tmp_path / "merged")["totals"] == status()["totals"]


def test_a_crawl_is_not_called_paused_while_a_worker_has_not_heard_of_it(new_job):
    job = new_job(PAGES, ["http://b.nl/"], crawl="c")
    job.run()
    printed("control", job.collection, "pause")
    with (job.collection / "crawls/c/deaf.worker").open("w") as worker:
        fcntl.flock(worker, fcntl.LOCK_EX)
        assert result_in(printed("status", job.collection, "--json"))["state"] == "running"


def status_of(collection):
    return result_in(printed("status", collection, "--json"))


@pytest.mark.slow
def test_a_pause_outlasts_a_kill_and_ctrl_c_and_commands_reach_one_host(new_job):
    job = new_job(PAGES, ["http://a.nl/", "http://b.nl/"], crawl="c", DOWNLOAD_DELAY=600)

    def control(*words):
        return result_in(printed("control", job.collection, *words, "--json"))

    def start_paused():
        run = job.start()
        return run.wait_until(lambda: "PAUSED" in run.output and status_of(job.collection)["workers"], 30)

    run = job.start().wait_until(lambda: len(job.site.visits) == 2, 30)
    assert control("pause")["taken_up"]
    run.kill()
    assert status_of(job.collection)["state"] == "crashed"
    control("exclude", "/no")
    control("delay", "0", "--host", "www.a.nl")

    run = start_paused().signal(signal.SIGINT).wait(30)
    run.assert_sound()
    assert (run.asked, status_of(job.collection)["state"]) == ([], "stopped")

    run = start_paused()
    control("resume")
    run.wait_until(lambda: status_of(job.collection)["totals"]["skipped"] == {"excluded": 1}, 30)
    assert "a.nl/no" not in run.asked
    control("exclude", "/no", "--undo")
    run.wait_until(lambda: {"a.nl/1", "a.nl/2", "a.nl/3", "a.nl/no"} <= set(run.asked), 30)
    assert "b.nl/" not in run.asked
    control("delay", "0", "--host", "b.nl")
    run.wait(30).assert_sound()
    assert "b.nl/" in run.asked


def test_a_seed_that_ends_in_an_error_is_not_complete(new_job, tmp_path):
    web = {"a.nl/": "a", "b.nl/": redirect("/gone"), "b.nl/gone": response("No", 404)}
    job = new_job(web, ["http://a.nl/", "http://b.nl/"])
    run = job.run()
    assert [seed["stop_reason"] for seed in run.summary["seeds"]] == ["complete", "unreachable"]
    assert "http://b.nl/ Broken. Its page gives an error: Not found (404)." in run.output
    printed("merge", job.collection, "--out", tmp_path / "without-frontier")
    for collection in (job.collection, tmp_path / "without-frontier"):
        seeds = status_of(collection)["seeds"]
        assert [(s["stop_reason"], s["status"]) for s in seeds] == [("complete", 200), ("unreachable", 404)]
        assert "404" in printed("status", collection)


def test_a_refresh_keeps_to_the_exclusions_and_delays_of_its_harvest(new_job):
    web = dict(PAGES)
    job = new_job(web, ["http://a.nl/", "http://b.nl/"])
    job.run()
    for words in ("exclude /1 /2 /new", "exclude /2 --undo", "delay 0", "delay 600 --host b.nl"):
        printed("control", job.collection, *words.split())
    web["a.nl/"] = links("/1", "/new")
    job.spider = "refresh"
    run = job.start(seeds=None, budget=10**9, DOWNLOAD_DELAY=0.01)

    def waits():
        return {host["host"]: host["waiting_for"] for host in status_of(job.collection)["slowest_hosts"]}

    run.wait_until(lambda: {"a.nl/", "a.nl/2", "a.nl/3"} <= set(run.asked), 30)
    run.wait_until(lambda: "600 s (set with archiver control)" in waits().get("b.nl", ""), 30)
    assert "b.nl/" not in run.asked
    printed("control", job.collection, "delay", "--undo", "--host", "b.nl")
    run.wait(30).assert_sound()
    assert "b.nl/" in run.asked
    assert not {"a.nl/1", "a.nl/new"} & set(run.asked)


def test_an_inherited_delay_never_shortens_a_pause():
    given = Steering([Command("1-a", "", "me", "delay", {"target": EVERYWHERE, "seconds": 5})])
    heir = Steering(given.inherited_by_later_crawls("harvest"))
    assert (given.delay("a.nl", 30), heir.delay("a.nl", 30), heir.delay("a.nl", 1)) == (5, None, 5)


def test_a_patch_of_an_export_leaves_out_the_headers_that_were_withheld(new_job, tmp_path):
    web = {"a.nl/": links("/1"), "a.nl/1": response("Broken", 500)}
    job = new_job(web, ["http://a.nl/"], DEFAULT_REQUEST_HEADERS='{"X-Key": "secret", "From": "me@a.nl"}')
    job.run()
    printed("export", job.collection, "--out", tmp_path / "bag")
    web["a.nl/1"], job.spider = "mended", "patch"
    run = job.run(collection=tmp_path / "bag/data", seeds=None, DEFAULT_REQUEST_HEADERS=None)
    (visit,) = run.visits_to("a.nl/1")
    assert visit.header("from") == "me@a.nl" and not visit.header("x-key")
    assert "withheld the header X-Key" in run.output
