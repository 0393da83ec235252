"""One crawl of many kinds of site, whose outcomes every command must tell alike."""

import csv
import json
import shutil
from itertools import count

import pytest

from archiver.crawls.outcomes.verdict import judge
from archiver.frontier import labels
from archiver.node.review import review
from archiver.schedule.endings import read_ending
from support.command import answered, invoke
from support.curator import qa
from support.web import links, redirect, response

STORY = "<p>The bakery on the square has made bread from local grain for three generations. " * 3
LOGIN = "<form method=post><input name=u><input type=PASSWORD name=p><button>Ga</button></form>"
BANNER = "<div><p>Wir verwenden Cookies.</p><button>OK</button></div>"
EIGHT = links(*(f"/p{n}" for n in range(8)))
TOKENS = count()


def page(visit):
    return f"<p>All about {visit.key}"


def with_tools(visit):
    return page(visit) + "".join(f'<a rel=nofollow href="/tool{n}{visit.target}">Edit</a>' for n in range(3))


def with_actions(visit):
    return page(visit) + links(
        *(f"/do/{verb}?post={visit.target[2:]}" for verb in ("reply", "quote", "report"))
    )


def empty_month(visit):
    return f'<p>No events. <a href="/p{min(int(visit.target[2:]) + 1, 12)}">Next</a>'


def to_login(visit):
    return redirect(f"/login?next={visit.target}", 302)


def site(host, home, rest=page, **pages):
    routes = {f"{host}/{name}": route for name, route in pages.items()}
    return {f"{host}/": home, f"{host}/p*": rest, **routes}


WEB = {
    **site("whole.nl", EIGHT),
    **site("onepage.nl", '<h1>Bakker</h1><p>Open van negen tot vijf.</p><script src="/p.js"></script>'),
    **site("loginbox.nl", STORY + LOGIN),
    **site("portal.nl", LOGIN + EIGHT),
    **site("photos.nl", STORY + EIGHT, lambda visit: f'<img src="/p{visit.target}.jpg">' + LOGIN),
    **site("shop.nl", EIGHT + links("/x"), lambda visit: f"<h1>{visit.key}</h1><button>Koop</button>"),
    **site("banner.nl", "<h1>Bakker</h1><p>Open van negen tot vijf, ook op zondag.</p>" + BANNER),
    **site("deadlinks.nl", links("/p1", "/p2", "/x", "/y", "/z")),
    **site("admin.nl", links("/p1", "/p2", "/admin/", "/admin/users"), **{"admin*": response("No", 403)}),
    **site("members.nl", EIGHT + links("/m1", "/m2"), login=LOGIN, **{"m*": redirect("/login", 302)}),
    **site("avatars.nl", STORY + "".join(f'<img src="http://faces.org/{n}">' for n in range(5))),
    "faces.org/*": response("Down", 500),
    "faces.org/robots.txt": response("", 404),
    **site("refused.nl", EIGHT, response("No", 403)),
    **site("half.nl", EIGHT + links(*(f"/x{n}" for n in range(8))), **{"x*": response("No", 403)}),
    **site("hotlink.nl", EIGHT, lambda visit: f"<img src=/i{visit.target}>", **{"i*": response("No", 403)}),
    **site("editable.nl", EIGHT, with_tools, **{"tool*": response("No", 403)}),
    **site("forum.nl", EIGHT, with_tools, **{"tool*": to_login, "login*": LOGIN}),
    **site("board.nl", EIGHT, with_actions, **{"do*": to_login, "login*": LOGIN}),
    **site("baking.nl", '<h1>Cookies</h1><p>Bake the cookies for ten minutes.</p><a href="/p1">More</a>'),
    **site("forward.nl", '<script>location.href = "/p1.html"</script>'),
    **site("away.nl", '<title>Moved</title><script>location.replace("http://new.org/")</script>'),
    **site("imageless.nl", EIGHT, lambda visit: f"{page(visit)}<img src=/i{visit.target}>"),
    **site("echo.nl", EIGHT, lambda visit: f"<p>The page {visit.target} was not found"),
    **site("renamed.nl", links("/p1", "/o1", "/o2", "/o3", "/o4"), **{"o*": redirect("/p1")}),
    **site("blank.nl", "<html><body></body></html>"),
    **site("unused.nl", "<title>Welcome to nginx!</title><p>Further configuration is required."),
    **site("shy.nl", EIGHT.replace("<a", "<a rel=nofollow"), response("No", 403)),
    **site("agenda.nl", links("/p1"), empty_month),
    **site("closed.nl", response("No", 403)),
    **site("failing.nl", EIGHT, response("Oops", 500)),
    **site("gaps.nl", EIGHT, p3=response("Oops", 500)),
    **site("emptied.nl", EIGHT, response("Gone", 404)),
    **site("same.nl", EIGHT, "<p>Wegens onderhoud gesloten"),
    **site("loop.nl", redirect("/a"), a=redirect("/")),
    **site("basic.nl", response("Who?", 401)),
    **site("login.nl", "<h1>Intranet</h1>" + LOGIN + links("/privacy")),
    **site("sso.nl", redirect("http://id.example.org/start?back=http%3A%2F%2Fsso.nl%2F", 302)),
    "id.example.org/start*": "<p>Valitse tili",
    **site("consent.nl", "<h1>Ihre Daten</h1>" + BANNER),
    **site("funnel.nl", EIGHT, redirect("/zgoda", 302), zgoda="<h1>Zgoda</h1><button>Tak</button>"),
    **site(
        "everywhere.nl",
        EIGHT,
        lambda _: f"<input type=hidden value={next(TOKENS)}><p>同意<button>はい</button>",
    ),
    **site("react.nl", '<title>App</title><div id="root"></div><script src="/p.js"></script>'),
    **site("vue.nl", '<noscript>Zet scripts aan</noscript><div id="app"></div><script src="/p.js"></script>'),
    **site(
        "angular.nl", '<app-root>Laden</app-root><script src="/p.js"></script>' + f"<footer>{links('/p1')}"
    ),
    **site("frame.nl", '<h1>Books</h1><p>Free for members.</p><main><script src="/p.js"></script></main>'),
    **site("moved.nl", redirect("http://new.org/")),
    "new.org/": STORY,
    **site("parked.nl", "<h1>This domain is for sale</h1>"),
    **site("blog.nl", EIGHT, **{"news/": EIGHT + links("/news/page/2/"), "news/page/2/": links("/p9")}),
    **site("town.nl", EIGHT, **{"museum/": EIGHT + links("a", "b"), "museum/*": page}),
    **site("quota.nl", EIGHT),
    **site("depth.nl", links("/p1"), p1=links("/p2")),
    **site("trap.nl", EIGHT + links("/a/b" * 12)),
    **site("robots.nl", EIGHT, **{"robots.txt": response("User-agent: *\nDisallow: /p", mime="text/plain")}),
}
EXPECTED = {
    f"http://{name if '/' in name else name + '.nl/'}": outcome
    for outcome, names in {
        "complete": "whole onepage board baking forward loginbox portal photos shop banner "
        "deadlinks admin members avatars editable forum renamed agenda town.nl/museum/",
        "blocked": "refused closed half hotlink shy",
        "unreachable": "failing emptied same loop blank imageless echo",
        "incomplete": "gaps",
        "wall": "basic login sso consent funnel everywhere",
        "scripts": "react vue angular frame away",
        "parked": "parked unused",
        "narrow": "blog.nl/news/",
        **{name: name for name in ("moved", "quota", "depth", "trap", "robots")},
    }.items()
    for name in names.split()
}
LIMITS = {"http://quota.nl/": "3,", "http://depth.nl/": ",1"}


@pytest.fixture(scope="module")
def run(new_module_job):
    rows = ["url,max_pages,max_depth", *(f"{url},{LIMITS.get(url, ',')}" for url in EXPECTED)]
    return new_module_job(WEB, rows, ARCHIVER_GUESS_URLS=True).run()


def told(seeds):
    return {seed["url"]: (seed["outcome"], seed["finding"], seed["pages"]) for seed in seeds}


def told_by_commands(collection):
    shown = [answered(name, collection, "--json") for name in ("status", "report")]
    return [told(document["seeds"]) for document in (*shown, qa(collection))]


def test_each_kind_of_site_gets_its_outcome(run):
    assert {seed["url"]: seed["outcome"] for seed in run.summary["seeds"]} == EXPECTED
    assert all(seed["next_step"] for seed in run.summary["seeds"] if seed["outcome"] != "complete")
    assert (run.seed("refused.nl/")["pages"], run.seed("whole.nl/")["pages"]) == (1, 9)


def test_a_complete_seed_names_the_pages_that_it_lacks(run):
    assert run.seed("admin.nl/")["finding"] == "Every page that was found is held, apart from 2 refused."


def test_every_command_tells_the_same(run):
    assert told_by_commands(run.collection) == [told(run.summary["seeds"])] * 3
    failing = {url for url, outcome in EXPECTED.items() if outcome != "complete"}
    assert {seed["url"] for seed in qa(run.collection)["seeds"] if seed["failures"]} == failing
    attention = answered("report", run.collection, "--json")["attention"]
    assert {row[0] for rows in attention.values() for row in rows} == failing
    assert run.summary["totals"]["seeds_failed"] == len(failing)
    with (run.crawls[0] / "domains.csv").open() as file:
        domains = {row["domain"]: row["stop_reason"] for row in csv.DictReader(file)}
    assert {url: domains[url.split("/")[2]] for url in EXPECTED} == EXPECTED


def test_the_log_alone_gives_the_same_verdicts(run, tmp_path):
    copy = shutil.copytree(run.collection, tmp_path / "copy")
    summary = json.loads((path := next(copy.glob("crawls/*/summary.json"))).read_text())
    del summary["totals"]["outcomes"]  # as an older version wrote it
    path.write_text(json.dumps(summary))
    assert told_by_commands(copy) == [told(run.summary["seeds"])] * 3


def test_another_partys_dead_embeds_are_only_listed(run):
    document = qa(run.collection)
    assert {row["seed"] for row in document["elsewhere"]} == {"http://avatars.nl/"}
    assert len(document["elsewhere"]) == run.seed("avatars.nl/")["dead_elsewhere"] == 5
    assert not [row for row in document["missing"] if "faces.org" in row["url"]]


def test_a_limit_can_be_accepted(run):
    failed = qa(run.collection)["seeds_failed"]
    assert qa(run.collection, "--accept", "quota,depth")["seeds_failed"] == failed - 2
    assert invoke("qa", run.collection, "--accept", "quotas").exit_code == 2


def test_a_patch_changes_the_verdict_everywhere(new_job):
    web = site("a.nl", EIGHT, p3=response("Oops", 500))
    job = new_job(web, ["http://a.nl/"], crawl="c")
    assert job.run().seed("a.nl/")["outcome"] == "incomplete"
    web["a.nl/p3"] = links("/p33")
    job.spider = "patch"
    job.run(**dict.fromkeys(job.options.keys() - {"collection"}))
    folder = job.collection / "crawls/c"
    summary = json.loads((folder / "summary.json").read_text())
    whole = {"http://a.nl/": ("complete", "Every page that was found is held.", 10)}
    assert [told(summary["seeds"]), *told_by_commands(job.collection)] == [whole] * 4
    assert (summary["totals"]["pages"], summary["totals"]["seeds_failed"]) == (10, 0)
    assert "a.nl,complete," in (folder / "domains.csv").read_text()
    assert "Nothing needs attention" in (folder / "report.html").read_text()


def test_a_time_limit_needs_attention(new_job):
    job = new_job(site("a.nl", EIGHT), ["http://a.nl/"], DOWNLOAD_DELAY=0.4, max_duration="1s")
    assert job.run().seed("a.nl/")["outcome"] == "time"
    assert list(answered("report", job.collection, "--json")["attention"]) == ["time"]
    assert [seed["outcome"] for seed in answered("status", job.collection, "--json")["seeds"]] == ["time"]


def test_a_job_tells_the_timer_that_a_site_has_shrunk(new_job, tmp_path):
    web = site("a.nl", EIGHT)
    job = new_job(web, ["http://a.nl/"])
    job.run(crawl="one")
    web["a.nl/"] = STORY
    job.run(crawl="two", LOG_FILE=(log := tmp_path / "job.log"))
    assert read_ending(log.read_text(), "two").totals["seeds_failed"] == 0
    review(log)
    assert read_ending(log.read_text(), "two").totals["seeds_failed"] == 1


@pytest.mark.parametrize(
    ("reason", "path", "outcome"),
    [
        ("trap:marked:/w?action=*", "L", "complete"),
        ("trap:session-id", "L", "complete"),
        ("trap:nothing-new:/day/*", "L", "trap"),
        ("trap:long-url", "L", "trap"),
        ("quota:guesses", "LX", "complete"),
        ("timeout", "XR", "complete"),
        ("timeout", "XL", "incomplete"),
    ],
)
def test_what_a_url_that_is_not_held_means(reason, path, outcome):
    found = labels.of_refusal("http://a.nl/x", "page", path, "http://a.nl/", reason)
    assert judge({"pages": 5, **{f"sign/{sign}": 1 for sign in found}}).outcome == outcome
