"""From a response or a local file to the page that a strategy sees."""

from collections import Counter
from collections.abc import Container
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.focus.page import Outlink, Page
from archiver.text.terms import Analyzer
from archiver.web.extract import Extraction, extract_links
from archiver.web.http.head import Head
from archiver.web.link import EMBEDS, REDIRECTS

MAX_TEXT_CHARS = 200_000  # some 30,000 words: what a page is about is clear by then
MAX_LINKS = 10_000
MAX_ANCHOR_TEXTS = 3  # different ones for one URL
MAX_FILE_BYTES = 16 << 20  # that are read of a local file

_NOT_PAGES = EMBEDS | REDIRECTS
_TYPE_OF_SUFFIX = {".html": "text/html", ".htm": "text/html", ".xhtml": "application/xhtml+xml"}


def read_page(
    url: str,
    found: Extraction,
    analyzer: Analyzer,
    duration: float = 0.0,
    wanted: Container[str] | None = None,
) -> Page:
    """`found` comes from `extract_links(..., context=True)`. With `wanted`, only links to those URLs stay."""
    words = (found.text or "").split(maxsplit=MAX_TEXT_CHARS // 2)[: MAX_TEXT_CHARS // 2]
    text = " ".join(words)[:MAX_TEXT_CHARS]
    links, intro = _outlinks(url, found, wanted), found.page_text.intro if found.page_text else ""
    return Page(url, found.title, text, links, Counter(analyzer.terms(text)), duration, intro)


def read_file(path: Path, analyzer: Analyzer) -> Page:
    """An example page on disk, as HTML or plain text. Of its links only the absolute ones stay."""
    try:
        with path.open("rb") as file:
            body = file.read(MAX_FILE_BYTES)
    except OSError as error:
        raise ArchiverError(f"cannot read the example {path}: {error.strerror}") from None
    url = path.absolute().as_uri()
    head = Head(200, {"content-type": [_TYPE_OF_SUFFIX.get(path.suffix.lower(), "")]})
    found = extract_links(url, head, body, context=True)
    if body.startswith((b"%PDF-", b"{\\rtf")) or (body and found.text is None):
        raise ArchiverError(f"the example {path} is neither HTML nor plain text: save it as one of those")
    page = read_page(url, found, analyzer)
    if not page.terms:
        raise ArchiverError(f"the example {path} has no words to learn from")
    return page


def _outlinks(url: str, found: Extraction, wanted: Container[str] | None) -> list[Outlink]:
    anchors: dict[str, list[str]] = {}
    for target, kind, text, _ in found.links:
        if kind in _NOT_PAGES or target == url or (wanted is not None and target not in wanted):
            continue
        if target in anchors or len(anchors) < MAX_LINKS:
            texts = anchors.setdefault(target, [])
            if text and text not in texts and len(texts) < MAX_ANCHOR_TEXTS:
                texts.append(text)
    return [Outlink(to, " ".join(texts), found.contexts.get(to, "")) for to, texts in anchors.items()]
