"""Checking harvests of each kind, and deciding about them."""

import shutil

import pytest

from support.app import App, until
from support.command import printed
from support.crawl import Job
from support.review import field, page_of, settle, titles
from support.sites import tree
from support.web import Site, response

pytestmark = pytest.mark.slow

GOOD = [f"http://site{number}.nl/" for number in range(3)]
GONE, SHRUNK = "http://weg.nl/", "http://krimp.nl/"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deciding") / "archive"
    folder.mkdir()
    routes = {key: page for number in range(3) for key, page in tree(f"site{number}.nl", 2).items()}
    routes["weg.nl/"] = response("<script>alert(1)</script>", 410)
    with Site(tree("krimp.nl", 12)) as site:
        Job(folder, site, [SHRUNK], crawl="first").run()
    with Site(routes | tree("krimp.nl", 2)) as site:
        Job(folder, site, [*GOOD, GONE, SHRUNK], crawl="second").run()
        Job(folder, site, [GOOD[0], GONE], spider="nl_broad", collection=folder / "national").run()
    loose = shutil.copytree(folder / "national" / "archive", folder.parent / "loose")
    printed("import", loose, "--into", folder / "imported")
    shutil.copytree(folder / "national", folder / "damaged")
    next(folder.glob("damaged/crawls/*/settings.json")).unlink()
    with App(folder) as app:
        until(lambda: app.sql("SELECT count(*) FROM harvests_harvest WHERE verdict != ''") == [(5,)])
        yield app


@pytest.fixture
def app(served):
    served.sql(
        "UPDATE harvests_seedresult SET decision = '', note = '', decided = NULL, decided_by_id = NULL"
    )
    return served


def inbox_of(app, visitor, collection, **more):
    [(pk,)] = app.sql("SELECT id FROM sites_knowncollection WHERE name = ?", collection)
    return visitor.get("/review/", params={"collection": pk, **more})


def test_the_inbox_tells_each_verdict_and_can_be_filtered(app):
    curator = app.visitor("curator")
    inbox = inbox_of(app, curator, "collection")
    assert titles(inbox)[:2] == [GONE, SHRUNK] and len(titles(inbox)) == 6
    assert "Needs attention URLs fell from 12 to 2." in inbox.text and "Review 9" in inbox.text
    assert titles(inbox.submit("Filter", verdict="fail")) == [GONE, SHRUNK]
    assert titles(inbox.submit("Filter", verdict="unreachable")) == [GONE]
    assert titles(inbox.submit("Filter", q="site1")) == [GOOD[1]]
    assert "No result matches" in inbox.submit("Filter", collection="999").text


def test_a_result_is_compared_with_the_previous_and_has_advice(app):
    curator = app.visitor("curator")
    page = page_of(app, curator, SHRUNK)
    assert "Pages and files held 2 12 −83%" in page.text and len(page.tree.xpath("//iframe")) == 2
    page = page_of(app, curator, GONE)
    assert "Open the site in your own browser" in page.text and "`" not in page.text


@pytest.mark.parametrize(
    ("collection", "words"),
    [
        ("national", "fail the check: 1 of 2"),
        ("imported", "was imported"),
        ("damaged", "could not be checked"),
    ],
)
def test_other_harvests_have_one_result(app, collection, words):
    inbox = inbox_of(app, app.visitor("curator"), collection)
    [title] = titles(inbox)
    assert words in inbox.text and "that pass" not in inbox.text
    assert "You approved" in inbox.follow(title).submit("Approve").text


def test_a_harvest_that_could_not_be_checked_is_checked_again_when_asked(app):
    curator = app.visitor("curator")
    source = next(app.folder.glob("national/crawls/*/settings.json"))
    damaged = app.folder / "damaged" / source.relative_to(app.folder / "national")
    shutil.copy(source, damaged)
    try:
        inbox_of(app, curator, "damaged").submit("Check again")
        settle(app)
        assert "fail the check: 1 of 2" in inbox_of(app, curator, "damaged").text
    finally:
        damaged.unlink()
        app.sql("UPDATE harvests_harvest SET checked_revision = ''")
        settle(app)


def test_a_decision_leads_to_the_next_and_can_be_changed(app):
    curator = app.visitor("curator")
    page = inbox_of(app, curator, "collection").follow(GONE)
    assert "why you reject it" in page.submit("Reject").text and field(app, GONE, "decision") == ""
    following = page.submit("Reject", note="Closed <b>down</b>")
    assert following.tree.findtext(".//h1") == SHRUNK
    assert "curator: Closed <b>down</b>" in curator.get("/review/?decision=rejected").text
    page_of(app, curator, GONE).submit("Approve")
    assert field(app, GONE, "decision") == "approved"
    page_of(app, curator, GONE).submit("Take the decision back")
    assert GONE in titles(curator.get("/review/"))


def test_a_curator_does_not_overrule_another_unawares(app):
    mine, theirs = (page_of(app, app.visitor("curator", name), GONE) for name in ("anna", "bram"))
    theirs.submit("Reject", note="Closed")
    again = mine.submit("Approve", note="As a record of its end")
    assert "Someone else has just decided" in again.text and "bram" in again.text
    assert field(app, GONE, "decision") == "rejected"
    again.submit("Approve")
    assert (field(app, GONE, "decision"), field(app, GONE, "note")) == ("approved", "As a record of its end")


def test_all_that_pass_are_approved_but_not_one_that_was_taken_back_meanwhile(app):
    curator = app.visitor("curator")
    inbox = curator.get("/review/")
    page_of(app, curator, GOOD[0]).submit("Approve")
    page_of(app, curator, GOOD[0]).submit("Take the decision back")
    assert "Approved 3 results" in inbox.submit("Approve all 4 that pass").text
    assert titles(inbox_of(app, curator, "collection")) == [GONE, SHRUNK, GOOD[0]]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("url=site0.nl/1&collection={}", "How the crawler came to it"),
        ("url=not an address&collection={}", "is not a web address"),
        ("url=http://elders.nl/&collection={}", "Add it as a site"),
        ("url=site0.nl&harvest=999", "Select a valid choice"),
    ],
)
def test_why(app, query, words):
    [(pk,)] = app.sql("SELECT id FROM sites_knowncollection WHERE name = 'collection'")
    assert words in app.visitor("curator").get("/why/?" + query.format(pk)).text
