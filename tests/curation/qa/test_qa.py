import json
import threading

import pytest

from archiver.collection.layout import Collection
from archiver.crawls.control import Command, save_commands
from archiver.crawls.folder import pick_crawl
from archiver.crawls.gaps.states import classify
from archiver.crawls.recorded import RecordedCrawl
from archiver.curation.qa import check
from archiver.errors import ArchiverError
from support.command import invoke
from support.curator import qa
from support.web import links, response

BROKEN = response("Broken", 500)


def start_patch(job, **options):
    """With none of the harvest's settings."""
    job.spider = "patch"
    return job.start(**dict.fromkeys(job.options.keys() - {"collection"}) | options)


def pages(run):
    return sorted(key for key in run.asked if not key.endswith("robots.txt"))


@pytest.mark.parametrize(
    ("status", "note", "state"),
    [
        (429, "", "missing"),
        (410, "", "absent"),
        (200, "truncated:time", "missing"),
        (403, "challenge:cloudflare", "missing"),
        (-61, "robots-unreachable:503", "missing"),
        (-5001, "blocked-address", "kept_out"),
        (-5003, "quota:max_pages", "kept_out"),
    ],
)
def test_fates(status, note, state):
    assert classify(status, [note])[0] == state


def test_revisits_are_no_shrinkage_but_lost_pages_are(new_job):
    def page(visit):
        if visit.header("if-none-match"):
            return response("", 304, headers={"ETag": '"1"'})
        version = min(len(job.runs) - 1, 1)
        body = visit.key + f" word{version}" * 8000
        return response(body, mime="image/png", headers={"ETag": f'"{version}"'})

    web = {
        "a.nl/": links(*(f"/p{n}" for n in range(8))),
        "a.nl/p*": page,
        "b.nl/": links("/x"),
        "b.nl/x": "x",
    }
    job = new_job(web, ["http://a.nl/", "http://b.nl/"])
    job.run(crawl="w0")  # the change after this proves the ETag
    job.run(crawl="w1")
    assert any(line.status == 304 for line in job.run(crawl="w2").log)
    seed = qa(job.collection, code=0)["seeds"][0]
    assert seed["totals"]["bytes"] == seed["previous"]["bytes"] > 300_000
    web["a.nl/"] = web["b.nl/"] = "Empty"
    job.run(crawl="w3")
    large, tiny = qa(job.collection, code=1)["seeds"]
    assert (large["failures"][0], large["previous"]["crawl"]) == ("URLs fell from 9 to 1", "w2")
    assert tiny["failures"] == []
    qa(job.collection, "--max-url-drop", "90%", "--max-byte-drop", "100", "--previous", "w1", code=0)
    assert invoke("qa", job.collection, "--previous", "w3").exit_code == 2
    assert invoke("qa", job.folder).exit_code == 2


def test_a_patch_fetches_what_was_never_reached_within_the_rules(new_job):
    web = {
        "a.nl/": links("/1", "/2", "/3", "/no"),
        "a.nl/*": links("/no/more", "/deep"),
        "a.nl/deep": links("/x"),
    }
    job = new_job(web, ["http://a.nl/"], DEPTH_LIMIT=2, crawl="first")
    first = job.run(CLOSESPIDER_PAGECOUNT=2, DOWNLOAD_DELAY=0.1, exclusions=job.write("out.txt", ["a.nl/no"]))
    assert {url["reason"] for url in qa(job.collection, code=1)["missing"]} == {"never-reached"}
    assert "as polite as" in start_patch(job, DOWNLOAD_DELAY=0).wait().output
    patch = start_patch(job).wait()
    assert sorted(pages(first) + pages(patch)) == ["a.nl/", "a.nl/1", "a.nl/2", "a.nl/3", "a.nl/deep"]
    assert all(b.start - a.end >= 0.09 for a, b in zip(patch.visits, patch.visits[1:], strict=False))
    checked = qa(job.collection, code=1)
    assert checked["crawl"] == pick_crawl(Collection.open(job.collection), None).name == "first"
    assert ([seed["outcome"] for seed in checked["seeds"]], checked["missing"]) == (["depth"], [])
    qa(job.collection, "--accept", "depth", code=0)
    qa(job.collection, "--strict", code=1)
    assert json.loads(invoke("changes", job.collection, "--json").stdout)["between"] is None


def test_a_killed_patch_goes_on_and_keeps_the_path(new_job):
    web = {"a.nl/": links("/x"), "a.nl/x": BROKEN}
    job, gate = new_job(web, ["http://a.nl/"]), threading.Event()
    job.run()
    web |= {"a.nl/x": links("/y"), "a.nl/y": lambda visit: gate.wait(60) and "y"}
    patch = start_patch(job).wait_until(lambda: "a.nl/y" in job.site.asked)
    assert "still running" in qa(job.collection, code=2)["doubts"][0]
    patch.kill()
    gate.set()
    start_patch(job).wait()
    (name,) = qa(job.collection, code=0)["patches"]
    folder = job.collection / "crawls" / name
    assert " http://a.nl/y LL http://a.nl/x " in (folder / "crawl.log").read_text()
    assert json.loads((folder / "crawl.json").read_text())["patches"].startswith("seeds_deep")


def test_given_urls_and_failed_seeds(new_job):
    web = {"a.nl/": "Home", "a.nl/new": links("/other") + '<img src="/i.png">', "b.nl/": BROKEN}
    job = new_job(web, ["http://a.nl/", "http://b.nl/"])
    job.run()
    assert qa(job.collection, code=1)["seeds"][0]["failures"][0].endswith("Internal server error (500).")
    assert "lacks nothing" in invoke("patch", job.collection, "--seed", "a.nl").stdout
    assert "http://b.nl/  page  status:500" in invoke("patch", job.collection, "--dry-run").stdout
    with pytest.raises(ArchiverError, match="line 2"):
        invoke("patch", job.collection, "--list", job.write("bad.txt", ["http://a.nl/", "ftp://a.nl/"]))
    patch = start_patch(job, urls=job.write("urls.txt", ["http://a.nl/", "http://a.nl/new"])).wait()
    assert pages(patch) == ["a.nl/i.png", "a.nl/new"]


def test_a_patch_keeps_to_the_commands_that_its_harvest_got(new_job):
    web = {"a.nl/": links("/x"), "a.nl/x": BROKEN}
    job = new_job(web, ["http://a.nl/"], crawl="w")
    job.run()
    commands = [
        Command("1", "", "curator", "exclude", {"patterns": ["a.nl/no"]}),
        Command("2", "", "curator", "delay", {"target": "a.nl", "seconds": 0.2}),
    ]
    save_commands(job.collection / "crawls/w", commands)
    web["a.nl/x"] = links("/no", "/yes")
    patch = start_patch(job).wait()
    assert pages(patch) == ["a.nl/x", "a.nl/yes"]
    assert patch.visits[-1].start - patch.visits[-2].end >= 0.19


@pytest.mark.parametrize("spider", ["seeds_deep", "nl_broad"])
def test_seeds_added_after_the_end_are_missing_until_patched(new_job, spider):
    web = {"a.nl/": links("/1", "http://b.org/"), "a.nl/1": links("/deep"), "a.nl/deep": "Deep"}
    job = new_job(
        web | {"b.org/": links("/x"), "b.org/x": "x"}, ["http://a.nl/"], spider=spider, DEPTH_LIMIT=1
    )
    job.run()
    added = ["http://a.nl/deep", "http://b.org/"]
    assert invoke("control", job.collection, "add-seeds", *added).exit_code == 0

    assert [row["url"] for row in qa(job.collection, code=1)["missing"]] == added
    assert "archiver patch" in invoke("qa", job.collection).stdout
    assert "from 2 URLs" in invoke("patch", job.collection, "--dry-run").stdout
    assert ": pending" in invoke("why", job.collection, "http://b.org/").stdout
    assert pages(start_patch(job).wait()) == ["a.nl/deep", "b.org/", "b.org/x"]
    qa(job.collection, code=0)
    assert "lacks nothing" in invoke("patch", job.collection).stdout


def test_patch_names_a_failing_seed_that_it_cannot_mend(new_job):
    job = new_job({"a.nl/": "Home"}, ["http://a.nl/", "http://a.nl/gone/"])
    job.run()
    qa(job.collection, code=1)
    said = invoke("patch", job.collection).stdout
    assert "would not mend 1 seed" in said and "Not found (404)" in said and "archiver qa" in said


@pytest.mark.slow
def test_seeds_are_checked_the_same_in_batches_and_all_count_when_few_are_listed(new_job, monkeypatch):
    web = {"*": "<p>x", "c.nl/": BROKEN, "e.nl/": links("/x"), "e.nl/x": BROKEN}
    job = new_job(web, [f"http://{name}.nl/" for name in "abcde"], spider="nl_broad")
    job.run(crawl="w0")
    job.run(crawl="w1")
    harvest = RecordedCrawl.pick(Collection.open(job.collection), None)
    whole = check.check(harvest, check.Thresholds())
    monkeypatch.setattr(check, "SEEDS_AT_ONCE", 2)
    assert check.check(harvest, check.Thresholds()) == whole
    few = check.check(harvest, check.Thresholds(), most_seeds=3)
    assert [seed["url"] for seed in few["seeds"]] == ["http://c.nl/", "http://e.nl/", "http://a.nl/"]
    assert (few["seeds_checked"], few["seeds_failed"], few["verdict"]) == (5, 2, "fail")
    assert {seed["previous"]["crawl"] for seed in whole["seeds"]} == {"w0"}
