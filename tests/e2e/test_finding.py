"""What a harvest takes beyond its seeds' links: guesses, linked files, framed sites and listings."""

import itertools

import pytest
from typer.testing import CliRunner

from archiver.cli import app
from archiver.policies.guesses import MAX_CHAINED_GUESSES, MAX_WRONG_GUESSES
from support.harvested import RecordedCrawl
from support.pdf import pdf
from support.sites import leaf, text
from support.web import links, redirect, response

SEEDS = """url,extra_hops,scope
http://script.nl/,,
http://wrong.nl/,,
http://endless.nl/,,
http://soft.nl/,,
http://moved.nl/,,
http://files.nl/news/,,
http://offers.nl/,,
http://one.nl/,,page
http://hops.nl/,2,
http://frame.nl/,,
http://map.nl/maps/index.xml,,
http://list.nl/maps/urls.txt,,
http://store.com/bucket?list-type=2,,
"""
IMAGES = 3 * MAX_WRONG_GUESSES
PARTS = 8
OFFERS = """<a href="//dms.com/get?id=1" download>a</a> <a href="//dms.com/2" type="application/pdf">b</a>
<a href="//dms.com/d/3.pdf/@@download/file">c</a> <a href="//dms.com/4/export?format=xlsx">d</a>
<a href="//pics.com/img/5=s1600"><b><img src="//pics.com/img/5=s320"></b></a>
<a href="//pics.com/6?w=2000"><img src="//pics.com/6?w=200"></a>
<a href="//no.com/page" type="text/html">e</a> <a href="//no.com/3.pdf/view">f</a>
<a href="//no.com/"><img src="//no.com/logo"></a>
<a href="//no.com/p/shop"><img src="//no.com/p/badge"></a>"""


def script(*strings):
    return f"<script>x = {list(strings)}</script>"


def sitemap(*urls, root="urlset"):
    return response(f"<{root}>{''.join(f'<loc>{url}</loc>' for url in urls)}</{root}>", mime="text/xml")


def bucket(visit):
    part = int(visit.target.partition("token=")[2] or 1)
    more = f"<NextContinuationToken>{part + 1}</NextContinuationToken>" if part < PARTS else ""
    return response(f"<ListBucketResult><Key>k{part}</Key>{more}</ListBucketResult>", mime="application/xml")


def web():
    fresh = itertools.count()
    return {
        "script.nl/": script("/page", "http://other.nl/page", "/away", "/dead.png")
        + '<script src="/js/app.js"></script><link rel=stylesheet href="/theme">'
        + links("/report.pdf"),
        "script.nl/js/app.js": response('load("data/list.json")', mime="text/javascript"),
        "script.nl/data/list.json": response(
            str([f"/i/{n}.png" for n in range(IMAGES)]).replace("'", '"'), mime="application/json"
        ),
        "script.nl/theme": response("p{background:url(/i/bg.png)}"),
        "script.nl/report.pdf": response(pdf("http://script.nl/annex"), mime="application/pdf"),
        "script.nl/away": redirect("http://other.nl/landing"),
        "script.nl/sitemap.xml": sitemap("http://script.nl/unlinked"),
        "script.nl/i/*": lambda visit: response(visit.target, mime="image/png"),
        **dict.fromkeys(("script.nl/page", "script.nl/annex", "script.nl/unlinked"), leaf),
        "wrong.nl/": script(*(f"/{n}.png" for n in range(IMAGES))) + links("/later"),
        "wrong.nl/later": f'<img src="/{IMAGES - 1}.png">',
        "endless.nl/*": lambda visit: leaf(visit) + script(f"/a{next(fresh)}", f"/b{next(fresh)}"),
        "soft.nl/*": script("img/a.png") + '<img src="/logo.png">',
        "moved.nl/": links("/about"),
        "moved.nl/favicon.ico": redirect("/about"),
        "moved.nl/about": links("/team"),
        "moved.nl/team": leaf,
        "files.nl/news/": links(
            *("/uploads/a.docx", "http://cdn.com/b.PDF?v=1", "http://cdn.com/big.jpg", "/elsewhere"),
            *("http://wiki.org/File:A.jpg", "http://share.com/?u=http://files.nl/a.pdf"),
        )
        + '<iframe src="http://widget.com/w"></iframe><img src="http://widget.com/bucket">',
        "cdn.com/b.PDF?v=1": response(pdf("http://cdn.com/cited.pdf"), mime="application/pdf"),
        "widget.com/w": links("/terms.pdf", "/home"),
        "widget.com/bucket*": bucket,
        "offers.nl/": OFFERS,
        "one.nl/": links("http://cdn.com/not.pdf"),
        "hops.nl/": links("http://h1.nl/"),
        "h1.nl/": redirect("/start"),
        "h1.nl/start": links("http://h2.nl/"),
        "h2.nl/": links("http://h3.nl/") + '<img src="/i.png">',
        "frame.nl/": '<frameset rows="100%,*"><frame src="http://isp.com/~koor"></frameset>',
        "isp.com/~koor": redirect("/~koor/"),
        "isp.com/~koor/": '<frameset cols="99,*"><frame src=menu.html><frame src=a/main.html></frameset>',
        "isp.com/~koor/menu.html": links("a/1.html", "/~other/", "/"),
        "isp.com/~koor/a/main.html": links("../2.html"),
        "isp.com/~koor/a/1.html": links("http://cdn.com/score.pdf"),
        "map.nl/maps/index.xml": sitemap("http://map.nl/parts/1.xml", root="sitemapindex"),
        "map.nl/parts/1.xml": sitemap("http://map.nl/news/1", "http://other.nl/listed"),
        "list.nl/maps/urls.txt": text("http://list.nl/news/1\n"),
        "store.com/bucket?*": bucket,
    }


@pytest.fixture(scope="module")
def run(new_module_job):
    return new_module_job(web(), SEEDS.encode(), ARCHIVER_GUESS_URLS=True).run()


def asked(run, *hosts):
    customary = ("/robots.txt", "/favicon.ico", "/sitemap.xml")
    return {visit.key for visit in run.visits_to(*hosts) if visit.target not in customary}


def test_the_link_records_can_be_rebuilt(run):
    run.assert_sound()


def test_guesses_are_fetched_and_marked(run):
    hops = {line.url.removeprefix("http://script.nl"): line.hops for line in run.log if line.status > 0}
    expected = {"/page": "X", "/favicon.ico": "X", "/unlinked": "XM", "/data/list.json": "EX"}
    assert (expected | {"/annex": "LL", "/i/bg.png": "EE"}).items() <= hops.items()
    assert all(f"/i/{n}.png" in hops for n in range(IMAGES))


def test_other_sites_are_not_guessed_at(run):
    assert not run.visits_to("other.nl", "cdn.com/favicon", "widget.com/favicon", "widget.com/sitemap")


def test_wrong_guesses_end_but_a_real_link_is_followed(run):
    images = [key for key in asked(run, "wrong.nl") if key.endswith(".png")]
    assert len(images) == MAX_WRONG_GUESSES + 1
    assert f"wrong.nl/{IMAGES - 1}.png" in images


def test_guessing_ends_where_everything_answers(run):
    assert len(asked(run, "endless.nl")) <= MAX_CHAINED_GUESSES + 10
    assert len(asked(run, "soft.nl")) <= 5


def test_a_guess_that_redirects_to_a_page_does_not_cost_its_links(run):
    assert "moved.nl/team" in run.captures


def test_linked_files_are_taken_but_no_pages(run):
    assert asked(run, "files.nl", "cdn.com", "widget.com", "wiki.org", "share.com") == {
        *("files.nl/news/", "files.nl/uploads/a.docx", "widget.com/w", "widget.com/bucket"),
        *("cdn.com/b.PDF?v=1", "cdn.com/big.jpg", "cdn.com/score.pdf"),
    }


def test_files_are_known_by_what_their_page_says(run):
    assert asked(run, "dms.com", "pics.com", "no.com") == {
        *("dms.com/get?id=1", "dms.com/2", "dms.com/d/3.pdf/@@download/file", "dms.com/4/export?format=xlsx"),
        *("pics.com/img/5=s1600", "pics.com/img/5=s320", "pics.com/6?w=2000", "pics.com/6?w=200"),
        *("no.com/logo", "no.com/p/badge"),
    }


def test_extra_hops(run):
    assert asked(run, "h1.nl", "h2.nl", "h3.nl") == {"h1.nl/", "h1.nl/start", "h2.nl/", "h2.nl/i.png"}


def test_the_site_in_a_frame_is_the_seeds_own(run):
    pages = ("", "/", "/menu.html", "/a/main.html", "/a/1.html", "/2.html")
    assert asked(run, "isp.com") == {f"isp.com/~koor{page}" for page in pages}
    assert {line.seed for line in run.log if "~koor" in line.url} == {"http://frame.nl/"}


def test_sitemaps_and_listings_as_seeds(run):
    keys = {f"store.com/bucket/k{part}" for part in range(1, PARTS + 1)}
    assert keys | {"map.nl/news/1", "list.nl/news/1"} <= set(run.asked)


def test_a_refresh_returns_to_what_lies_outside_the_seeds(new_job):
    later = {}

    def changing(first, then):
        return lambda visit: then if later else first

    routes = web() | {
        "isp.com/*": leaf,
        "cdn.com/*": text("x"),
        "map.nl/news/*": leaf,
        "dms.com/*": text("x"),
    }
    routes |= {
        "isp.com/~koor/2.html": changing("<p>two", links("3.html", "/~other/")),
        "map.nl/parts/1.xml": changing(routes["map.nl/parts/1.xml"], sitemap("http://map.nl/news/2")),
        "script.nl/theme": changing(routes["script.nl/theme"], response("p{background:url(/i/new.png)}")),
    }
    seeds = ["http://frame.nl/", "http://map.nl/maps/index.xml", "http://offers.nl/", "http://script.nl/"]
    job = new_job(routes, seeds)
    job.run()
    later["is"] = True
    job.spider, job.options["seeds"] = "refresh", None
    fetched = set(job.run(budget=10**9).asked)
    assert {"isp.com/~koor/2.html", "cdn.com/score.pdf", "map.nl/news/1", "dms.com/2"} <= fetched
    assert {"isp.com/~koor/3.html", "map.nl/news/2", "script.nl/i/new.png"} <= fetched
    assert "isp.com/~other/" not in fetched


def test_an_export_has_the_guessed_embeds_of_other_seeds(new_job, tmp_path):
    routes = dict.fromkeys(("a.nl/", "b.nl/"), script("http://cdn.com/shared.png"))
    routes["cdn.com/shared.png"] = response("x", mime="image/png")
    job = new_job(routes, ["http://a.nl/", "http://b.nl/"], ARCHIVER_GUESS_URLS=True)
    job.run()
    for seed in ("a.nl", "b.nl"):
        CliRunner().invoke(
            app, ["export", str(job.collection), "--out", str(tmp_path / seed), "--seed", seed]
        )
        assert "cdn.com/shared.png" in RecordedCrawl(tmp_path / seed / "data").captures


def test_a_broad_crawl_asks_for_nothing_unnamed(new_job):
    routes = {"a.nl/": script("/a.png") + links("http://cdn.com/a.pdf")}
    run = new_job(routes, ["http://a.nl/"], spider="nl_broad", ARCHIVER_GUESS_URLS=True).run()
    assert run.asked == ["a.nl/robots.txt", "a.nl/", "a.nl/a.png"]


def test_guessed_data_does_not_use_up_a_quota_of_pages(new_job):
    data = {f"a.nl/api/{n}": response(f'{{"n": {n}}}', mime="application/json") for n in range(5)}
    routes = {"a.nl/": script(*(key[4:] for key in data)) + links("/1"), **data}
    routes |= {f"a.nl/{n}": links(f"/{n + 1}") for n in range(1, 9)}
    run = new_job(routes, ["url,max_pages", "http://a.nl/,7"], ARCHIVER_GUESS_URLS=True).run()
    assert {*data, "a.nl/6"} <= set(run.captures) and "a.nl/7" not in run.captures
