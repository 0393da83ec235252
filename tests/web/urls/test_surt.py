import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from surt import surt as pywb_surt

from archiver.web.urls import normalize
from archiver.web.urls.surt import surt

DATA = Path(__file__).parents[4] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the reference data is absent")

HOSTS = [
    "a.nl",
    "www.a.nl",
    "www2.www.b.co.uk",
    "www.nl",
    "a..nl.",
    "bücher.de",
    "192.0.2.1",
    "[2001:db8::1]",
]
ID24, ID32 = "abcdefghijklmnopqrstuvwx", "0123456789abcdef0123456789ABCDEF"
PIECES = [
    *"///??&&=.;:@+|^`{~'% aBé",
    *["..", "%2f", "%2E", "%25", "%20", "%23", "%3f", "%26", "%3D", "%ff", "%00", "%0a", "41", "http://"],
    *[f"jsessionid={ID32}", f"PHPSESSID={ID32}", f"sid={ID32}", f"ASPSESSIONIDabcdefgh={ID24}"],
    *["cfid=1", "&cftoken=2", f"/({ID24})/", f"/(S({ID24})F({ID24}))/", "x.Aspx", ".aspx"],
]


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://www.Example.nl/A/?b=1&a=2", "nl,example)/a?a=2&b=1"),
        ("http://example.nl:8080/?", "nl,example:8080)/"),
        ("http://example.nl/a%20b/%2541//c#d", "nl,example)/a%20b/a/c"),
        (f"http://example.nl/?x=1&sid={ID32}&a", "nl,example)/?a&x=1"),
        ("dns:example.nl", "dns:example.nl"),
    ],
)
def test_keys(url, key):
    assert surt(url) == key


@settings(max_examples=600, deadline=None)
@given(
    st.sampled_from(["http", "https"]),
    st.sampled_from(HOSTS),
    st.sampled_from(["", ":80", ":443", ":8080"]),
    st.lists(st.sampled_from(PIECES), max_size=10),
)
def test_generated_urls_have_pywbs_keys(scheme, host, port, pieces):
    written = f"{scheme}://{host}{port}/{''.join(pieces)}"
    for url in (written, normalize(written)):
        assert surt(url) == pywb_surt(url)


@needs_data
def test_conformance_urls_have_pywbs_keys():
    urls = set()
    for path in (DATA / "conformance" / "surt").glob("*.json"):
        cases = json.loads(path.read_bytes())
        if isinstance(cases, list):
            urls.update(case["url"] for case in cases if case["url"])
        else:
            urls.update(url for group in cases.values() for url in group)
    urls = {url for text in urls if (url := normalize(text))}
    assert len(urls) > 40
    assert {url: surt(url) for url in urls} == {url: pywb_surt(url) for url in urls}


@needs_data
def test_real_seeds_have_pywbs_keys():
    text = "\n".join(path.read_text("latin-1") for path in (DATA / "seeds").glob("*/*.[ct][sx][vt]"))
    urls = {url for found in re.findall(r"https?://[^\s,;\"]+", text) if (url := normalize(found))}
    assert len(urls) > 1000
    assert [url for url in urls if surt(url) != pywb_surt(url)] == []
