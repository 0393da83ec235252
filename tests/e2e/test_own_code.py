"""A user's own spiders, middlewares and pipelines, from support/own_code.py."""

import json

import pytest

from support.sites import image, leaf, text
from support.web import links, redirect

SPIDERS = {"SPIDER_MODULES": "support.own_code"}
PICKY = {
    "DOWNLOADER_MIDDLEWARES": json.dumps({"support.own_code.PickyDownloads": 500}),
    "SPIDER_MIDDLEWARES": json.dumps({"support.own_code.PickyLeads": 200}),
    "ITEM_PIPELINES": json.dumps({"support.own_code.PickyPipeline": 500}),
}


def items(job):
    return [json.loads(line) for line in (job.folder / "items.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def shop(new_module_job):
    products = "".join(f'<a class=product href="/{name}">{name}</a>' for name in ("jam", "old", "closed"))
    web = {
        "shop.nl/robots.txt": text("User-agent: *\nDisallow: /closed"),
        "shop.nl/": products + links("/about") + image("/logo.png"),
        "shop.nl/jam": "Jam",
        "shop.nl/old": redirect("/new"),
        "shop.nl/new": "New",
        "shop.nl/search": lambda visit: visit.request.decode().split()[-1],
    }
    job = new_module_job(web, None, spider="shop", **SPIDERS)
    job.run("-o", "items.jsonl")
    return job


def test_a_plain_spider_gets_its_own_requests_fetched_and_archived(shop):
    [run] = shop.runs
    assert run.code == 0 and run.verify()["ok"]
    assert run.logged("shop.nl/closed").status == -9998
    assert sorted(run.asked) == sorted(run.captures)
    assert run.captured("shop.nl") == {f"shop.nl/{name}" for name in ("", "jam", "old", "new", "search")}


def test_a_plain_spiders_callbacks_get_their_arguments_also_after_a_redirect(shop):
    found = {(item["title"], item["text"]) for item in items(shop) if item.get("status") == 200}
    assert found == {("jam", "Jam"), ("old", "New"), ("?", "q=1")}


def test_a_feed_holds_only_what_the_spider_yields(shop):
    assert "Traceback" not in shop.runs[0].output
    assert all("title" in item for item in items(shop))


def test_a_plain_spider_keeps_to_its_allowed_domains(shop):
    assert not shop.runs[0].visits_to("rival.nl")


@pytest.fixture(scope="module")
def titles(new_module_job):
    unwanted = (f"/unwanted-{what}" for what in ("request", "response", "lead", "item"))
    web = {
        "a.nl/": "<title>Home</title>" + links("/faulty", *unwanted) + image("/logo.png"),
        "a.nl/faulty": links("/behind"),
        "a.nl/behind": "<title>Behind</title>",
        "a.nl/unwanted-item": links("/unseen"),
        "*": leaf,
    }
    job = new_module_job(web, ["http://a.nl/"], spider="titles", label="mine", **SPIDERS, **PICKY)
    job.run("-o", "items.jsonl")
    return job


def test_a_subclass_archives_like_its_parent_and_adds_its_own(titles):
    [run] = titles.runs
    assert run.code == 0 and run.verify()["ok"]
    assert run.captured() == {"a.nl/", "a.nl/logo.png", "a.nl/faulty", "a.nl/behind", "api.com/extra"}
    found = {item["title"] for item in items(titles) if item.get("label") == "mine"}
    assert found - {None} == {"Home", "Behind", "extra for http://a.nl/"}


def test_a_failing_callback_is_shown_and_costs_no_page(titles):
    [run] = titles.runs
    assert "a fault in the callback" in run.output and "http://a.nl/faulty" in run.output
    assert run.logged("a.nl/faulty").status == run.logged("a.nl/behind").status == 200


@pytest.mark.parametrize(
    ("what", "reason", "is_asked"),
    [
        ("lead", "excluded:my-rule", False),
        ("request", "dropped:middleware", False),
        ("response", "dropped:middleware", True),
        ("item", "dropped:pipeline", True),
    ],
)
def test_what_a_user_drops_is_logged_with_its_reason(titles, what, reason, is_asked):
    [run] = titles.runs
    assert reason in run.logged(f"a.nl/unwanted-{what}").annotations
    assert (f"a.nl/unwanted-{what}" in run.asked) == is_asked


def test_a_capture_that_a_spider_middleware_swallows_does_not_hold_up_the_crawl(new_job):
    web = {"a.nl/": links("/unwanted-output", "/other"), "*": leaf}
    run = new_job(web, ["http://a.nl/"], **PICKY).start().wait(15)
    assert "a.nl/other" in run.captures
    assert "dropped:middleware" in run.logged("a.nl/unwanted-output").annotations


def test_a_middleware_that_answers_failures_leaves_what_robots_txt_forbids_alone(new_job):
    closed = [f"/closed-{answer}" for answer in ("response", "request", "refusal")]
    web = {"a.nl/robots.txt": text("User-agent: *\nDisallow: /closed"), "a.nl/": links(*closed, "/open")}
    ours = json.dumps({"support.own_code.AnswersFailures": 500})
    run = new_job(web | {"*": leaf}, ["http://a.nl/"], DOWNLOADER_MIDDLEWARES=ours).run()
    run.assert_sound()
    assert run.asked == ["a.nl/robots.txt", "a.nl/", "a.nl/open"]
    assert [list(line.annotations) for line in run.log if "closed" in line.url] == [["robots"]] * 3


@pytest.mark.parametrize("where", ["downloader", "spider-middleware", "pipeline"])
def test_a_fault_on_the_way_to_disk_fails_the_run_and_leaves_the_page_pending(new_job, where):
    job = new_job({"a.nl/": links(f"/breaks-{where}"), "*": leaf}, ["http://a.nl/"])
    run = job.run(**PICKY)
    assert run.code == 1 and "Error: RuntimeError: a fault in the" in run.output
    run = job.run()
    run.assert_sound()
    assert run.captured() == {"a.nl/", f"a.nl/breaks-{where}"} and len(run.responses) == 3
