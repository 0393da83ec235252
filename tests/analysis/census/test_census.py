"""The census of real crawls, against what the test server served."""

import re
import shutil
import threading
from collections import Counter

import pytest

from archiver.analysis.census.survey import take_census
from archiver.analysis.loading import load_graph
from archiver.cli.census import census
from archiver.curation.merge.collections import merge
from archiver.errors import ArchiverError
from support.command import answered
from support.crawl import Job
from support.web import Script, Site, links, redirect, response

SEEDS = ["http://a.nl/", "http://b.com/", "http://down.nl/"]
HOME = ["/1", "/1", "/2?x=1", "/moved", "/gone", "/private", "/lost", "/busy", "/robots.txt", "/doc.pdf"]
ELSEWHERE = ["http://b.com/", "http://other.org/", "http://other.org/"]
NO_LINKS = ["http://[", "http://a b/", "mailto:x@a.nl", "javascript:go()", "tel:1"]


def web():
    return {
        "a.nl/robots.txt": response("User-agent: *\nDisallow: /private", mime="text/plain"),
        "a.nl/": links(*HOME, *ELSEWHERE, *NO_LINKS)
        + '<img src="/i.png"><img src="data:,x"><a name=top></a>',
        "a.nl/1": links("/", "/2?x=1"),
        "a.nl/2?x=1": "<p>two",
        "a.nl/3": "<p>three",
        "a.nl/moved": redirect("/3"),
        "a.nl/lost": Script(close=True),
        "a.nl/busy": response("sorry", 500),
        "a.nl/i.png": response("png", mime="image/png"),
        "a.nl/doc.pdf": response("pdf", mime="application/pdf"),
        "b.com/": links("http://a.nl/"),
        "down.nl/*": Script(close=True),
    }


EXPECTED = {
    "parsed": 24,
    "invalid": 2,
    "not_http": 4,
    "valid": 18,
    "without_records": 0,
    "seen_before": 6,
    "new": 12,
    "seeds": 3,
    "found_otherwise": 0,
    "urls": 15,
    "not_followed": 0,
    "out_of_scope": 1,
    "blocked_by_cause": {"robots": 1},
    "robots_txt": 1,
    "pending": 0,
    "attempted": 12,
    "failed_by_cause": {"lost": 2},
    "downloaded": 10,
    "html_200": 5,
    "other_200": 2,
    "redirects": 1,
    "errors": 2,
    "robots_fetches": 2,
}


def sound_census(collection, **options):
    found = take_census(collection, **options)
    assert [check for check in found["checks"] if not check["ok"]] == []
    return found


def assert_whole(found):
    assert {key: found["funnel"][key] for key in EXPECTED} == EXPECTED


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with Site(web()) as site:
        job = Job(tmp_path_factory.mktemp("census"), site, SEEDS, crawl="first")
        yield job.run()
        job.close()


@pytest.fixture(scope="module")
def found(run):
    return sound_census(run.collection)


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run.collection, tmp_path / "copy")


def test_the_funnel_is_what_the_server_served(run, found):
    assert_whole(found)
    answers = {visit.key: visit.sent for visit in run.visits if visit.sent and "robots" not in visit.key}
    assert found["statuses"] == Counter(sent[9:12].decode() for sent in answers.values())
    assert found["bytes"]["total"] == sum(map(len, answers.values()))
    assert found["funnel"]["retries"] >= run.asked.count("a.nl/busy") - 1 + 5
    assert found["notes"] == []


def test_the_other_figures(found):
    rate = found["parameters"]["S"]
    assert found["parameters"] == {"D": 10, "q": 0.5, "l": 23 / 5, "p": 12 / 18, "S": rate}
    assert rate == 10 / found["time"]["seconds"]
    assert sum(row["downloads"] for row in found["time"]["intervals"]) == 10
    assert [(row["depth"], row["downloads"]) for row in found["depth"]["levels"]] == [(0, 3), (1, 7)]
    assert found["dynamic"]["html_200_share"] == 1 / 5
    assert found["dns"] == {"resolved": 3}
    assert found["robots"] == {"found": 1, "absent": 1, "no_answer": 1}
    assert found["crawled"] == {"pages": 5, "hosts": 2, "plds": 2, "tlds": 2}


@pytest.mark.parametrize("level", ["page", "host", "pld"])
def test_the_graphs_are_those_of_the_graph_commands(run, found, level):
    graph = load_graph(run.collection, level, linkless=True)
    assert found["graphs"][level] == {"nodes": len(graph.labels), "edges": len(graph.targets)}


def test_the_command_compares_and_writes_every_format(run, tmp_path):
    (table := tmp_path / "web.csv").write_text("tld;share\n.com;46,7%\n.de;6,6%\n")
    words = [run.collection, "--compare", table, "--compare", "first", "--html", tmp_path / "r.html"]
    document = answered("census", *words, "--csv", tmp_path, "--ratio", "3", "--json")
    assert [(row["tld"], row["share"], *row["compared"].values()) for row in document["tlds"]] == [
        ("nl", 0.8, None, 0.8),
        ("com", 0.2, pytest.approx(0.467), 0.2),
        ("de", 0.0, pytest.approx(0.066), None),
    ]
    assert [row["ratio"] for row in document["extrapolation"]["predictions"]] == [3]
    assert '"seen before",6' in (tmp_path / "funnel.csv").read_text()
    assert "<svg" in (tmp_path / "r.html").read_text()
    with pytest.raises(ArchiverError, match="is the input"):
        census(run.collection, compare=[str(table)], html=table)


def test_a_merged_crawl(run, tmp_path):
    merge([run.collection], tmp_path / "merged")
    assert_whole(sound_census(tmp_path / "merged"))


def test_a_torn_log_line_is_counted(copy):
    log = copy / "crawls/first/crawl.log"
    log.write_text(log.read_text() + "2025-03-01T12:00:01.250Z 200 51")
    assert "1 unreadable line" in sound_census(copy)["notes"][0]


def test_a_lost_log_line_shows(copy):
    log = copy / "crawls/first/crawl.log"
    log.write_text(re.sub(r"(?m)^\S+ 200 \d+ http://a.nl/1 .*\n", "", log.read_text()))
    assert sum(not check["ok"] for check in take_census(copy)["checks"]) == 3


def test_a_crawl_that_has_only_begun(copy):
    (copy / "crawls/second").mkdir()
    (copy / "crawls/second/crawl.log").touch()
    found = sound_census(copy, crawl="second")
    assert found["parameters"] == {"D": 0, "q": None, "l": None, "p": None, "S": None}
    with pytest.raises(ArchiverError, match="no crawl frist"):
        take_census(copy, "frist")


@pytest.fixture
def job_on(tmp_path):
    with Site() as site:
        jobs = []

        def make(routes, **options):
            site.routes.update(routes)
            jobs.append(Job(tmp_path, site, SEEDS, **options))
            return jobs[-1]

        yield make
        for job in jobs:
            job.close()


@pytest.mark.slow
def test_running_killed_and_resumed(job_on):
    gate = threading.Event()
    job = job_on(web() | {"a.nl/3": lambda _: gate.wait(60) and "<p>three"}, crawl="c")
    log = job.collection / "crawls/c/crawl.log"
    run = job.start().wait_until(lambda: log.exists() and " 301 " in log.read_text())
    running = sound_census(job.collection)
    assert running["funnel"]["without_records"] > 0 and "open WARC" in " ".join(running["notes"])
    run.kill()
    gate.set()
    job.run()
    found = sound_census(job.collection)
    assert_whole(found)
    assert found["time"]["runs"] == 2 and found["time"]["seconds_stopped"] > 0


@pytest.mark.slow
def test_stopped_at_a_limit(job_on):
    run = job_on(web(), CLOSESPIDER_PAGECOUNT=4).run()
    funnel = sound_census(run.collection)["funnel"]
    assert funnel["pending"] == run.summary["totals"]["pending"] > 0
    assert funnel["pending_unnamed"] <= 2  # the seed that is down, and the link to robots.txt


@pytest.mark.slow
def test_two_processes(job_on):
    assert_whole(sound_census(job_on(web(), ARCHIVER_PROCESSES=2).run().collection))


@pytest.mark.slow
def test_a_broad_crawl_follows_no_images(job_on):
    funnel = sound_census(job_on(web(), spider="nl_broad", content="html").run().collection)["funnel"]
    assert (funnel["not_followed"], funnel["pending"]) == (1, 0)


@pytest.mark.slow
def test_a_focused_crawl_counts_the_pages_that_it_does_not_store(job_on):
    run = job_on(web(), spider="focused", keywords="three", off_topic="drop").run()
    funnel = sound_census(run.collection)["funnel"]
    answered = {visit.key for visit in run.visits if visit.sent and "robots" not in visit.key}
    assert funnel["not_stored"] > 0 and funnel["downloaded"] + funnel["discarded"] == len(answered)


@pytest.mark.slow
def test_a_refresh(job_on):
    job = job_on(web())
    job.run()
    job.spider = "refresh"
    run = job.run(seeds=None, budget=1000)
    found = sound_census(job.collection)
    answered = {visit.key for visit in run.visits if visit.sent and "robots" not in visit.key}
    assert (found["spider"], found["funnel"]["downloaded"]) == ("refresh", len(answered))
