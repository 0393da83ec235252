"""Links in sitemaps (sitemaps.org): indexes, URL sets and plain lists."""

import re

from archiver.web.extract.collector import MAX_SITEMAP_REFERENCES, LinkSource
from archiver.web.extract.spans import cut_before
from archiver.web.extract.xml.scanner import Root, Scanner
from archiver.web.http.sniff import is_text
from archiver.web.link import SITEMAP, SITEMAP_ENTRY, SITEMAPS

ROOTS = frozenset({"urlset", "sitemapindex"})

UNREADABLE = "sitemap-unreadable"

_START = re.compile(rb"<(?:([\w.-]{1,40}):)?(urlset|sitemapindex)[\s>/]", re.IGNORECASE)
_END = re.compile(rb"</(?:[\w.-]{1,40}:)?(?:urlset|sitemapindex)\s*>", re.IGNORECASE)
_LOCATIONS = Scanner(b"loc|content_loc|thumbnail_loc|link")
_LINE = re.compile(rb"^[ \t]*+(https?://.++)", re.IGNORECASE | re.MULTILINE)


def find_in_xml(data: bytes, root: Root, source: LinkSource) -> None:
    kind = SITEMAP if root.name == "sitemapindex" else SITEMAP_ENTRY
    source.found.allow_sitemap()
    # Images, videos and translations come last, so that they cannot crowd out a page.
    extras: dict[str, None] = {}
    for tag in _LOCATIONS.scan(data, source.found):
        if tag.name == "loc" and tag.prefix in (root.prefix, b""):
            source.add(tag.text, kind)
        elif not tag.name.startswith("/"):
            extras[tag.attributes.get("href", "") if tag.name == "link" else tag.text] = None
            if len(extras) > MAX_SITEMAP_REFERENCES:
                extras.popitem()  # the limit is reached below, and noted
    if source.found.links and not _END.search(data):  # the script that wrote it has died
        source.found.note(UNREADABLE)
    for reference in extras:
        source.add(reference, kind)


def find_in_other(data: bytes, source: LinkSource) -> None:
    """In a body that was announced as a sitemap but gave no entry, as when PHP's warnings come first."""
    if any(link.kind in SITEMAPS for link in source.found.links):
        return
    if start := _START.search(data):
        find_in_xml(data[start.start() :], Root(start[1] or b"", start[2].decode().lower()), source)
    elif not (source.found.links or is_text(data)):  # a page or a line of text there says that it has none
        source.found.note(UNREADABLE)


def find_in_text(data: bytes, source: LinkSource) -> None:
    source.found.allow_sitemap()
    for span in cut_before(b"\n", data.replace(b"\r", b"\n")):
        for line in _LINE.finditer(span):
            source.add(line[1].decode(errors="replace"), SITEMAP_ENTRY)
