"""The crawler behaves as docs/reference/limits.md says, just within a limit and just beyond it."""

import html
import json
import re
import subprocess
import sys
import zlib

import pytest

from archiver.errors import ArchiverError
from support.command import answered, invoke
from support.crawl import ROOT, environment
from support.web import links, response

PAGE = (ROOT / "docs/reference/limits.md").read_text()
UNITS = {"KiB": 1 << 10, "MiB": 1 << 20}
LINK = b"<a href=http://elsewhere.nl/>x</a>"


def limit(what):
    """The first amount in that row of the page."""
    number, unit = re.search(rf"^\| {re.escape(what)} \| ([\d,]+) ?(\w*)", PAGE, re.M).groups()
    return int(number.replace(",", "")) * UNITS.get(unit, 1)


def packed(body, times=1):
    for _ in range(times):
        body = zlib.compress(body, 1)
    return response(body, headers=[f"Content-Encoding: {', '.join(['deflate'] * times)}"])


def head_of(size):
    bare = response(LINK, headers=["Padding: "])
    return response(LINK, headers=["Padding: " + "x" * (size - len(bare) + len(LINK))])


def in_frames(depth):
    page = LINK.decode()
    for _ in range(depth):
        page = f'<iframe srcdoc="{html.escape(page)}"></iframe>'
    return page


# For a row of the page: a response of that size with one link, and what the log says beyond the limit.
RESPONSES = {
    "Response head": (head_of, "lost"),
    "Interim (1xx) responses": (lambda n: b"HTTP/1.1 103 Early Hints\r\n\r\n" * n + response(LINK), "lost"),
    "Decoded body": (
        lambda n: packed(b"<p>".ljust(n - 33) + b"<a href=http://elsewhere.nl/ id=>"),
        "body-limit",
    ),
    "Codings on top of each other": (lambda n: packed(LINK.ljust(1000), n), "body-limit"),
    "`srcdoc` frames inside each other": (in_frames, "links-capped"),
    "One URL": (lambda n: f"<a href={'http://elsewhere.nl/'.ljust(n, 'x')}>x</a>", "link-too-long"),
}
FLATTENED = {
    "Size of a page": lambda n: packed(LINK.rjust(n)),
    "Tags in a page": lambda n: response(b"<br>" * (n - 2) + LINK),
}


def site_of(what, excess):
    return f"{re.sub('[^a-z]', '', what.lower())}-{excess}.nl/"


@pytest.fixture(scope="module")
def run(new_module_job):
    makers = {what: make for what, (make, _) in RESPONSES.items()} | FLATTENED
    web = {site_of(what, n): make(limit(what) + n) for what, make in makers.items() for n in (0, 1)}
    web["anchor.nl/"] = f"<a href=http://elsewhere.nl/>{'x' * (limit('Anchor text') + 1)}</a>"
    web["rules.nl/"] = links("/first", "/last", "/beyond")
    seeds = [f"http://{key}" for key in web]
    last = "\nDisallow: /last\n"
    rules = "User-agent: *\nDisallow: /first\n#".ljust(limit("Rules") - len(last), "#")
    web["rules.nl/robots.txt"] = response(f"{rules}{last}Disallow: /beyond\n", mime="text/plain")
    return new_module_job(web, seeds).run()


def links_of(run, key):
    return [link for link in run.links if link["source_url"] == f"http://{key}"]


@pytest.mark.parametrize("what", RESPONSES)
def test_a_link_is_found_up_to_the_limit_and_its_loss_is_logged(run, what):
    within, beyond, note = site_of(what, 0), site_of(what, 1), RESPONSES[what][1]
    assert (len(links_of(run, within)), len(links_of(run, beyond))) == (1, 0)
    assert note not in run.logged(within).annotations
    assert note in run.logged(beyond).annotations


@pytest.mark.parametrize("what", FLATTENED)
def test_a_page_beyond_the_limit_is_flattened_and_keeps_its_link(run, what):
    for excess in (0, 1):
        assert len(links_of(run, site_of(what, excess))) == 1
        assert ("markup-flattened" in run.logged(site_of(what, excess)).annotations) == bool(excess)


def test_a_limit_on_reading_leaves_the_capture_whole(run):
    key = site_of("Decoded body", 1)
    assert run.capture(key).block == run.site.routes[key]


def test_anchor_text_is_cut(run):
    [link] = links_of(run, "anchor.nl/")
    assert link["anchor_text"] == "x" * limit("Anchor text")


def test_robots_rules_hold_up_to_the_limit(run):
    assert {"rules.nl/first", "rules.nl/last", "rules.nl/beyond"} & set(run.asked) == {"rules.nl/beyond"}


def test_a_long_address_rejects_only_its_own_line(tmp_path):
    longest = "http://a.nl/".ljust(limit("Address or pattern"), "x")
    (path := tmp_path / "seeds.txt").write_text(f"{longest}x\n{longest}\n")
    assert [seed["url"] for seed in json.loads(invoke("seeds", path, "--json").stdout)["seeds"]] == [longest]


def test_a_long_line_refuses_the_file(tmp_path):
    path = tmp_path / "seeds.txt"
    path.write_text(f"http://a.nl/\n{'#' * (limit('Line') - 2)}\n")
    assert len(answered("seeds", path, "--json")["seeds"]) == 1
    path.write_text(f"http://a.nl/\n{'#' * (limit('Line') + 1)}\n")
    with pytest.raises(ArchiverError, match="line"):
        invoke("seeds", path)


@pytest.mark.slow
def test_hostile_input_is_read_under_a_cap():
    line = [sys.executable, "-m", "support.hostile"]
    result = subprocess.run(line, env=environment(), capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == {
        "bomb": [1, "body-limit", "markup-flattened"],
        "nesting": [1, "markup-flattened"],
        "attributes": [1],
        "links": [100_000, "markup-flattened", "links-capped"],
        "long links": [837, "links-capped"],  # 48 MiB of them
        "srcset": [limit("References"), "links-capped"],
        "xhtml": [0, "markup-flattened", "links-capped"],
        "css": [1],
        "css tokens": [1, "links-capped"],
        "css string": [1],
        "textarea": [1],
        "script": [1],
        "sitemap": [1, "sitemap-unreadable"],
        "sitemap bomb": [1, "body-limit", "sitemap-unreadable"],
        "entities": [1],
        "head": "BadResponse",
        "robots": [False, True],
        "seeds": "ArchiverError",
        "expression": [True, False],
    }
