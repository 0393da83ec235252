"""What users of Scrapy take for granted, with the spiders of support/stock_spiders.py."""

import gzip
import json
import subprocess
import sys
from itertools import pairwise

import pytest

from support.crawl import ARCHIVER, DEFAULTS, PATIENCE, environment
from support.sites import leaf, text
from support.web import Script, Site, links, redirect, response

SPIDERS = {"SPIDER_MODULES": "support.stock_spiders"}
ROBOTS = text("User-agent: *\nDisallow: /closed\nSitemap: http://a.nl/map")
SITEMAP = b"<urlset><url><loc>http://a.nl/1</loc></url></urlset>"
WEB = {
    "a.nl/robots.txt": ROBOTS,
    "a.nl/": links("/old", "/missing", "/closed", "/out", "http://b.nl/"),
    "a.nl/old": redirect("/new"),
    "a.nl/new": "<p>The new page" + links("/deep"),
    "a.nl/out": redirect("http://b.nl/out"),
    "a.nl/missing*": response("no", 404),
    "a.nl/map": redirect("/map.gz"),
    "a.nl/map.gz": response(gzip.compress(SITEMAP), mime="application/gzip"),
    "a.nl/feed": redirect("/feed.xml"),
    "a.nl/feed.xml": response("<rss><item>one</item></rss>", mime="application/octet-stream"),
    **{
        f"a.nl/{status}*": lambda visit, status=status: redirect(f"/after{visit.target}", status)
        for status in (301, 302, 303, 307, 308)
    },
    "a.nl/away": redirect("http://b.nl/away", 307),
    "a.nl/lost": Script(close=True),
    "a.nl/loop": redirect("/loop"),
    "a.nl/circle": redirect("/round"),
    "a.nl/round": redirect("/circle"),
    "a.nl/to-closed": redirect("/closed/too"),
    "*": leaf,
}


def items(job):
    return [json.loads(line) for line in (job.folder / "items.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def plain(new_module_job):
    answers = iter([response("busy", 500), Script(close=True), "at last"])
    web = WEB | {"a.nl/flaky": lambda visit: next(answers)}
    job = new_module_job(
        web,
        None,
        spider="plain",
        JOBDIR="job",
        RETRY_TIMES=1,
        DEFAULT_REQUEST_HEADERS='{"Authorization": "ours"}',
        **SPIDERS,
    )
    assert job.run("-o", "items.jsonl").code == 0
    return job


def sent(job, key, *headers):
    requests = (
        (visit.request.split()[0], visit.request.partition(b"\r\n\r\n")[2], *map(visit.header, headers))
        for visit in job.site.visits
        if visit.key == key
    )
    return sorted(requests)


def test_each_request_ends_in_its_callback_or_its_errback_once(plain):
    ends = [(item["name"], item.get("status") or item["error"]) for item in items(plain) if "name" in item]
    served = (301, 302, 303, 307, 308, "put", "away", "flaky", "twin", "other twin", "x", "y", "2")
    assert len(ends) == len(dict(ends))
    assert dict(ends) == {
        **dict.fromkeys((*served, "cookies", "jar", "other jar", "no jar", "itself"), 200),
        **dict.fromkeys(("proxy", "closed", "to-closed", "loop", "circle"), "IgnoreRequest"),
        "kept": 302,
        "allowed": 404,
        "missing": "HttpError",
        "lost": "DownloadFailedError",
        "ftp": "NotSupported",
    }
    assert {"text": "kept"} in items(plain)


@pytest.mark.slow
def test_a_stopped_crawl_goes_on_with_its_callbacks_and_errbacks(new_job, plain):
    job = new_job(WEB, None, spider="plain", **SPIDERS)
    assert job.run("-o", "items.jsonl", CLOSESPIDER_ITEMCOUNT=5).summary["totals"]["pending"]
    job.run("-o", "items.jsonl")
    names = [
        sorted(str(item["name"]) for item in items(each) if item.get("name", "ftp") != "ftp")
        for each in (job, plain)
    ]
    assert names[0] == names[1]


def test_what_no_callback_sees_is_archived_all_the_same(plain):
    assert {"a.nl/missing", "a.nl/307", "a.nl/faulty"} <= set(plain.runs[0].captures)


def test_a_redirect_keeps_what_a_browser_keeps(plain):
    names = ("x-ask", "content-type", "authorization", "cookie")
    for status in (301, 302, 303):
        assert sent(plain, f"a.nl/after/{status}", *names) == [(b"GET", b"", "1", None, "Bearer t", "own=1")]
    for status in (307, 308):
        assert sent(plain, f"a.nl/after/{status}", *names) == sent(plain, f"a.nl/{status}", *names)
    assert sent(plain, "a.nl/after/302?put") == [(b"PUT", b"q=2")]
    assert sent(plain, "b.nl/away", *names) == [(b"POST", b"q=1", None, "text/plain", None, None)]
    assert {"name": 307, "status": 200, "via": ["http://a.nl/307"]} in items(plain)
    assert not sent(plain, "a.nl/after/302?kept")


def test_an_errbacks_request_is_no_seed_and_gets_no_secret(plain):
    assert sent(plain, "a.nl/missing", "authorization") == [(b"GET", b"", "ours")]
    assert sent(plain, "mirror.nl/", "authorization") == [(b"GET", b"", None)]


def test_forms_that_differ_are_all_posted(plain):
    assert sent(plain, "a.nl/form") == [(b"POST", b"q=x"), (b"POST", b"q=y")]


def test_a_requests_cookies_go_into_its_jar(plain):
    cookies = {visit.target: visit.header("cookie") for visit in plain.runs[0].visits_to("jar.nl")}
    assert cookies == {"/set": "a=1; b=2", "/same": "a=1; b=2"} | dict.fromkeys(
        ("/robots.txt", "/other", "/none")
    )
    requests = [record.block for record in plain.runs[0].records if b"Host: jar.nl" in record.block]
    stored = {line for block in requests for line in block.splitlines() if line.startswith(b"Cookie")}
    assert stored == {b"Cookie: a=withheld; b=withheld"}


def test_a_requests_cookies_stay_out_of_the_warc(plain):
    archived = b"".join(gzip.decompress(path.read_bytes()) for path in plain.collection.glob("archive/*.gz"))
    assert b"Cookie: a=" in archived and b"Cookie: a=1" not in archived


def test_a_request_for_a_proxy_does_not_go_direct(plain, new_job):
    assert not plain.runs[0].visits_to("hidden.nl") and 'meta["proxy"]' in plain.runs[0].output
    middleware = json.dumps({"support.stock_spiders.ByProxy": 500})
    run = new_job(WEB, ["http://a.nl/"], DOWNLOADER_MIDDLEWARES=middleware).run()
    assert run.code == 1 and not run.visits and 'meta["proxy"]' in run.output


def test_settings_without_effect_are_named(plain):
    assert "JOBDIR keeps only" in plain.runs[0].output and "Ignoring RETRY_TIMES" in plain.runs[0].output
    assert "http_user has no effect" in plain.runs[0].output
    assert (plain.folder / "job/spider.state").exists()


def test_a_start_request_that_was_redirected_has_not_moved(plain):
    command = [*ARCHIVER, "qa", plain.collection, "--json"]
    result = subprocess.run(command, env=environment(), capture_output=True, text=True, check=False)
    outcomes = {seed["url"]: seed["outcome"] for seed in json.loads(result.stdout)["seeds"]}
    assert outcomes["http://a.nl/302?kept"] != "moved" and outcomes["http://a.nl/to-closed"] == "robots"
    assert "moved" not in outcomes.values()


def test_a_script_may_give_settings_with_units(new_job):
    script = """if True:
        import sys
        from scrapy.crawler import CrawlerProcess
        from scrapy.spiders import SitemapSpider
        from scrapy.utils.project import get_project_settings

        class Mapped(SitemapSpider):
            name, sitemap_urls = "mapped", ["http://a.nl/map"]

            def parse(self, response):
                print("Parsed", response.url)

        settings = get_project_settings()
        settings.update(dict(word.split("=", 1) for word in sys.argv if "=" in word))
        process = CrawlerProcess(settings)
        process.crawl(Mapped)
        process.start()
    """
    run = new_job(WEB, None, DOWNLOAD_MAXSIZE="4 GB").run(
        command=(sys.executable, "-c", script), env={"SCRAPY_SETTINGS_MODULE": "archiver.settings"}
    )
    assert "Parsed http://a.nl/1" in run.output


def test_the_usual_stats_are_there(plain):
    stats = json.loads((plain.folder / "stats.json").read_text())
    assert (stats["finish_reason"], stats["item_scraped_count"]) == ("finished", len(items(plain)))
    assert stats["downloader/response_status_count/404"] == 2 and stats["elapsed_time_seconds"] > 0
    assert (
        stats["downloader/request_count"] > stats["response_received_count"] == len(plain.runs[0].responses)
    )
    assert (stats["spider_exceptions/KeyError"], stats["dupefilter/filtered"]) == (2, 1)


@pytest.mark.parametrize(
    ("spider", "expected"),
    [
        ("mapped", [{"page": "http://a.nl/1", "timeout": 3600}]),
        ("fed", [{"page": "one"}]),
        (
            "ruled",
            [{"page": f"http://a.nl/{name}", "depth": depth} for name, depth in (("new", 1), ("deep", 2))]
            + [{"failed": f"http://a.nl/{name}"} for name in ("missing", "closed")],
        ),
    ],
)
def test_scrapys_own_spiders_work(new_job, spider, expected):
    job = new_job(WEB, None, spider=spider, **SPIDERS)
    run = job.run("-o", "items.jsonl")
    run.assert_sound()
    assert sorted(items(job), key=str) == sorted(expected, key=str)
    assert not run.visits_to("b.nl")


@pytest.fixture
def scrapy(tmp_path):
    def run(*words, **more):
        settings = {**DEFAULTS, **SPIDERS, "ARCHIVER_CONNECT_TO": site.connect_to, **more}
        line = [sys.executable, "-m", "scrapy", *words, *(f"--set={n}={v}" for n, v in settings.items())]
        env = environment(SCRAPY_SETTINGS_MODULE="archiver.settings", TMPDIR=str(tmp_path))
        result = subprocess.run(
            line, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=PATIENCE, check=False
        )
        assert not list(tmp_path.iterdir()), "nothing is left behind"
        return result

    with Site(WEB) as site:
        run.site = site
        yield run


def test_the_shell_fetches_through_the_frontier(scrapy):
    urls = ("http://a.nl/closed", "file:///nowhere", "http://a.nl/missing", "http://a.nl/old")
    code = (
        "[response.url, " + ", ".join(f"fetch({url!r}) or response and response.status" for url in urls) + "]"
    )
    result = scrapy("shell", "http://a.nl/old", "-c", code, DOWNLOAD_DELAY=0.1)
    assert result.stdout == "['http://a.nl/new', None, None, 404, 200]\n", result.stderr
    assert len(result.stderr.splitlines()) == 2
    visits = scrapy.site.visits
    assert [visit.target for visit in visits] == ["/robots.txt", "/old", "/new", "/missing", "/old", "/new"]
    assert all(later.start - visit.end >= 0.1 for visit, later in pairwise(visits))


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("fetch http://a.nl/old --spider seeds_deep", "The new page"),
        pytest.param(
            "fetch http://a.nl/old --no-redirect --headers", "Location: /new", marks=pytest.mark.slow
        ),
        ("parse http://a.nl/new --spider ruled -c page", "'page': 'http://a.nl/new'"),
    ],
)
def test_a_command_tries_out_one_url(scrapy, command, printed):
    result = scrapy(*command.split(), SPIDER_MODULES="archiver.spiders,support.stock_spiders")
    assert result.returncode == 0 and printed in result.stdout and "ERROR" not in result.stderr
    assert scrapy.site.asked[0] == "a.nl/robots.txt" and "a.nl/deep" not in scrapy.site.asked


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fetch http://a.nl/closed", "robots"),
        ("view http://a.nl/lost", "lost"),
        ("fetch http://a.nl/ --spider rulde", "did you mean ruled"),
        ("fetch http://a.nl/ -s DOWNLOAD_MAXSIZE=big", "DOWNLOAD_MAXSIZE"),
        ("shell http://a.nl/ -c 1 -s ARCHIVER_DEDUP=perhaps", "ARCHIVER_DEDUP"),
        ("fetch http://a.nl/ -s ARCHIVER_DEDUP=perhaps", "ARCHIVER_DEDUP"),
        ("fetch http://a.nl/ -s DOWNLOAD_BIND_ADDRESS=127.0.0.2", "not supported"),
        ("runspider absent.py", "no file"),
    ],
)
def test_a_command_that_cannot_says_why_in_one_line(scrapy, command, cause):
    result = scrapy(*command.split())
    assert result.returncode and len(result.stderr.splitlines()) == 1 and cause in result.stderr, (
        result.stderr
    )


def test_fetch_keeps_to_the_address_guard(scrapy):
    result = scrapy("fetch", f"http://127.0.0.1:{scrapy.site.port}/", ARCHIVER_CONNECT_TO="")
    assert result.returncode == 1 and "blocked-address" in result.stderr and not scrapy.site.connections
