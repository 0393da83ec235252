"""The links in a response, found and resolved as a browser would. One module per format."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from types import MappingProxyType
from typing import NamedTuple

import turbohtml

from archiver.web.codings import decode
from archiver.web.content import MAX_SITEMAP_BYTES
from archiver.web.extract import css, feed, headers, html, script, sitemap, svg, xml
from archiver.web.extract.charset import decode_css, decode_html, decode_plain, decode_text, decode_xml
from archiver.web.extract.collector import Collector, LimitReachedError, Source
from archiver.web.extract.context import contexts_of, title_of
from archiver.web.extract.page import Page
from archiver.web.extract.wording import Wording
from archiver.web.head import Head
from archiver.web.link import Link
from archiver.web.sniff import GZIP_MAGIC, XHTML, Format, declared_format, is_generic, sniff, starts_as_xml

# Link records name what made them. Raise the number when the same response gives other links.
EXTRACTOR = f"3 turbohtml/{turbohtml.__version__}"

_FORMAT_OF_SUFFIX: dict[str, Format] = {"css": "css", "js": "script", "mjs": "script"}


class _Found(NamedTuple):
    links: list[Link]
    notes: tuple[str, ...] = ()  # annotations for the crawl log
    wording: Wording | None = None  # of an HTML page, without its scripts and styles


class Extraction(_Found):
    """It unpacks as links, notes and wording. `title` and `contexts` are only there with `context`."""

    invalid: int = 0  # references that are no URL
    not_http: int = 0  # those with another scheme, such as mailto:
    title: str = ""
    contexts: Mapping[str, str] = MappingProxyType({})  # by URL, the words around its anchors

    @property
    def text(self) -> str | None:
        return self.wording.spaced if self.wording else None


def extract_links(
    url: str, head: Head, body: bytes, *, sitemap: bool = False, context: bool = False
) -> Extraction:
    """The links of the response to `url`, whose `body` comes from `read_body`.

    `sitemap` says that the URL was announced as a sitemap, which overrules the declared type.
    With `context`, a page also gives its title and the words around its anchors, and plain text its wording.
    """
    found = Collector(context=context)
    try:
        headers.find_links(head, Source(found, url))
        if body:
            _search_body(url, head, body, sitemap, found)
    except LimitReachedError:
        pass
    except Exception:  # a fault here must not cost the capture, or stop the crawl at this page for good
        logging.getLogger(__name__).exception("Finding the links of %s failed", url)
        found.note("extraction-failed")
    extraction = Extraction(found.finish(), tuple(found.notes), found.wording)
    extraction.invalid, extraction.not_http = found.invalid, found.not_http
    if context:
        extraction.title, extraction.contexts = found.title, found.contexts
    return extraction


def _search_body(url: str, head: Head, body: bytes, announced: bool, found: Collector) -> None:
    if body.startswith(GZIP_MAGIC):
        body, notes = decode(body, "gzip", MAX_SITEMAP_BYTES)
        found.note(*notes)
    content_type = head.get("content-type")
    match _format_of(url, head.mime, body, announced):
        case "html":
            is_xhtml = head.mime == XHTML
            data, codec = (decode_xml if is_xhtml else decode_html)(body, content_type)
            page = html.parse(data, found, xhtml=is_xhtml)
            if found.wants_context:
                _read_with_context(page, Source(found, url, codec))
            else:
                html.find_links(page, Source(found, url, codec))
                found.wording = Wording(page)
        case "xml":
            _search_xml(decode_xml(body, content_type).data, Source(found, url))
        case "css":
            data, codec = decode_css(body, content_type)
            css.find_links(data, Source(found, url, codec))
        case "script":
            script.find_links(decode_text(body, content_type).data, Source(found, url))
        case "text" if announced:
            sitemap.find_in_text(decode_text(body, content_type).data, Source(found, url))
        case None if found.wants_context and is_generic(head.mime) and sniff(head.mime, body) == "text":
            found.wording = Wording(decode_plain(body, content_type).data.decode(errors="replace"))


def _read_with_context(page: Page, source: Source) -> None:
    found = source.found
    with suppress(LimitReachedError):  # a page with too many links is still about something
        html.find_links(page, source)
    if not found.anchors:  # the search may have ended before it came to this
        html.remove_unseen(page)
    found.wording, found.title = Wording(Wording(page).spaced), title_of(page.tree)  # before the marks
    found.contexts = contexts_of(page.tree, found.anchors)


def _format_of(url: str, mime: str, body: bytes, announced: bool) -> Format | None:
    declared = declared_format(mime)
    if declared == "html" and not announced:
        # Scripts that write a feed or a sitemap often leave the server's default type on it.
        is_listing = starts_as_xml(body) and xml.root_of(body).name in feed.ROOTS | sitemap.ROOTS
        return "xml" if is_listing else "html"
    if not (announced or is_generic(mime)):
        return declared
    sniffed = sniff(mime, body)
    if sniffed == "text" and not announced:
        return _FORMAT_OF_SUFFIX.get(url.partition("?")[0].rpartition(".")[2])
    if sniffed != "xml" and xml.root_of(body).name in feed.ROOTS | sitemap.ROOTS:  # after a comment, say
        return "xml"
    return sniffed


def _search_xml(data: bytes, source: Source) -> None:
    root = xml.root_of(data)
    xml.find_stylesheets(data, source)
    if root.name in sitemap.ROOTS:
        sitemap.find_in_xml(data, root, source)
    elif root.name in feed.ROOTS:
        feed.find_links(data, source)
    elif root.name == "svg":
        svg.find_links(data, source)
    elif root.name == "html":
        html.find_links(html.parse(data, source.found, xhtml=True), source)
