import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archiver.web.urls import host_of, normalize, origin_of, resolve, resolve_all, resolve_one, target_of

CONFORMANCE = Path(__file__).parents[4] / "shared/data/conformance/url"
needs_data = pytest.mark.skipif(not CONFORMANCE.exists(), reason="the web-platform-tests data is absent")


def cases(name):
    return [case for case in json.loads((CONFORMANCE / name).read_text()) if isinstance(case, dict)]


@needs_data
def test_web_platform_urls():
    for case in cases("urltestdata.json"):
        expected = None
        if case.get("protocol") in ("http:", "https:"):
            expected = re.sub("^(https?://)[^/]*@", r"\1", case["href"].partition("#")[0])
        url = resolve(case["input"], case["base"])
        assert url == expected, case
        if url:
            assert (host_of(url), origin_of(url)) == (case["hostname"], f"{case['protocol']}//{case['host']}")
            assert normalize(url) == url


@needs_data
def test_web_platform_host_names():
    for case in cases("toascii.json"):
        expected = case["output"] and f"https://{case['output']}/x"
        assert normalize(f"https://{case['input']}/x") == expected, case


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" HTTP://Jan:geheim@KB.nl:80/a/../b?#top", "http://kb.nl/b?"),
        ("https://kb.nl/@jan?aan=a@b", "https://kb.nl/@jan?aan=a@b"),
        ("http://café.nl/é?é", "http://xn--caf-dma.nl/%C3%A9?%C3%A9"),
        ("http://kb.nl/a^b?c^d", "http://kb.nl/a%5Eb?c^d"),
        ("http://kb.nl/a\r\nX: \0\ud800z", "http://kb.nl/aX:%20%00%EF%BF%BDz"),
        ("kb.nl", None),
        ("", None),
        ("ftp://kb.nl/", None),
        ("http://[kapot/", None),
    ],
)
def test_normalize(text, expected):
    assert normalize(text) == expected


@pytest.mark.parametrize(
    ("encoding", "reference", "target"),
    [
        ("cp1252", "/é?q=é&r=%41 '#é", "/%C3%A9?q=%E9&r=%41%20%27"),
        ("cp1252", " ?♥\n=é ", "/?%26%239829%3B=%E9"),
        ("cp1252", "/é#?é", "/%C3%A9"),
        ("cp932", "?q=表", "/?q=%95\\"),
        ("iso2022_jp", "?q=０", "/?q=%1B$B%230%1B(B"),
    ],
)
def test_the_query_is_in_the_documents_encoding(encoding, reference, target):
    assert resolve(reference, "http://a.nl/", encoding) == "http://a.nl" + target


@pytest.mark.parametrize(
    ("origin", "host"),
    [
        ("http://a", "a"),
        ("https://a.nl:8443", "a.nl"),
        ("http://a.nl.", "a.nl."),
        ("http://192.0.2.1:81", "192.0.2.1"),
        ("http://[2001:db8::1]", "[2001:db8::1]"),
        ("https://[::1]:8", "[::1]"),
    ],
)
def test_parts(origin, host):
    url = origin + "/x:y/?u=http://b.nl/"
    assert (origin_of(url), host_of(url), target_of(url)) == (origin, host, "/x:y/?u=http://b.nl/")


PIECES = [
    *"/./?#%:@\\a1-_ ^é",
    "//",
    "..",
    "../",
    "../../",
    "%2e",
    "http://",
    "https://",
    "a.nl",
    "A.nl",
    "xn--a.nl",
    "1.2",
    "0x",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.none() | st.lists(st.sampled_from(PIECES), max_size=7).map("".join), max_size=8),
    st.sampled_from(
        [
            "http://a.nl/",
            "https://a.nl:8443/b/c?d/e",
            "http://[::1]/b/",
            "http://a.nl/b//c/d/e",
            "ftp://a.nl/b/",
        ]
    ),
)
def test_resolving_many_references_is_resolving_each(references, base):
    assert resolve_all(references, base) == [None if r is None else resolve(r, base) for r in references]
    for reference in filter(None, references):
        assert resolve_one(reference, base) == resolve(reference, base)
        assert normalize(reference) == resolve(reference, None)
