"""Focused crawls in several processes, and on Redis."""

import json
import os
import signal
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from archiver.collection.layout import Collection
from archiver.curation.why import explain
from archiver.focus.judgements import read_judgements
from archiver.focus.strategies import STRATEGIES
from archiver.modes.focused.start import Start
from support.command import printed
from support.redis import RedisServer
from support.web import Script, Site, links, redirect, response

pytestmark = pytest.mark.slow

OWN = "support.own_strategy.STRATEGY"
HOSTS = [f"site{n}.nl" for n in range(12)]
SEEDS = [f"http://{host}/0" for host in HOSTS]


def web(length):
    """Chains of pages that change host at each step. Every third page is about cars."""
    pages = {}
    for place, host in enumerate(HOSTS):
        for n in range(length):
            words = "car engine wheel road" if n % 3 == 2 else "bird nest feather wing"
            link = f'<a href="http://{HOSTS[(place + 1) % len(HOSTS)]}/{n + 1}">1</a>'
            pages[f"{host}/{n}"] = f"<p>{words} page{place}x{n} {link * (n + 1 < length)}"
    return pages


def key_of(judgement):
    return judgement.url.removeprefix("http://")


def judged(folder):
    return {key_of(one): one for one in read_judgements(folder)}


def has_judged(run, pages):
    return lambda: sum(len(judged(folder)) for folder in run.collection.glob("crawls/*/")) >= pages


def workers_of(run):
    pid = run.process.pid
    return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


def test_examples_are_fetched_once_whoever_has_their_host(new_job):
    pages = web(3)
    moved = {f"{host}/moved": redirect(f"http://old-{host}/") for host in HOSTS}
    negative = {f"old-{host}/": '<p>car <a href="/unwanted">9</a>' for host in HOSTS}
    job = new_job(pages | moved | negative, SEEDS, spider="focused", strategy=OWN, ARCHIVER_PROCESSES=2)
    urls = [f"http://{host}/{path}" for path in ("gone", "moved") for host in HOSTS]
    run = job.run(topic=job.write("t.toml", [f"negative = {json.dumps(urls)}"]))
    run.assert_sound()
    assert {line.worker for line in run.log} == {"#000", "#001"}
    assert run.output.count("Going on without 12 examples") == 1
    assert run.output.count("(status 404)") == 3
    asked = Counter(key for key in run.asked if key.removeprefix("old-").startswith("site"))
    assert {key for key in asked if "robots" not in key} == {
        *pages,
        *moved,
        *negative,
        *(u[7:] for u in urls),
    }
    assert set(asked.values()) == {1}
    assert not [line.url for line in run.log if "scope:not-followed" in line.annotations]
    assert judged(run.crawls[0]).keys() >= pages.keys()


def test_a_stop_among_the_examples_fetches_none_of_them_twice(new_job):
    pages = web(2)
    job = new_job(pages, SEEDS, spider="focused")
    first = job.run(CLOSESPIDER_PAGECOUNT=16, CONCURRENT_REQUESTS=1)
    assert first.code == 0 and len(first.captured()) < len(SEEDS)
    run = job.run(ARCHIVER_PROCESSES=2)
    run.assert_sound()
    assert Counter(key for key in job.site.asked if key in pages) == Counter(pages.keys())
    assert judged(run.crawls[0]).keys() == pages.keys()


def test_kills_and_another_number_of_processes_lose_no_page_and_no_truth(new_job):
    pages = web(15)
    job = new_job(pages, SEEDS, spider="focused", off_topic="drop", ARCHIVER_TRAP_PATIENCE=0)
    first = job.start(ARCHIVER_PROCESSES=2, DOWNLOAD_DELAY=0.5)
    os.kill(workers_of(first.wait_until(has_judged(first, 30)))[0], signal.SIGKILL)
    first.wait_until(lambda: "is replaced" in first.output).wait_until(has_judged(first, 70)).kill()
    second = job.start(ARCHIVER_PROCESSES=3, DOWNLOAD_DELAY=0.5)
    second.wait_until(has_judged(second, 110)).signal(signal.SIGINT).wait().assert_sound()
    run = job.run()
    run.assert_sound()

    verdicts = judged(run.crawls[0])
    assert verdicts.keys() == pages.keys()
    assert {key for key, one in verdicts.items() if one.is_stored} == run.captured()
    assert run.captured() == {key for key, page in pages.items() if "bird" in page}
    assert [job.site.asked.count(seed[7:]) for seed in SEEDS] == [1] * len(SEEDS)
    collection = Collection.open(run.collection)
    assert {key for key in pages if explain(collection, key, None).state == "captured"} == run.captured()
    assert "judged off-topic and dropped" in printed("why", run.collection, "http://site0.nl/2")


@pytest.mark.parametrize("is_on_redis", [False, True])
def test_a_seeds_max_pages_holds_for_all_workers_together(new_job, redis, is_on_redis):
    def page(visit):
        targets = (f"http://{host}/{visit.key.rpartition('/')[2]}{n}" for n, host in enumerate(HOSTS))
        return f"<p>bird nest {visit.key} {links(*targets)}"

    job = new_job({f"{host}/*": page for host in HOSTS}, None, spider="focused", ARCHIVER_TRAP_PATIENCE=0)
    seeds = job.write("s.csv", ["url,max_pages", "http://site0.nl/a,100", "http://site1.nl/b,7"])
    run = job.run(
        seeds=seeds, crawl="birds", ARCHIVER_PROCESSES=3, REDIS_URL=redis.url if is_on_redis else None
    )
    run.assert_sound()
    assert Counter(key.partition("/")[2][0] for key in run.asked if "robots" not in key) == {"a": 100, "b": 7}
    assert len({line.worker for line in run.log if line.status == 200}) > 1


@pytest.mark.parametrize(("processes", "is_on_redis"), [(1, False), (3, False), (3, True)])
def test_a_seeds_max_bytes_is_passed_by_one_response_and_counts_dropped_pages(
    new_job, redis, processes, is_on_redis
):
    size, limit = 300_000, 6_100_000

    def page(visit):
        path = visit.key.rpartition("/")[2]
        targets = (f'<a href="http://{host}/{path}{n}">1</a>' for n, host in enumerate(HOSTS))
        return f"<p>{'car' if len(path) % 2 else 'bird'} {visit.key} {''.join(targets)}".ljust(size)

    routes = {f"{host}/aa*": page for host in HOSTS}
    job = new_job(routes, None, spider="focused", ARCHIVER_TRAP_PATIENCE=0)
    job.options |= {"ARCHIVER_PROCESSES": processes, "REDIS_URL": redis.url if is_on_redis else None}
    seeds = job.write("s.csv", ["url,max_bytes", f"http://site0.nl/aa,{limit}"])
    run = job.run(seeds=seeds, crawl="birds", strategy=OWN, off_topic="drop")
    run.assert_sound()
    assert len([key for key in run.asked if "robots" not in key]) == limit // size + 1
    assert not all(one.is_stored for one in read_judgements(run.crawls[0]))


def test_a_long_study_of_the_examples_does_not_cost_the_lease(new_job, redis):
    pages = web(1)
    job = new_job(pages, SEEDS, spider="focused", crawl="birds", REDIS_URL=redis.url)
    run = job.run(strategy="support.own_strategy.SLOW", ARCHIVER_LEASE_SECONDS=2)
    run.assert_sound()
    assert "Joining the crawl anew" not in run.output
    assert judged(run.crawls[0]).keys() == pages.keys()


@pytest.mark.parametrize("was_studied", [False, True])
def test_the_examples_of_an_earlier_release_move_into_the_frontier(new_job, was_studied):
    pages = web(5)
    job = new_job(pages, SEEDS, spider="focused")
    folder = job.run(CLOSESPIDER_PAGECOUNT=30, CONCURRENT_REQUESTS=1).crawls[0]
    with closing(sqlite3.connect(folder / "frontier.sqlite")) as db, db:  # as that release left it
        [(name, start)] = db.execute("SELECT * FROM notes WHERE name GLOB 'focus/*/start'")
        (folder / "examples.zip").write_bytes(Start.decode(start).examples)
        db.execute("DELETE FROM notes WHERE name GLOB 'focus/*'")
        db.execute("INSERT INTO tallies VALUES ('', ?, ?)", (name.removesuffix("/start"), was_studied))
    before = judged(folder)
    run = job.run(ARCHIVER_PROCESSES=2)
    run.assert_sound()
    assert Counter(key for key in job.site.asked if key in pages) == Counter(pages.keys())
    verdicts = judged(folder)
    assert {key: one.is_relevant for key, one in verdicts.items()} == {k: "bird" in pages[k] for k in pages}
    assert (before.items() <= verdicts.items()) == was_studied
    assert not (folder / "examples.zip").exists()


def test_machines_share_the_topic_of_the_seeds_and_merge_their_judgements(new_job, redis):
    pages = web(24)
    job = new_job(
        pages, SEEDS, spider="focused", crawl="birds", REDIS_URL=redis.url, ARCHIVER_TRAP_PATIENCE=0
    )
    job.options |= {"DOWNLOAD_DELAY": 0.7, "ARCHIVER_LEASE_SECONDS": 3}
    b = job.start(collection="b", seeds=None)
    b.wait_until(lambda: "Waiting for seeds" in b.output)
    a = job.start(collection="a")
    a.wait_until(has_judged(a, 10))
    b.wait_until(has_judged(b, 10))
    for options, refusal in [
        ({"keywords": "car"}, "another topic"),
        ({"strategy": "bfs"}, "strategy=default"),
    ]:
        other = job.run(collection="other", **options)
        assert other.code == 1 and refusal in other.output, other.output
    a.kill()
    a = job.start(collection="a", DOWNLOAD_DELAY=0)
    assert (a.wait().code, b.wait().code) == (0, 0), a.output + b.output

    printed("merge", a.collection, b.collection, "--out", job.folder / "all")
    verdicts = judged(job.folder / "all/crawls/birds")
    assert {key: one.is_relevant for key, one in verdicts.items()} == {k: "bird" in pages[k] for k in pages}
    assert a.captured() | b.captured() == pages.keys()
    times = [one.time for one in verdicts.values()]
    assert times == sorted(times)


def test_no_worker_leaves_while_another_waits_for_the_search_provider(new_job, redis):
    pages, results = web(2), response(json.dumps(SEEDS), mime="application/json")
    with Site({"*": Script(4, results)}) as search:
        job = new_job(pages, None, spider="focused", crawl="birds", REDIS_URL=redis.url, strategy="bfs")
        topic = job.write("t.toml", ['keywords = ["bird"]', f'search = "http://127.0.0.1:{search.port}"'])
        run = job.run(topic=topic, ARCHIVER_PROCESSES=2)
    run.assert_sound()
    assert len(search.visits) == 1
    assert run.captured() == pages.keys()
    assert {line.worker for line in run.log} == {"#000", "#001"}


def test_a_worker_that_lost_its_lease_among_the_examples_goes_on(new_job, redis):
    pages = web(3)
    job = new_job(
        pages, SEEDS, spider="focused", crawl="birds", REDIS_URL=redis.url, ARCHIVER_LEASE_SECONDS=2
    )
    a = job.start(collection="a", DOWNLOAD_DELAY=2)
    a.wait_until(lambda: a.visits).signal(signal.SIGSTOP)
    b = job.start(collection="b", DOWNLOAD_DELAY=2)
    b.wait_until(has_judged(b, 1))
    a.signal(signal.SIGCONT)
    assert (a.wait().code, b.wait().code) == (0, 0), a.output + b.output
    assert "Joining the crawl anew" in a.output
    assert (judged(a.crawls[0]) | judged(b.crawls[0])).keys() == pages.keys()


@pytest.mark.parametrize("strategy", sorted(STRATEGIES.keys() - {"pagerank", "default", "bfs"}))
def test_every_strategy_runs_in_two_processes(new_job, strategy):
    pages = web(2) | {"cars.nl/": "<p>car engine wheel road"}
    job = new_job(pages, SEEDS, spider="focused", strategy=strategy, ARCHIVER_PROCESSES=2)
    with Site({"*": response('["http://site3.nl/1"]', mime="application/json")}) as provider:
        address = f"http://127.0.0.1:{provider.port}"
        lines = ['keywords = ["bird"]', f"positive = {json.dumps(SEEDS)}", 'negative = ["http://cars.nl/"]']
        lines += [f'search = "{address}"', f'backlinks = "{address}/?url={{url}}"']
        if strategy == "ontology":
            job.write("o.nt", ['<http://x.test/b> <http://www.w3.org/2004/02/skos/core#prefLabel> "bird" .'])
            lines += ["[ontology]", 'file = "o.nt"']
        run = job.run(topic=job.write("t.toml", lines))
    run.assert_sound()
    assert run.captured() == pages.keys()
    assert judged(run.crawls[0]).keys() == web(2).keys()
