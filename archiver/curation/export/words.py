"""Reads the titles and texts for a WACZ's page lists."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from archiver.analysis.text.documents import may_hold_text, rendered_document, words_of
from archiver.collection.indexes.captures import StoredCapture, read_captures
from archiver.collection.warc.reader import read_records
from archiver.curation.export.titles import MAX_TITLE
from archiver.errors import ArchiverError
from archiver.web.http.content import read_body
from archiver.web.http.head import Head

MAX_TEXT = 128_000
_NO_HEAD = Head(200, {})

Place = tuple[Path, int]  # a file, and an offset in it


class Page(NamedTuple):
    url: str
    title: str  # if it is known without reading the page
    is_route: bool  # which has only a rendering
    payload: Place | None
    shown: Place | None  # the text of its rendering


def read_words(pages: Sequence[tuple[int, Page]]) -> list[tuple[str, str, int]]:
    """The title, the text and the number of each."""
    return [(*_words(page), number) for number, page in pages]


def _words(page: Page) -> tuple[str, str]:
    head, body, shown = _NO_HEAD, b"", ""
    if page.payload:
        with _read(*page.payload) as capture:
            if may_hold_text(head := capture.head):
                body = read_body(head, capture.response.block).data
    if page.shown:
        with _read(*page.shown) as capture:
            capture.response.block.seek(0)
            shown = capture.response.block.read().decode(errors="replace")
    if page.is_route or shown.strip():
        document = rendered_document(head, body, page.title, shown, ())
    else:
        document = words_of(head, body, page.url)
    title = page.title if page.title and not page.is_route else document.title
    return title[:MAX_TITLE], document.text[:MAX_TEXT]


@contextmanager
def _read(path: Path, offset: int) -> Iterator[StoredCapture]:
    with path.open("rb") as file:
        if not (capture := next(read_captures(islice(read_records(file, offset, quick=True), 1)), None)):
            raise ArchiverError(f"cannot export {path}: it changed while it was exported")
        yield capture
