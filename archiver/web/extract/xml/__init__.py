"""Links in XML. Its root tells what it is: a sitemap, a feed, SVG, XHTML, a listing or a DASH manifest."""

from archiver.web.extract import css, html
from archiver.web.extract.collector import LinkSource, collapse
from archiver.web.extract.elements import SVG_KINDS
from archiver.web.extract.scripts import literals
from archiver.web.extract.xml import feed, s3_listing, scanner, sitemap
from archiver.web.link import ANCHOR, Link
from archiver.web.urls.suffixes import LINKED, suffix_of

_TAGS = scanner.Scanner(rb"[\w.-]++")


def find_links(data: bytes, date: str, document: str, source: LinkSource) -> None:
    """`date` is the response's. Guesses are relative to the `document` that loads the file."""
    root = scanner.root_of(data)
    scanner.find_stylesheets(data, source)
    if root.name in sitemap.ROOTS:
        sitemap.find_in_xml(data, root, source)
    elif root.name in feed.ROOTS:
        feed.find_links(data, source)
    elif root.name == "svg":
        _search_svg(data, source)
    elif root.name == "html":
        html.find_links(html.parse(data, source.found, xhtml=True), source)
    elif root.name in s3_listing.ROOTS:
        s3_listing.find_links(data, source)
    elif root.name == "mpd":
        from archiver.web.extract.media import dash  # it brings an XML parser

        dash.find_links(data, date, source)
    elif source.found.wants_guesses:
        _guess_files(data, LinkSource(source.found, document))


def _guess_files(data: bytes, source: LinkSource) -> None:
    """The files that a player's or a gallery's settings name."""
    for tag in _TAGS.scan(data, source.found):
        for value in (tag.text, *tag.attributes.values()):
            if suffix_of(value) in LINKED:
                literals.find_in_value(value, source)


def _search_svg(data: bytes, source: LinkSource) -> None:
    """A file of its own. SVG inside a page is read with the page."""
    for tag in _TAGS.scan(data, source.found):
        if tag.name == "style":
            css.find_links(tag.text.encode(), source)
        if b"href" not in tag.raw_attributes and b"url(" not in tag.raw_attributes:
            continue
        attributes = tag.attributes
        prefixed = (value for name, value in attributes.items() if name.endswith(":href"))
        reference = attributes.get("href") or next(prefixed, None)
        if tag.name in SVG_KINDS:
            source.add(reference, SVG_KINDS[tag.name])
        elif tag.name == "a" and reference and (url := source.target(reference)):
            source.found.links.append(Link(url, ANCHOR, collapse(tag.text)))
        for value in attributes.values():  # style, but also fill, filter, mask and their like
            if "url(" in value:
                css.find_links(value.encode(), source)
