"""Traps end, are accounted for, and can be overruled. tests/policies has many more kinds."""

import itertools
import re
from types import SimpleNamespace

import pytest

from support.sites import image, leaf, prose, text
from support.web import links, response

PATIENCE = 20
LAST_WEEK = 90


def number(visit):
    return int(re.sub(r"\D", "", visit.target) or 0)


def week(visit):
    return "Geen activiteiten" + links("/over", f"/?week={min(number(visit) + 1, LAST_WEEK)}")


def web():
    sessions = itertools.count(10**20)
    return {
        "nest.nl/*": lambda visit: leaf(visit) + links("map/x"),
        "lang.nl/": links("/" + "x" * 3000),
        "sessie.nl/*": lambda _: links(
            f"/a;jsessionid={next(sessions):032X}", f"/b?PHPSESSID={next(sessions):032x}"
        ),
        "agenda.nl/*": week,
        "agenda.nl/over": leaf,
        "alles.nl/*": lambda visit: "Niet gevonden " + links(*prose(visit.key, 5)[3:].split()),
        "krant.nl/*": lambda visit: links(f"/?p={min(number(visit) + 1, 399)}", f"/stuk/{number(visit)}"),
        "krant.nl/stuk/*": leaf,
        "foto.nl/*": lambda visit: (
            links(f"/{min(number(visit) + 1, 59)}") + image(f"/img?id={number(visit)}&w=800")
        ),
        "foto.nl/img*": text(),
        "teller.nl/*": lambda visit: f"Gast {next(sessions)}" + links(f"/?week={number(visit) + 1}"),
        "kaart.nl/*": week,
        "kaart.nl/sitemap.xml": text(f"http://kaart.nl/?week={LAST_WEEK}"),
    }


@pytest.fixture(scope="module", params=["seeds_deep", pytest.param("nl_broad", marks=pytest.mark.slow)])
def crawl(request, new_module_job):
    routes = web()
    hosts = sorted({key.partition("/")[0] for key in routes})
    routes |= {f"{host}/robots.txt": text() for host in hosts}
    routes["kaart.nl/robots.txt"] = text("Sitemap: http://kaart.nl/sitemap.xml")
    job = new_module_job(
        routes,
        [f"http://{host}/" for host in hosts],
        spider=request.param,
        crawl="c",
        ARCHIVER_TRAP_PATIENCE=PATIENCE,
    )
    run = job.run()
    run.assert_sound()
    return SimpleNamespace(job=job, run=run, summary=run.summary)


@pytest.mark.parametrize(
    ("host", "most", "reason"),
    [
        ("nest.nl", 10, "repeating-path"),
        ("lang.nl", 3, "long-url"),
        ("sessie.nl", 12, "session-id"),
        ("agenda.nl", 2 * PATIENCE, "nothing-new:/?week=*"),
        ("teller.nl", 2 * PATIENCE, "nothing-new:/?week=*"),
        ("alles.nl", 3 * PATIENCE, "nothing-new:*"),
    ],
)
def test_a_trap_ends_and_every_cut_is_accounted_for(crawl, host, most, reason):
    assert 1 < len(crawl.run.visits_to(host)) <= most
    cuts = [line for line in crawl.run.log if line.status == -4000 and f"//{host}/" in line.url]
    assert all(f"trap:{reason}" in line.annotations for line in cuts)
    assert {"domain": host, "trap": reason, "urls": len(cuts)} in crawl.summary["traps"]
    outcome = {row["domain"]: row["stop_reason"] for row in crawl.summary["domains"]}[host]
    assert outcome == ("complete" if reason == "session-id" else "trap")


def test_real_pages_are_kept(crawl):
    assert len(crawl.run.captured("krant.nl/stuk/")) == 400
    assert len(crawl.run.captured("foto.nl/img")) == 60
    assert "agenda.nl/over" in crawl.run.captures
    assert f"kaart.nl/?week={LAST_WEEK}" in crawl.run.captures


def test_a_page_that_is_fetched_twice_is_stored_and_counted_once(crawl):
    asked = [visit.key for visit in crawl.run.visits_to("teller.nl")]
    assert len(asked) > len(set(asked))
    assert sorted(line.url for line in crawl.run.log if line.status > 0 and "teller" in line.url) == sorted(
        f"http://{key}" for key in set(asked)
    )
    assert not any(row["pending"] for row in crawl.summary["domains"])


@pytest.mark.parametrize("crawl", ["seeds_deep"], indirect=True)
def test_a_curator_overrules_a_cut(crawl):
    assert "ARCHIVER_NOT_TRAPS" in crawl.run.output
    again = crawl.job.run(ARCHIVER_NOT_TRAPS="agenda.nl")
    again.assert_sound()
    assert len(again.captured("agenda.nl/?week")) == LAST_WEEK
    assert {visit.host for visit in again.visits} == {"agenda.nl"}
    assert "agenda.nl" not in {trap["domain"] for trap in again.summary["traps"]}


def test_a_gallery_whose_pictures_only_scripts_name_is_kept(new_job):
    def photo(visit):
        n = int(visit.target.rpartition("/")[2])
        return f'<script>show("/img/{n}.jpg")</script><a href="/foto/{min(n + 1, 20)}">Volgende</a>'

    web = {
        "a.nl/": links("/foto/1"),
        "a.nl/foto/*": photo,
        "a.nl/img/*": lambda visit: response(visit.target, mime="image/jpeg"),
    }
    run = new_job(web, ["http://a.nl/"], ARCHIVER_GUESS_URLS=True, ARCHIVER_TRAP_PATIENCE=5).run()
    assert "a.nl/img/20.jpg" in run.captures
