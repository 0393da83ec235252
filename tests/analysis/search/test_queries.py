"""What a query finds, in which order, and with which snippet."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archiver.analysis.search.hits import search
from archiver.collection.layout import Collection
from support.searching import add, page, urls, view_of

DUTCH = "Het is niet te zeggen wat er van het dorp zou zijn geworden als zij er niet waren geweest. "
ENGLISH = "It is hard to say what would have become of the village if they had not been there that day. "
PAGES = {
    "vloed": page(DUTCH + "De dijken, molens, huizen en boten van de kinderen bij de oude kerk.", "Vloed"),
    "cafe": page(DUTCH + "Een café in Belgie\u0308 met ĳs, een molen, water\xadsnood en de kerk op de terp."),
    "cities": page(ENGLISH + "Libraries in cities are running e-mail at os.path.join, NOT here.", "Cities"),
    "listen": page(ENGLISH + "They listen."),
    "long": page("De terp en de kerk. " + DUTCH * 30 + "Hier staat de kerk terp dan. " + DUTCH * 9, "Lang"),
}


@pytest.fixture(scope="module")
def view(tmp_path_factory):
    collection = Collection.create(tmp_path_factory.mktemp("queries"))
    add(collection, "2020-01-01", {f"http://a.nl/{name}": body for name, body in PAGES.items()})
    return view_of(collection)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("kerk terp", "cafe long"),
        ("kerk AND terp", "cafe long"),
        ("kerk NOT terp", "vloed"),
        ("kerk AND NOT terp", "vloed"),
        ("kerk -terp", "vloed"),
        ("kerk - terp", "cafe long"),
        ('kerk -"oude kerk"', "cafe long"),
        ("NOT kerk", "cities listen"),
        ("dijk OR library", "cities vloed"),
        ("terp dijk OR cafe", "cafe"),
        ("(terp cafe) OR city", "cafe cities"),
        ("kerk -(cafe OR dijk)", "long"),
        ('"oude kerk"', "vloed"),
        ("„oude kerk”", "vloed"),
        ("'kerk oude'", ""),
        ('"kerk oude"', ""),
        ('"dijk"', ""),
        ("huis boot kind", "vloed"),
        ("café's", "cafe"),
        ("molen", "cafe vloed"),
        ("molens", "cafe vloed"),
        ("library city run", "cities"),
        ("list", ""),  # "listen" is its plural only in Dutch
        ("CAFE belgië ijs watersnood", "cafe"),
        ("waters*", "cafe"),
        ("oude-ke*", "vloed"),
        ("e-mail os.path.join()", "cities"),
        ('kerk: "terp', "cafe long"),
        ("((kerk) terp", "cafe long"),
        ("kerk) terp", "cafe long"),
        ("NOT", "cities listen"),
        ("", ""),
        ("*?", ""),
    ],
)
def test_a_query_finds_its_pages(view, query, found):
    assert sorted(urls(view, query)) == [f"http://a.nl/{name}" for name in found.split()]


@settings(deadline=None, max_examples=150)
@given(
    st.lists(st.sampled_from([*"\"'()-*: \\\udc80", " OR ", " NOT ", " AND ", "kerk"]) | st.text(max_size=4))
)
def test_nothing_is_a_syntax_error(view, pieces):
    results = search(view, "".join(pieces))
    assert len(results.hits) == results.total


def test_deep_brackets_are_no_error(view):
    assert urls(view, "(" * 5000 + "dijk") == ["http://a.nl/vloed"]


def test_the_typed_form_comes_first(view):
    assert (urls(view, "molen")[0], urls(view, "molens")[0]) == ("http://a.nl/cafe", "http://a.nl/vloed")


@pytest.mark.parametrize(
    ("query", "marked"),
    [("belgie cafe ijs", ["café", "België", "ĳs"]), ("huis", ["huizen"]), ('"kerk terp"', ["kerk terp"])],
)
def test_a_snippet_marks_the_matches(view, query, marked):
    [hit] = search(view, query).hits
    assert [hit.snippet[start:end] for start, end in hit.marks] == marked
    assert len(hit.snippet) <= 240
