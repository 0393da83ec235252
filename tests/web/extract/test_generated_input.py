"""Generated style sheets, srcsets, sitemaps and seed lists give back the URLs that were put in."""

import csv
import gzip
import io
from unittest.mock import patch
from xml.sax.saxutils import escape

from hypothesis import example, given, settings
from hypothesis import strategies as st

from archiver.errors import ArchiverError
from archiver.seeds import read_seeds
from archiver.web.extract import extract_links, spans
from archiver.web.http.head import Head
from archiver.web.urls import normalize

seeded = settings(max_examples=100, deadline=None, derandomize=True, database=None)


def joined(*pieces, most=4):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


URL = joined(*"af1/,;()'\"&=?*é€", "%20", "/*", "&amp;", most=8).map("http://a.nl/x{}x".format)
SPACE = joined(" ", "\t", "\n", "\r\n")


def written(way):
    """Lists of a URL and a text that refers to it."""
    return st.lists(URL.flatmap(lambda url: st.tuples(st.just(url), way(url))), min_size=1, max_size=4)


def urls_in(body, mime, **options):
    found = extract_links("http://a.nl/", Head(200, {"content-type": [mime]}), body, **options)
    assert set(found.notes) <= {"sitemap-unreadable"}  # a generated one may be cut off
    return [link.url for link in found.links]


def urls_of(pairs):
    return list(dict.fromkeys(normalize(url) for url, _ in pairs))


def text_of(pairs, between=""):
    return between.join(text for _, text in pairs)


@st.composite
def in_css(draw, url):
    code = draw(st.sampled_from(["\\{0}", "\\{1:x} ", "\\{1:06X}", "\\{1:x}\r\n"]))
    quote = draw(st.sampled_from(["", "'", '"']))
    value = quote + "".join(code.format(c, ord(c)) if c in (quote or "()'\"") else c for c in url) + quote
    forms = ["a{b:url(%s)}", "a{b:URL(%s)}", "@import url(%s);"]
    forms += ["@import%s;", "a{b:image-set(%s 1x)}", "a{b:image-set(%s type('a/b'))}"] if quote else []
    noise = joined("/* url(no) ' */", "a{b:'url(no)'}", 'a{b:"/*"}', "a\\'{}", "a{b:myurl(no)}", "\n")
    return draw(noise) + draw(st.sampled_from(forms)) % (draw(SPACE) + value + draw(SPACE))


@seeded
@given(written(in_css))
@example(
    [("http://a.nl/x'x", "a{b:image-set('x\\27\r\nx' 1x)}"), ("http://a.nl/y", "a{b:'\\\r\n'}c{d:url(y)}")]
)
def test_css(pairs):
    assert list(dict.fromkeys(urls_in(text_of(pairs).encode(), "text/css"))) == urls_of(pairs)


@st.composite
def in_srcset(draw, url):
    return draw(SPACE) + url + draw(st.sampled_from([", ", " ,", " 2x,", "\n1.5x ,", "\t640w,,", ",,\n"]))


@seeded
@given(written(in_srcset))
def test_srcset(pairs):
    srcset = escape(text_of(pairs), {'"': "&quot;"})
    assert urls_in(f'<img srcset="{srcset}">'.encode(), "text/html") == urls_of(pairs)


@st.composite
def in_sitemap(draw, url):
    forms = [escape(url), f"<![CDATA[{url}]]>", "".join(f"&#{ord(c)};" for c in url), f"<!---->{escape(url)}"]
    noise = joined("<!-- <loc>/no</loc> -->", "<lastmod>1</lastmod>", "<![CDATA[<loc>/no]]>", "<locs a='>'/>")
    return f"<url>{draw(noise)}<loc{draw(SPACE)}>{draw(SPACE)}{draw(st.sampled_from(forms))}</loc></url>"


@seeded
@given(written(in_sitemap), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]), st.booleans())
def test_xml_sitemaps(pairs, encoding, packed):
    declared = f"<?xml version='1.0' encoding='{encoding.removesuffix('-sig')}'?>"
    body = f"{declared}<urlset>{text_of(pairs)}</urlset>".encode(encoding)
    assert urls_in(gzip.compress(body) if packed else body, "", sitemap=True) == urls_of(pairs)


@seeded
@given(written(lambda url: SPACE.map(lambda space: space + url)), st.sampled_from(["\n", "\r", "\r\n"]))
def test_plain_sitemaps(pairs, newline):
    assert urls_in(text_of(pairs, newline).encode(), "text/plain", sitemap=True) == urls_of(pairs)


SOUP = joined(
    *"""< > </ /> <a <script <loc> </loc> <!-- --> <![CDATA[ ]]> href= srcset= url( image-set( ) @import
    @namespace import export from ./m ' " ` ${ } \\ \\0 / /* */ // http://a.nl/ , ; & &#0; é \0 2x""".split(),  # noqa: SIM905
    *"  \n\r",
    most=60,
)
STARTS = {
    "text/css": "",
    "text/javascript": "",
    "text/html": "<img srcset='",
    "application/xhtml+xml": "<html>",
    "text/xml": "<urlset>",
    "image/svg+xml": "<svg>",
    "text/plain": "http://a.nl/",
}


@seeded
@given(SOUP, st.integers(1, 20))
def test_any_text_reads_the_same_in_spans_of_any_size(text, size):
    for mime, start in STARTS.items():
        arguments, is_list = ((start + text).encode(), mime), mime == "text/plain"
        whole = urls_in(*arguments, sitemap=is_list)
        with patch.object(spans, "SPAN_BYTES", size):
            assert urls_in(*arguments, sitemap=is_list) == whole


@seeded
@given(
    st.lists(st.tuples(joined(*"a1=&-", "%20", "é"), joined(*"a ,;\t\"'é\n#")), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_seed_tables(tmp_path_factory, cells, delimiter, encoding, quoting):
    rows = [(f"https://a{number}.nl/{path}", remark) for number, (path, remark) in enumerate(cells)]
    table, path = io.StringIO(), tmp_path_factory.getbasetemp() / "generated"
    csv.writer(table, delimiter=delimiter, quoting=quoting).writerows([("url", "remark"), *rows])
    path.write_bytes(table.getvalue().encode(encoding))
    assert [getattr(seed, "url", seed) for seed in read_seeds(path)] == urls_of(rows)


@seeded
@given(st.sampled_from([b"", b"\xff\xfe", b"\x1f\x8b\x08", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]), st.binary())
def test_any_bytes_are_a_seed_list_or_a_clear_error(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "generated"
    path.write_bytes(start + rest)
    try:
        assert list(read_seeds(path))
    except ArchiverError as error:
        assert str(path) in str(error)
