"""A curator follows and steers a crawl through the app's pages."""

import pytest

from support.app import App, until
from support.launch import ended, harvesting, start
from support.sites import prose
from support.web import links

DAYS = [f"/agenda/?date=2031-{month}-{day}" for month in range(1, 5) for day in range(1, 26)]
NEWS = [f"/nieuws/bericht-{n}" for n in range(8)]
WEB = {
    "a.nl/": links(*NEWS, *DAYS),
    "b.nl/": "<p>b",
    **{f"a.nl{path}": prose(path) for path in (*NEWS, *DAYS)},
}
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def job(new_module_job):
    return new_module_job(WEB, ["http://a.nl/", "http://b.nl/"])


@pytest.fixture(scope="module")
def app(job):
    with App(job.folder) as app:
        yield app


def address_of(app, crawl, state):
    query = "SELECT id FROM harvests_harvest WHERE crawl = ? AND state = ?"
    return f"/harvests/{until(lambda: app.sql(query, crawl, state))[0][0]}/"


def showing(visitor, address, words):
    return until(lambda: words in (page := visitor.get(address)).text and page)


def test_a_trap_is_seen_excluded_and_let_in_again(job, app):
    run = job.start(
        crawl="week",
        DOWNLOAD_DELAY=0.01,
        seeds=job.write("slow.csv", ["url,delay", "http://a.nl/,3", "http://b.nl/,"]),
    )
    anna, address = app.visitor("curator", "anna"), address_of(app, "week", "running")
    run.wait_until(lambda: "a.nl/" in run.asked)
    page = showing(anna, address, "The site's own pause of 3 s between requests")
    page = page.submit("Pause")
    assert "The harvest is paused" in page.text
    assert "Paused" in anna.get("/harvests/?state=paused").text
    assert "No harvest matches" in anna.get("/harvests/?kind=focused&q=week").text
    assert "http://a.nl/" not in showing(anna, f"{address}?q=B.NL", "http://b.nl/").text

    queue = showing(anna, f"{address}queue/", "a.nl/agenda/?date=…")
    preview = queue.follow("Exclude… a.nl/agenda/?date=")
    fetched = len(run.visits_to("a.nl/agenda/"))
    assert f"In the queue: {len(DAYS) - fetched}" in preview.text
    assert "for all later harvests" in preview.text
    bad = preview.submit("Exclude this pattern", pattern="re:(<b>", reason="kept")
    assert "is not a regular expression" in bad.text
    assert "re:(&lt;b&gt;" in bad.response.text
    edited = preview.submit("Exclude this pattern", pattern="a.nl")
    assert "Already fetched: 0" not in edited.text
    assert not (job.collection / "opt-outs.txt").exists(), "what was edited is shown first"
    changes = preview.submit("Exclude this pattern", reason="<i>endless</i>")
    assert "Excluded a pattern a.nl/agenda/?date= “<i>endless</i>” anna" in changes.text
    assert "date=…" not in showing(anna, f"{address}queue/", "skipped when their turn comes").text

    slower = changes.follow("Slow down")
    assert "faster than the usual" in slower.submit("Slow down", site="http://a.nl/", seconds="1").text
    assert "is not a host" in slower.submit("Slow down", site="a b", seconds="9").text
    changes = slower.submit("Slow down", site="http://a.nl/", seconds="9")
    assert "a.nl Seconds between requests: 9" in changes.text
    limit = changes.follow("Change a limit")
    assert "at least one" in limit.submit("Change the limit").text
    assert "with its unit" in limit.submit("Change the limit", bytes="500").text
    changes = limit.submit("Change the limit", site="http://a.nl/", pages="5000", bytes="2 GB")
    assert "Most pages: 5,000" in changes.text
    for target in ("a.nl/agenda", "a.nl", "http://a.nl/"):
        changes = changes.submit(f"Undo: {target}")
    assert "Nothing was changed" in changes.text
    showing(anna, f"{address}queue/", "a.nl/agenda/?date=…")

    anna.get(address).submit("Resume").submit("Stop")
    assert run.wait().code == 0
    showing(anna, address, "stopped before it had finished")
    assert "nothing to stop" in page.submit("Stop").text
    trail = app.sql("SELECT action FROM accounts_auditentry WHERE subject_key LIKE 'harvests.%' ORDER BY id")
    assert len(trail) == 9
    assert (trail[0], trail[-1]) == (("Paused a harvest",), ("Stopped a harvest",))

    report = showing(anna, f"{address}report/", "Crawl week")
    policy = report.response.headers["Content-Security-Policy"]
    assert policy.startswith("sandbox ")
    assert "allow-same-origin" not in policy
    assert app.visitor("reader").get(f"{address}report/").status == 403


def test_a_national_crawl_is_shown_by_domain_and_a_focused_one_by_its_topic(job, app, new_job):
    web = {"c.nl/": "<title>Molens &lt;b&gt;</title><p>" + "molen windmolen " * 30, "d.nl/": prose("d")}
    options = {"collection": job.folder / "other"}
    new_job(web, ["http://c.nl/", "http://d.nl/"], spider="nl_broad", crawl="land", **options).run()
    new_job(
        web, ["http://c.nl/", "http://d.nl/"], spider="focused", crawl="mills", keywords="molen", **options
    ).run()
    anna = app.visitor("curator", "anna")
    page = showing(anna, address_of(app, "land", "finished"), "All (2)")
    assert "By domain" in page.text
    assert "c.nl" not in showing(anna, f"{page.url}?q=d.nl", "All (1)").text
    page = showing(anna, address_of(app, "mills", "finished"), "Harvest rate")
    assert "Harvest rate 50%" in page.text
    assert "Molens <b> http://c.nl/" in page.text


def test_what_is_excluded_in_a_trial_can_be_kept_for_its_site(new_job):
    job = new_job(WEB, ["http://b.nl/", "http://a.nl/"])
    job.run(DEPTH_LIMIT=1)
    with harvesting(job.folder, job.site, DOWNLOAD_DELAY=2) as app:
        sites = until(lambda: app.sql("SELECT id FROM sites_site"))
        anna = app.visitor("curator")
        pk = start(anna, [site for (site,) in sites], trial=True)
        queue = showing(anna, f"/harvests/{pk}/queue/", "a.nl/agenda/?date=…")
        preview = queue.follow("Exclude… a.nl/agenda/?date=")
        assert "holds for this trial" in preview.text
        preview.submit("Exclude this pattern", keep="on").submit("Pause").submit("Stop")
        assert ended(app, pk) == "stopped"
        kept = app.sql("SELECT url, exclude FROM sites_site ORDER BY url")
        assert kept == [("http://a.nl/", "a.nl/agenda/?date="), ("http://b.nl/", "")]
        assert not (job.collection / "opt-outs.txt").exists()

        asked = len(job.site.visits)
        anna.get(f"/harvests/{pk}/").submit("Resume")
        until(lambda: len(job.site.visits) > asked)
        showing(anna, f"/harvests/{pk}/", "Fetched per minute").submit("Stop")
        ended(app, pk)
