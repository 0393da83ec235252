"""Most of a long seed list waits in the store, and is queued as the crawl comes to it."""

import asyncio
import csv
import json
import signal
import subprocess
import sys
from contextlib import nullcontext

import pytest

from archiver.collection.layout import Collection
from archiver.crawls import packing, seeding, shared_scope
from archiver.crawls.recorded import RecordedCrawl
from archiver.crawls.seeding import SeedFile, lead_of
from archiver.curation.qa.check import Thresholds, check
from archiver.curation.status.patterns import preview_exclusion, queue_of
from archiver.frontier.store import Batch
from archiver.frontier.stores.redis_url import store_at
from archiver.frontier.stores.sqlite import SqliteStore
from archiver.frontier.unqueued import url_in
from archiver.policies import seed_index
from archiver.policies.national import NationalScope
from archiver.policies.scope import Scope
from archiver.seeds import Rejected, Seed, SeedList
from support.crawl import ARCHIVER, environment
from support.redis import RedisServer
from support.web import links, response

NAMES = [f"site{n}.nl" for n in range(23)]
URLS = [f"http://{name}/" for name in NAMES]
# Three seeds go straight to the queue, and a worker takes two more when it has no untried ones.
SMALL_PACKS = """
from archiver.cli import main
from archiver.frontier import unqueued
unqueued.PACK = 1
from archiver.crawls import packing, seeding
from archiver.frontier.maintenance import CacheLimits
from archiver.crawls import shared_scope
from archiver.policies import seed_index
seed_index.IN_MEMORY = shared_scope.SEEDS_IN_A_PART = 4
packing.AT_ONCE, seeding.BATCH = 3, 5
CacheLimits.__init__.__defaults__ = (*CacheLimits.__init__.__defaults__[:-1], 2)
main()
"""
COMMAND = (sys.executable, "-c", SMALL_PACKS)


def pages_asked(job):
    return sorted(visit.host for visit in job.site.visits if visit.target == "/")


def assert_counting_changes_no_verdict(job, unqueued):
    harvest = RecordedCrawl.pick(Collection.open(job.collection), None)
    for thresholds in (Thresholds(), Thresholds(accept=("pending",))):
        whole, short = check(harvest, thresholds), check(harvest, thresholds, most_untouched=1)
        assert whole["verdict"] == ("pass" if thresholds.accept else "fail")
        assert all(short[key] == whole[key] for key in ("verdict", "seeds_checked", "seeds_failed"))
        assert len(whole["seeds"]) == len(short["seeds"]) + short["seeds_only_counted"]
        assert short["seeds_only_counted"] >= unqueued - 1
        assert all(seed in whole["seeds"] for seed in short["seeds"])
    told = []
    check(harvest, Thresholds(), most_seeds=0, most_untouched=1, tell=lambda *pair: told.append(pair))
    for count in (lambda _: 1, lambda seed: seed["missing_pages"], lambda seed: seed["totals"]["errors"]):
        assert sum(count(seed) * times for seed, times in told) == sum(map(count, whole["seeds"]))


def assert_queue_knows_of(job, unqueued):
    assert asyncio.run(queue_of(job.collection))["unqueued"] >= len(unqueued)
    for pattern, expected in ((unqueued[0].removeprefix("http://"), unqueued[:1]), ("*.com", [])):
        found = asyncio.run(preview_exclusion(job.collection, None, pattern))["queued"]
        assert (found["urls"], found["examples"]) == (len(expected), expected)


@pytest.mark.slow
@pytest.mark.parametrize("processes", [1, 2])
def test_a_crawl_does_not_finish_before_its_list(new_job, processes):
    job = new_job({"*": "<p>x"}, URLS, ARCHIVER_PROCESSES=processes)
    run = job.run(command=COMMAND)
    run.assert_sound()
    assert pages_asked(job) == sorted(NAMES)
    assert (run.summary["state"], run.summary["totals"]["pending"]) == ("finished", 0)
    assert not (run.crawls[0] / "unqueued.txt").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spider", "how"),
    [("nl_broad", signal.SIGINT), ("seeds_deep", signal.SIGINT), ("nl_broad", signal.SIGKILL)],
)
def test_a_stop_leaves_the_rest_of_the_list_pending(new_job, spider, how):
    """The first site links to seeds that are still in packs, which must not count twice."""
    routes = {"site0.nl/": links(*URLS[10:18]), "*": "<p>x"}
    job = new_job(routes, URLS, spider=spider, DOWNLOAD_DELAY=0.2, CONCURRENT_REQUESTS=1)
    run = job.start(command=COMMAND).wait_until(lambda: len(pages_asked(job)) > 3).signal(how).wait()
    if how == signal.SIGINT:
        totals, folder = run.summary["totals"], run.crawls[0]
        unqueued = (folder / "unqueued.txt").read_text().split()
        with (folder / "domains.csv").open() as file:
            domains = {f"http://{row['domain']}/": int(row["pending"]) for row in csv.DictReader(file)}
        assert sorted([*unqueued, *domains]) == sorted(URLS)
        assert len(unqueued) == totals["seeds_unqueued"] > 0
        assert totals["pending"] == sum(domains.values()) + len(unqueued)
        if spider == "nl_broad":
            assert totals["pending"] + totals["pages"] == len(URLS)
        else:
            assert sorted([*unqueued, *(seed["url"] for seed in run.summary["seeds"])]) == sorted(URLS)
            assert sum(totals["outcomes"].values()) == len(URLS)
            assert totals["seeds_failed"] == len(URLS) - totals["outcomes"].get("complete", 0)
        assert f"Seeds that were not reached ({len(unqueued)})" in (folder / "report.html").read_text()
        assert set(URLS) <= set((folder / "reports/seeds-report.txt").read_text().split())
        assert_counting_changes_no_verdict(job, len(unqueued))
        assert_queue_knows_of(job, unqueued)
    run = job.run(command=COMMAND)
    run.assert_sound()
    assert set(pages_asked(job)) == set(NAMES)
    assert run.summary["totals"]["pending"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("spider", ["nl_broad", "seeds_deep"])
def test_a_seed_is_fetched_though_links_have_used_up_its_quota(new_job, spider):
    """The seeds come in a second run, as late as those at the end of a long list."""
    linked = [f"http://{name}.nl/{n}" for name in ("home", "big") for n in range(3)]
    routes = {"a.nl/": links(*linked), "big.nl/0": "<p>" + "x" * 9000, "*": "<p>x"}
    job = new_job(routes, ["url,scope", "http://a.nl/,"], spider=spider, crawl="c")
    job.options |= {"ARCHIVER_DOMAIN_MAX_PAGES": 2, "ARCHIVER_DOMAIN_MAX_BYTES": 5000}
    if spider == "seeds_deep":
        job.write(
            "seeds.txt", ["url,scope", "http://home.nl/0,host", "http://big.nl/0,host", "http://a.nl/,"]
        )
    job.run()
    with job.options["seeds"].open("a") as file:
        file.write("http://home.nl/,\nhttp://big.nl/,\nhttp://home.nl/deep/,\n")
    assert sorted(job.run().asked) == ["big.nl/", "home.nl/"]


@pytest.mark.slow
def test_a_seed_that_a_link_led_to_counts_as_captured_once(new_job):
    job = new_job({"site0.nl/": links(URLS[1]), "*": "<p>x"}, URLS[:1], spider="nl_broad", crawl="c")
    for count in (1, 2, 3):
        job.write("seeds.txt", URLS[:count])
        assert job.run().summary["totals"]["seeds_captured"] == count
    assert pages_asked(job) == NAMES[:3]


def verdicts(run):
    """The report's. Those of `qa` must be the same."""
    outcomes = {seed["url"]: seed["outcome"] for seed in run.archiver("report")["seeds"]}
    for seed in run.archiver("qa")["seeds"]:
        assert seed["outcome"] == outcomes[seed["url"]]
        assert bool(seed["failures"]) == (seed["outcome"] != "complete")
    return {url.removeprefix("http://").removesuffix(".nl/"): outcome for url, outcome in outcomes.items()}


@pytest.mark.slow
@pytest.mark.parametrize("store", ["sqlite", "redis"])
def test_a_broad_crawl_that_was_stopped_tells_which_sites_are_whole(new_job, store):
    """The image of one site waits at another, far back in its queue. A link to another seed holds up none."""
    routes = {
        "slow.nl/robots.txt": "User-agent: *\nCrawl-delay: 2",
        "slow.nl/": links("/1"),
        "shut.nl/robots.txt": "User-agent: *\nCrawl-delay: 50",
        "whole.nl/": links("/1", "http://shut.nl/"),
        "first.nl/": "".join(f'<img src="http://shut.nl/{n}.png">' for n in range(30)) + links("/1"),
        "first.nl/1": links("http://linked.nl/"),
        "linked.nl/": links("/1"),
        "late.nl/robots.txt": "User-agent: *\nCrawl-delay: 1",
        "late.nl/": '<p>x<img src="http://shut.nl/late.png">',
        "*": "<p>x",
    }
    names = ["slow", "shut", "whole", "first", "late"]
    job = new_job(routes, [f"http://{name}.nl/" for name in names], spider="nl_broad", crawl="c")
    with RedisServer(job.folder) if store == "redis" else nullcontext() as redis:
        job.options |= {"REDIS_URL": redis.url} if redis else {}
        run = job.start().wait_until(lambda: "slow.nl" in pages_asked(job)).signal(signal.SIGINT).wait()
        expected = dict.fromkeys(names, "pending") | {"whole": "complete"}
        assert verdicts(run) == expected
        job.write("seeds.txt", [f"http://{name}.nl/" for name in [*names, "linked", "new"]])
        run = job.start().wait_until(lambda: "new.nl" in pages_asked(job)).signal(signal.SIGINT).wait()
        assert verdicts(run).items() >= {"whole": "complete", "linked": "complete", "late": "pending"}.items()
    left = run.crawls[0] / "unfinished.txt"
    left.write_text("1\n")  # as of an earlier run
    assert verdicts(run)["late"] == "pending"


@pytest.mark.slow
@pytest.mark.parametrize("spider", ["nl_broad", "seeds_deep"])
def test_no_seed_is_complete_while_what_it_needs_waits_under_another(new_job, spider):
    """The first site brings all the files to the queue, and the others come to them later."""
    images = "".join(f'<img src="http://shut.nl/{n}.png">' for n in range(30))
    sheet = '<link rel="stylesheet" href="http://cdn.com/{}.css">'.format
    later = {
        "image": '<p>x<img src="http://shut.nl/29.png">',
        "font": "<p>x" + sheet("font"),
        "listed": '<p>x<img src="http://shut.nl/7.png">',
        "alias": '<meta http-equiv="refresh" content="0; url=http://shut.nl/">',
        "whole": sheet("plain") + links("http://shut.nl/"),
    }
    routes = {
        "shut.nl/robots.txt": "User-agent: *\nCrawl-delay: 50",
        "first.nl/": images + sheet("font") + sheet("plain"),
        "cdn.com/font.css": response("@font-face { src: url(http://shut.nl/a.woff) }", mime="text/css"),
        "cdn.com/plain.css": response("p { color: red }", mime="text/css"),
        "last.nl/robots.txt": "User-agent: *\nCrawl-delay: 2",
        **{f"{name}.nl/robots.txt": "User-agent: *\nCrawl-delay: 1" for name in later},
        **{f"{name}.nl/": page for name, page in later.items()},
        "last.nl/": links("/1"),
        "*": "<p>x",
    }
    names = ["first", "shut", "last", *later]
    lines = ["url,max_pages", *(f"http://{name}.nl/,{'9' * (name == 'listed')}" for name in names)]
    job = new_job(routes, lines, spider=spider)
    run = job.start().wait_until(lambda: "last.nl" in pages_asked(job)).signal(signal.SIGINT).wait()
    expected = dict.fromkeys(names, "pending") | {"whole": "complete"}
    assert verdicts(run) == expected
    domains = {row["domain"]: row["stop_reason"] for row in run.summary["domains"]}
    assert {name: domains[f"{name}.nl"] for name in names} == expected
    settings = (f"-s{name}={value}" for name, value in job.options.items() if name.isupper())
    patch = [*ARCHIVER, "patch", job.collection, "--seed", "http://last.nl/", *settings]
    subprocess.run(patch, env=environment(), check=True)
    del expected["whole"]  # a patch counts an unreached seed under the page that links to it
    assert verdicts(run).items() >= (expected | {"last": "complete"}).items()


@pytest.mark.slow
def test_a_patch_gives_the_seeds_that_were_not_reached_their_rows(new_job):
    job = new_job({"*": "<p>x"}, ["url,category", *(f"{url},News" for url in URLS)], CONCURRENT_REQUESTS=1)
    run = job.start(command=COMMAND).wait_until(lambda: job.site.visits).signal(signal.SIGINT).wait()
    folder, seed = run.crawls[0], (run.crawls[0] / "unqueued.txt").read_text().split()[0]
    settings = (f"-s{name}={value}" for name, value in job.options.items() if name.isupper())
    subprocess.run(
        [*ARCHIVER, "patch", job.collection, "--seed", seed, *settings], env=environment(), check=True
    )
    summary = json.loads((folder / "summary.json").read_text())
    rows = {row["url"]: (row["outcome"], row["category"]) for row in summary["seeds"]}
    assert rows.keys() == set(URLS) and rows[seed] == ("complete", "News")
    assert sum(summary["totals"]["outcomes"].values()) == len(URLS)
    assert summary["totals"]["pending"] + summary["totals"]["pages"] == len(URLS)


@pytest.mark.slow
@pytest.mark.parametrize("spider", ["nl_broad", "seeds_deep"])
def test_on_redis_a_machine_without_the_list_finishes_it(new_job, spider):
    job = new_job({"*": "<p>x"}, URLS, spider=spider, crawl="shared", CONCURRENT_REQUESTS=1)
    with RedisServer(job.folder) as redis:
        job.options["REDIS_URL"] = redis.url
        run = job.start(command=COMMAND).wait_until(lambda: job.site.visits).signal(signal.SIGINT).wait()
        totals = run.summary["totals"]
        assert totals["seeds_unqueued"]
        assert spider == "seeds_deep" or totals["pending"] + totals["pages"] == len(URLS)
        totals = job.run(command=COMMAND, seeds=None, collection=job.folder / "other").summary["totals"]
    assert set(pages_asked(job)) == set(NAMES)
    assert (totals["pending"], totals["seeds_captured"]) == (0, len(URLS))


@pytest.fixture
def listed(tmp_path, monkeypatch):
    monkeypatch.setattr(seeding, "BATCH", 5)
    lines = ["url,max_pages,exclude", *NAMES, "elders.com,,", "own.nl,3,/agenda/", "not a url,,"]
    (path := tmp_path / "list.csv").write_text("\n".join(lines))
    return path


def read(path, suffix=".nl"):
    scope = NationalScope((suffix,))
    return SeedFile(SeedList(path), scope, (), path.parent), scope


@pytest.mark.slow
def test_a_commit_that_redis_is_sent_again_counts_its_seeds_once(tmp_path, monkeypatch):
    async def counts(url):
        store = store_at(url, "c")
        call = store.call

        async def twice(request):  # as when the answer is lost
            await call(request)
            return await call(request)

        store.call = twice
        await packing.send_seeds(store, iter(NAMES))
        tallies = await store.tallies([""])
        await store.close()
        return tallies[""]

    monkeypatch.setattr(packing, "AT_ONCE", 0)
    with RedisServer(tmp_path) as redis:
        assert asyncio.run(counts(redis.url)) == {"pending": 23, "unqueued": 23}


def test_a_machine_without_a_list_gets_the_latest_options_of_each_seed(tmp_path, monkeypatch):
    async def shared_with(scope):
        store = SqliteStore(tmp_path / "frontier.sqlite")
        shared = shared_scope.SharedScope(store, scope)
        await shared_scope.share_list(store, "z", [Seed(url, max_pages=1) for url in URLS[:9]])
        await shared_scope.share_list(store, "a", [Seed(url, max_pages=2) for url in URLS[5:20]])
        await store.commit(Batch(values=shared_scope.seed_values([Seed(URLS[20], max_pages=3)])))
        await shared.refresh()
        known = [await shared_scope.is_shared_seed(store, url) for url in URLS[19:22]]
        await store.close()
        return known

    monkeypatch.setattr(shared_scope, "SEEDS_IN_A_PART", 4)
    assert asyncio.run(shared_with(scope := Scope())) == [True, True, False]
    assert [scope.index.seeds[url].max_pages for url in URLS[:21]] == [1] * 5 + [2] * 15 + [3]


def test_a_longer_list_adds_only_its_new_names_to_what_is_pending(tmp_path, monkeypatch):
    async def pending_after(*lists):
        store, counts = SqliteStore(tmp_path / "frontier.sqlite"), []
        for names in lists:
            await packing.send_seeds(store, iter(names))
            counts.append((await store.tallies([""]))[""]["pending"])
        await store.close()
        return counts

    monkeypatch.setattr(packing, "AT_ONCE", 0)
    assert asyncio.run(pending_after(NAMES[:9], NAMES[:9], NAMES)) == [9, 9, 23]


def test_a_line_stands_for_its_seed_exactly(tmp_path):
    lines = ["a.nl", "https://b.nl/", "http://c.nl", "d.nl/x/", "e.nl:8080", "f.nl?u=http://g.nl/", "ünï.nl"]
    (path := tmp_path / "list.txt").write_text("\n".join(lines))
    leads = SeedFile(SeedList(path), Scope(), ()).leads()
    assert [lead.encode() for lead in leads] == [lead_of(seed).encode() for seed in SeedList(path)]


@pytest.mark.parametrize("text", [None, "", "other.nl\n"])
def test_the_list_is_read_again_if_the_cached_lines_are_damaged(listed, text):
    read(listed)[0].write_cache(listed.parent)
    expected, cached = [*NAMES, "elders.com", "own.nl"], listed.with_name("list-cache.txt")
    assert list(read(listed)[0].lines()) == cached.read_text().split() == expected
    cached.unlink() if text is None else cached.write_text(text)
    assert list(read(listed)[0].lines()) == expected


def test_the_cache_gives_the_same_scope_until_the_list_or_the_suffixes_change(listed):
    first, scope = read(listed)
    first.write_cache(listed.parent)
    again, cached = read(listed)
    assert again.is_cached
    assert list(cached.index.seeds) == ["https://elders.com/", "https://own.nl/"]
    assert (cached.index.seeds, cached.index.extents) == (scope.index.seeds, scope.index.extents)
    assert (again.count, again.rejected, again.notes) == (25, first.rejected, first.notes)
    assert len(read(listed, ".frl")[1].index.seeds) == 25
    listed.write_text(listed.read_text() + "\nnew.org,,")
    assert "https://new.org/" in read(listed)[1].index.seeds


@pytest.mark.parametrize("damage", [None, b"", b"other"])
def test_seeds_on_disk_come_back_from_the_cache_or_else_from_the_list(listed, monkeypatch, damage):
    def read_deep():
        return SeedFile(SeedList(listed), scope := Scope(), (), listed.parent), scope.index

    listed.write_text("\n".join(["url,delay,not_traps,owner", "a.nl/x/,3,/day/,Zoë", *NAMES]))
    _, whole = read_deep()
    monkeypatch.setattr(seed_index, "IN_MEMORY", 4)
    read_deep()[0].write_cache(listed.parent)
    if damage is not None:
        listed.with_name("list-cache.sqlite").write_bytes(damage)
    seeds, index = read_deep()
    assert seeds.is_cached == (damage is None)
    assert [*index.seeds.items()] == [*whole.seeds.items()]
    assert (index.delay("a.nl"), [*index.not_traps]) == (3, ["/day/"])
    assert index.find("http://www.a.nl/x/y", "www.a.nl") == "https://a.nl/x/"


def test_a_short_list_removes_the_cache_of_a_long_one(listed):
    """A list that is cached gets no new copy in the crawl's folder, where `qa` takes the last."""
    long = listed.read_text()
    for text in (long, "a.nl"):
        listed.write_text(text)
        read(listed)[0].write_cache(listed.parent)
    listed.write_text(long)
    assert not read(listed)[0].is_cached
    assert not list(listed.parent.glob("list-cache.*"))


def test_a_damaged_cache_is_passed_over(listed):
    listed.with_name("list-cache.json").write_text(json.dumps({"format_version": 1})[:-3])
    assert read(listed)[0].count == 25


@pytest.mark.parametrize("start", [[], ["domain"], ["old.nl", "", "url"], ["# names", "seed.nl"]])
def test_taking_runs_of_names_whole_changes_nothing(tmp_path, start):
    odd = ["n7.nl", "http://n8.nl", "https://n9.nl/", "xn--caf-dma.nl", "-a.nl", "a.nl # b", ",,", "", "url"]
    odd += ["a.zip", "b.com", "c.nl.", "a.b.c.d.nl", "www.n5.nl", "x" * 64 + ".nl", "é.nl", "n2999.nl", "nl"]
    lines = [odd[n // 50 % len(odd)] if n % 50 == 49 else f"n{n}.nl" for n in range(3000)]
    (path := tmp_path / "list.txt").write_text("\r\n".join([*start, *lines, "n2999.nl", "last.nl"]))
    found = []
    for item in SeedList(path).apart_from((".nl", ".zip"), lambda names: found.extend(map(url_in, names))):
        found.append(item.url if isinstance(item, Seed) else item)
    expected = [item.url if isinstance(item, Seed) else item for item in SeedList(path)]
    for kind in (str, Rejected):
        assert [one for one in found if isinstance(one, kind)] == [
            one for one in expected if isinstance(one, kind)
        ]


def test_names_that_are_only_counted_change_neither_the_count_nor_the_scope(tmp_path):
    lines = ["a.nl", "a.nl", "https://a.nl/", "https://b.nl/", "b.nl", "-c.nl", "D.nl", "e.com", "f.nl g.com"]
    (path := tmp_path / "list.txt").write_text("\n".join(lines))
    seeds, scope = read(path)
    assert seeds.count == len(list(seeds.leads())) == 6
    assert [line.text for line in seeds.rejected] == ["-c.nl"]
    assert list(scope.index.seeds) == ["https://e.com/", "https://g.com/"]
