"""The search page, for curators and readers."""

import pytest

from archiver.collection.layout import Collection
from support.app import until
from support.rows import approve, harvest_row
from support.searching import add, page

pytestmark = pytest.mark.slow


def find(visitor, query, **filters):
    return visitor.get("/search/", params={"q": query, **filters})


def titles(found):
    return [title.text_content() for title in found.tree.xpath("//ol[@class='hits']//h3")]


def test_hits_have_marked_snippets_and_filters_that_narrow(app):
    found = app.curator.get("/search/").submit("Search", q="sluis")
    assert "6 pages found" in found.text
    assert set(found.tree.xpath("//mark/text()")) == {"sluis"}
    assert "2 versions" in found.text
    assert "a.nl 4" in found.text
    [year] = found.tree.xpath("//aside//a[normalize-space() = '2012 2']/@href")
    narrow = app.curator.get(f"/search/{year}")
    assert sorted(titles(narrow)) == ["Elders", "Nieuw"]
    assert titles(narrow.follow("c.nl")) == titles(find(app.curator, "sluis site:c.nl")) == ["Elders"]
    assert "6 pages found" in narrow.follow("Remove the filter").text
    assert "2 pages found" in find(app.curator, "sluis", collection=app.ids["region"]).text


def test_a_pages_text_stays_text_and_leads_into_replay(app):
    found = find(app.curator, "oude")
    assert "<script>alert(1)</script>" in found.text
    assert not found.tree.xpath("//main//script")
    opened = found.follow("Oud")
    assert (opened.status, "time=20080401000000" in opened.url) == (200, True)


def test_paging_through_two_collections_gives_each_hit_once(app):
    found, seen = find(app.curator, "molen"), []
    for _ in range(2):
        seen += titles(found)
        found = found.follow("Next")
    seen += titles(found)
    assert len(seen) == len(set(seen)) == 45


def test_a_pasted_address_finds_its_page(app):
    assert titles(find(app.curator, "https://www.a.nl/nieuws")) == ["Nieuws"]
    assert "Add as a site" in find(app.curator, "https://a.nl/nergens").text


def test_a_page_that_was_never_archived_can_become_a_site(app):
    form = find(app.curator, "verslag").follow("Add as a site")
    assert "http://weg.nl/" in form.tree.xpath("string(//textarea)")


@pytest.mark.parametrize("odd", [{"year": "x"}, {"type": "x"}, {"site": "a.nl/x"}, {"language": "<b>"}])
def test_a_wrong_filter_is_named_and_the_words_are_kept(app, odd):
    found = find(app.curator, "sluis", **odd)
    assert found.tree.xpath("//*[@id='error']")
    assert found.tree.xpath("//input[@name='q']/@value") == ["sluis"]


@pytest.mark.parametrize("query", ['"', "(((", "\0.\0", "http://[", "a.nl:99999999", "-", "*", "site:a.nl"])
def test_any_query_has_an_answer(app, query):
    assert find(app.curator, query, page="x").status == 200


def test_a_reader_gets_nothing_from_what_is_not_approved(app):
    reader = app.visitor("reader")
    assert "nothing to search yet" in find(reader, "sluis").text
    approve(app, harvest_row(app, app.ids["town"], "first"))
    found = find(reader, "sluis")
    assert sorted(titles(found)) == ["Brief", "Brief", "Oud"]
    for leak in ("2012", "2010", "versions", "c.nl", "d.nl", "region", "geheime", "Take down"):
        assert leak not in found.text
    assert titles(find(app.curator, "verklapt")) == ["Nieuws"]
    for query in ("geheime", "verklapt", "http://c.nl/", "verslag"):
        assert titles(find(reader, query, unarchived="")) == titles(find(reader, query, unarchived=1)) == []


def test_a_new_harvest_is_announced_and_then_found(app):
    region = Collection.open(app.folder / "region")
    add(region, "2020-01-01", {"http://e.nl/": page("windpark", "Wind")})
    assert "being made searchable" in find(app.curator, "windpark").text
    until(lambda: titles(find(app.curator, "windpark")) == ["Wind"])
    assert "being made searchable" not in find(app.curator, "windpark").text
