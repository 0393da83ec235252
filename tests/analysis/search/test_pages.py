"""Versions, links, counts, and what a reader may not see."""

import random
from collections import Counter

import pyarrow.parquet as pq
import pytest

from archiver.analysis.captures.period import Period
from archiver.analysis.search import ranking
from archiver.analysis.search.building import update
from archiver.analysis.search.counts import trend_of
from archiver.analysis.search.hits import search
from archiver.analysis.search.matching import Matches
from archiver.analysis.search.storage import words
from archiver.analysis.search.view import Filters, View
from archiver.collection.access import Access
from archiver.collection.layout import Collection
from support.captures import BINARY
from support.searching import add, page, urls, view_of

pytestmark = pytest.mark.slow


@pytest.fixture
def collection(tmp_path):
    return Collection.create(tmp_path / "web")


def test_versions_are_one_hit_that_shows_one_that_matches(collection):
    add(collection, "2008-04-01", {"http://a.nl/": page("oude sluis", "Oud")})
    add(collection, "2009-04-01", {"http://a.nl/": page("oude sluis", "Oud")})
    add(collection, "2012-04-01", {"https://www.a.nl/": page("nieuwe brug", "Nieuw")})
    view = view_of(collection)
    [hit] = search(view, "sluis").hits
    assert (hit.title, hit.snippet, hit.replay) == ("Oud", "oude sluis", "20090401000000/http://a.nl/")
    assert [(each.time[:4], each.version, each.matches) for each in hit.captures] == [
        *[("2008", 1, True), ("2009", 1, True), ("2012", 2, False)]
    ]
    assert urls(view, "sluis brug") == []
    assert search(view, "sluis", Filters(Period.parse(None, "2008"))).hits[0].time == "2008-04-01T00:00:00Z"
    points = trend_of(Matches(view, "sluis", Filters()), "year")
    assert [point.share for point in points] == [1, 1, None, None, 0]


def test_links_find_pages_also_those_never_archived(collection):
    links = {
        "/doel": "zeldzaam",
        "http://weg.nl/": "het zeldzaam verslag",
        "/x.bin": "zeldzaam",
        "/404": "zeldzaam",
    }
    pages = {"http://a.nl/": page("begin", links=links), "http://a.nl/doel": page("sluis")}
    missing = (b"HTTP/1.1 404 Not Found\r\nContent-Type: text/html\r\n\r\n", b"zeldzaam")
    add(collection, "2008-04-01", pages | {"http://a.nl/x.bin": (BINARY, b"\0"), "http://a.nl/404": missing})
    view = view_of(collection)
    results = search(view, "zeldzaam")
    assert {hit.url: hit.archived for hit in results.hits} == {
        "http://a.nl/doel": True,
        "http://a.nl/x.bin": True,
        "http://weg.nl/": False,
        "http://a.nl/404": False,
    }
    assert (results.total, results.unarchived) == (4, 2)
    [hit] = search(view, "verslag").hits
    assert (hit.snippet, hit.link.source_url, hit.replay) == ("het zeldzaam verslag", "http://a.nl/", None)
    assert (urls(view, "het"), urls(view, "het zeldzaam")) == ([], ["http://weg.nl/"])
    assert urls(view, "zeldzaam sluis") == ["http://a.nl/doel"]
    assert sorted(urls(view, "zeldzaam -sluis -verslag")) == ["http://a.nl/404", "http://a.nl/x.bin"]
    for year, found in (("2008", ["http://weg.nl/"]), ("2009", [])):
        assert urls(view, "verslag", Filters(Period.parse(year, year), archived=False)) == found


def test_a_link_lifts_a_page_but_a_menu_does_not_outrank_the_text(collection):
    menu = {"/menu": "sluis", "/weg": "sluis"}
    pages = {f"http://a.nl/{number}": page(f"bericht {number}", links=menu) for number in range(60)}
    pages |= {
        "http://a.nl/menu": page("iets"),
        "http://b.nl/": page("x", links={"http://a.nl/twee": "sluis"}),
    }
    pages |= {"http://a.nl/een": page("de sluis een"), "http://a.nl/twee": page("de sluis twee")}
    add(collection, "2008-04-01", pages)
    assert [url[12:] for url in urls(view_of(collection), "sluis")] == ["twee", "een", "menu", "weg"]


@pytest.mark.parametrize(
    "entry",
    ["http://k.nl/klacht", *(pytest.param(each, marks=pytest.mark.slow) for each in ("k.nl", "k.nl/kl*"))],
)
def test_a_takedown_hides_a_page_and_links_from_and_to_it_until_it_is_lifted(collection, entry):
    links = {"http://a.nl/": "smaad", "http://weg.nl/": "smaad", "http://a.nl/beide": "gedeeld"}
    pages = {"http://k.nl/klacht": page("smaad", links=links), "http://a.nl/beide": page("x")}
    pages["http://a.nl/"] = page(
        "y", links={"https://www.k.nl/klacht?utm_source=a": "naam", "/beide": "gedeeld"}
    )
    add(collection, "2008-04-01", pages)
    index = view_of(collection).index
    (collection.root / "takedown.txt").write_text(entry)
    view = View(index, Access.of(collection))
    results = search(view, "smaad OR naam")
    assert (results.total, results.hits, any(results.counts.values())) == (0, [], False)
    assert search(view, "gedeeld").hits[0].link.source_url == "http://a.nl/"
    assert trend_of(Matches(view, "smaad", Filters()), "year")[0].all_pages == 2
    (collection.root / "takedown.txt").unlink()
    assert search(View(index, Access.of(collection)), "smaad OR naam").total == 3


def test_a_menu_outlives_the_takedown_of_its_first_page(collection):
    add(collection, "2008-04-01", {f"http://a.nl/{n}": page("x", links={"/weg": "menu"}) for n in range(3)})
    (collection.root / "takedown.txt").write_text("http://a.nl/0\nhttp://a.nl/2\n")
    assert [hit.link.source_url for hit in search(view_of(collection), "menu").hits] == ["http://a.nl/1"]


def test_a_reader_sees_only_some_harvests_and_sites(collection):
    add(collection, "2008-04-01", {"http://a.nl/": page("sluis"), "http://x.a.nl/": page("sluis")}, "open")
    add(collection, "2009-04-01", {"http://ba.nl/": page("sluis", links={"http://a.nl/": "geheim"})}, "open")
    add(collection, "2010-04-01", {"http://a.nl/": page("sluis geheim", links={"/weg": "geheim"})}, "dicht")
    view = view_of(collection, crawls=["open"], sites=["www.a.nl"])
    results = search(view, "sluis")
    assert results.counts["site"] == {"a.nl": 1, "x.a.nl": 1}
    assert {capture.time[:4] for hit in results.hits for capture in hit.captures} == {"2008"}
    assert urls(view, "geheim") == urls(view, "sluis", Filters(Period(crawls=("dicht",)))) == []
    assert urls(view_of(collection, crawls=[]), "sluis") == urls(view_of(collection, sites=[]), "sluis") == []


def test_counts_trends_and_paging_agree_with_counting_by_hand(collection, monkeypatch):
    monkeypatch.setattr(words, "BLOCKS_AT_ONCE", 2)
    monkeypatch.setattr(ranking, "HEAD", 3)
    chance, captures = random.Random(1), []
    for day in ("2008-01-05", "2008-03-05", "2010-01-05"):
        pages = {}
        for number in chance.sample(range(200), 150):
            said = chance.choices(["sluis", "brug", "dam", "veer", "pont", "kade"], k=chance.randint(2, 9))
            pages[url := f"http://s{number % 7}.nl/{number}"] = page(" ".join(said))
            captures.append((url, day, "sluis" in said and "brug" not in said))
        add(collection, day, pages)
    view, query = view_of(collection), "sluis -brug"
    found = {(url, day) for url, day, matches in captures if matches}
    pages = {url for url, _ in found}
    results = search(view, query, limit=1000)
    assert sorted(hit.url for hit in results.hits) == sorted(pages)
    assert results.total == results.counts["type"]["html"] == len(pages)
    assert results.counts["site"] == Counter(url[7:12] for url in pages)
    assert results.counts["year"] == Counter(year for _, year in {(url, day[:4]) for url, day in found})
    points = [point for point in trend_of(Matches(view, query, Filters()), "month") if point.all_pages]
    assert {point.period: point.pages for point in points} == Counter(day[:7] for _, day in found)
    assert {point.all_pages for point in points} == {150}
    paged = [hit for offset in range(0, 200, 4) for hit in search(view, query, None, 4, offset).hits]
    assert paged == results.hits
    narrow = Filters(Period.parse("2010", None), sites=("s3.nl",), types=("text/html",))
    assert set(urls(view, query, narrow)) == {url for url, day in found if day > "2010" and "s3" in url}


@pytest.mark.parametrize("entry", ["http://a.nl/app", "http://a.nl/data.json"])
def test_a_rendered_route_is_a_page_that_goes_with_what_it_was_made_from(collection, monkeypatch, entry):
    add(collection, "2008-04-01", {"http://a.nl/app": page("begin")})
    [file] = update.update_text(collection, 1)
    [row] = (table := pq.read_table(file.path)).to_pylist()
    route = row | {"url": "http://a.nl/app#/sluis", "text": "sluis", "parts": ["http://a.nl/data.json"]}
    pq.write_table(
        table.from_pylist([row, route], table.schema), path := collection.root.parent / "text.parquet"
    )
    monkeypatch.setattr(update, "update_text", lambda *_: [file._replace(path=path)])
    hits = search(view_of(collection), "sluis OR begin").hits
    assert sorted(hit.replay[15:] for hit in hits) == ["http://a.nl/app", "http://a.nl/app#/sluis"]
    (collection.root / "takedown.txt").write_text(entry)
    assert urls(view_of(collection), "sluis") == []


def test_a_footer_finds_a_page_but_makes_no_version_trend_or_exclusion(collection):
    for day, name in (("2008-04-01", "Jansen"), ("2009-04-01", "Smit")):
        footer = f'<footer>Foto: {name}<p><a href="mailto:x@b.nl">x@b.nl</a></footer>'
        add(collection, day, {"http://a.nl/": page("sluis") + footer, "http://b.nl/": page("Jansen")})
    view = view_of(collection)
    first, second = search(view, "jansen").hits
    assert (first.url, second.url, second.snippet) == ("http://b.nl/", "http://a.nl/", "Foto: Jansen x@b.nl")
    assert [(each.version, each.matches) for each in second.captures] == [(1, True), (1, False)]
    assert urls(view, "x@b.nl") == urls(view, "sluis -foto") == ["http://a.nl/"]
    assert [point.pages for point in trend_of(Matches(view, "jansen", Filters()), "year")] == [1, 1]
    (collection.root / "takedown.txt").write_text("http://a.nl/")
    assert urls(view_of(collection), "smit") == []


def test_a_phone_number_is_found_however_it_is_written(collection):
    forms = [
        "0201234567",
        "020-1234567",
        "(020) 123 45 67",
        "+31 20 123 4567",
        "+31 (0)20-1234567",
        "+31201234567",
    ]
    others = ["020-1234568", "030-1234567", "020 of 1234567"]
    add(
        collection,
        "2008-04-01",
        {f"http://a.nl/{n}": page(f"Bel {x}.") for n, x in enumerate(forms + others)},
    )
    view = view_of(collection)
    for form in forms:
        hits = search(view, f"bel ({form} OR niets)").hits
        assert sorted(hit.url for hit in hits) == [f"http://a.nl/{n}" for n in range(len(forms))], form
        assert all(hit.snippet[: hit.marks[-1][1]].endswith("67") for hit in hits)


def test_a_pasted_address_finds_its_page_first(collection):
    pages = {
        "http://a.nl/": page("welkom", "Thuis"),
        "http://a.nl/x?b=1&a=2": page("de sluis", "Sluis"),
        "http://a.nl/weg": page("afgeschermd"),
        "http://b.nl/": page("zie a.nl, ja a.nl", "a.nl", {"http://a.nl/nooit": "elders"}),
    }
    add(collection, "2008-04-01", pages)
    (collection.root / "takedown.txt").write_text("a.nl/weg\n")
    view = view_of(collection)
    for pasted in (
        "https://www.a.nl/x?a=2&b=1&utm_source=mail#top",
        "<a.nl/x?b=1&a=2>",
        "https://web.archive.org/web/20080401000000/http://a.nl/x?b=1&a=2",
    ):
        [hit] = search(view, pasted).hits
        assert (hit.title, hit.snippet, hit.found_by) == ("Sluis", "de sluis", "address")
    assert urls(view, "a.nl") == ["http://a.nl/", "http://b.nl/"]
    assert urls(view, "http://a.nl/weg") == urls(view, "http://a.nl/nooit") == []
    assert urls(view, "http://a.nl/", Filters(Period.parse("2009", None))) == []
