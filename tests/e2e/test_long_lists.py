"""A seed list longer than one batch is queued while the crawl runs."""

import asyncio
import json
import signal
import sys

import pytest

from archiver.crawls import seeding
from archiver.crawls.seeding import SeedFeed, SeedFile
from archiver.frontier.messages import decode_message
from archiver.frontier.store import SHARDS
from archiver.frontier.stores.sqlite import SqliteStore
from archiver.policies.national import NationalScope
from archiver.seeds import SeedList

NAMES = [f"site{n}.nl" for n in range(23)]
URLS = [f"http://{name}/" for name in NAMES]
# Batches of five, and so slow that the crawler runs out of work between them.
SLOW_SEEDING = """
import asyncio
from archiver.cli import main
from archiver.crawls import seeding
seeding.BATCH, send = 5, seeding.SeedFeed._send
async def slowly(feed):
    await asyncio.sleep(0.7)
    return await send(feed)
seeding.SeedFeed._send = slowly
main()
"""
COMMAND = (sys.executable, "-c", SLOW_SEEDING)


def pages_asked(job):
    return sorted(visit.host for visit in job.site.visits if visit.target == "/")


@pytest.mark.slow
@pytest.mark.parametrize("processes", [1, 2])
def test_a_crawl_does_not_finish_before_its_list(new_job, processes):
    job = new_job({"*": "<p>x"}, URLS, ARCHIVER_PROCESSES=processes)
    run = job.run(command=COMMAND)
    run.assert_sound()
    assert pages_asked(job) == sorted(NAMES)
    assert (run.summary["state"], run.summary["totals"]["pending"]) == ("finished", 0)


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stop_while_the_list_is_queued_loses_no_seed(new_job, how):
    job = new_job({"*": "<p>x"}, URLS, spider="nl_broad")
    run = job.start(command=COMMAND).wait_until(lambda: job.site.visits).signal(how).wait()
    if how == signal.SIGINT:
        assert "Queueing the rest" in run.output
        assert run.summary["totals"]["pending"] + run.summary["totals"]["pages"] == len(URLS)
    run = job.run(command=COMMAND)
    run.assert_sound()
    assert set(pages_asked(job)) == set(NAMES)
    assert run.summary["totals"]["seeds_captured"] == len(URLS)


@pytest.fixture
def listed(tmp_path, monkeypatch):
    monkeypatch.setattr(seeding, "BATCH", 5)
    lines = ["url,max_pages,exclude", *NAMES, "elders.com,,", "own.nl,3,/agenda/", "not a url,,"]
    (path := tmp_path / "list.csv").write_text("\n".join(lines))
    return path


def read(path, suffix=".nl"):
    scope = NationalScope((suffix,))
    return SeedFile(SeedList(path), scope, (), path.parent), scope


def test_a_feed_goes_on_where_the_last_one_ended(listed):
    async def sent():
        store = SqliteStore(listed.with_name("frontier.sqlite"))
        assert await SeedFeed(read(listed)[0], store).begin()
        feed = SeedFeed(read(listed)[0], store)
        assert await feed.begin()
        await feed.finish()
        messages = await store.messages(range(SHARDS), 1, 100)
        await store.close()
        return [decode_message(message.body).host for message in messages]

    assert asyncio.run(sent()) == [*NAMES, "elders.com", "own.nl"]


def test_the_cache_gives_the_same_scope_until_the_list_or_the_suffixes_change(listed):
    first, scope = read(listed)
    first.write_cache(listed.parent)
    again, cached = read(listed)
    assert again.is_cached
    assert list(cached.index.seeds) == ["https://elders.com/", "https://own.nl/"]
    assert (cached.index.seeds, cached.index.extents) == (scope.index.seeds, scope.index.extents)
    assert (again.count, again.rejected, again.notes) == (25, first.rejected, first.notes)
    assert len(read(listed, ".frl")[1].index.seeds) == 25
    listed.write_text(listed.read_text() + "\nnew.org,,")
    assert "https://new.org/" in read(listed)[1].index.seeds


def test_a_damaged_cache_is_passed_over(listed):
    listed.with_name("list-cache.json").write_text(json.dumps({"format_version": 1})[:-3])
    assert read(listed)[0].count == 25


def test_names_that_are_only_counted_change_neither_the_count_nor_the_scope(tmp_path):
    lines = ["a.nl", "a.nl", "https://a.nl/", "https://b.nl/", "b.nl", "-c.nl", "D.nl", "e.com", "f.nl g.com"]
    (path := tmp_path / "list.txt").write_text("\n".join(lines))
    seeds, scope = read(path)
    assert seeds.count == len(list(seeds.leads())) == 6
    assert [line.text for line in seeds.rejected] == ["-c.nl"]
    assert list(scope.index.seeds) == ["https://e.com/", "https://g.com/"]
