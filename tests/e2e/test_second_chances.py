"""Pages that one mishap, or one seed's rules, must not cost."""

import gzip
import os
import time

import pytest

from support.sites import HANG_UP, in_turn, leaf, prose
from support.web import Script, links, redirect, response


def slide(visit):
    following = f"/{min(int(visit.target[1:] or 0) + 1, 30)}"
    return f'<meta http-equiv=refresh content="5;{following}">{leaf(visit)}{links(following)}'


@pytest.fixture(scope="module")
def run(new_module_job):
    secure = in_turn(HANG_UP, HANG_UP, links("/inside"))  # once more for the connection that is kept alive
    half = (
        b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 900\r\n\r\n"
        + links("/found").encode()
    )
    rules = gzip.compress(f"# {prose('padding', 400)}\nUser-agent: *\nDisallow: /\n".encode())
    web = {
        "bare.nl/": lambda visit: secure(visit) if visit.secure else redirect("https://bare.nl/"),
        "odd.nl/": response("", 404, headers=[f"Retry-After: Mon, {'9' * 400} Jan 2020 00:00:00 GMT"]),
        "picky.nl/": '<img src="http://owner.nl/logo.png">',
        "owner.nl/": Script(0.5, response('<img src="/logo.png">')),
        "small.nl/": '<img src="http://cdn.nl/shared.png">' + prose("large", 400),
        "roomy.nl/": Script(0.5, response('<img src="http://cdn.nl/shared.png">')),
        "slides.nl/robots.txt": response("", 404),
        "slides.nl/*": slide,
        "half.nl/": in_turn(Script(half, close=True), HANG_UP),
        "torn.nl/robots.txt": response(
            rules[: len(rules) // 2], mime="text/plain", headers=["Content-Encoding: gzip"]
        ),
        "busy.nl/": links(*(f"/{n}" for n in range(100))),
        "busy.nl/robots.txt": response("", 404),
        "busy.nl/*": response("", 503, headers=["Retry-After: 0"]),
        "*": leaf,
    }
    plain = ("odd", "owner", "roomy", "slides", "half", "torn", "busy")
    rows = ["url,exclude,max_bytes", "bare.nl,,", "http://picky.nl/,*.png,", "http://small.nl/,,2000"]
    run = new_module_job(web, rows + [f"http://{name}.nl/,," for name in plain]).run()
    run.assert_sound()
    return run


@pytest.mark.parametrize(
    "key",
    ["bare.nl/inside", "odd.nl/", "owner.nl/logo.png", "cdn.nl/shared.png", "slides.nl/30", "half.nl/found"],
)
def test_it_is_captured(run, key):
    assert key in run.captures


def test_a_partial_response_is_kept_when_no_retry_brings_one(run):
    assert run.capture("half.nl/").header("WARC-Truncated") == "disconnect"


def test_half_a_robots_txt_allows_nothing(run):
    assert "torn.nl/" not in run.asked and run.logged("torn.nl/").status == -61


def test_a_site_that_is_always_busy_is_given_up(run):
    assert len(run.visits_to("busy.nl")) < 40 and run.seed("busy.nl/")["stop_reason"] == "unreachable"


def test_a_site_that_dies_does_not_stop_the_others_and_can_be_retried(new_job):
    hosts, is_dead = [f"h{n}.dead.nl" for n in range(5)], True

    def dying(visit):
        is_opening = visit.target in ("/", "/robots.txt") and job.site.asked.count(visit.key) == 1
        if is_dead and not is_opening:
            return HANG_UP
        return leaf(visit) + links(*(f"/{n}" for n in range(8)))

    web = {
        "good.nl/": links("/late"),
        "good.nl/late": Script(1.0, response("late")),
        "good.nl/*": leaf,
        "*": dying,
    }
    job = new_job(web, [f"http://{host}/" for host in (*hosts, "good.nl")], crawl="c")
    run = job.run()
    run.assert_sound()
    assert [run.seed(key)["stop_reason"] for key in ("h0.dead.nl/", "good.nl/")] == [
        "unreachable",
        "complete",
    ]
    assert "retry=failed" in run.output
    is_dead = False
    run = job.run(retry="failed")
    assert {seed["stop_reason"] for seed in run.summary["seeds"]} == {"complete"}
    assert len(run.captured("h")) == 5 * 9


def test_a_wider_scope_reads_the_sitemaps_and_a_known_page_can_become_a_seed(new_job):
    web = {
        "a.nl/robots.txt": response("Sitemap: http://a.nl/map.txt", mime="text/plain"),
        "a.nl/map.txt": response("http://a.nl/mapped", mime="text/plain"),
        "a.nl/": "<iframe src=http://b.nl/></iframe>",
        "*": leaf,
    }
    job = new_job(web, ["url,scope", "http://a.nl/,page"], crawl="c")
    assert "a.nl/map.txt" not in job.run().asked
    job.write("seeds.txt", ["url,scope", "http://a.nl/,host", "http://b.nl/,"])
    run = job.run()
    assert run.asked == ["a.nl/map.txt", "a.nl/mapped"] and run.seed("b.nl/")["stop_reason"] == "complete"


@pytest.mark.slow
def test_a_trial_of_a_long_list_reaches_pages(new_job):
    web = {"*": lambda visit: leaf(visit) + links(*(f"/{n}" for n in range(20)))}
    job = new_job(web, [f"http://s{n}.nl/" for n in range(1500)], ARCHIVER_CONTACT=None, DOWNLOAD_DELAY=0.5)
    run = job.run()
    assert run.summary["stop_reason"] == "trial" and run.summary["totals"]["pages"] > 600


def test_limits_hold_when_nobody_reads_the_output(new_job):
    reader, writer = os.pipe()
    job = new_job({"*": lambda visit: leaf(visit) + links(f"/{time.time()}")}, ["http://a.nl/"])
    run = job.start(terminal=writer, max_duration=2, DOWNLOAD_DELAY=0.1)
    os.close(reader)
    os.close(writer)
    assert (run.wait().code, run.summary["stop_reason"]) == (0, "time")
