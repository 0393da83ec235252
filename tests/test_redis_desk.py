"""The curator's commands on a crawl whose frontier is in Redis."""

import json

import pytest
from typer.testing import CliRunner

from archiver.cli import app
from support.redis import RedisServer
from support.sites import prose, text, tree
from support.web import links, response

PAGES = 10
BROKEN = "a.nl/broken"


def answer(*words, code=0):
    result = CliRunner().invoke(app, [*map(str, words), "--json"])
    assert result.exit_code == code, (result.output, result.exception)
    return json.loads(result.stdout)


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
