import base64
import json
from pathlib import Path

import pytest

from archiver.web.robots import MAX_ROBOTS_BYTES, is_allowed, parse_robots
from archiver.web.urls import normalize

URL = "http://a.nl/robots.txt"
SUITE = Path(__file__).parents[3] / "shared/data/conformance/robots/robotstxt-spec-test.json"
# docs/reference/extraction.md explains each.
EXCEPTIONS = {
    *("stress/327748/0/5", "stress/369883/0/5", "stress/369883/0/9", "stress/860237/0/9"),
    *(f"correctness/non-ascii-paths/{case}" for case in ("1/1", "2/1", "3/0")),
    *(f"stress/369883/0/{case}" for case in (6, 7, 8)),
}


@pytest.mark.skipif(not SUITE.exists(), reason="Google's robots.txt suite is absent")
def test_the_standard_cases_of_googles_suite():
    differing = set()
    for case in json.loads(SUITE.read_text()):
        if case["type"] == "STANDARD":
            rules = parse_robots(base64.b64decode(case["robots_base64"]), URL, case["user_agent"]).rules
            if is_allowed(rules, normalize(case["url"])) != (case["expected"] == "ALLOWED"):
                differing.add(case["id"])
    assert differing == EXCEPTIONS


@pytest.mark.parametrize(
    ("body", "allowed", "forbidden"),
    [
        (b"\xef\xbb\xbfUser-agent: *\rDisallow: /a # b\r", "/b", "/a"),
        (b"User-agent: *\nDisallow: /\nUser-agent: Archiver/1.0\nDisallow:", "/a", ""),
        (b"User-agent: arch\nUser-agent: archiver-x\nUser-agent: ia_archiver\nDisallow: /", "/a", ""),
        (
            b"User-agent: archiver\nDisallow: /a\nUser-agent: x\nDisallow: /b\n"
            b"user-agent: ARCHIVER\nDisallow: /c",
            "/b",
            "/a /c",
        ),
        (b"User-agent: archiver\nSitemap: /s\nCrawl-delay: 1\n\nUser-agent: x\nDisallow: /a", "/b", "/a"),
        (b"Disallow: /a\nUser-agent: *\nDisallow: /b", "/a", "/b"),
        (b"User-agent: *\nDisallow: /caf\xe9\nDisallow: /\xc3\xbc", "/caf%E8", "/caf%E9 /caf%e9 /%C3%BC"),
        (b"User-agent: *\nDisallow: /a\xe2\x80\xa8Allow: /b\nDisallow: /b", "/a", "/b"),
        (b"User-agent: *\nDisallow: /\nAllow: /a/index.html", "/a/index.html /robots.txt", "/a/"),
        (b"User-agent: *\nDisallow: /*.pdf$\nDisallow: /a\nAllow: /a", "/a /b.pdf?x", "/b.pdf"),
        (b"<html><p>Not found", "/", ""),
    ],
)
def test_rules(body, allowed, forbidden):
    rules = json.loads(json.dumps(parse_robots(body, URL).rules))
    paths = f"{allowed} {forbidden}".split()
    assert [path for path in paths if is_allowed(rules, "http://a.nl" + path)] == allowed.split()


def test_only_our_rules_are_kept():
    agents = "".join(f"User-agent: bot{n}\n" for n in range(2000))
    rules = "".join(f"Disallow: /{n}\n" for n in range(2000))
    assert parse_robots(f"{agents}{rules}User-agent: *\nDisallow: /x".encode(), URL).rules == "disallow:/x"
    assert parse_robots(b"User-agent: *\nAllow: /", URL).rules == ""


@pytest.mark.parametrize(("room", "rules"), [(11, ""), (16, "disallow:/prive")])
def test_a_line_cut_by_the_size_limit_is_dropped(room, rules):
    start = b"User-agent: *\n".ljust(MAX_ROBOTS_BYTES - room, b"\n")
    assert parse_robots(start + b"Disallow: /prive\nDisallow: /later\n", URL).rules == rules


@pytest.mark.parametrize(
    ("lines", "delay"),
    [
        ("Crawl-delay: 2.5", 2.5),
        ("Crawl-delay: 86400", 300),
        ("Crawl-delay: nan\nCrawl-delay: -1", None),
        ("Crawl-delay: 1\nUser-agent: x\nCrawl-delay: 60", 1),
        ("Crawl-delay: 9\nDisallow: /\nUser-agent: archiver\nAllow: /", None),
    ],
)
def test_crawl_delay(lines, delay):
    assert parse_robots(f"User-agent: *\n{lines}".encode(), URL).delay == delay


def test_sitemaps():
    body = "Sitemap: /é.xml\nUser-agent: x\nsitemap: HTTP://B.nl/s\nSitemap: /é.xml\nSitemap:\nSitemap: file:///s"
    assert parse_robots(body.encode(), URL).sitemaps == ["http://a.nl/%C3%A9.xml", "http://b.nl/s"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["\ufeff", "\ufeff\ufeff", "\ufeff\xef\xbb\xbf"])
def test_any_byte_order_mark_is_read(encoding, mark):
    body = f"{mark}User-agent: *\r\nDisallow: /privé\r\n".encode(encoding)
    assert parse_robots(body, "http://a.nl/robots.txt").rules == "disallow:/priv%C3%A9"
