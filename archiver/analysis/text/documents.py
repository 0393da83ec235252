"""The title, main text and language of one payload."""

import re
from collections.abc import Collection
from typing import NamedTuple

from archiver.analysis.text.languages import PROSE, language_of
from archiver.analysis.text.menus import PROSE_WORDS, without_link_lines
from archiver.analysis.text.pages import Page, lines_of, read_page
from archiver.web.extract.collector import collapse
from archiver.web.extract.formats import format_of
from archiver.web.extract.media import pdf
from archiver.web.http.head import Head
from archiver.web.http.sniff import XHTML, declared_format, is_generic, sniff
from archiver.web.markup.charset import decode_html, decode_plain, decode_xml
from archiver.web.urls import target_of

MAX_CHARS = 5_000_000
MAX_JUDGED_LINES = 2000
MAX_MENU_CHARS = 50_000  # searched for each line of a rendered page

HTML, PDF, PLAIN, RENDERED, WET = "html", "pdf", "plain", "rendered", "wet"

_TOO_LONG = "it is too long, so only its start was read"
_PLAIN_TYPES = ("text/plain", "text/markdown", "text/x-markdown")
_CONTROLS = re.compile("[\0-\x08\x0e-\x1b\x7f\ufffe\uffff]")


class Document(NamedTuple):
    title: str = ""
    text: str = ""  # a line for each paragraph
    language: str = ""
    headings: str = ""  # one on each line
    origin: str = ""
    margins: str = ""  # what footers and sidebars say besides their links
    problem: str = ""  # why text is missing


def may_hold_text(head: Head) -> bool:
    """By its type alone. PDFs come under many."""
    if declared := declared_format(head.mime):
        return declared in ("html", "pdf")
    return not head.mime.startswith(("image/", "audio/", "video/", "font/"))


def document_of(head: Head, body: bytes, url: str) -> Document:
    """`body` comes from `read_body`. What holds no text gives empty strings."""
    return identified(words_of(head, body, url))


def identified(document: Document) -> Document:
    """With the language that its words are in, in place of the one that it declares."""
    title, text, declared, *rest = document
    return Document(
        title, text, language_of(text if len(text) > PROSE else f"{title} {text}", declared), *rest
    )


def words_of(head: Head, body: bytes, url: str) -> Document:
    """With the language as declared. This needs no extra libraries, and nor do the functions below."""
    found = format_of(url, head, body, None) if body else None
    if found == "pdf":
        title, text, problem = pdf.read_text(body, MAX_CHARS + 1)
        return _document(Page(collapse(title), lines=lines_of(text)), PDF, head, problem)
    if found == "html":
        return _document(_page_of(head, body), HTML, head)
    if found in (None, "text") and _is_prose(head, body, url):
        text = decode_plain(body, head.get("content-type")).data.decode(errors="replace")
        return plain_document(text, PLAIN, head)
    return Document()


def plain_document(text: str, origin: str, head: Head) -> Document:
    lines = lines_of(text[:MAX_CHARS].replace("\r", "\n"))
    title = collapse(lines.pop(0)) if origin == WET and len(lines) > 1 else ""  # as Common Crawl writes them
    return _document(Page(title, lines=lines, is_cut=len(text) > MAX_CHARS), origin, head)


def rendered_document(head: Head, body: bytes, title: str, text: str, links: Collection[str]) -> Document:
    """What a browser showed, without the menus of the page's HTML. `links` are the texts of added links."""
    page = _page_of(head, body)
    if page.is_all_menu:
        page.lines = []
    own, menus = set(page.lines), " ".join(" ".join(page.menus)[:MAX_MENU_CHARS].lower().split())
    shown = lines_of(text[:MAX_CHARS])
    judged = set(shown[:MAX_JUDGED_LINES] + shown[-MAX_JUDGED_LINES:]) - own
    in_menus = {line for line in judged if _is_in_menus(line, f" {menus} ")}
    lines = [line for line in shown if line not in in_menus]
    lines = without_link_lines(lines, set(links) - own, page.headings) or shown
    seen = "".join(text.lower().split())[:MAX_CHARS]
    # A browser leaves out what is folded away.
    folded = (
        line
        for line in page.lines[:MAX_JUDGED_LINES]
        if line in page.headings or line.count(" ") >= PROSE_WORDS
    )
    known = set(lines)
    lines += [line for line in folded if line not in known and "".join(line.lower().split()) not in seen]
    page.title, page.lines = collapse(title) or page.title, lines
    return _document(page, RENDERED, head)


def _is_in_menus(line: str, menus: str) -> bool:
    """Styles change the case of a menu, and the spaces between its items."""
    words = line.lower()
    return f" {words} " in menus or f" {words.replace(' ', '')} " in menus


def _page_of(head: Head, body: bytes) -> Page:
    is_xhtml = head.mime == XHTML
    data = (decode_xml if is_xhtml else decode_html)(body, head.get("content-type")).data
    return read_page(data, xhtml=is_xhtml)


def _is_prose(head: Head, body: bytes, url: str) -> bool:
    if target_of(url) == "/robots.txt" or sniff("text/plain", body) != "text":
        return False
    return head.mime in _PLAIN_TYPES or (is_generic(head.mime) and url.lower().endswith(".txt"))


def _document(page: Page, origin: str, head: Head, problem: str = "") -> Document:
    text = "\n".join(page.lines)
    if page.is_cut or len(text) > MAX_CHARS:
        text, problem = text[:MAX_CHARS], problem or _TOO_LONG
    if origin != HTML:
        text = _CONTROLS.sub("", text)
    language = page.language or head.get("content-language")
    own = set(page.lines)
    margins = "\n".join([line for line in page.margins if line not in own])[:MAX_CHARS]
    return Document(page.title, text, language, "\n".join(page.headings), origin, margins, problem)
