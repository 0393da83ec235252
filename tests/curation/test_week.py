"""A curator's week, through the real commands."""

import json
import subprocess

import pytest

from support.crawl import ARCHIVER, CONTACT, environment
from support.validators import assert_valid_bag, assert_valid_wacz
from support.web import Script, links, redirect, response


def archiver(*words, code=0):
    line = [*ARCHIVER, *map(str, words)]
    result = subprocess.run(line, env=environment(), capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == code, result.stdout + result.stderr
    return result.stdout


@pytest.mark.slow
def test_harvest_check_ask_patch_and_deliver(new_job, tmp_path):
    image = response(b"picture" * 9, mime="image/png")
    web = {
        "a.nl/robots.txt": response("User-agent: *\nDisallow: /private", mime="text/plain"),
        "a.nl/": links("/about", "/news", "/gone", "/private") + '<img src="/logo.png"><img src="/ok.png">',
        "a.nl/about": "<title>About</title>",
        "a.nl/ok.png": image,
        "a.nl/news": response("Broken", 500),
        "a.nl/logo.png": Script(image[:-9], close=True),
    }
    job = new_job(web, ["http://a.nl/"], crawl="monday")
    job.run().assert_sound()
    collection = job.collection

    found = json.loads(archiver("qa", collection, "--json", code=1))
    assert {state: [url["url"] for url in found[state]] for state in ("missing", "absent", "kept_out")} == {
        "missing": ["http://a.nl/logo.png", "http://a.nl/news"],
        "absent": ["http://a.nl/gone"],
        "kept_out": ["http://a.nl/private"],
    }
    assert "500" in archiver("why", collection, "http://a.nl/news")
    assert "Disallow: /private" in archiver("why", collection, "http://a.nl/private")

    web["a.nl/logo.png"] = web["cdn.nl/photo.png"] = image
    web["a.nl/news"] = links("/", "/about", "/gone", "/story", "/private/2", "http://b.nl/")
    web["a.nl/story"] = '<title>Story</title><img src="/ok.png"><img src="/photo.png">'
    web["a.nl/photo.png"] = redirect("http://cdn.nl/photo.png")
    before = len(job.site.visits)
    archiver("patch", collection)
    visits = job.site.visits[before:]
    assert sorted(visit.key for visit in visits) == [
        *("a.nl/logo.png", "a.nl/news", "a.nl/photo.png", "a.nl/robots.txt", "a.nl/story"),
        *("cdn.nl/photo.png", "cdn.nl/robots.txt"),
    ]
    assert all(CONTACT in visit.header("user-agent") for visit in visits)

    found = json.loads(archiver("qa", collection, "--json"))
    assert (found["crawl"], found["missing"], len(found["patches"])) == ("monday", [], 1)
    assert "Nothing to fetch" in archiver("patch", collection)
    assert len(job.site.visits) == before + len(visits)

    archiver("export", collection, "--crawl", "monday", "--out", tmp_path / "week.wacz")
    archiver("export", collection, "--crawl", "monday", "--out", tmp_path / "bag")
    assert_valid_wacz(tmp_path / "week.wacz")
    assert_valid_bag(tmp_path / "bag")
    assert any(found["patches"][0] in path.name for path in (tmp_path / "bag").rglob("*.warc.gz"))
