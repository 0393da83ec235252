import zlib

import pytest

from archiver.analysis.text import documents, pages
from archiver.analysis.text.documents import document_of
from archiver.analysis.text.languages import language_of
from archiver.web.extract.media import pdf as pdfs
from archiver.web.http.head import Head
from support.pdf import pdf

DUTCH = "De bewoners vluchtten naar de kerk, die op een terp stond, en bleven daar tot het water was gezakt."
ENGLISH = (
    "The villagers fled to the church, which stood on a mound, and stayed until the water had gone down."
)
FRISIAN = (
    "De bewenners flechten nei de tsjerke, dy't op in terp stie, en bleaunen dêr oant it wetter sakke wie."
)
LINKS = '<a href="/a">zzhome</a> <a href="/b">zznews</a> <a href="/c">zzcontact</a>'
STORY = f"<h1>Flood</h1><p>{ENGLISH}"


def read(body, kind="text/html", url="http://a.example/"):
    return document_of(
        Head(200, {"content-type": [kind]}), body.encode() if isinstance(body, str) else body, url
    )


@pytest.mark.parametrize(
    "page",
    [
        f"<nav>{LINKS}</nav>{STORY}<footer>zz All rights reserved</footer>",
        f'<div class="main-menu">{LINKS}</div>{STORY}<aside>{LINKS}</aside>',
        f'<div role="navigation">{LINKS}</div>{STORY}<div id="cookie-banner">zz We use cookies</div>',
        f"<div>zz Welcome</div><h1>Flood</h1><main><p>{ENGLISH}</main>",
        f"<table><tr><td>{LINKS.replace('> <', '><br><')}<td>{STORY}</table>{LINKS.replace('> <', '> | <')}",
        f"<script>zz()</script><style>zz{{}}</style>{STORY}<noscript>zz</noscript><select><option>zz</select>",
        f'<h1>Flood<a href="#flood">¶</a></h1><p>{ENGLISH}',
        f'<div class="has-sidebar nav-open">{STORY}</div>',
        f"<nav>{STORY}",
    ],
)
def test_the_main_text_is_the_content_without_its_menus(page):
    document = read(f"<title>A\n title</title>{page}")
    assert document._replace(margins="") == ("A title", f"Flood\n{ENGLISH}", "en", "Flood", "html", "", "")


def test_what_is_left_out_is_kept_apart_unless_it_is_only_links():
    footer = '<footer><p>Photo: <a href="/j">J. Smit</a><p><a href="mailto:j@a.nl">j@a.nl</a></footer>'
    document = read(f"<nav>{LINKS}</nav><main>{STORY * 3}</main><div>Call 020 1234567</div>{footer}")
    assert sorted(document.margins.splitlines()) == ["Call 020 1234567", "Photo: J. Smit", "j@a.nl"]


@pytest.mark.parametrize(
    "content",
    [
        '<div class="menu"><p>Pea soup with rye bread</div>',
        '<aside class="footnote"><a href="#r">1</a> Pea soup is eaten in winter</aside>',
        "<article><header><h2>Pea soup</h2></header></article>",
        '<ul><li><a href="/1">Pea soup</a><li><a href="/2">Kale</a><li><a href="/3">Herring</a></ul>',
        '<article><footer><b>Pea soup</b> says: <a href="#c">1 May 2024 at 12:00</a></footer>Yes</article>',
        "<div hidden>Pea soup</div>",
        "<form><p>Pea soup</form>",
        '<section id="menu-navigation"><h2>Pea soup</h2></section>',
    ],
)
def test_content_that_resembles_a_menu_stays(content):
    assert "Pea soup" in read(STORY + content).text


def test_a_page_that_is_all_menu_keeps_it():
    assert read(f"<nav>{LINKS}</nav>").text == "zzhome zznews zzcontact"


def test_blocks_part_words_and_inline_elements_do_not():
    page = "Anne<BR>Frank<table><td>a<td>b</table><b>W</b>ord af&shy;breken<center>x</center><pre>1\n2</pre>"
    assert read(page).text.split("\n") == ["Anne", "Frank", "a", "b", "Word afbreken", "x", "1", "2"]


@pytest.mark.parametrize(
    ("body", "kind", "text"),
    [
        ("<p>café</p>".encode("cp1252"), "text/html", "café"),
        ("<meta charset=koi8-r><p>вода".encode("koi8-r"), "text/html", "вода"),
        ("café <b>\r\n\r\nthee".encode("cp1252"), "text/plain", "café <b>\nthee"),
        (pdf(text="Minutes"), "application/octet-stream", "Minutes"),
        (b"<html><script/><p>after</p></html>", "application/xhtml+xml", "after"),
        (b"\x00\x01\x02", "text/plain", ""),
        (b"p { color: red }", "text/css", ""),
        (b"var a = 1", "text/javascript", ""),
    ],
)
def test_types_and_encodings(body, kind, text):
    assert read(body, kind).text == text


@pytest.mark.parametrize(
    "filler", ["<div>" * 600, "<div>x" * 30_000, "<b><i>x " * 30_000, "<table><td>" * 15_000]
)
def test_a_deep_or_long_page_keeps_its_end_and_not_its_scripts(filler):
    document = read(f"<nav>{LINKS}</nav>{filler}<script>zz()</script><p>The end")
    assert document.text.endswith("The end") and "zz" not in document.text and not document.problem


def test_what_is_too_long_is_cut_and_says_so(monkeypatch):
    monkeypatch.setattr(pages, "MAX_PIECES", 2)
    document = read("<p>word" * 30_000)
    assert document.text.count("word") == 10_000 and "too long" in document.problem
    monkeypatch.setattr(documents, "MAX_CHARS", 10)
    for document in (read(ENGLISH), read(ENGLISH, "text/plain"), read(pdf(text=ENGLISH), "application/pdf")):
        assert document.text == ENGLISH[:10] and "too long" in document.problem


@pytest.mark.slow
def test_a_hostile_pdf_is_stopped_and_the_next_is_read(monkeypatch):
    monkeypatch.setattr(pdfs, "MAX_CPU_SECONDS", 0.5)
    stream = zlib.compress(b"BT /F 8 Tf (a) Tj ET\n" * 5_000_000)
    start, _, rest = pdf().partition(b"<</Length")
    stream = b"<</Filter/FlateDecode/Length %d>>\nstream\n%s\n" % (len(stream), stream)
    hostile = start + stream + rest[rest.index(b"endstream") :]
    assert "more time or memory" in read(hostile, "application/pdf").problem
    assert "damaged" in read(b"%PDF-1.4 nothing", "application/pdf").problem
    assert read(pdf(text="Minutes"), "application/pdf").text == "Minutes"


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        (DUTCH, "en", "nl"),
        (f"{DUTCH}\n" * 9, "en-US", "nl"),
        (f"{FRISIAN}\n" * 9, "nl", "fy"),
        (f"{ENGLISH}\n" * 4 + f"{DUTCH}\n" * 12, "", "nl"),
        (f"{DUTCH}\n" * 4 + f"{ENGLISH}\n" * 12, "nl", "en"),
        ("Contact", "nl-NL", "nl"),
        ("Contact", "", ""),
        ("12 34 56", "nl", ""),
    ],
)
def test_language(text, declared, language):
    assert language_of(text, declared) == language
