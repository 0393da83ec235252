"""Each button turns a real harvest from fail to pass."""

import re
import signal
from types import SimpleNamespace

import pytest

from support.app import until
from support.command import printed
from support.crawl import Job
from support.launch import harvest, harvesting
from support.review import field, page_of, result_id, settle, titles
from support.sites import image, leaf, prose, text, tree
from support.web import Site, links, redirect, response

pytestmark = pytest.mark.slow

TITLE = "A private matter"
SHELL = f'<!doctype html><title>{TITLE}</title><div id="root"></div><script src="/app.js"></script>'
SCRIPT = f"root.innerHTML = '<h1>Welkom</h1>{prose('app', 80)}<a href=/verder>verder</a>'"
SEEDS = {
    "http://goed.nl/": ",,,,",
    "http://gat.nl/": ",,,,",
    "http://stuk.nl/": ",,,,",
    "http://smal.nl/nl/": ",,,,",
    "http://oud.nl/": ",,,,",
    "http://agenda.nl/": ",,,,",
    "http://dicht.nl/": ",,,,",
    "http://veel.nl/": "3,,,,",
    "http://groot.nl/": ",2kB,,,",
    "http://diep.nl/": ",,1,,",
}
BUTTONS = {
    "http://smal.nl/nl/": ("narrow", "Widen the scope", "smal.nl/b"),
    "http://agenda.nl/": ("trap", "Fetch the series, up to 1,000 pages", "agenda.nl/?week=90"),
    "http://dicht.nl/": ("robots", "Ignore robots.txt", "dicht.nl/"),
    "http://veel.nl/": ("quota", "Raise the limit to 1,000 pages", "veel.nl/9"),
    "http://groot.nl/": ("quota", "Raise the limit to 100", "groot.nl/9"),
    "http://diep.nl/": ("depth", "Raise the limit to 6 clicks", "diep.nl/4"),
    "http://gat.nl/": ("incomplete", "Fetch what is missing", "gat.nl/foto"),
}


def week(visit):
    number = int(re.sub(r"\D", "", visit.target) or 0)
    return "Geen activiteiten" + links("/over", f"/?week={min(number + 1, 90)}")


def web(is_down):
    return {
        "goed.nl/": prose("goed") + links("http://elders.nl/stuk"),
        "goed.nl/los": leaf,
        "elders.nl/stuk": leaf,
        "gat.nl/": prose("gat") + image("/foto"),
        "gat.nl/foto": lambda _: text(status=500 if is_down else 200),
        "stuk.nl/": prose("stuk") + image("/foto"),
        "stuk.nl/foto": text(status=500),
        "smal.nl/nl/": prose("smal") + links("/a", "/b"),
        "smal.nl/a": leaf,
        "smal.nl/b": leaf,
        "oud.nl/": redirect("http://nieuw.nl/"),
        **tree("nieuw.nl", 4),
        "agenda.nl/*": week,
        "agenda.nl/over": leaf,
        "dicht.nl/robots.txt": text("User-agent: *\nDisallow: /"),
        "dicht.nl/": leaf,
        **tree("veel.nl", 10),
        **tree("groot.nl", 10, words=100),
        **tree("diep.nl", 5, fan=1),
    }


@pytest.fixture(scope="module")
def mended(tmp_path_factory):
    """All the buttons are pressed in one go, as by a curator who goes down the inbox."""
    folder, is_down = tmp_path_factory.mktemp("fixes") / "archive", [True]
    folder.mkdir()
    lines = ["url,max_pages,max_bytes,max_depth,robots,render", *(f"{u},{v}" for u, v in SEEDS.items())]
    with Site(web(is_down)) as site:
        Job(folder, site, lines, ARCHIVER_TRAP_PATIENCE=20).run()
        with harvesting(folder, site, ARCHIVER_TRAP_PATIENCE=20) as app:
            curator = app.visitor("curator")
            until(lambda: app.sql("SELECT count(site_id) FROM harvests_seedresult") == [(len(SEEDS),)])
            before = {seed: field(app, seed, "outcome") for seed in SEEDS}
            inbox, moved = curator.get("/review/"), result_id(app, "http://oud.nl/")
            page_of(app, curator, "http://goed.nl/").submit("Approve")
            page_of(app, curator, "http://gat.nl/").submit("Reject", note="A photo is missing")
            stale = page_of(app, curator, "http://veel.nl/")
            is_down.clear()
            for seed, (_, button, _) in BUTTONS.items():
                assert "being mended" in page_of(app, curator, seed).submit(button).text
            page_of(app, curator, "http://stuk.nl/").submit("Fetch what is missing")
            page_of(app, curator, "http://oud.nl/").submit("Follow the move")
            settle(app)
            yield SimpleNamespace(
                app=app, curator=curator, site=site, before=before, inbox=inbox, stale=stale, moved=moved
            )


def test_the_inbox_has_the_worst_first_and_their_buttons(mended):
    order = titles(mended.inbox)
    assert order[-1] == "http://goed.nl/"
    assert order.index("http://dicht.nl/") < order.index("http://veel.nl/") < order.index("http://gat.nl/")
    assert "Follow the move" in mended.inbox.text and "Widen the scope" in mended.inbox.text
    assert "Ignore robots.txt" not in mended.inbox.text and "`" not in mended.inbox.text


@pytest.mark.parametrize("seed", BUTTONS)
def test_a_button_mends_the_harvest(mended, seed):
    outcome, _, gained = BUTTONS[seed]
    assert mended.before[seed] == outcome
    assert (field(mended.app, seed, "outcome"), field(mended.app, seed, "failures")) == ("complete", "[]")
    assert gained in [visit.key for visit in mended.site.visits]


def test_a_move_is_followed(mended):
    app = mended.app
    assert field(app, "http://nieuw.nl/", "failures") == "[]"
    assert field(app, "http://nieuw.nl/", "site_id") == field(app, "http://oud.nl/", "site_id")
    assert field(app, "http://oud.nl/", "decision") == "rejected"


def test_a_fix_that_did_not_help_says_so(mended):
    page = page_of(mended.app, mended.curator, "http://stuk.nl/")
    assert "the result stayed the same" in page.text and "Fetch what is missing" in page.text


def test_an_approval_stands_and_a_mended_rejection_is_reopened(mended):
    assert field(mended.app, "http://goed.nl/", "decision") == "approved"
    assert field(mended.app, "http://gat.nl/", "decision") == ""


def test_a_page_from_before_the_fix_decides_nothing(mended):
    page = mended.stale.submit("Reject", note="Far too small")
    assert "The result changed" in page.text and "Far too small" in page.text
    assert field(mended.app, "http://veel.nl/", "decision") == ""


def test_a_missing_url_is_explained_and_fetched(mended):
    page = page_of(mended.app, mended.curator, "http://goed.nl/").submit("Ask why", url="goed.nl/los")
    assert "Never found" in page.text and "`" not in page.text
    assert "It is being fetched" in page.submit("Fetch it now").text
    settle(mended.app)
    page = mended.curator.get(page.url)
    assert "It was captured 1 time" in page.text and "Fetch it now" not in page.text
    assert (
        field(mended.app, "http://goed.nl/", "urls"),
        field(mended.app, "http://goed.nl/", "decision"),
    ) == (2, "approved")


def test_the_fixes_hold_for_the_next_harvest(mended):
    app = mended.app
    later = harvest(app, mended.curator, [field(app, seed, "site_id") for seed in BUTTONS])
    settle(app)
    results = app.sql("SELECT seed, failures FROM harvests_seedresult WHERE harvest_id = ?", later)
    assert dict(results) == dict.fromkeys(BUTTONS, "[]")
    page = page_of(app, mended.curator, "http://veel.nl/")
    assert "Pages and files held 10 10" in page.text and len(page.tree.xpath("//iframe")) == 2


def test_a_harvest_that_was_cut_short_is_resumed_and_its_own_limit_raised(tmp_path):
    seed, folder = "http://lang.nl/", tmp_path / "archive"
    folder.mkdir()
    with Site(tree("lang.nl", 12, pause=0.2)) as site:
        Job(folder, site, [seed]).start().wait_until(lambda: len(site.visits) > 3).signal(
            signal.SIGINT
        ).wait()
        printed("control", folder / "collection", "quota", "--pages", 9)
        with harvesting(folder, site) as app:
            curator = app.visitor("curator")
            for outcome, button in (("pending", "Resume the harvest"), ("quota", "Raise the limit")):
                assert field(app, seed, "outcome") == outcome
                page_of(app, curator, seed).submit(button)
                settle(app)
            assert app.sql("SELECT max_pages FROM sites_site") == [(None,)]
            assert (field(app, seed, "failures"), field(app, seed, "urls")) == ("[]", 12)


@pytest.mark.chromium
def test_the_browser_is_tried_again_and_a_site_is_harvested_again(tmp_path):
    scripted, late, folder = "http://app.nl/", "http://laat.nl/", tmp_path / "archive"
    folder.mkdir()
    is_down = [True]
    routes = {
        "app.nl/": SHELL,
        "app.nl/app.js": response(SCRIPT, mime="text/javascript"),
        "app.nl/verder": leaf,
        "laat.nl/": lambda _: text(status=404) if is_down else prose("laat"),
    }
    with Site(routes) as site:
        Job(folder, site, [scripted, late]).run(render="auto", env={"PATH": str(tmp_path)})
        is_down.clear()
        with harvesting(folder, site) as app:
            curator = app.visitor("curator")
            for seed, button in ((scripted, "Try the browser again"), (late, "Harvest again")):
                until(lambda seed=seed: field(app, seed, "site_id"))
                page_of(app, curator, seed).submit(button)
                settle(app)
                assert field(app, seed, "failures") == "[]"
            assert "app.nl/verder" in [visit.key for visit in site.visits]


def report_of(curator, pk):
    def made():
        answer = curator.get(f"/harvests/{pk}/report/").response
        return answer.headers["Content-Security-Policy"].startswith("sandbox") and answer.text

    return until(made)


@pytest.mark.chromium
def test_a_browser_mends_a_trial_whose_screenshot_obeys_takedowns(tmp_path):
    seed, folder = "http://app.nl/", tmp_path / "archive"
    folder.mkdir()
    routes = {
        "app.nl/": SHELL,
        "app.nl/app.js": response(SCRIPT, mime="text/javascript"),
        "app.nl/verder": leaf,
    }
    with Site(routes) as site:
        Job(folder, site, ["url,render", f"{seed},never"]).run()
        with harvesting(folder, site) as app:
            curator = app.visitor("curator")
            site_id = until(lambda: field(app, seed, "site_id"))
            trial_id = harvest(app, curator, [site_id], trial=True)
            settle(app)
            trial = page_of(app, curator, seed)
            assert "This is a trial" in trial.text and "Approve" not in trial.text
            assert field(app, seed, "outcome") == "scripts"
            trial.submit("Use a browser")
            settle(app)
            assert field(app, seed, "failures") == "[]" and "app.nl/verder" in [v.key for v in site.visits]
            assert app.sql("SELECT render FROM sites_site") == [("auto",)]
            assert "Approve" not in curator.get("/review/").text.replace("Approved", "")

            shot, placeholder = curator.get(f"/sites/{site_id}/").tree.xpath(
                "//ol[@class='history']//img/@src"
            )
            assert placeholder.endswith(".svg")
            assert curator.get(shot).response.headers["Content-Type"] == "image/png"
            takedowns = folder / "collection" / "takedown.txt"
            for hidden in (seed, "http://app.nl/app.js"):
                takedowns.write_text(hidden + "\n")
                assert curator.get(shot).url.endswith("no-screenshot.svg")
            takedowns.write_text(seed + "\n")
            assert TITLE not in report_of(curator, trial_id)
            takedowns.unlink()
            assert TITLE in report_of(curator, trial_id)
            assert curator.get(shot).response.content.startswith(b"\x89PNG")
