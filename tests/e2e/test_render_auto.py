"""render=auto spends the browser where it pays, and every command tells what came of that."""

import json
import time

import pytest

from archiver.collection.layout import Collection
from archiver.crawls.outcomes.recount import counts_by_seed
from archiver.crawls.outcomes.verdict import judge
from archiver.crawls.recorded import RecordedCrawl
from archiver.curation.replay_check.sample import sample
from archiver.focus.judgements import read_judgements
from support.command import answered, printed
from support.sites import prose, text
from support.web import links, response

pytestmark = [pytest.mark.chromium, pytest.mark.slow]

SHELL = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
FILL = "fetch('/ap' + 'i' + location.pathname).then(r => r.json()).then(html => root.innerHTML = html)"
MONTHS = """(onhashchange = () => { const n = +location.hash.slice(2);
root.innerHTML = `<p>Geen afspraken</p><a href="#/${n + 1}">Volgende</a>` })()"""

ROUTES = """(onhashchange = async () => root.innerHTML =
'<a href="#/">0</a><a href="#/1">1</a><a href="#/2">2</a>'
+ await (await fetch('/ap' + 'i/' + +location.hash.slice(2))).json())()"""
PATHS = [f"/admin/{letter * 4}" for letter in "abcdefghij"]
UNLINKED = f"""const paths = {[*PATHS, "/about/us"]};
if (!location.pathname.includes('admin')) {FILL};
else if (location.pathname != paths[0]) root.innerHTML = '<a href="/">Nothing here</a>'"""


def script(code):
    return response(code, mime="text/javascript")


def data(html):
    return response(json.dumps(html), mime="application/json")


def number(visit):
    return int(visit.target.rpartition("/")[2] or 0)


def chain(length):
    return lambda visit: data(prose(visit.key) + links(f"/{min(number(visit) + 1, length - 1)}"))


def app(host, api, code=FILL, page=SHELL):
    routes = {"robots.txt": text(""), "app.js": script(code), "api/*": api, "*": page}
    return {f"{host}/{path}": route for path, route in routes.items()}


def article(pages):
    def page(visit):
        more = links(*(f"/{n}" for n in range(1, pages))) if visit.target == "/" else ""
        return f'{prose(visit.key, 60)}{more}<div id="root"></div><script src="/app.js"></script>'

    return page


WEB = {
    **app("app.nl", chain(9)),
    **app("framed.nl", chain(9), page=prose("banner", 40) + SHELL),
    **app("plain.nl", data(""), page=article(40)),
    **app("late.nl", lambda visit: data(prose(visit.key) * (number(visit) > 3)), page=article(16)),
    **app("tracked.nl", chain(2), FILL + "; fetch('//track.com/hi' + 't', {method: 'POST', body: 'x'})"),
    "track.com/*": response("", 403),
    **app("closed.nl", chain(2)),
    "closed.nl/robots.txt": text("User-agent: *\nDisallow: /api"),
    **app("refused.nl", response("", 403), FILL + ".catch(() => root.innerText = 'Could not load')"),
    **app("void.nl", data("")),
    **app("off.nl", chain(2)),
    **app("months.nl", data(""), MONTHS),
    **app("routes.nl", lambda visit: data(prose(visit.key)), ROUTES),
}
OUTCOMES = {
    **dict.fromkeys(("app", "framed", "plain", "late", "tracked", "routes"), ("complete", "")),
    **dict.fromkeys(("closed", "refused"), ("scripts", "Ask the owner")),
    "void": ("scripts", "Open it in a browser"),
    "off": ("scripts", "render=auto"),
    "months": ("trap", "crawl=first"),
}


@pytest.fixture(scope="module")
def run(new_module_job):
    rows = ["url,JavaScript", *(f"http://{name}.nl/,{'nee' * (name == 'off')}" for name in OUTCOMES)]
    return new_module_job(WEB, rows, render=None, crawl="first", ARCHIVER_TRAP_PATIENCE=4).run()


def test_each_site_gets_its_outcome_from_the_counts_and_from_the_log(run):
    run.assert_sound()
    recounted = counts_by_seed([run.collection / "crawls/first"])
    for name, (outcome, step) in OUTCOMES.items():
        seed = run.seed(f"{name}.nl/")
        assert (name, seed["outcome"]) == (name, outcome), seed
        assert step in seed["next_step"]
        assert judge(recounted[seed["url"]])[:2] == (outcome, seed["finding"])


def test_pages_with_the_same_html_are_no_trap_and_count_once(run):
    for host in ("app.nl", "framed.nl"):
        assert f"{host}/api/8" in run.captures
        assert run.seed(f"{host}/")["pages"] == 9


def test_routes_count_as_pages(run):
    assert run.seed("routes.nl/")["pages"] == 3


def test_a_guessed_address_of_an_application_counts_only_if_it_shows_something(new_job):
    web = app("app.nl", lambda visit: data(prose(visit.key)), UNLINKED)
    run = new_job(web, ["http://app.nl/"], render="auto", ARCHIVER_GUESS_URLS=True).run()
    assert {f"app.nl{path}" for path in PATHS} <= set(run.asked)
    assert (run.seed("app.nl/")["outcome"], run.seed("app.nl/")["pages"]) == ("complete", 2)
    to_replay = {
        each.info.url for each in sample(RecordedCrawl.pick(Collection.open(run.collection), None), 20)
    }
    assert to_replay == {"http://app.nl/", "http://app.nl/about/us"}


def test_only_samples_are_rendered_unless_a_later_one_finds_something(run):
    assert len(run.captured("plain.nl/api/")) == 3
    assert len(run.captured("late.nl/api/")) == 16


def test_a_sample_whose_scripts_are_gone_needs_no_browser_and_hides_no_other_page(new_job):
    def page(visit):
        n = number(visit)
        return prose(n, 60) + links(f"/{min(n + 1, 14)}") + SHELL.replace("app.js", f"app.js?{n}")

    def code(visit):
        return script(FILL) if int(visit.target.partition("?")[2]) > 2 else response("", 404)

    web = {"a.nl/app.js?*": code, **app("a.nl", lambda visit: data(prose(visit.key)), page=page)}
    run = new_job(web, ["http://a.nl/"], render="auto").run()
    assert "because it is a seed" in printed("why", run.collection, "http://a.nl/")
    assert "It was not rendered" in printed("why", run.collection, "http://a.nl/1")
    assert set(run.captured("a.nl/api/")) == {f"a.nl/api/{n}" for n in range(3, 15)}
    assert run.seed("a.nl/")["outcome"] == "complete"


def test_why_and_the_report_tell_what_was_rendered(run):
    def why(url):
        return printed("why", run.collection, url)

    assert "because it is empty without scripts. That added 1 link, 1 file, 20 words." in why(
        "http://app.nl/3"
    )
    assert "The page http://app.nl/3 asked for it" in why("http://app.nl/api/3")
    assert "It was not rendered: it is built like other pages" in why("http://plain.nl/30")
    assert "could not get their data" in why("http://closed.nl/")
    assert "the answer to a POST" in why("http://track.com/hit")
    assert "The route #/99 was not rendered" in why("http://months.nl/#/99")
    assert "because it is a route" in why("http://months.nl/#/1")
    seeds = {seed["url"]: seed for seed in answered("report", run.collection, "--json")["seeds"]}
    assert seeds["http://plain.nl/"]["renders"]["passed-over"] == 37
    assert "Pages in the browser" in (run.collection / "crawls/first/report.html").read_text()


def test_a_patch_renders_what_a_harvest_without_chromium_could_not(new_job, tmp_path):
    job = new_job(
        {key: WEB[key] for key in WEB if key.startswith("tracked")}, ["http://tracked.nl/"], render="auto"
    )
    seed = job.start(env={"PATH": str(tmp_path)}).wait().seed("tracked.nl/")
    assert seed["outcome"] == "scripts" and "apt install chromium" in seed["next_step"]
    job.spider = "patch"
    patch = job.run(seeds=None, render=None)
    assert "tracked.nl/api/1" in patch.asked and "tracked.nl/" not in patch.asked
    assert [seed["outcome"] for seed in patch.archiver("qa")["seeds"]] == ["complete"]


def test_a_refresh_fetches_the_data_of_an_application_again(new_job):
    news = ["old"]
    job = new_job(app("a.nl", lambda _: data(prose(news[0]) + links(f"/{news[0]}"))), ["http://a.nl/"])
    job.run(render="auto")
    news[0], job.spider = "new", "refresh"
    assert "a.nl/new" in job.run(seeds=None, render=None, budget=1_000_000, max_interval=1).asked


@pytest.mark.parametrize("processes", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_focused_crawl_judges_an_application_by_what_it_shows(new_job, processes):
    def api(visit):
        words = "overstroming hoogwater dijk " * 9 * (number(visit) != 2)
        return data(prose(visit.key) + f" {words}" + links("/1", "/2"))

    job = new_job(app("a.nl", api), ["http://a.nl/"], spider="focused", keywords="overstroming, hoogwater")
    run = job.run(render="auto", ARCHIVER_PROCESSES=processes)
    judged = {one.url: one.is_relevant for one in read_judgements(run.crawls[0])}
    assert judged == {"http://a.nl/": True, "http://a.nl/1": True, "http://a.nl/2": False}


def test_renders_do_not_keep_a_trap_open(new_job):
    def month(visit):
        time.sleep(1)  # as between polite requests, so that a page is rendered before the next is in
        return "<p>Geen afspraken<script>let a</script>" + links(f"/month/{number(visit) + 1}")

    web = {"a.nl/": prose("home") + links("/month/1"), "a.nl/month/*": month}
    run = new_job(web, ["http://a.nl/"], render="always", ARCHIVER_TRAP_PATIENCE=4, DEPTH_LIMIT=20).run()
    assert len(run.captured("a.nl/month/")) < 12 and run.seed("a.nl/")["outcome"] == "trap"
