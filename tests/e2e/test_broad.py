"""nl_broad from outside: scope, orders, budgets and stages."""

import csv

import pytest

from support.sites import closed_port, forest, image, leaf, prose, text, tree
from support.web import links, redirect, response

ONE_AT_A_TIME = {"spider": "nl_broad", "CONCURRENT_REQUESTS": 1}


def pages(run, *prefixes):
    return [
        visit.key for visit in run.visits_to(*prefixes or [""]) if not visit.key.endswith((".txt", ".xml"))
    ]


def domains(run):
    with (run.crawls[0] / "domains.csv").open() as file:
        return {row["domain"]: row for row in csv.DictReader(file)}


def test_the_scope_is_the_suffixes_and_the_seeds_and_a_second_stage_lifts_the_quota(new_job):
    elsewhere = ("buiten.com/", "a.nl.com/", "groot.com/en/")
    inside = ("b.frl/", "x.y.c.nl/", "www.thuis.com/x", "groot.com/nl/x", "dicht.nl/", "dood.nl/", "nest.nl/")
    routes = {
        "a.nl/": links("/weg", *(f"http://{key}" for key in elsewhere + inside)) + image("http://cdn.com/i"),
        "a.nl/weg": redirect("http://verhuisd.com/"),
        "verhuisd.com/": links("/verder"),
        "dicht.nl/robots.txt": text("User-agent: *\nDisallow: /"),
        "nest.nl/*": lambda visit: leaf(visit) + links("map/x"),
        **tree("veel.nl", 30),
        "veel.nl/29": links("http://laat.nl/", "http://a.nl/"),
        "*": leaf,
    }
    seeds = ["http://a.nl/", "veel.nl", "http://thuis.com/", "http://groot.com/nl/"]
    with closed_port() as nowhere:
        job = new_job(
            routes, seeds, spider="nl_broad", tlds="nl,frl", crawl="c", connect_to=[f"dood.nl:80={nowhere}"]
        )
        first = job.run(ARCHIVER_DOMAIN_MAX_PAGES=10)
        first.assert_sound()
        assert {*inside[:4], "cdn.com/i", "verhuisd.com/"} <= set(first.captures)
        for key in (*elsewhere, "verhuisd.com/verder"):
            assert key not in first.asked
            assert first.logged(key).status == -5000
            assert f"http://{key}" in {value for row in first.links for value in row.values()}
        reasons = {name: row["stop_reason"] for name, row in domains(first).items()}
        expected = {"veel.nl": "quota", "dicht.nl": "robots", "dood.nl": "unreachable", "nest.nl": "trap"}
        assert reasons == dict.fromkeys(reasons, "complete") | expected
        assert len(pages(first, "veel.nl")) == 10

        second = job.run(ARCHIVER_DOMAIN_MAX_PAGES=100)
    second.assert_sound()
    assert {visit.host for visit in second.visits} == {"veel.nl", "laat.nl"}
    assert sorted(pages(first, "veel.nl") + pages(second, "veel.nl")) == sorted(tree("veel.nl", 30))
    assert domains(second)["veel.nl"]["stop_reason"] == "complete"


def test_only_html(new_job):
    home = (
        '<link rel="stylesheet" href="/s.css"><script src="/s.js"></script><iframe src="/frame"></iframe>'
        + links("/a.pdf", "/moved", "/refresh", "/large")
        + image("/i.png")
    )
    routes = {
        "a.nl/": home,
        "a.nl/a.pdf": response("%PDF", mime="application/pdf"),
        "a.nl/moved": redirect("/target"),
        "a.nl/refresh": '<meta http-equiv="refresh" content="0; url=/fresh">',
        "a.nl/large": " " * 5_000_000,
        "a.nl/robots.txt": text("Sitemap: http://a.nl/map.xml"),
        "*": leaf,
    }
    run = new_job(routes, ["http://a.nl/"], spider="nl_broad", content="html").run()
    run.assert_sound()
    kept = {f"a.nl/{name}" for name in ("", "frame", "moved", "target", "refresh", "fresh", "large")}
    assert run.captured() == kept
    assert set(run.asked) == kept | {"a.nl/a.pdf", "a.nl/robots.txt"}
    assert {visit.header("accept") for visit in run.visits if visit.key in kept} == {"text/html"}
    assert run.logged("a.nl/a.pdf").annotations[0].startswith("dropped:type=")
    assert run.capture("a.nl/large").header("WARC-Truncated") == "length"


def starred():
    """Three hubs link to one page on another host, and to many pages that only one of them links to."""
    routes = {"a.nl/": links("/x", "/y", "/z"), "*": leaf, "b.nl/": "", "c.nl/": ""}
    for hub in "xyz":
        others = [f"http://c.nl/{hub}{n}" for n in range(6)]
        routes[f"a.nl/{hub}"] = links(*others, "http://b.nl/star")
    return routes


@pytest.mark.parametrize(
    "order",
    [
        "onepass",
        *(
            pytest.param(one, marks=pytest.mark.slow)
            for one in ("opic", "backlinks+0.1*location", "pagerank")
        ),
    ],
)
def test_the_best_page_of_all_hosts_goes_first_after_a_resume(new_job, order):
    seeds = ["http://a.nl/", "http://b.nl/", "http://c.nl/", *(f"http://a.nl/{hub}" for hub in "xyz")]
    routes = starred()
    job = new_job(routes, seeds, order=order, crawl="c", ARCHIVER_BUDGETS=False, **ONE_AT_A_TIME)
    first = job.run(CLOSESPIDER_PAGECOUNT=9)
    second = job.run()
    second.assert_sound()
    found = [key for key in pages(first) + pages(second) if f"http://{key}" not in seeds]
    assert len(found) == len(set(found)) == 19
    assert "b.nl/star" in found[:3], found
    assert pages(second)


def test_a_users_order_holds_across_hosts(new_job):
    targets = [f"site{number % 3}.nl/{number}" for number in (4, 9, 1, 7, 3, 8, 2, 6, 5)]
    seeds = [f"http://site{number}.nl/" for number in range(3)]
    routes = {f"site{number}.nl/": links(*(f"http://{key}" for key in targets)) for number in range(3)}
    job = new_job(routes | {"*": leaf}, seeds, order="my_orders.Highest", **ONE_AT_A_TIME)
    job.write(
        "my_orders.py",
        [
            "from archiver.policies.policy import Policy",
            "class Highest(Policy):",
            "    def priority(self, entry):",
            "        return int(entry.url.rpartition('/')[2] or 100)",
        ],
    )
    run = job.run()
    run.assert_sound()
    assert pages(run)[3:] == sorted(targets, key=lambda key: key[-1], reverse=True)


def farm(visit):
    if visit.target == "/robots.txt":
        return text()
    names = prose(visit.key, 20)[3:].split()
    return leaf(visit) + links(*(f"http://{name}.farm.nl/" for name in names))


@pytest.mark.slow
def test_a_farm_gets_what_one_site_gets_and_is_deferred_rather_than_dropped(new_job):
    routes, seeds = forest(8, 30)
    routes["*"] = farm
    routes |= {
        f"site{n}.nl/{name}": text("", 404) for n in range(8) for name in ("robots.txt", "sitemap.xml")
    }
    job = new_job(routes, [*seeds, "http://www.farm.nl/"], spider="nl_broad", DOWNLOAD_DELAY=0.03)
    run = job.run(ARCHIVER_DOMAIN_MAX_PAGES=70)
    run.assert_sound()
    order = pages(run)
    last_honest = max(place for place, key in enumerate(order) if key.startswith("site"))
    assert sum("farm.nl" in key for key in order[:last_honest]) <= 55
    assert len(run.captured("site")) == 8 * 30
    assert (domains(run)["farm.nl"]["pages"], domains(run)["farm.nl"]["stop_reason"]) == ("70", "quota")


def test_a_domain_that_many_domains_link_to_gets_a_larger_share(new_job):
    fans = [f"fan{number}.nl" for number in range(25)]
    routes = {f"{fan}/": links("http://bekend.nl/") for fan in fans}
    routes |= {f"h{number}.een.nl/": links("http://stil.nl/") for number in range(25)}
    seeds = [f"http://{key}" for key in routes]
    routes |= tree("bekend.nl", 80) | tree("stil.nl", 80)
    run = new_job(routes, seeds, order="bfs", **ONE_AT_A_TIME).run()
    run.assert_sound()
    assert [domains(run)[name]["linking_domains"] for name in ("bekend.nl", "stil.nl")] == ["25", "1"]
    order = pages(run, "bekend.nl", "stil.nl")
    assert len(order) == 160
    assert sum(key.startswith("bekend") for key in order[:80]) >= 48


@pytest.mark.slow
def test_a_farm_of_frames_starves_nobody(new_job):
    def frames(visit):
        names = prose(visit.key, 30)[3:].split() if visit.target == "/" else ()
        return leaf(visit) + "".join(f'<iframe src="http://{name}.farm.nl/"></iframe>' for name in names)

    routes, seeds = forest(10, 10)
    job = new_job(routes | {"*": frames}, [*seeds, "http://www.farm.nl/"], spider="nl_broad", content="html")
    run = job.run(CLOSESPIDER_PAGECOUNT=500, CONCURRENT_REQUESTS=16, DOWNLOAD_DELAY=0.05)
    assert len(run.captured("site")) == 100


def test_pagerank_lists_no_domains_outside_the_scope(new_job):
    routes = tree("a.nl", 40, pause=0.01) | {"a.nl/": links("/1", "/2", "/3", "http://buiten.com/")}
    run = new_job(routes, ["http://a.nl/"], spider="nl_broad", order="pagerank").run()
    assert set(domains(run)) == {"a.nl"}
