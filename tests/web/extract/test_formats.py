import gzip
from operator import attrgetter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archiver.web.extract import extract_links
from archiver.web.http.head import Head
from archiver.web.urls import normalize

URLSET = (
    '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>http://a.nl/p</loc></url></urlset>'
)

links_and_notes = attrgetter("links", "notes")


def found(body, content_type, *, url="http://a.nl/", status=200, fields=None, sitemap=False):
    head = Head(status, {"content-type": [content_type], **(fields or {})})
    links = extract_links(
        url, head, body if isinstance(body, bytes) else body.encode(), sitemap=sitemap
    ).links
    return ", ".join(f"{link.kind} {link.url.removeprefix('http://a.nl/')}" for link in links)


@pytest.mark.parametrize(
    ("status", "name", "value", "expected"),
    [
        (301, "location", "../x#y", "redirect x"),
        (302, "location", "/caf\xc3\xa9?\xe9", "redirect caf%C3%A9?%E9"),
        (302, "location", "//caf\xc3\xa9.nl", "redirect http://xn--caf-dma.nl/"),
        (200, "location", "/x", ""),
        (304, "location", "/x", ""),
        (200, "refresh", "3;url=/x", "refresh x"),
        (
            200,
            "link",
            '</a,b>; title="x, <y>; rel=icon"; REL="Next", </s>;rel=preload;as=style',
            "link a,b, stylesheet s",
        ),
        (200, "link", "<//b.nl>; rel=preconnect", ""),
    ],
)
def test_headers(status, name, value, expected):
    assert found("", "image/png", status=status, fields={name: [value]}) == expected


def test_a_redirect_that_leaves_the_web_is_noted():
    assert links_and_notes(extract_links("http://a.nl/", Head(302, {"location": ["file:///x"]}), b"")) == (
        [],
        ("bad-location",),
    )


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("noindex, nofollow", True),
        ("Archiver: none", True),
        ("otherbot: noindex, nofollow", False),
        ("max-image-preview: none", False),
        ("max-snippet: 20, nofollow", True),
    ],
)
def test_x_robots_tag(value, expected):
    (link,) = extract_links("http://a.nl/", Head(200, {"x-robots-tag": [value]}), b"<a href=x>").links
    assert link.nofollow is expected


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        (
            "@import/**/'a';@IMPORT URL( b ) print;@import url('c');",
            "stylesheet a, stylesheet b, stylesheet c",
        ),
        ('a{b:url( "x)y" ),Url(z?q#f)}', "resource x)y, resource z?q"),
        (r"a{b:url(a\ b\)\63 d);c:url('e\'f\0');}", "resource a%20b)cd, resource e'f%EF%BF%BD"),
        (
            "/* url(no) */a{content:'url(no)';b:my-url(no);c:url(#no);d:url();e:url(n o);f:url(x)}",
            "resource x",
        ),
        (r".a\'b{c:url(x)}", "resource x"),
        ("a{b:url(data:image/svg+xml,%3Csvg/*);c:url(x)}", "resource x"),
        ("@namespace svg url(http://no.nl/);@namespace 'http://no.nl/;';a{b:url(x)}", "resource x"),
        (
            'a{b:-webkit-image-set("1" 1x type("image/avif"),url("2") 2x,"3" 3x);content:"no"}',
            "resource 1, resource 2, resource 3",
        ),
        ('@charset "iso-8859-15";a{b:url(\xa4)}'.encode("latin-1"), "resource %E2%82%AC"),
    ],
)
def test_css(css, expected):
    assert found(css, "text/css") == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import './a';import b from'/b';import c,{d as e,/*}*/f}\nfrom \"./c\"", "a b c"),
        ("import*as a from'./a';export*from'./b';export{c}from'./c';export * as d from './d'", "a b c d"),
        ("import from from './a'; import b, * as c from './b' with {type: 'json'}", "a b"),
        ("import( /* x */ './a' );import(`./b`, {});import('./no' + x);import(`./${no}`)", "a b"),
        ("import 'react';x.import('./no');reimport('./no');export default './no';import.meta.url", ""),
        ("// import './no'\n/* import './no' */ \"import './no'\"; `import './no'`", ""),
        ("`${ {a: `${import('./a')}`} } import './no'`;import './b'", "a b"),
        ("x = /['`/]/; y = a / b; import './a'; return /\"/.test(z) / 2; import './b'", "a b"),
        (r"import '.\/\u0061'; [...import('./b')]", "a b"),
    ],
)
def test_scripts(code, expected):
    assert found(code, "application/javascript").replace("script ", "").replace(",", "") == expected


def test_rss():
    feed = """<?xml-stylesheet href="/x.xsl"?><rss><channel><link>http://a.nl/home</link>
        <atom:link rel="self" href="/no"/><atom:link rel="next" href="/2"/><image><url>/logo</url></image>
        <item><link><![CDATA[/1?a&b]]></link><guid isPermaLink="false">http://no.nl/</guid>
        <description><![CDATA[<link>/no</link>]]></description><enclosure url="/e?a&amp;b"/></item>
        <item><guid>http://a.nl/g</guid></item>"""
    assert found(feed, "application/rss+xml") == (
        "stylesheet x.xsl, link home, feed 2, image logo, feed-item 1?a&b, media e?a&b, feed-item g"
    )


def test_atom():
    feed = """<feed xml:base="/f/"><link rel="hub" href="/no"/><entry xml:base="e/"><link href="1"/>
        <link rel="enclosure" href="m"/><link rel="edit" href="no"/></entry><entry><link href="2"/></entry>"""
    assert found(feed, "application/atom+xml") == "feed-item f/e/1, media f/e/m, feed-item f/2"


def test_svg():
    image = """<svg xmlns:x="http://www.w3.org/1999/xlink"><style><![CDATA[@import "s";]]></style>
        <image x:href="i"/><use href="#no"/><path fill="url(p#q)"/><a href="a"><text>A</text></a></svg>"""
    assert found(image, "image/svg+xml") == "stylesheet s, image i, resource p, a a"


@pytest.mark.parametrize(
    ("body", "content_type", "announced"),
    [
        (URLSET, "text/xml", False),
        (URLSET, "text/html", False),
        (URLSET, "text/plain", False),
        (f"\ufeff \n<?xml version='1.0'?><!-- <html> -->{URLSET}", "application/xml", False),
        (f"<!-- cached -->{URLSET}", "text/html", True),
        (URLSET.encode("utf-16"), "", False),
        (gzip.compress(URLSET.encode()), "application/gzip", False),
        (gzip.compress(URLSET.encode())[:-6], "application/x-whatever", True),
        (URLSET.replace("</url></urlset>", "<url><lo"), "text/xml", True),
        (
            "<s:urlset><s:url><s:loc>\n <![CDATA[http://a.nl/p]]></s:loc><!-- <loc>/no</loc> -->",
            "text/xml",
            True,
        ),
        ("\ufeff\r\n http://a.nl/p \r\nnot a URL\n", "text/plain", True),
        (gzip.compress(b"http://a.nl/p"), "application/gzip", True),
    ],
)
def test_sitemaps(body, content_type, announced):
    assert found(body, content_type, sitemap=announced) == "sitemap-entry p"


def test_a_sitemap_index_with_bare_ampersands():
    index = "<sitemapindex><sitemap><loc>http://a.nl/s?a&amp;b&copy=1&#38;d</loc></sitemap></sitemapindex>"
    assert found(index, "text/xml") == "sitemap s?a&b&copy=1&d"


def test_entities_are_not_expanded():
    sitemap = '<!DOCTYPE urlset [<!ENTITY e "geheim">]><urlset><url><loc>http://a.nl/&e;</loc></url></urlset>'
    assert found(sitemap, "text/xml") == "sitemap-entry &e;"


@pytest.mark.parametrize(
    ("url", "content_type", "body", "expected"),
    [
        ("x", "", "\n<HTML><a href=a>", "a a"),
        ("x", "application/octet-stream", "<!doctype html><a href=a>", "a a"),
        ("x", "text/html, text/html", "<a href=a>", "a a"),
        ("x", "text/plain", "<html><a href=a>", ""),
        ("x", "text/plain", "http://a.nl/p", "sitemap-entry p"),
        ("x", "text/plain", "http://a.nl/p is our site", ""),
        ("x", "image/png", "<html><a href=a>", ""),
        ("x", "text/xml", "<other><loc>http://a.nl/p</loc></other>", ""),
        ("x.css?v=1", "", "a{b:url(i)}", "resource i"),
        ("x.js", "text/plain", "import './m'", "script m"),
    ],
)
def test_the_format_is_chosen_as_a_browser_would(url, content_type, body, expected):
    assert found(body, content_type, url=f"http://a.nl/{url}") == expected


PIECES = """< > </ <a <base <svg> <style> </style> <script> <template> <iframe <meta <link <img
    <urlset> <feed> <loc> <!-- --> <![CDATA[ href= src= srcset= srcdoc= charset= xml:base= url( ) @import
    import from ' " ` ${ } \\ \\ud800 / // http: [ & &#xD800; # ? % é \0 utf-16
    iso-2022-jp x-user-defined replacement""".split()  # noqa: SIM905
TYPES = ["text/html", "text/css", "text/javascript", "text/xml", "image/svg+xml", "application/xhtml+xml", ""]
soup = st.lists(st.sampled_from([*PIECES, " ", " ", "\n"]), max_size=40).map("".join)


@settings(max_examples=300, deadline=None, database=None)
@given(soup.map(str.encode) | st.binary(), st.sampled_from(TYPES), soup, st.booleans())
def test_any_input_gives_normalised_links(body, content_type, field, announced):
    fields = {name: [field] for name in ("location", "link", "refresh", "x-robots-tag")}
    head = Head(302, {"content-type": [f"{content_type};{field}"], **fields})
    links, notes = links_and_notes(extract_links("http://a.nl/", head, body, sitemap=announced))
    assert "extraction-failed" not in notes
    assert all(normalize(link.url) == link.url for link in links)
