"""The refresh spider, on sites that change between its visits."""

import itertools
import json
import signal
import time
from collections import Counter
from statistics import mean

import pytest
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.refresh.history import load_history
from archiver.spiders.refresh import RefreshSpider
from support.captures import harvest, page
from support.crawl import CONTACT
from support.sites import prose
from support.web import Script, links, redirect, response

PLENTY = 10**9  # every page is due after a second


def harvested(new_job, web, seeds, **options):
    """A job that has harvested the web once, and whose further runs are refreshes with no other options."""
    job = new_job(web, seeds)
    assert job.run(**options).code == 0
    job.spider, job.options["seeds"] = "refresh", None
    return job


def pages(run):
    return sorted(key for key in run.asked if not key.endswith("robots.txt"))


def view(job):
    path = job.collection / "current" / "current.cdxj"
    lines = path.read_text().splitlines() if path.exists() else []
    assert lines == sorted(lines)
    return {entry["url"]: entry for entry in (json.loads(line.split(" ", 2)[2]) for line in lines)}


@pytest.mark.slow
def test_batches_follow_a_site_as_it_changes(new_job, tmp_path):
    web = {
        "a.nl/robots.txt": response("User-agent: *\nDisallow: /secret", mime="text/plain"),
        "a.nl/": links("/same", "/leaves", "/moved", "/broken"),
        "a.nl/same": "<p>Same",
        "a.nl/leaves": "<p>Soon gone",
        "a.nl/moved": redirect("/same"),
    }
    (opt_outs := tmp_path / "opt-outs.txt").write_text("a.nl/private\n")
    job = harvested(new_job, web, ["http://a.nl/"], exclusions=opt_outs, DEPTH_LIMIT=2)

    run = job.run(budget=10)
    assert (run.code, run.asked) == (0, []) and "Nothing is due until" in run.output
    before = view(job)

    web |= {
        "a.nl/": links("/same", "/leaves", "/broken", "/new", "/private", "/secret", "http://b.nl/"),
        "a.nl/leaves": response("", 410),
        "a.nl/new": links("/newer") + "<img src=/new.png>",
        "a.nl/newer": links("/too-deep"),
    }
    run = job.run(budget=PLENTY, ARCHIVER_PROCESSES=2)
    run.assert_sound()
    assert pages(run) == [
        f"a.nl/{path}" for path in ("", "broken", "leaves", "moved", "new", "new.png", "newer", "same")
    ]
    after, same = view(job), "http://a.nl/same"
    assert after["http://a.nl/leaves"]["status"] == "410" and "http://a.nl/newer" in after
    assert after[same]["filename"] != before[same]["filename"] == after[same]["orig.filename"]
    between = run.archiver("changes")["between"]
    assert (between["changed"], between["gone"]) == (["http://a.nl/"], ["http://a.nl/leaves"])
    assert between["new"] == ["http://a.nl/new", "http://a.nl/newer"]

    web |= {"a.nl/same": links("/broken"), "a.nl/broken": "<p>Mended"}
    opt_outs.write_text("a.nl/private\na.nl/new\n")
    assert pages(job.run(budget=PLENTY)) == ["a.nl/", "a.nl/broken", "a.nl/leaves", "a.nl/moved", "a.nl/same"]


def test_a_refresh_is_as_polite_as_the_most_polite_harvest(new_job):
    pauses = {"DOWNLOAD_DELAY": 0.03, "ARCHIVER_DELAY_FACTOR": 1.5, "ARCHIVER_RETRY_DELAY": 0.02}
    pauses |= {"ARCHIVER_IP_DELAY": "0.01,192.0.2.0/24=7", "CONCURRENT_REQUESTS": 3}
    job = new_job({"*": "<p>Page"}, ["http://a.nl/"])
    job.run(**pauses)
    headers = '{"Accept-Language": "fy", "X-Key": "k"}'
    job.run(seeds=job.write("more.txt", ["http://b.nl/"]), USER_AGENT="kb", DEFAULT_REQUEST_HEADERS=headers)
    job.spider = "refresh"
    run = job.run(budget=PLENTY, seeds=None, **dict.fromkeys(pauses))
    [path] = job.collection.glob("crawls/refresh-*/settings.json")
    used = json.loads(path.read_text())["runs"][0]
    keys = ("delay", "delay_factor", "retry_delay", "address_delay", "network_delays", "concurrency")
    assert [used[key] for key in keys] == [0.03, 1.5, 0.02, 0.01, {"192.0.2.0/24": 7}, 3]
    [visit] = (visit for visit in run.visits if visit.key == "b.nl/")
    assert (visit.header("accept-language"), visit.header("user-agent")) == ("fy", f"kb (+{CONTACT})")
    assert not visit.header("x-key") and "sent the header X-Key" in run.output


@pytest.mark.slow
def test_an_endless_calendar_stays_cut_until_it_has_news(new_job):
    def month(visit):
        number = int(visit.target.rpartition("=")[2])
        return f"<title>Agenda</title><p>{events.get(number, 'No events')}" + links(f"/cal?m={number + 1}")

    events, web = {}, {"a.nl/": links("/cal?m=1"), "a.nl/cal*": month}
    job = harvested(new_job, web, ["http://a.nl/"], ARCHIVER_TRAP_PATIENCE=2)
    known = set(pages(job.runs[0]))
    assert set(pages(job.run(budget=PLENTY))) == known
    events[len(known) - 1] = prose("concert")
    run = job.run(budget=PLENTY, max_duration=40)
    assert run.summary["state"] == "finished" and 0 < len(set(pages(run)) - known) < 10


def test_a_batch_overspends_by_no_more_than_one_pages_embeds(new_job):
    web = {"a.nl/": "<p>Home", "a.nl/i/*": response("", mime="image/png")}
    web["*"] = lambda visit: "".join(f"<img src=/i{visit.target}/{n}.png>" for n in range(5))
    job = harvested(new_job, web, ["http://a.nl/"])
    seeds = job.write("more.txt", [f"http://a.nl/{n}" for n in range(9)])
    assert len(pages(job.run(budget=8, seeds=seeds))) == 12


def test_a_seed_that_was_down_during_the_harvest_is_a_new_page(new_job):
    web = {"a.nl/": "<p>Up", "b.nl/*": Script(close=True)}
    job = harvested(new_job, web, ["http://a.nl/", "http://b.nl/"])
    web["b.nl/*"] = "<p>Back"
    assert pages(job.run(budget=10)) == ["b.nl/"]


@pytest.mark.slow
def test_new_pages_count_against_the_budget_and_a_broad_crawls_quota(new_job):
    web = {"a.nl/": "<p>Empty", "*": "<p>New"}
    job = new_job(web, ["http://a.nl/"], spider="nl_broad")
    assert job.run(ARCHIVER_DOMAIN_MAX_PAGES=4).code == 0
    job.spider, job.options["seeds"] = "refresh", None
    web["a.nl/"] = links("http://b.nl/", "http://c.com/", *(f"/{number}" for number in range(9)))
    (seeds := job.folder / "more.txt").write_text(
        "http://a.nl/\nhttp://a.nl/x\nhttp://a.nl/y\nhttp://a.nl/z\n"
    )

    run = job.run(budget=2, seeds=seeds)
    assert len(pages(run)) == 2 and "Left for later: 0 due, 1 new" in run.output
    (job.collection / "refresh.sqlite").unlink()  # and with it what has been spent

    hosts = Counter(key.partition("/")[0] for key in set(pages(job.run(budget=PLENTY))))
    assert hosts == {"a.nl": 4, "b.nl": 1}


@pytest.mark.slow
def test_steady_keeps_its_budget_over_a_restart_and_favours_what_changes(new_job):
    rate, counter = 6, itertools.count()
    busy, still = ([f"/{kind}/{number}" for number in range(n)] for kind, n in (("busy", 2), ("still", 16)))
    web = {
        "a.nl/": links(*busy, *still, "/dies"),
        "a.nl/busy/*": lambda visit: f"<p>Price: {next(counter)}",
        "a.nl/still/*": lambda visit: (
            f"<p>{visit.target}<p>Served at {time.time()} to visitor {next(counter)}"
        ),
        "a.nl/dies": "<p>Not for long",
    }
    job = harvested(new_job, web, ["http://a.nl/"])
    web["a.nl/dies"] = Script(close=True)
    job.options |= {"budget": rate * 86_400, "mode": "steady", "ARCHIVER_RETRY_DELAY": 0}

    first = job.start()
    first.wait_until(lambda: len(first.visits_to("a.nl/busy", "a.nl/still")) >= 24)
    first.wait_until(lambda: any(entry["filename"].startswith("refresh") for entry in view(job).values()))
    first.kill()
    second = job.start()
    second.wait_until(lambda: len(second.visits_to("a.nl/busy", "a.nl/still")) >= 36)
    second.signal(signal.SIGTERM).wait().assert_sound()
    assert "Continuing" in second.output

    for run in (first, second):
        # Leads reach the frontier once a second, and a kill leaves a second or two to do again.
        starts = [visit.start for visit in run.visits_to("a.nl/busy", "a.nl/still")]
        for (i, early), (j, late) in itertools.combinations(enumerate(starts), 2):
            assert j - i <= rate * (late - early + 3)
    counts = Counter(second.asked)
    visits_to_busy, visits_to_still = (mean(counts[f"a.nl{path}"] for path in kind) for kind in (busy, still))
    assert visits_to_busy > 1.5 * visits_to_still
    history = load_history(Collection.open(job.collection))
    dies = next(page for page in (*history.pages, *history.retired) if page.url.endswith("dies"))
    assert dies.trouble_since


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"collection": None}, "say which collection"),
        ({"collection": "missing"}, "is not a collection"),
        ({"collection": "empty"}, "has no captures"),
        ({"budget": None}, "-a budget=N"),
        ({"budget": "0"}, "more than 0"),
        ({"budget": "lots"}, "not a whole number"),
        ({"mode": "stedy"}, "did you mean steady"),
        ({"policy": "best"}, "there is no policy=best"),
        ({"min_interval": "2d", "max_interval": "1d"}, "longer than max_interval"),
        ({"frequency": "daily"}, "chooses from a seed list"),
        ({}, "has left its seed list"),
    ],
)
def test_what_cannot_work_is_refused(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    Collection.create("empty")
    harvest(Collection.create("full"), [page(1)])
    arguments = {"collection": "full", "budget": "10", **arguments}
    settings = Settings()
    settings.setmodule("archiver.settings")
    with pytest.raises(ArchiverError, match=message):
        RefreshSpider.from_crawler(Crawler(RefreshSpider, settings), **arguments).plan().scope()
