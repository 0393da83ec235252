import pytest

from archiver.errors import ArchiverError
from archiver.frontier.entry import EMBED, PAGE, Entry
from archiver.policies.national import NationalScope, parse_suffixes
from archiver.seeds import Exclusions, Seed
from archiver.web.urls import host_of

SEEDS = (
    "http://www.thuis.com/",
    "http://groot.com/nl/index.html",
    "http://blog.dienst.com/",
    "http://a.nl/x/",
)


@pytest.fixture
def scope():
    scope = NationalScope(parse_suffixes("nl,co.uk"), Exclusions(["a.nl/geheim"]))
    for url in SEEDS:
        scope.add(Seed(url))
    return scope


@pytest.mark.parametrize(
    ("text", "suffixes"),
    [
        ("nl", (".nl",)),
        ("NL, .frl;*.amsterdam nl.", (".amsterdam", ".frl", ".nl")),
        ("co.uk", (".co.uk",)),
        ("рф", (".xn--p1ai",)),
    ],
)
def test_suffixes_are_read_as_people_write_them(text, suffixes):
    assert parse_suffixes(text) == suffixes


@pytest.mark.parametrize("text", [" ", ".", "*", "http://nl", "nl/"])
def test_what_is_no_suffix_is_refused(text):
    with pytest.raises(ArchiverError, match="tlds"):
        parse_suffixes(text)


@pytest.mark.parametrize(
    ("url", "is_in"),
    [
        ("http://a.nl/y", True),
        ("https://x.y.b.nl:8443/", True),
        ("http://b.nl./", True),
        ("http://b.co.uk/", True),
        ("http://sub.thuis.com/x", True),
        ("http://groot.com/nl/x", True),
        ("http://blog.dienst.com/x", True),
        ("http://a.nl/geheim/x", False),
        ("http://b.org.uk/", False),
        ("http://b.nl.com/", False),
        ("http://b.xnl/", False),
        ("http://b.com/b.nl", False),
        ("http://groot.com/en/", False),
        ("http://ander.dienst.com/", False),
    ],
)
def test_pages_are_in_by_suffix_or_by_seed(scope, url, is_in):
    assert scope.decide(Entry(url, host_of(url), PAGE, "L", "http://a.nl/"))[0] == is_in


@pytest.mark.parametrize(("role", "hop", "rule"), [(EMBED, "E", "embed"), (PAGE, "R", "redirect")])
def test_embeds_and_redirects_come_from_anywhere(scope, role, hop, rule):
    assert scope.decide(Entry("http://b.com/x", "b.com", role, hop, "http://a.nl/")) == (True, rule)


def test_seeds_under_the_suffixes_cost_no_memory(scope):
    assert set(scope.index.seeds) == set(SEEDS[:3])
