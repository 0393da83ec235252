import csv
import json
import re
import ssl
import subprocess
from http.client import HTTPConnection, HTTPSConnection

import pytest

from archiver.demo.server import serving
from archiver.demo.sites import all_sites
from archiver.demo.sites.house_style import BAKERY, CHOIR, CLUB, FARM, FERRY, LIBRARY, MUNICIPALITY
from archiver.demo.tour import DOMAIN_QUOTA
from support.crawl import ARCHIVER, environment
from support.harvested import RecordedCrawl

SERVED = {f"http://{site.host}{target}" for site in all_sites() for target in site.replies}
BY_SCRIPT = {url for url in SERVED if url.startswith((f"http://{LIBRARY}/api/", f"http://{LIBRARY}/boek/"))}
ALLOWED = {url for url in SERVED - BY_SCRIPT if "/loket/" not in url and "?print=" not in url}


def get(port, host, target):
    connection = HTTPConnection("127.0.0.1", port, timeout=10)
    connection.request("GET", target, headers={"Host": host})
    response = connection.getresponse()
    body = response.read()
    connection.close()
    return response, body


def demo(folder, *arguments, **variables):
    command = [*ARCHIVER, "demo", *arguments]
    env = environment(all_proxy="socks5://127.0.0.1:1", **variables)  # which the demo ignores
    return subprocess.run(
        command, cwd=folder, env=env, capture_output=True, text=True, timeout=400, check=False
    )


def test_the_server_tells_sites_apart_and_the_calendar_goes_on():
    with serving(all_sites()) as port:
        moved, _ = get(port, MUNICIPALITY.removeprefix("www."), "/afval")
        assert (moved.status, moved.getheader("Location")) == (301, f"http://{MUNICIPALITY}/afval")
        assert get(port, MUNICIPALITY, "/afval")[0].status == 200
        assert get(port, CLUB, "/afval")[0].status == 404
        assert get(port, "unknown.example", "/")[0].status == 404
        assert b"?maand=10000-01" in get(port, CLUB, "/agenda?maand=9999-12")[1]
        assert f".{FARM}/".encode() in get(port, f"anything.{FARM}", "/")[1]


def test_https_is_turned_away_and_not_left_waiting():
    with serving(all_sites()) as port, pytest.raises((ssl.SSLEOFError, ConnectionResetError)):
        HTTPSConnection("127.0.0.1", port, timeout=10).connect()


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    result = demo(folder)
    assert result.returncode == 0, result.stdout + result.stderr
    return folder / "demo-collection", result.stdout, RecordedCrawl(folder / "demo-collection").index


def test_the_demo_captures_all_that_it_may(first_run):
    found = {capture["url"]: capture["status"] for capture in first_run[2]}
    unlisted = {url for url in ALLOWED if url.split("/")[2] in (BAKERY, CHOIR, FERRY)}
    assert (SERVED - BY_SCRIPT) & found.keys() == ALLOWED - unlisted
    assert found[f"http://{MUNICIPALITY}/raad/notulen-1998"] == "404"
    assert found["http://gemeente-verzinseldam.nl/"] == "301"


@pytest.mark.chromium
def test_the_browser_gets_past_the_banner_and_the_button(first_run):
    collection, output, index = first_run
    assert {capture["url"] for capture in index} >= BY_SCRIPT
    assert re.search(rf"refused the cookies.*{LIBRARY}/boek/ijs +\d+ +\d+ +[1-9]", output, re.S)
    requests = b"".join(
        record.block for record in RecordedCrawl(collection).records if record.type == "request"
    )
    assert b"consent=niets" in requests and b"consent=alles" not in requests


@pytest.mark.slow
def test_without_chromium_the_demo_says_what_to_install(tmp_path):
    result = demo(tmp_path, PATH=str(tmp_path))
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"only its empty front page.\n.*apt install chromium-headless-shell", result.stdout)


def test_the_calendar_is_cut_as_a_trap(first_run):
    collection, output, _ = first_run
    summary = json.loads(next(collection.glob("crawls/*/summary.json")).read_bytes())
    assert [seed["url"] for seed in summary["seeds"] if seed["stop_reason"] == "trap"] == [f"http://{CLUB}/"]
    assert f"brings nothing new: http://{CLUB}/agenda?maand=" in output


def test_the_broad_crawl_finds_the_other_sites_and_holds_the_farm_back(first_run):
    broad, output = first_run[0] / "broad", first_run[1]
    found = {capture["url"] for capture in RecordedCrawl(broad).index}
    assert SERVED & found == ALLOWED
    assert all(url.split("/")[2].endswith(".nl") for url in found)
    rows = csv.DictReader(next(broad.glob("crawls/*/domains.csv")).read_text().splitlines())
    assert [(row["domain"], int(row["pages"])) for row in rows if row["stop_reason"] == "quota"] == [
        (FARM, DOMAIN_QUOTA)
    ]
    assert re.search(rf"{FARM} +{DOMAIN_QUOTA} +1 +quota", output)
    assert int(re.search(r"It had (\d+) pages when all other sites were done", output)[1]) < DOMAIN_QUOTA


def test_the_broad_crawl_covers_more_topics(first_run):
    collection, output, _ = first_run
    selective, broad = map(int, re.findall(r"their anchors name (\d+) of the town's 10 topics", output))
    assert 0 < selective < broad
    assert "Erfundenburg" in (collection / "topics.html").read_text()


def test_the_demo_explains_itself(first_run):
    collection, output, _ = first_run
    for expected in (str(collection), "All is sound", "robots.txt forbids it", "excludes it"):
        assert expected in output


def test_the_demo_ends_with_the_report_and_the_replay_command(first_run):
    collection, output, _ = first_run
    report, _, _, command = (line.strip() for line in output.splitlines()[-4:])
    assert report in map(str, collection.glob("crawls/*/report.html"))
    assert command == f"archiver replay {collection}"


def test_the_demo_asks_why(first_run):
    assert re.search(r"archiver why .*/loket/inloggen\n.*Disallow: /loket/", first_run[1])


@pytest.mark.slow
def test_a_second_run_adds_a_crawl_and_deletes_nothing(first_run):
    collection, _, first_captures = first_run
    (collection / "notes.txt").write_text("mine")
    before = [*collection.glob("archive/*"), collection / "notes.txt"]
    result = demo(collection, "--collection", ".")
    assert result.returncode == 0, result.stdout + result.stderr
    assert all(path.exists() for path in before)
    assert len(RecordedCrawl(collection).index) == 2 * len(first_captures)


def test_a_file_in_the_way_is_named_and_kept(tmp_path):
    (tmp_path / "demo-collection").write_text("mine")
    result = demo(tmp_path)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert (tmp_path / "demo-collection").read_text() == "mine"
