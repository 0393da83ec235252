"""Reads the titles and texts for a WACZ's page lists."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from archiver.analysis.text.documents import may_hold_text, rendered_document, words_of
from archiver.collection.indexes.captures import StoredCapture, read_captures
from archiver.collection.times import iso_date
from archiver.collection.warc.reader import read_records
from archiver.errors import ArchiverError
from archiver.web.extract.collector import collapse
from archiver.web.extract.formats import format_of
from archiver.web.extract.html.flat import is_small
from archiver.web.http.content import read_body
from archiver.web.http.head import Head
from archiver.web.http.sniff import XHTML
from archiver.web.markup.charset import decode_html
from archiver.web.markup.tree import parse_tree

MAX_TITLE = 500
MAX_TEXT = 128_000
_NO_HEAD = Head(200, {})
_FIRST_TITLE = re.compile(rb"<title(>[^<]*+</title>)?", re.IGNORECASE)

Place = tuple[Path, int]  # a file, and an offset in it


class Page(NamedTuple):
    id: str
    url: str
    micros: int
    is_seed: bool
    payload: Place | None = None
    shown: Place | None = None  # the text of its rendering
    title: str = ""  # of its rendering
    is_route: bool = False  # which has only a rendering


class Entry(NamedTuple):
    id: str
    url: str
    ts: str
    title: str
    text: str
    is_seed: bool


def entries_of(pages: Sequence[Page], with_text: bool) -> list[Entry]:
    """A seed always gets its text."""
    return [entry_of(page, *_words(page, with_text or page.is_seed)) for page in pages]


def entry_of(page: Page, title: str, text: str) -> Entry:
    time = iso_date(page.micros)[:-4] + "Z"
    return Entry(page.id, page.url, time, title[:MAX_TITLE] or page.url, text[:MAX_TEXT], page.is_seed)


def _words(page: Page, with_text: bool) -> tuple[str, str]:
    head, body, shown = _NO_HEAD, b"", ""
    own_title = "" if page.is_route else page.title
    if own_title and not with_text:
        return own_title, ""
    if page.payload:
        with _read(*page.payload) as capture:
            if may_hold_text(head := capture.head):
                body = read_body(head, capture.response.block).data
    if not with_text and (title := _plain_title(head, body, page.url)):
        return title, ""
    if page.shown:
        with _read(*page.shown) as capture:
            capture.response.block.seek(0)
            shown = capture.response.block.read().decode(errors="replace")
    if page.is_route or shown.strip():
        document = rendered_document(head, body, page.title, shown, ())
    else:
        document = words_of(head, body, page.url)
    return own_title or document.title, document.text if with_text else ""


def _plain_title(head: Head, body: bytes, url: str) -> str:
    """The title that `words_of` would give, if nothing after it in the page can change that."""
    if not body or head.mime == XHTML or format_of(url, head, body, None) != "html":
        return ""
    data = decode_html(body, head.get("content-type")).data
    if not (is_small(data) and (found := _FIRST_TITLE.search(data)) and found[1]):
        return ""
    title = parse_tree(data[: found.end()]).select_one("head > title")
    return collapse(title.text) if title else ""


@contextmanager
def _read(path: Path, offset: int) -> Iterator[StoredCapture]:
    with path.open("rb") as file:
        if not (capture := next(read_captures(islice(read_records(file, offset, quick=True), 1)), None)):
            raise ArchiverError(f"cannot export {path}: it changed while it was exported")
        yield capture
