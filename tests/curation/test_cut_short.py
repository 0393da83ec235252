"""A harvest that a limit has cut short is never taken for whole."""

import csv
import gzip
import json

import pytest

from archiver.collection.layout import Collection
from archiver.frontier.maintenance import MESSAGES_PER_READ
from archiver.web.extract import extract_links
from archiver.web.extract.collector import MAX_REFERENCES
from archiver.web.http.head import Head
from support.captures import contents
from support.command import answered
from support.curator import qa
from support.redis import RedisServer
from support.sites import prose, text
from support.web import links, response


def sitemap(*paths, end="</urlset>"):
    return "<urlset>" + "".join(f"<url><loc>{path}</loc></url>" for path in paths) + end


def with_sitemap(host, answer):
    robots = text(f"Sitemap: http://{host}/map.xml")
    return {
        f"{host}/robots.txt": robots,
        f"{host}/map.xml": answer,
        f"{host}/*": lambda visit: prose(visit.key),
    }


def test_links_that_were_not_read_show_in_the_verdict(new_job):
    packed = gzip.compress(sitemap("/1", "/2").encode())
    nested = '<iframe srcdoc="<p>x"></iframe>' * 1_001
    web = {
        **with_sitemap("sound.nl", response(sitemap("/1"), mime="text/xml")),
        **with_sitemap("none.nl", "<p>Welcome"),
        **with_sitemap("php.nl", "<br><b>Warning</b>: deprecated" + sitemap("/listed")),
        **with_sitemap("zip.nl", response(b"PK\3\4\0\0", mime="application/zip")),
        **with_sitemap("died.nl", response(sitemap("/1", end="<b>Fatal error</b>"), mime="text/xml")),
        **with_sitemap("torn.nl", response(packed[:-20], mime="application/gzip")),
        "capped.nl/": prose("capped") + nested,
        "stream.nl/": prose("stream") + '<video src="/a.m3u8"></video>',
        "stream.nl/a.m3u8": response("#EXTM3U\n#EXT-X-TARGETDURATION:x\n", mime="application/x-mpegurl"),
        "pdf.nl/": prose("pdf") + links("/a.pdf"),
        "pdf.nl/a.pdf": response("%PDF-1.4 locked", mime="application/pdf"),
    }
    expected = dict.fromkeys(["died", "zip", "torn", "capped", "stream"], "unread")
    expected |= dict.fromkeys(["sound", "php", "none", "pdf"], "complete")
    run = new_job(web, [f"http://{name}.nl/" for name in expected]).run()
    assert {name: run.seed(f"{name}.nl/")["outcome"] for name in expected} == expected
    assert "php.nl/listed" in run.asked
    assert "1 file could not be searched" in run.seed("pdf.nl/")["finding"]
    document = qa(run.collection)
    assert document["seeds_failed"] == 5 and qa(run.collection, "--accept", "unread")["verdict"] == "pass"
    assert {row["url"].removeprefix("http://"): row["reason"] for row in document["unread"]} == {
        "died.nl/map.xml": "sitemap-unreadable",
        "zip.nl/map.xml": "sitemap-unreadable",
        "torn.nl/map.xml": "coding-damaged",
        "capped.nl/": "links-capped",
        "stream.nl/a.m3u8": "playlist-unreadable",
        "pdf.nl/a.pdf": "pdf-unreadable",
    }
    summary = run.summary
    del summary["totals"]["outcomes"]  # so that the log decides
    (run.crawls[0] / "summary.json").write_text(json.dumps(summary))
    assert {seed["url"][7:-4]: seed["outcome"] for seed in qa(run.collection)["seeds"]} == expected


@pytest.mark.parametrize(
    "write", ["\n".join, pytest.param(lambda urls: sitemap(*urls), marks=pytest.mark.slow)]
)
def test_a_large_sitemap_is_read_whole(write):
    urls = [f"http://a.nl/{number}" for number in range(MAX_REFERENCES + 1)]
    found = extract_links("http://a.nl/map", Head(200, {}), write(urls).encode(), sitemap=True)
    assert (len(found.links), found.notes) == (len(urls), ())


@pytest.mark.slow
@pytest.mark.parametrize("store", ["sqlite", "redis"])
def test_seeds_that_the_time_limit_left_unloaded_are_counted(new_job, tmp_path, store):
    seeds = [f"http://s{number}.nl/" for number in range(2 * MESSAGES_PER_READ + 500)]
    job = new_job({}, seeds, spider="nl_broad", crawl="c", max_duration="0.01s", DOWNLOAD_DELAY=60)
    if store == "redis":
        with RedisServer(tmp_path) as redis:
            run = job.run(REDIS_URL=redis.url)
    else:
        run = job.run()
    assert run.summary["totals"]["pending"] == len(seeds)
    unqueued = (run.crawls[0] / "unqueued.txt").read_text().split()
    queued = len(seeds) - len(unqueued)
    assert run.summary["totals"]["seeds_unqueued"] == len(unqueued)
    assert run.summary["domain_stop_reasons"] == {"time": queued}
    with (run.crawls[0] / "remaining.csv").open() as file:
        remaining = [f"http://{row['host']}/" for row in csv.DictReader(file)]
    assert sorted(remaining + unqueued) == sorted(seeds)
    hosts = (run.crawls[0] / "reports/hosts-report.txt").read_text().splitlines()[1:]
    assert sum(int(line.split()[4]) for line in hosts) == queued
    for seed in (seeds[0], seeds[-1]) * (store == "sqlite"):
        why = answered("why", run.collection, seed, "--json")
        assert why["state"] == "pending" and "archiver patch" in why["remedy"]


def test_a_sitemap_that_only_robots_txt_names_is_missed_and_patched(new_job):
    web = with_sitemap("a.nl", response(sitemap("/hidden"), mime="text/xml"))
    job = new_job(web, ["http://a.nl/"])
    job.run(crawl="one")
    job.run(crawl="two", CLOSESPIDER_PAGECOUNT=2, DOWNLOAD_DELAY=0.5)  # its robots.txt is a revisit
    (job.collection / "catalog.sqlite").unlink()
    before = contents(Collection(job.collection))
    assert [row["url"] for row in qa(job.collection)["missing"]] == ["http://a.nl/map.xml"]
    assert contents(Collection(job.collection)) == before
    job.spider, job.options = "patch", {"collection": job.collection}
    assert "a.nl/hidden" in job.run().asked
    assert qa(job.collection)["verdict"] == "pass"


@pytest.mark.slow
def test_only_guesses_left_at_the_time_limit_fail_no_seed(new_job):
    web = {"a.nl/": prose("a"), "b.nl/": prose("b") + links("/1")}
    later = response("Later", 429, headers=["Retry-After: 600"])
    web |= dict.fromkeys(["a.nl/favicon.ico", "b.nl/favicon.ico"], later)
    run = new_job(web, ["http://a.nl/", "http://b.nl/"], ARCHIVER_GUESS_URLS=True, max_duration="5s").run()
    assert "the time ran out before 2 guessed URLs" in run.seed("a.nl/")["finding"]
    assert run.summary["domain_stop_reasons"] == {"complete": 1, "time": 1}
    assert [seed["url"] for seed in qa(run.collection)["seeds"] if seed["failures"]] == ["http://b.nl/"]
    assert answered("status", run.collection, "--json")["totals"]["pending"] == 5
