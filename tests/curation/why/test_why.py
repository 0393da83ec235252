import shlex

import pytest

from archiver.collection.layout import Collection
from archiver.crawls.log import format_line
from archiver.curation.merge.collections import merge
from archiver.curation.why import explain
from archiver.errors import ArchiverError
from support.command import printed
from support.web import links, redirect, response

TRAP = "/x/x/x/x/x/p"
ROBOTS = "User-agent: other\nDisallow: /private\n\nUser-agent: *\nDisallow: /p*e/z\nDisallow: /private # no\n"
WEB = {
    "a.nl/robots.txt": response(ROBOTS, mime="text/plain"),
    "a.nl/": links("/one", "/private/a", "/shop", "/old", "/caf%C3%A9", TRAP, "http://far.nl/"),
    "a.nl/one": links("/two"),
    "a.nl/two": links("/three"),
    "a.nl/old": redirect("/private/b"),
    "b.nl/": links("/more"),
}
SEEDS = ["url,max_pages,exclude,robots", "http://a.nl/,,/shop,", "http://b.nl/,1,,"]


@pytest.fixture(scope="module")
def collection(new_module_job):
    job = new_module_job(WEB, None, DEPTH_LIMIT=2)
    job.run(seeds=job.write("seeds.csv", SEEDS)).assert_sound()
    return Collection.open(job.collection)


@pytest.mark.parametrize(
    ("url", "state", "words"),
    [
        ("http://a.nl/two", "captured", "status 200"),
        ("http://a.nl/private/a", "skipped", 'Line 6 of robots.txt disallows it: "Disallow: /private # no"'),
        (
            "http://a.nl/shop",
            "skipped",
            'excluded by the pattern "/shop", from the column `exclude` on line 2',
        ),
        ("http://a.nl" + TRAP, "skipped", "trap (repeating-path)"),
        ("http://a.nl/three", "skipped", "depth limit of 2"),
        ("http://far.nl/", "skipped", "scope prefix"),
        ("http://b.nl/more", "skipped", "max_pages is 1"),
    ],
)
def test_names_the_cause_and_the_path(collection, url, state, words):
    answer = explain(collection, url).document()
    assert answer["state"] == state
    assert words in answer["reason"]
    assert answer["path"][0] in ("http://a.nl/", "http://b.nl/")
    assert answer["path"][-1] == url


@pytest.mark.parametrize(
    "text",
    [
        "a.nl/café#top",
        " HTTP://A.nl/caf%c3%a9 ",
        "http://localhost:8080/c/20250101000000mp_/http://a.nl/café",
    ],
)
def test_reads_what_people_paste(collection, text):
    assert explain(collection, text).url == "http://a.nl/caf%C3%A9"


def test_refuses_what_is_no_address(collection):
    with pytest.raises(ArchiverError, match="not a web address"):
        explain(collection, "mailto:a@a.nl")


def test_follows_a_redirect(collection):
    redirects = explain(collection, "a.nl/old").details["redirects"]
    assert redirects == [{"url": "http://a.nl/private/b", "state": "skipped"}]


def test_an_unseen_url_gets_near_misses_and_an_ancestor(collection):
    answer = explain(collection, "http://a.nl/One/")
    assert answer.state == "unseen"
    assert answer.details["near_misses"] == ["http://a.nl/one"]
    assert answer.details["ancestor"] == {"url": "http://a.nl/", "state": "captured"}


def test_the_remedies_work(new_job):
    job = new_job(WEB, None, DEPTH_LIMIT=2, crawl="c")
    job.run(seeds=job.write("seeds.csv", SEEDS))
    collection = Collection.open(job.collection)
    words = [explain(collection, f"a.nl{path}").remedy.split("`")[-2].split() for path in ("/three", TRAP)]
    seeds = job.write(
        "seeds.csv", [SEEDS[0], "http://a.nl/,,,ignore", "http://b.nl/,2,,", "http://far.nl/,,,"]
    )
    job.run(*words[0], *words[1], seeds=seeds, DEPTH_LIMIT=None, crawl=None)
    for url in ("a.nl/three", "a.nl" + TRAP, "a.nl/shop", "a.nl/private/a", "b.nl/more", "far.nl"):
        assert explain(collection, url).state == "captured", url


def run_suggested(answer, name):
    line = next(part for part in answer.remedy.split("`") if part.startswith(f"archiver {name} "))
    return printed(*shlex.split(line)[1:])


def test_what_a_command_keeps_out_is_let_in_by_the_suggested_command(new_job):
    web = {"a.nl/": links("/1", "/no"), "b.nl/": links("/1"), "c.nl/": links("/1")}
    job = new_job(web, ["http://c.nl/"], ARCHIVER_DOMAIN_MAX_PAGES=50, crawl="c")
    job.run()
    for words in (
        "quota --domain b.nl --pages 1",
        "add-seeds http://a.nl/ http://b.nl/",
        "quota --seed http://a.nl/ --depth 0",
        "exclude a.nl/no",
    ):
        printed("control", job.collection, *words.split())
    job.run()
    collection, urls = Collection.open(job.collection), ("b.nl/1", "a.nl/1", "a.nl/no")
    answers = [explain(collection, url) for url in urls]
    assert [answer.cause for answer in answers] == ["quota", "depth", "excluded"]
    assert answers[0].details["limit"] == 1
    assert "(excluded:a.nl/no)" in explain(collection, "a.nl/no/more").notes[0]
    assert "in the scope" in explain(collection, "b.nl/new").notes[0]
    for answer in answers:
        run_suggested(answer, "control")
    assert "has changed that since" in explain(collection, urls[0]).remedy
    job.run()
    assert [explain(collection, url).state for url in urls] == ["captured"] * 3


def test_a_suggested_patch_has_the_scheme_of_the_site_and_names_the_harvest(collection):
    answer = explain(collection, "a.nl/new")
    assert f"--url http://a.nl/new --crawl {explain(collection, 'a.nl').crawl}`" in answer.remedy


def test_a_merged_crawl_is_not_said_to_be_continuable(collection, tmp_path):
    merge([collection.root], tmp_path / "merged")
    assert "only where it ran" in explain(Collection.open(tmp_path / "merged"), "a.nl/three").remedy


def test_pending_comes_from_the_frontier(new_job):
    job = new_job({"a.nl/": links(*(f"/{n}" for n in range(40)))}, ["http://a.nl/"], DOWNLOAD_DELAY=0.05)
    run = job.run(CLOSESPIDER_PAGECOUNT=3)
    url = next(f"http://a.nl/{n}" for n in range(40) if f"a.nl/{n}" not in run.asked)
    answer = explain(Collection.open(job.collection), url).document()
    assert (answer["state"], answer["path"]) == ("pending", ["http://a.nl/", url])


def test_a_failure_behind_a_cycle(tmp_path):
    collection = Collection.create(tmp_path)
    folder = collection.crawl_dir("c")
    folder.mkdir()
    (folder / "crawl.json").write_text(
        '{"format_version": 1, "started": "2025", "finished": true, "job": {}}'
    )
    seed, a, b = "http://a.nl/", "http://a.nl/a", "http://a.nl/b"
    (folder / "crawl.log").write_text(
        format_line(time=1, status=200, url=a, via=b, hop_path="L", seed=seed)
        + format_line(
            time=2, status=-4, url=b, via=a, hop_path="LL", seed=seed, annotations=["timeout", "6t"]
        )
    )
    answer = explain(collection, b).document()
    assert (answer["state"], answer["path"]) == ("failed", [seed, a, b])
    assert "6 tries: the fetch ended in a timeout" in answer["reason"]
