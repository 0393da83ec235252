"""What a release stored opens whole in this version. `write.py` adds a release."""

import json
import sqlite3
import zipfile
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from archiver.collection.layout import Collection
from archiver.curation.integrity.verify import verify
from archiver.curation.why import explain
from archiver.focus.judgements import read_judgements
from released import stores
from support.command import answered
from support.harvested import RecordedCrawl, key_of
from support.redis import RedisServer

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/redis.json"))
WANTED = {key for key in stores.web() if "robots.txt" not in key} - {stores.EXCLUDED}


def pages(keys):
    return Counter(key for key in keys if "robots.txt" not in key)


def stored_by(crawl, harvested):
    return pages(key_of(record.url) for record in harvested.responses if record.file.startswith(f"{crawl}-"))


def version_of(run):
    with closing(sqlite3.connect(run.collection / "crawls/stopped/frontier.sqlite")) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.mark.parametrize("kind", stores.STOPPED)
def test_a_stopped_crawl_goes_on_with_nothing_missing_or_twice(release, kind, new_job):
    job = new_job(stores.web(), stores.SEEDS, **stores.STOPPED[kind])
    stores.unpack(release / f"{kind}.tar.xz", job.folder)
    assert verify(Collection.open(job.collection)).problems == []
    before = stored_by("stopped", RecordedCrawl(job.collection))
    with ExitStack() as stack:
        if kind == "redis":
            redis = stack.enter_context(RedisServer(job.folder))
            stores.load_keys(redis.client, release / "redis.json")
            job.options |= {"REDIS_URL": redis.url, "crawl": "stopped"}  # the others are found by their job
        run = job.run()
        version = redis.client.get(*redis.client.keys("*:format")) if kind == "redis" else version_of(run)

    assert int(version) > 1, "the release would misread what was added"
    run.assert_sound()
    assert before and pages(run.asked) == Counter(WANTED - before.keys())
    assert stored_by("stopped", run) == Counter(WANTED)
    assert [run.logged(key).status for key in (stores.HELD, stores.EXCLUDED)] == [-9998, -5001]
    assert "2t" in run.logged(stores.RETRIED).annotations
    assert (run.summary["state"], run.summary["totals"]["pending"]) == ("finished", 0)
    assert run.summary["totals"]["urls"] == sum(one.file.startswith("stopped-") for one in run.responses)
    if kind == "redis":
        assert json.loads((run.crawls[0] / "crawl.json").read_text())["order"] == "opic"
    if kind == "sqlite":
        assert {run.captures[key][-1].type for key in pages(run.asked) if "moved" not in key} == {"revisit"}
    if kind == "focused":
        judged = len(list(read_judgements(run.crawls[0])))
        state = zipfile.Path(run.crawls[0] / "model.zip", "state.json").read_text()
        assert f'"pages":{judged},' in state, "the model has forgotten the pages from before the stop"


def test_a_finished_crawl_still_answers(release, tmp_path):
    stores.unpack(release / "sqlite.tar.xz", tmp_path)
    collection = Collection.open(tmp_path / "collection")
    answers = [explain(collection, url, "finished") for url in ("a.nl/3", stores.HELD)]
    assert [answer.state for answer in answers] == ["captured", "skipped"]


def test_a_finished_crawl_gets_a_verdict(release, tmp_path):
    stores.unpack(release / "sqlite.tar.xz", tmp_path)
    for command in ("status", "report", "qa"):
        seeds = answered(command, tmp_path / "collection", "--crawl", "finished", "--json")["seeds"]
        assert {seed["outcome"] for seed in seeds} == {"complete"}
