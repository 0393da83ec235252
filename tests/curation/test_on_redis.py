"""The curator's commands on a crawl whose frontier is in Redis."""

import json
import os
import threading

import pytest

from archiver.errors import ArchiverError
from support.command import invoke
from support.curator import answer
from support.redis import RedisServer
from support.sites import prose, text, tree
from support.web import links, response

PAGES = 10
BROKEN = "a.nl/broken"


@pytest.fixture
def job(new_job, tmp_path, monkeypatch):
    """Its first run has stopped after a few pages."""
    web = tree("a.nl", PAGES) | {
        "a.nl/": links("/1", "/2", "/3", "/private", "/broken"),
        "a.nl/robots.txt": text("User-agent: *\nDisallow: /private"),
        BROKEN: response("Broken", 500),
    }
    with RedisServer(tmp_path, password="sesame") as redis:
        monkeypatch.setenv("REDIS_URL", redis.url)
        job = new_job(web, ["http://a.nl/"], crawl="shared", order="bfs")
        job.run(CLOSESPIDER_PAGECOUNT=3).assert_sound()
        yield job


def test_a_stopped_crawl_is_explained(job):
    [run] = job.runs
    pending = run.summary["totals"]["pending"]

    why = answer("why", job.collection, "a.nl/4")
    assert (why["state"], why["path"]) == ("pending", ["http://a.nl/", "http://a.nl/1", "http://a.nl/4"])
    for place in ([job.collection], ["seeds_deep", "--crawl", "shared"]):
        status = answer("status", *place)
        assert (status["state"], status["totals"]["pending"]) == ("stopped", pending)
    missing = answer("qa", job.collection, code=1)["missing"]
    assert [row["reason"] for row in missing] == ["never-reached"] * pending
    census = answer("census", job.collection)
    assert census["funnel"]["pending"] == pending and all(check["ok"] for check in census["checks"])
    assert answer("report", job.collection)["totals"]["urls"] == len(run.responses)
    assert not [path for path in job.collection.rglob("*.*") if b"sesame" in path.read_bytes()]


def test_two_machines_are_merged_checked_and_patched(job):
    other, merged = job.folder / "other", job.folder / "merged"
    job.run(collection=other, seeds=None).assert_sound()
    answer("merge", job.collection, other, "--out", merged)

    assert answer("status", merged)["state"] == "finished"
    assert answer("report", merged)["totals"]["urls"] == PAGES + 2  # with robots.txt and the error page
    assert all(check["ok"] for check in answer("census", merged)["checks"])
    why = answer("why", merged, "a.nl/9")
    assert (why["state"], why["path"]) == ("captured", ["http://a.nl/", "http://a.nl/2", "http://a.nl/9"])
    assert "Disallow: /private" in answer("why", merged, "a.nl/private")["reason"]
    assert [row["url"] for row in answer("qa", merged, code=1)["missing"]] == [f"http://{BROKEN}"]

    job.site.routes[BROKEN] = prose(BROKEN)
    job.spider, job.options = "patch", {"collection": merged}
    patch = job.run()
    patch.assert_sound()
    assert patch.asked == ["a.nl/robots.txt", BROKEN]
    assert answer("qa", merged)["verdict"] == "pass"


def assert_unsettled(collection, *words):
    document = answer("qa", collection, code=2)
    assert all(word in document["doubts"][0] for word in (*words, "archiver merge"))
    assert "never-reached" not in json.dumps(document)
    with pytest.raises(ArchiverError) as refusal:
        invoke("patch", collection, "--dry-run")
    assert str(refusal.value) == document["doubts"][0]


def test_one_machines_part_is_not_checked_or_patched(job, monkeypatch):
    other = job.folder / "other"
    job.run(collection=other, seeds=None).assert_sound()
    for collection in (job.collection, other):
        assert_unsettled(collection, "one machine's part")
    job.spider, job.options = "patch", {"collection": job.collection}
    patch = job.run(env={"TZ": "UTC"})  # a process of its own, which has REDIS_URL
    assert (patch.code, patch.asked) == (1, []) and "one machine's part" in patch.output

    monkeypatch.delenv("REDIS_URL")
    assert_unsettled(job.collection, "may have gone on elsewhere", "set REDIS_URL")
    assert_unsettled(other, "one machine's part")


def test_a_merge_that_leaves_out_a_machine_is_not_whole(job):
    other, merged, rest = job.folder / "other", job.folder / "merged", job.folder / "rest"
    job.site.routes[BROKEN] = prose(BROKEN)
    job.run(collection=other, seeds=None).assert_sound()
    assert "only one machine's part" in answer("verify", other)["notes"][0]
    for out in (merged, rest):
        assert "leaves out a machine's part" in answer("merge", other, "--out", out)["notes"][0]
    assert_unsettled(merged, "leaves out a machine's part")
    assert [problem["file"] for problem in answer("verify", merged, code=1)["problems"]] == ["crawls/shared"]
    assert "leaves out" in answer("status", merged)["partial"]
    for name in ("status", "report"):
        assert [seed["outcome"] for seed in answer(name, merged)["seeds"]] == ["incomplete"]
    for part in (other, merged):
        report, census = answer("report", part), answer("census", part)
        assert "partial" in report["attention"] and report["totals"]["urls"] == sum(
            report["statuses"].values()
        )
        assert "are of a part" in census["notes"][0] and all(check["ok"] for check in census["checks"])
        bag = job.folder / f"bag-{part.name}"
        assert "another machine has" in answer("export", part, "--out", bag)["notes"][0]
        assert "Incomplete: " in (bag / "bag-info.txt").read_text()
        assert not answer("verify", bag / "data", code=1)["ok"]

    assert answer("merge", job.collection, "--out", merged)["notes"] == []
    assert answer("verify", merged)["ok"] and answer("qa", merged)["verdict"] == "pass"

    assert answer("repair", rest, "--accept-losses")["ok"]  # the first machine is gone for good
    assert answer("qa", rest, code=1)["missing"]
    job.spider, job.options = "patch", {"collection": rest}
    assert "a.nl/" in job.run().asked
    assert answer("qa", rest)["seeds"][0]["pages"] == PAGES + 1


def test_a_crawl_that_runs_elsewhere_is_not_checked_or_patched(job):
    asked, release = threading.Event(), threading.Event()
    job.site.routes["a.nl/9"] = lambda visit: (asked.set(), release.wait(60), "Late")[-1]
    try:
        job.start(collection=job.folder / "other", seeds=None).wait_until(asked.is_set)
        assert_unsettled(job.collection, "still running on another machine")
    finally:
        release.set()


def test_a_crawl_that_one_machine_finished_needs_no_redis(job, monkeypatch):
    job.run().assert_sound()
    for _ in ("with Redis", "without"):
        assert [row["url"] for row in answer("qa", job.collection, code=1)["missing"]] == [f"http://{BROKEN}"]
        assert answer("why", job.collection, "a.nl/never")["reason"].startswith("No crawl has met it")
        monkeypatch.delenv("REDIS_URL", raising=False)


def test_why_tells_what_another_machine_did(job, monkeypatch):
    other = job.folder / "other"
    job.run(collection=other, seeds=None).assert_sound()
    for collection, url in ((job.collection, "a.nl/9"), (other, "http://a.nl/")):
        why = answer("why", collection, url)
        assert (why["state"], why["captures"]) == ("captured", [])
        assert why["reason"].startswith("Another machine captured it") and "archiver merge" in why["remedy"]
    answers = [answer("why", collection, "a.nl/private") for collection in (job.collection, other)]
    assert {(why["state"], why["cause"]) for why in answers} == {("skipped", "robots")}
    assert sum("Another machine" in why["reason"] for why in answers) == 1
    assert answer("why", job.collection, "a.nl/never")["reason"].startswith("No crawl has met it")

    for url, error in ((os.environ["REDIS_URL"].replace("sesame", "wrong"), "login"), ("", "set REDIS_URL")):
        monkeypatch.setenv("REDIS_URL", url)
        for collection, page in ((job.collection, "a.nl/9"), (other, "http://a.nl/")):
            why = answer("why", collection, page)
            assert why["state"] == "unseen" and "No crawl has met" not in why["reason"]
            assert error in why["reason"] and error in why["details"]["unasked"]["shared"]
