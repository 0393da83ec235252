"""Several processes on one machine, and several workers on Redis."""

import itertools
import json
import os
import signal
import socket
import time
from collections import Counter
from pathlib import Path
from urllib.request import urlopen

import pytest

from support.redis import RedisServer
from support.sites import leaf
from support.web import links

HOSTS = [f"site{n}.nl" for n in range(24)]
SEEDS = [f"http://{host}/" for host in HOSTS]


def web(pages):
    """Each site's pages form a chain, and each page also links to the same page of the next site."""

    def page(visit):
        number, other = int(visit.target[1:] or 0), HOSTS[(HOSTS.index(visit.host) + 1) % len(HOSTS)]
        return leaf(visit) + links(f"/{min(number + 1, pages - 1)}", f"http://{other}/{number or ''}")

    routes = {f"{host}/{n or ''}": page for host in HOSTS for n in range(pages)}
    return routes, set(routes)


def stored(*runs):
    return Counter(
        key for run in runs for key, records in run.captures.items() for _ in records if "robots" not in key
    )


def assert_polite(site, delay):
    for host in HOSTS:
        visits = [visit for visit in site.visits if visit.host == host]
        assert all(b.start - a.end >= delay * 0.98 for a, b in itertools.pairwise(visits)), host


def children(run):
    return [
        int(pid)
        for pid in Path(f"/proc/{run.process.pid}/task/{run.process.pid}/children").read_text().split()
    ]


def is_alive(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and ") Z " not in stat.read_text()


def has_logged(run, lines=30):
    return lambda: any(
        len(log.read_bytes().splitlines()) >= lines for log in run.collection.glob("crawls/*/crawl.log")
    )


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path, "--appendonly", "yes", password="s3cr3t-word") as server:
        yield server


def join(job, redis, name, **options):
    return job.start(REDIS_URL=redis.url, crawl="shared", collection=job.folder / name, **options)


def test_processes_share_a_crawl_and_an_address_and_a_dead_one_is_replaced(new_job):
    routes, pages = web(14)
    job = new_job(routes, SEEDS, ARCHIVER_PROCESSES=2, DOWNLOAD_DELAY=0.2, ARCHIVER_IP_DELAY=0.02)
    run = job.start()
    run.wait_until(has_logged(run))
    os.kill(children(run)[0], signal.SIGKILL)
    run.wait().assert_sound()
    assert stored(run) == Counter(pages)
    assert {line.worker for line in run.log} == {"#000", "#001"}
    assert "is replaced" in run.output and run.output.count("Finished after") == 1
    assert run.summary["totals"]["pages"] == len(pages)
    assert_polite(job.site, 0.2)
    starts = sorted(visit.start for visit in job.site.visits)
    assert min(b - a for a, b in zip(starts, starts[100:], strict=False)) > 100 * 0.02 * 0.8


@pytest.mark.slow
def test_processes_stop_together_and_none_outlives_its_parent(new_job):
    routes, pages = web(16)
    job = new_job(routes, SEEDS, spider="nl_broad", ARCHIVER_PROCESSES=2, DOWNLOAD_DELAY=0.4)
    first = job.start()
    workers = children(first.wait_until(has_logged(first)))
    first.signal(signal.SIGINT).wait().assert_sound()
    assert (first.summary["state"], len(workers), any(map(is_alive, workers))) == ("stopped", 2, False)

    second = job.start()
    workers = children(second.wait_until(lambda: len(second.visits) > 10))
    second.process.kill()
    second.wait().wait_until(lambda: time.sleep(1) or not any(map(is_alive, workers)))

    last = job.run(ARCHIVER_PROCESSES=1, DOWNLOAD_DELAY=0)
    last.assert_sound()
    assert stored(last) == Counter(pages)


@pytest.mark.slow
def test_a_frozen_process_is_replaced(new_job):
    routes, pages = web(8)
    job = new_job(routes, SEEDS, ARCHIVER_PROCESSES=2, DOWNLOAD_DELAY=0.3, ARCHIVER_LEASE_SECONDS=2)
    run = job.start()
    os.kill(frozen := children(run.wait_until(has_logged(run)))[0], signal.SIGSTOP)
    run.wait().assert_sound()
    assert stored(run) == Counter(pages) and not is_alive(frozen)


@pytest.mark.parametrize("processes", [1, 2])
def test_a_crawl_that_waits_for_seeds_can_be_stopped(new_job, redis, processes):
    run = join(new_job({}, None), redis, "a", ARCHIVER_PROCESSES=processes)
    run.wait_until(lambda: "Waiting for seeds" in run.output).signal(signal.SIGINT)
    assert (run.wait().code, run.summary["state"]) == (0, "stopped"), run.output


@pytest.mark.slow
def test_redis_workers_share_their_scope_and_their_time_limit(new_job, redis):
    job = new_job(web(200)[0], SEEDS, spider="nl_broad", DOWNLOAD_DELAY=0.5, max_duration=8)
    a = join(job, redis, "a")
    a.wait_until(has_logged(a))
    other = join(job, redis, "other", tlds="be").wait()
    assert other.code == 1 and "another scope" in other.output
    assert a.wait().summary["stop_reason"] == "time"
    late = join(job, redis, "late").wait()
    assert (late.code, late.summary["stop_reason"], late.visits) == (0, "time", [])


@pytest.mark.slow
def test_limits_and_failures_count_for_all_processes_together(new_job):
    job = new_job(web(20)[0], SEEDS, ARCHIVER_PROCESSES=2, CONCURRENT_REQUESTS=2)
    run = job.run(CLOSESPIDER_PAGECOUNT=100)
    run.assert_sound()
    assert 100 <= len(run.visits) < 115 and run.summary["stop_reason"] == "closespider_pagecount"
    run = job.run(ARCHIVER_MIN_FREE_BYTES="900000 TB")
    assert run.code == 1 and run.output.count("Error:") == 1


@pytest.mark.slow
def test_redis_workers_join_leave_and_outlast_a_restart_of_redis(new_job, redis):
    routes, pages = web(30)
    job = new_job(routes, SEEDS, spider="nl_broad", DOWNLOAD_DELAY=0.4)
    a = join(job, redis, "a")
    a.wait_until(has_logged(a))
    b, c = join(job, redis, "b", seeds=None), join(job, redis, "c")
    b.wait_until(has_logged(b, 5))
    a.signal(signal.SIGTERM).wait().assert_sound()
    c.wait_until(has_logged(c, 5))
    redis.kill()
    c.wait_until(lambda: "waiting for it" in c.output)
    redis.start()
    assert (b.wait().code, c.wait().code) == (0, 0), b.output + c.output
    assert stored(a, b, c).keys() == pages and all(run.verify()["ok"] for run in (b, c))
    assert_polite(job.site, 0.4)
    assert c.summary["totals"]["pages"] == len(pages)
    for path in (path for path in job.folder.rglob("*") if path.is_file()):
        assert b"s3cr3t" not in path.read_bytes(), path
    assert not any(b"s3cr3t" in record.block for run in (a, b, c) for record in run.records)


@pytest.mark.slow
def test_a_worker_frozen_past_its_lease_wakes_and_rejoins(new_job, redis):
    routes, pages = web(30)
    job = new_job(routes, SEEDS, DOWNLOAD_DELAY=0.4, ARCHIVER_LEASE_SECONDS=2)
    a, b = join(job, redis, "a"), join(job, redis, "b", seeds=None)
    a.wait_until(has_logged(a, 10))
    b.wait_until(has_logged(b, 10))
    a.signal(signal.SIGSTOP)
    leases = "archiver:seeds_deep:shared:leases"
    b.wait_until(lambda: len(set(redis.client.hvals(leases))) == 1)
    a.signal(signal.SIGCONT)
    assert (a.wait().code, b.wait().code) == (0, 0), a.output + b.output
    assert "Joining the crawl anew, since its lease has run out" in a.output
    assert stored(a, b).keys() == pages and a.verify()["ok"]
    assert b.summary["totals"]["pages"] == len(pages)


@pytest.mark.slow
def test_commits_that_redis_has_lost_are_done_again(new_job, tmp_path):
    routes, pages = web(16)
    with RedisServer(tmp_path) as redis:
        job = new_job(routes, SEEDS[:1], spider="nl_broad", DOWNLOAD_DELAY=0.3)
        run = join(job, redis, "a")
        run.wait_until(has_logged(run, 10))
        redis.client.save()
        run.wait_until(has_logged(run, len(run.visits) + 40))
        redis.kill()
        redis.start()
        assert run.wait().code == 0 and "lost its latest commits" in run.output, run.output
    assert stored(run).keys() == pages


def test_the_seed_key_feeds_a_running_crawl_that_serves_metrics(new_job, redis):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    job = new_job({"a.nl/": links("/x"), "b.com/in/": links("y", "/out"), "*": leaf}, None)
    run = join(job, redis, "a", MAX_IDLE_TIME_BEFORE_CLOSE=600, ARCHIVER_METRICS=port)
    run.wait_until(lambda: "Waiting for seeds" in run.output)
    redis.client.lpush("seeds_deep:start_urls", "a.nl", b"\xff not a URL")
    run.wait_until(lambda: "a.nl/x" in run.asked)
    redis.client.lpush("seeds_deep:start_urls", json.dumps({"url": "http://b.com/in/"}))
    metric = b'archiver_pages_total{crawl="shared"} 4.0'
    run.wait_until(lambda: metric in urlopen(f"http://127.0.0.1:{port}/metrics").read())
    run.signal(signal.SIGINT).wait().assert_sound()
    assert stored(run).keys() == {"a.nl/", "a.nl/x", "b.com/in/", "b.com/in/y"}
    assert "not a URL" in run.output and not redis.client.exists("seeds_deep:start_urls")


def test_what_redis_cannot_do_is_refused_in_one_line(new_job, redis):
    job = new_job({}, SEEDS)
    redis.client.set("archiver:seeds_deep:newer:format", 99)
    attempts = {
        "crawl=NAME": {"crawl": None},
        "whole graph": {"order": "pagerank"},
        "format version 99": {"crawl": "newer"},
        "refuses the login": {"REDIS_URL": redis.url.replace("word", "wrong")},
        "percent-encode": {"REDIS_URL": "redis://:s3cr3t/word@127.0.0.1/0"},
    }
    runs = {
        text: job.start(**{"REDIS_URL": redis.url, "crawl": "c"} | more) for text, more in attempts.items()
    }
    for text, run in runs.items():
        assert run.wait().code == 1 and text in run.output and run.output.count("\n") == 1, run.output
    redis.kill()
    runs["cannot be reached"] = run = job.run(REDIS_URL=redis.url, crawl="c")
    assert run.code == 1 and f"Redis at 127.0.0.1:{redis.port} cannot be reached" in run.output
    assert not job.site.visits and not any("s3cr3t" in run.output for run in runs.values())


def test_a_frequency_chooses_seeds_and_opt_outs_stay_with_the_crawl(new_job):
    rows = ["url,frequentie,max_pages", "http://a.nl/,Dagelijks,1", "http://b.nl/,weekly,", "http://c.nl/,,"]
    job = new_job({"a.nl/": links("/x", "/no"), "*": leaf}, rows)
    run = job.run(frequency="daily", crawl="day", exclusions=job.write("out.txt", ["a.nl/no"]))
    assert stored(run).keys() == {"a.nl/"} and "1 seed without a known frequency" in run.output
    job.write("seeds.txt", [row.replace(",1", ",9") for row in rows])
    assert stored(job.run(frequency="dagelijks", crawl="day")).keys() == {"a.nl/", "a.nl/x"}
    run = job.run(frequency="yearly", crawl="year")
    assert (run.code, run.visits) == (0, [])
