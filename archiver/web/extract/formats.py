"""Which reader a body goes to, by its role, its declared type, its first bytes and its URL."""

import re

from archiver.web.extract.xml import feed, s3_listing, scanner, sitemap
from archiver.web.http.head import Head
from archiver.web.http.sniff import PDF_MAGIC, Format, declared_format, is_generic, is_url_list, sniff
from archiver.web.urls.suffixes import suffix_of

_FORMAT_OF_SUFFIX: dict[str, Format] = {
    "css": "css",
    **dict.fromkeys(("js", "mjs"), "script"),
    **dict.fromkeys(("json", "webmanifest"), "json"),
    **dict.fromkeys(("m3u", "m3u8"), "playlist"),
}
_LISTINGS = feed.ROOTS | sitemap.ROOTS | s3_listing.ROOTS | {"mpd"}
_WHOLE_PAGE = re.compile(rb"\s*<(?:!doctype|html)", re.IGNORECASE)
_JSON = re.compile(rb'\s*+(?:\[\s*+)?\{\s*+"')


def format_of(url: str, head: Head, body: bytes, announced: Format | None) -> Format | None:
    """`announced` is "xml" for any sitemap. The format "text" is a list of URLs."""
    mime, is_sitemap = head.mime, announced == "xml"
    declared = declared_format(mime)
    if body.startswith(PDF_MAGIC):
        return "pdf"
    if declared == "html" and not is_sitemap and _WHOLE_PAGE.match(body):
        return "html"
    named = "css" if announced == "css" else _FORMAT_OF_SUFFIX.get(suffix_of(url))
    if named == "css" and head.status < 300 and (announced or not declared or sniff("", body) == "text"):
        return "css"
    if _JSON.match(body):
        return "json"
    sniffed = sniff(mime, body)
    if declared and not is_sitemap:
        # Scripts that write a feed, a sitemap or a playlist often leave the server's default type on it.
        if declared == "html" and sniffed == "xml" and scanner.root_of(body).name in _LISTINGS:
            return "xml"
        if declared == "playlist" and (head.status >= 300 or sniffed not in ("text", "playlist")):
            return None
        return "playlist" if sniffed == "playlist" else declared
    if sniffed == "text" and not is_sitemap:
        if head.status >= 300:
            return None
        return named or ("text" if is_url_list(body) else None)
    if sniffed != "xml" and scanner.root_of(body).name in _LISTINGS:  # after a comment, say
        return "xml"
    return sniffed if is_sitemap or is_generic(mime) or sniffed != "html" else None
