"""The links in a response, found and resolved as a browser would. One module or folder per format."""

import logging
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from archiver.web.extract import css, headers, html, scripts, xml
from archiver.web.extract.collector import Collector, LimitReachedError, LinkSource
from archiver.web.extract.formats import format_of
from archiver.web.extract.html.anchors import contexts_of
from archiver.web.extract.media import pdf, playlist
from archiver.web.extract.xml import sitemap
from archiver.web.http.codings import decode
from archiver.web.http.content import MAX_SITEMAP_BYTES
from archiver.web.http.head import Head
from archiver.web.http.sniff import (
    GZIP_MAGIC,
    XHTML,
    Format,
    is_generic,
    sniff,
)
from archiver.web.link import Link
from archiver.web.markup.charset import decode_css, decode_html, decode_plain, decode_text, decode_xml
from archiver.web.markup.text import PageText
from archiver.web.markup.tree import PARSER, ParsedPage

# Link records name what made them. Raise the number when the same response gives other links.
EXTRACTOR = f"7 {PARSER}"


@dataclass(slots=True)
class Extraction:
    links: list[Link]
    notes: tuple[str, ...]  # annotations for the crawl log
    page_text: PageText | None  # of an HTML page, without its scripts and styles
    invalid: int  # references that are no URL
    not_http: int  # those with another scheme, such as mailto:
    guesses: Sequence[Link]  # only with `guess`
    framed: str  # the URL in the frame, if a page is nothing else
    files: Collection[str]  # the links that the page offers as files
    nofollow: bool  # said of the whole response
    title: str  # only with `context`
    contexts: Mapping[str, str]  # by URL, the words around its anchors; only with `context`

    @property
    def text(self) -> str | None:
        return self.page_text.spaced if self.page_text else None


def extract_links(
    url: str,
    head: Head,
    body: bytes,
    *,
    sitemap: bool = False,
    stylesheet: bool = False,
    context: bool = False,
    guess: bool = False,
    document: str = "",
) -> Extraction:
    """The links of the response to `url`, whose `body` comes from `read_body`.

    `sitemap` and `stylesheet` say what the URL was announced as, which overrules the declared type.
    With `guess`, it also gives what may be URLs; a script's are relative to the `document` that runs it.
    With `context`, a page also gives its title and the words around its anchors, and plain text its words.
    """
    found = Collector(context=context, guess=guess)
    try:
        headers.find_links(head, LinkSource(found, url))
        if body:
            announced: Format | None = "xml" if sitemap else "css" if stylesheet else None
            _search_body(url, head, body, announced, document or url, found)
    except LimitReachedError:
        pass
    except Exception:  # a fault here must not cost the capture, or stop the crawl at this page for good
        logging.getLogger(__name__).exception("Finding the links of %s failed", url)
        found.note("extraction-failed")
    return Extraction(
        links=found.finish(),
        notes=tuple(found.notes),
        page_text=found.page_text,
        invalid=found.invalid,
        not_http=found.not_http,
        guesses=list(found.guesses.values()),
        framed=found.framed,
        files=found.files,
        nofollow=found.nofollow,
        title=found.title,
        contexts=found.contexts,
    )


def _search_body(
    url: str, head: Head, body: bytes, announced: Format | None, document: str, found: Collector
) -> None:
    if body.startswith(GZIP_MAGIC):
        body, notes = decode(body, "gzip", MAX_SITEMAP_BYTES)
        found.note(*notes)
    content_type, source = head.get("content-type"), LinkSource(found, url)
    match format_of(url, head, body, announced):
        case "html":
            is_xhtml = head.mime == XHTML
            data, encoding = (decode_xml if is_xhtml else decode_html)(body, content_type)
            page = html.parse(data, found, xhtml=is_xhtml)
            if found.wants_context:
                _read_with_context(page, LinkSource(found, url, encoding))
            else:
                html.find_links(page, LinkSource(found, url, encoding))
                found.page_text = PageText(page)
        case "xml":
            xml.find_links(decode_xml(body, content_type).data, head.get("date"), document, source)
        case "css":
            data, encoding = decode_css(body, content_type)
            css.find_links(data, LinkSource(found, url, encoding))
        case "script":
            scripts.find_in_script(decode_text(body, content_type).data, document, source)
        case "json":
            scripts.find_in_json(decode_text(body, content_type).data, document, source)
        case "playlist":
            playlist.find_links(decode_plain(body, content_type).data, source)
        case "pdf":
            pdf.find_links(body, source)
        case "text":
            sitemap.find_in_text(decode_text(body, content_type).data, source)
        case None if found.wants_context and is_generic(head.mime) and sniff(head.mime, body) == "text":
            found.page_text = PageText(decode_plain(body, content_type).data.decode(errors="replace"))
    if announced == "xml" and head.status < 300:
        sitemap.find_in_other(body, source)


def _read_with_context(page: ParsedPage, source: LinkSource) -> None:
    found = source.found
    with suppress(LimitReachedError):  # a page with too many links is still about something
        html.find_links(page, source)
    if not found.anchors:  # the search may have ended before it came to this
        html.remove_unseen(page)
    found.page_text, found.title = PageText(page).detached(), html.title_of(page.tree)  # before the marks
    found.contexts = contexts_of(page.tree, found.anchors)
