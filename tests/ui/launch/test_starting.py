"""Harvests that a curator starts, on the app's own scrapyd."""

import json
import threading

import pytest

from archiver.collection.layout import Collection
from archiver.crawls.folder import runs_of
from support.app import until
from support.crawl import CONTACT, Job
from support.launch import ended, harvest, harvest_id, harvesting, start
from support.sites import prose, tree
from support.web import Site, links

pytestmark = pytest.mark.slow


class Gate:
    """A page that answers once it is opened."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def __call__(self, visit):
        self.reached.set()
        self.opened.wait(120)
        return prose(visit.key)


@pytest.fixture(scope="module")
def web():
    with Site({}) as site:
        yield site


@pytest.fixture(scope="module")
def app(tmp_path_factory, web):
    with harvesting(tmp_path_factory.mktemp("launch") / "folder", web) as app:
        yield app


@pytest.fixture(scope="module")
def curator(app):
    return app.visitor("curator")


def field(app, pk, name):
    return app.sql(f"SELECT {name} FROM harvests_harvest WHERE id = ?", pk)[0][0]


def asked(web, host):
    return [key for key in web.asked if key.startswith(host)]


def press(curator, pk, action):
    """Whatever the harvest's page calls the button."""
    token = curator.get("/harvests/new/topic/").tree.xpath("//*[@name='csrfmiddlewaretoken']/@value")[0]
    url = f"{curator.origin}/harvests/{pk}/{action}/"
    return curator.session.post(url, {"csrfmiddlewaretoken": token}, headers={"Origin": curator.origin}).text


def test_a_harvest_spares_refusers_and_a_second_one_waits(app, web, curator, register):
    gate = Gate()
    web.routes |= {"a.nl/": links("/slow"), "a.nl/slow": gate, "quick.nl/": prose("q"), "no.nl/": prose("n")}
    slow, quick = register(app, "http://a.nl/", scope="domain"), register(app, "http://quick.nl/")
    refused = register(app, "http://no.nl/", permission="refused")
    form = curator.get("/harvests/new/sites/", params={"site": [slow, quick, refused]})
    assert "Harvest 2 sites" in form.text and "1 site is left out" in form.text
    first = harvest_id(form.submit("Start the harvest"))
    assert harvest_id(form.submit("Start the harvest")) == first  # a double click

    assert gate.reached.wait(120)
    second = start(curator, [slow])
    assert "is done with http://a.nl/" in until(lambda: field(app, second, "problem"))
    assert "is done with http://a.nl/" in curator.get("/schedule/").text
    assert ended(app, start(curator, [quick])) == "finished"  # the first harvest is done with this one
    assert asked(web, "a.nl/").count("a.nl/") == 1
    subdomain = start(curator, [register(app, "http://blog.a.nl/")])
    assert "is done with http://blog.a.nl/" in until(lambda: field(app, subdomain, "problem"))
    press(curator, subdomain, "cancel")

    press(curator, second, "cancel")
    assert ended(app, second) == "stopped"
    gate.opened.set()
    assert ended(app, first) == "finished"
    assert asked(web, "a.nl/").count("a.nl/") == 1 and not asked(web, "no.nl")
    assert all(CONTACT in visit.header("user-agent") for visit in web.visits)

    press(curator, second, "continue")
    assert ended(app, second) == "finished" and not field(app, second, "problem")
    state = app.folder / "var/scrapyd/launches.state.json"
    until(lambda: not json.loads(state.read_text())["jobs"])


def test_a_trial_is_short_obeys_the_opt_outs_and_leaves_nothing(app, web, curator, register):
    web.routes |= tree("big.nl", 200) | {"big.nl/": links("/private", "/1", "/2")}
    site = register(app, "http://big.nl/")
    (app.folder / "web/opt-outs.txt").write_text("http://big.nl/private\n")
    before = sorted((app.folder / "web/archive").iterdir())
    trial = harvest(app, curator, [site], trial=True)

    assert 10 < len(asked(web, "big.nl")) < 70 and "big.nl/private" not in web.asked
    assert sorted((app.folder / "web/archive").iterdir()) == before
    assert list(app.folder.glob("var/trials/*/archive/*.warc.gz"))
    curator.get(f"/harvests/{trial}/discard/").submit("Throw away")
    until(lambda: not list(app.folder.glob("var/trials/*")))
    assert not app.sql("SELECT 1 FROM harvests_harvest WHERE id = ?", trial)


def test_a_harvest_that_cannot_start_says_why_and_can_be_tried_again(app, web, curator, register):
    web.routes["c.nl/"] = prose("c")
    site, opt_outs = register(app, "http://c.nl/"), app.folder / "web/opt-outs.txt"
    opt_outs.write_text("re:(\n")
    pk = start(curator, [site])
    assert ended(app, pk) == "failed" and "opt-outs.txt, line 1" in field(app, pk, "problem")
    opt_outs.unlink()
    press(curator, pk, "continue")
    assert ended(app, pk) == "finished" and "c.nl/" in web.asked


def test_a_terminals_crawl_is_resumed_and_patched_under_its_own_terms(app, web, curator, register, tmp_path):
    web.routes |= {"d.nl/": links("/1", "/2", "/3", "/out"), **{f"d.nl/{n}": prose(str(n)) for n in "123"}}
    register(app, "http://d.nl/")
    job = Job(tmp_path, web, ["http://d.nl/"], collection=app.folder / "web", crawl="by-hand", DEPTH_LIMIT=4)
    exclusions = job.write("exclusions.txt", ["http://d.nl/out"])
    job.run(CLOSESPIDER_PAGECOUNT=1, USER_AGENT="Ours", exclusions=exclusions, DOWNLOAD_DELAY=0.2)
    query = "SELECT id FROM harvests_harvest WHERE crawl = 'by-hand' AND state = 'stopped'"
    pk = until(lambda: app.sql(query))[0][0]

    press(curator, pk, "continue")
    assert ended(app, pk) == "finished", field(app, pk, "problem")
    first, second = ({**run, "started": 0, "render": 0} for run in runs_of(app.folder / "web/crawls/by-hand"))
    assert second == first
    assert "d.nl/3" in web.asked and "d.nl/out" not in web.asked

    app.sql("UPDATE sites_site SET permission = 'refused' WHERE url = 'http://d.nl/'")
    assert "has refused" in press(curator, pk, "patch")
    app.sql("UPDATE sites_site SET permission = '' WHERE url = 'http://d.nl/'")
    press(curator, pk, "patch")
    assert ended(app, pk) == "finished" and not field(app, pk, "problem")
    assert list(app.folder.glob("web/crawls/patch-*/summary.json"))


def test_national_and_topic_crawls_start_from_a_curators_list(app, web, curator, register):
    refused = ["shy.frl/", "coy.frl/", "shop.wide.frl/", "whole.frl/other", "found.frl/mine/other"]
    web.routes |= {
        "start.frl/": links(*(f"http://{page}" for page in ("found.frl/", "abroad.com/", *refused))),
        "found.frl/": prose("f"),
        "news.org/": "<title>Elfstedentocht</title><p>elfstedentocht <a href='/x'>elfstedentocht</a>",
        "news.org/x": "<p>elfstedentocht",
    }
    register(app, "http://shy.frl/", permission="refused")
    register(app, "http://www.wide.frl/", permission="refused", scope="domain")
    register(app, "http://whole.frl/home/", permission="refused", scope="host")
    register(app, "http://found.frl/mine/index.html", permission="refused")
    elsewhere = register(app, "http://coy.frl/", permission="refused")
    Collection.create(app.folder / "other")
    other = until(lambda: app.sql("SELECT id FROM sites_knowncollection WHERE path = 'other'"))[0][0]
    own = app.sql("SELECT collection_id FROM sites_site WHERE id = ?", elsewhere)[0][0]
    app.sql("UPDATE sites_site SET collection_id = ? WHERE id = ?", other, elsewhere)
    upload = {"upload": ("list.csv", b"domein;houder\nhttp://start.frl/;Jan\n")}
    form = curator.get("/harvests/new/national/")
    national = harvest_id(form.submit("Start", files=upload, tlds=".frl", collection=own))
    form = curator.get("/harvests/new/topic/")
    topic = harvest_id(
        form.submit(
            "Start", addresses="http://news.org/", keywords="Elfstedentocht\nschaatsen", collection=own
        )
    )

    assert (ended(app, national), ended(app, topic)) == ("finished", "finished")
    assert (field(app, national, "kind"), field(app, topic, "kind")) == ("national", "focused")
    assert {"found.frl/", "news.org/x"} <= set(web.asked)
    assert not {"abroad.com/", *refused} & set(web.asked)


def test_sites_are_harvested_once_for_all_that_fell_due(app, web, curator, register):
    web.routes |= {f"{name}.nl/": prose(name) for name in ("day", "year")}
    register(app, "http://day.nl/", frequency="daily")
    register(app, "http://year.nl/", frequency="yearly")
    until(lambda: len(app.sql("SELECT 1 FROM launch_round")) == 2)
    assert "1 site" in curator.get("/schedule/").text and "day.nl/" not in web.asked

    app.sql("UPDATE launch_round SET since = since - 5 * 86400 WHERE frequency = 'daily'")
    pk = until(lambda: app.sql("SELECT harvest_id FROM launch_round WHERE harvest_id"))[0][0]
    assert ended(app, pk) == "finished"
    assert web.asked.count("day.nl/") == 1 and "year.nl/" not in web.asked
    assert "Due" not in curator.get("/schedule/").text
