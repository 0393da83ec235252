"""What a small crawl leaves on disk."""

import gzip
import json
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from support.crawl import CONTACT, ROOT
from support.odd_responses import CHUNKED
from support.web import links, redirect, response

SEED = "http://a.nl/"
WEB = {
    "a.nl/robots.txt": response("User-agent: *\nDisallow: /private", mime="text/plain"),
    "a.nl/": '<a href="/old">Het  <b>café</b></a> <a href="http://b.nl/#top" rel=nofollow>Buren</a>'
    + links("/private", "/missing"),
    "a.nl/old": redirect("/new"),
    "a.nl/new": response(
        gzip.compress(b'<img src="//cdn.nl/logo.png">'), headers={"Content-Encoding": "gzip"}
    ),
    "a.nl/missing": CHUNKED.replace(b"200 OK", b"404 Gone") + b"2\r\nno\r\n0\r\n\r\n",
    "cdn.nl/logo.png": response(b"\x89PNG", mime="image/png"),
}
LIST = ["url,category,owner", f"{SEED},news,Anna", "http://[broken/,news,Bram"]


@pytest.fixture(scope="module")
def job(new_module_job):
    return new_module_job(WEB, LIST, ARCHIVER_OPERATOR="The Library", crawl="first")


@pytest.fixture(scope="module")
def run(job):
    return job.run(command=(sys.executable, "-m", "scrapy"), cwd=ROOT)


def test_scrapy_crawl_works_in_the_projects_root(run):
    run.assert_sound()
    assert run.captured() == {"a.nl/", "a.nl/old", "a.nl/new", "a.nl/missing", "cdn.nl/logo.png"}


def test_fastwarc_accepts_the_digests(run):
    [path] = run.collection.glob("archive/*")
    assert all(record.header("WARC-Payload-Digest") for record in run.responses)
    subprocess.run([Path(sys.executable).with_name("fastwarc"), "check", "-p", path], check=True)


def test_the_warc_starts_by_saying_who_made_it_and_how(run):
    info = run.records[0]
    assert info.type == "warcinfo"
    assert info.fields["software"].startswith("archiver")
    assert info.fields["operator"] == "The Library"
    assert (info.fields["robots"], float(info.fields["DOWNLOAD_DELAY"])) == ("obey", 0)


def test_a_capture_is_three_records_that_tell_how_it_was_reached(run):
    request, reply, metadata = (record for record in run.records if record.url == "http://cdn.nl/logo.png")
    assert (request.type, reply.type, metadata.type) == ("request", "response", "metadata")
    assert request.header("WARC-Concurrent-To") == reply.header("WARC-Record-ID")
    assert metadata.header("WARC-Concurrent-To") == reply.header("WARC-Record-ID")
    assert reply.header("WARC-IP-Address") == "127.0.0.1"
    assert metadata.fields.items() >= {"via": f"{SEED}new", "hopsFromSeed": "LRE", "seed": SEED}.items()


def test_every_request_names_the_crawler_and_its_operator(run):
    [agent] = {visit.header("user-agent") for visit in run.visits}
    assert "archiver/" in agent and CONTACT in agent


def test_the_index_is_sorted_by_surt(run):
    [index] = run.collection.glob("indexes/*.cdxj")
    keys = [line.split()[0] for line in index.read_text().splitlines()]
    assert keys == sorted(keys)
    assert {"nl,a)/", "nl,cdn)/logo.png"} < set(keys)


def test_link_records_hold_all_links_with_their_text(run):
    found = {(row["source_url"], row["target_url"], row["kind"], row["anchor_text"]) for row in run.links}
    assert found == {
        (SEED, f"{SEED}old", "a", "Het café"),
        (SEED, "http://b.nl/", "a", "Buren"),
        (SEED, f"{SEED}private", "a", "/private"),
        (SEED, f"{SEED}missing", "a", "/missing"),
        (f"{SEED}old", f"{SEED}new", "redirect", ""),
        (f"{SEED}new", "http://cdn.nl/logo.png", "image", ""),
    }
    date = datetime.fromisoformat(run.capture("a.nl/").header("WARC-Date"))
    assert {row["crawl_time"] for row in run.links if row["source_url"] == SEED} == {date}


def test_a_log_line_has_the_fields_of_heritrix(run):
    line = run.logged("cdn.nl/logo.png")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", line.time)
    assert re.fullmatch(r"\d{17}\+\d+", line.timing)
    assert (line.status, line.hops, line.via, line.mime) == (200, "LRE", f"{SEED}new", "image/png")
    assert (line.worker, line.seed) == ("#000", SEED)
    assert int(line.size) == len(WEB["cdn.nl/logo.png"])
    assert run.logged("a.nl/robots.txt").hops == "P"


def test_every_url_seen_is_in_the_log(run):
    assert {row["target_url"] for row in run.links} <= {line.url for line in run.log}
    assert (run.logged("a.nl/private").status, run.logged("b.nl/").status) == (-9998, -5000)


def test_the_summary_counts_for_each_seed(run):
    assert (run.summary["state"], run.summary["crawl"]) == ("finished", "first")
    assert run.summary["totals"]["urls"] == len(run.responses)
    assert run.summary["totals"]["statuses"] == {"200": 4, "301": 1, "404": 2}
    seed = run.seed("a.nl/")
    assert (seed["stop_reason"], seed["status"], seed["pending"]) == ("complete", 200, 0)
    assert (seed["pages"], seed["skipped"]) == (2, {"robots": 1})
    assert (seed["category"], seed["metadata"]) == ("news", {"owner": "Anna"})


def test_a_bad_seed_is_reported_by_its_line(run):
    assert [rejected["line"] for rejected in run.summary["rejected_seeds"]] == [3]
    assert re.search(r"line 3\b.*broken", run.output)


def test_the_seeds_and_settings_are_kept_as_used(job, run):
    [crawl] = run.crawls
    assert (crawl / "seeds.txt").read_text().splitlines() == LIST
    assert (job.folder / "seeds.txt").read_text().splitlines() == LIST
    assert json.loads((crawl / "settings.json").read_text())["runs"][0]["contact"] == CONTACT


def test_the_closing_words_are_few_and_say_where_it_lies(run):
    lines = [line for line in run.output.splitlines() if "URLs/s" not in line]
    assert len(lines) < 12
    assert "7 URLs captured" in run.output and str(run.collection / "archive") in run.output
