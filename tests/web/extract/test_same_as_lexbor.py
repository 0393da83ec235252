"""A second conforming parser finds the same anchors, with the same text."""

import random
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser
from warcio import ArchiveIterator

from archiver.web.extract import extract_links
from archiver.web.extract.collector import collapse
from archiver.web.http.head import Head
from archiver.web.markup.tags import PARTING
from archiver.web.urls import resolve

PAGE = "http://a.nl/map/page"
WARCS = Path(__file__).parents[4] / "shared/data/warc"
MANUAL = Path("/usr/share/doc/python3/html/howto")
TAGS = "a a a b i p div table tr td select option svg math noscript script title textarea form li font"
BITS = ("x", " ", "\r\n", "\0", "&amp", "&notit;", "é", "<!--", "-->", "<![CDATA[", "<", "</", '"', ">")


def lexbors(markup):
    tree = LexborHTMLParser(markup)
    base = tree.css_first("base[href]")
    base = resolve(base.attributes["href"] or "", PAGE) if base else PAGE
    anchors = [node for node in tree.tags("a") if "href" in node.attributes]
    for node in tree.css("script, style"):
        node.decompose(recursive=False)
    for node in tree.css(", ".join(f"a {name}" for name in PARTING)):
        node.insert_before(" ")
        node.insert_after(" ")
    pairs = [(resolve(node.attributes["href"] or "", base), collapse(node.text())) for node in anchors]
    return [pair for pair in pairs if pair[0]]


def ours(markup):
    head = Head(200, {"content-type": ["text/html; charset=utf-8"]})
    return [link for link in extract_links(PAGE, head, markup.encode()).links if link.kind == "a"]


def assert_same(markup):
    expected = lexbors(markup)
    # An anchor without text takes that of its image.
    assert [
        (link.url, text and link.text) for link, (_, text) in zip(ours(markup), expected, strict=True)
    ] == expected
    return len(expected)


def test_on_tag_soup():
    rng, tags = random.Random(1), TAGS.split()

    def piece():
        tag = rng.choice(tags)
        return rng.choice([rng.choice(BITS), f"</{tag}>", f"<{tag}>", f"<{tag} href=/{rng.randrange(99)}>"])

    pages = ["".join(piece() for _ in range(40)) for _ in range(1500)]
    expected = [
        {url for url, _ in lexbors(page)} for page in pages
    ]  # they repeat some open anchors differently
    assert [{link.url for link in ours(page)} for page in pages] == expected
    assert sum(map(len, expected)) > 500


@pytest.mark.skipif(not WARCS.exists(), reason="the sample WARCs are absent")
def test_on_archived_pages():
    with (WARCS / "aut/example.warc.gz").open("rb") as file:
        pages = [
            record.content_stream().read().decode(errors="replace")
            for record in ArchiveIterator(file)
            if record.rec_type == "response"
            and record.http_headers
            and "html" in record.http_headers.get("content-type", "")
        ]
    assert sum(map(assert_same, pages)) > 1000


@pytest.mark.skipif(not MANUAL.exists(), reason="Debian's python3-doc is absent")
def test_on_a_manual():
    assert sum(assert_same(path.read_text()) for path in MANUAL.glob("*.html")) > 1000
