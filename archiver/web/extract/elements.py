"""Which attributes of which HTML and SVG elements are links, of what kind, and how their values read."""

import re
from collections.abc import Iterator

from archiver.web.link import (
    FEED,
    FRAME,
    IMAGE,
    MEDIA,
    OBJECT,
    RELATED,
    RESOURCE,
    SCRIPT,
    SITEMAP,
    STYLESHEET,
)

SVG_HREF = ("href", "xlink:href")
SVG_KINDS = {
    "image": IMAGE,
    "feimage": IMAGE,
    "use": IMAGE,
    "script": SCRIPT,
    **dict.fromkeys(
        ("pattern", "filter", "lineargradient", "radialgradient", "textpath", "mpath", "font-face-uri"),
        RESOURCE,
    ),
}
SRC_KINDS = {
    "img": IMAGE,
    "frame": FRAME,
    "iframe": FRAME,
    "embed": OBJECT,
    "script": SCRIPT,
    **dict.fromkeys(("video", "audio", "source", "track", "bgsound"), MEDIA),
}

WITH_BACKGROUND = frozenset({"body", "table", "thead", "tbody", "tfoot", "tr", "td", "th"})

# No standard covers lazy loading. These are the names that the common scripts read.
LAZY_URLS = (
    "data-src", "data-lazy-src", "data-lazy", "data-lazyload", "data-original", "data-echo",
    "data-poster", "data-bg", "data-background", "data-background-image",
)  # fmt: skip
LAZY_SRCSETS = ("data-srcset", "data-lazy-srcset", "data-bgset")

ELEMENT_NAMES = (
    "a",
    "area",
    "base",
    "link",
    "meta",
    "input",
    "object",
    "param",
    "applet",
    *SRC_KINDS,
    *SVG_KINDS,
)
LINK_ATTRIBUTES = (
    *SVG_HREF, "src", "srcset", "imagesrcset", "srcdoc", "poster", "data", "background", "style", "content",
    "value", "code", "archive", "flashvars", *LAZY_URLS, *LAZY_SRCSETS,
)  # fmt: skip
QUALIFYING_ATTRIBUTES = ("codebase", "rel", "type", "as", "alt", "name", "property", "http-equiv")

_KIND_OF_RELATION = {
    "stylesheet": STYLESHEET,
    "modulepreload": SCRIPT,
    "manifest": RESOURCE,
    "sitemap": SITEMAP,
    "feed": FEED,
    **dict.fromkeys(
        ("icon", "mask-icon", "fluid-icon", "image_src", "apple-touch-icon", "apple-touch-icon-precomposed",
         "apple-touch-startup-image"),
        IMAGE,
    ),
}  # fmt: skip
_KIND_OF_PRELOAD = {"style": STYLESHEET, "script": SCRIPT, "image": IMAGE, "audio": MEDIA, "video": MEDIA}
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
# These name a server or an endpoint for programs, not a document.
_NOT_DOCUMENTS = frozenset({
    "dns-prefetch", "preconnect", "pingback", "webmention", "trackback", "hub", "edituri", "wlwmanifest",
    "profile", "micropub", "authorization_endpoint", "token_endpoint", "openid.server", "openid2.provider",
    "https://api.w.org/",
})  # fmt: skip

_CANDIDATE = re.compile(r"[^\s,]\S*+(?<!,)((?:[^,(]++|\([^)]*+\)?)*+)|[^\s,]\S*+", re.ASCII)
_DESCRIPTORS = re.compile(r"(?:\s++(?:\d++[wh]|[\d.]++(?:[eE][+-]?\d++)?x))*+\s*+", re.ASCII)
_REFRESH = re.compile(
    r"\s*+[\d.]++(?=[\s;,])\s*+[;,]?\s*+(?:url\s*+=\s*+)?(.*)", re.ASCII | re.IGNORECASE | re.DOTALL
)
_NOT_IN_URL = re.compile(r"""[<>{}"\n]|^[#\[$]""")
URL_START = ("/", "./", "../", "http://", "https://")
_FILE_NAME = re.compile(
    r"\.(?:a?png|jpe?g|gif|webp|avif|svg|ico|bmp|mp[34]|webm|og[gv]|m4[av]|m3u8|js|css|html?|php|as[ph]x)(?:[?#/]|$)",
    re.IGNORECASE,
)


def kind_of_relation(relations: list[str], media_type: str, destination: str) -> str | None:
    """The kind of a <link> or a Link header from its rel, type and as; None if it is not to be fetched."""
    for relation in relations:
        if relation in _KIND_OF_RELATION:
            return _KIND_OF_RELATION[relation]
    if "preload" in relations or ("prefetch" in relations and destination not in ("", "document")):
        return _KIND_OF_PRELOAD.get(destination.lower(), RESOURCE)
    if "alternate" in relations and media_type.strip().lower().startswith(_FEED_TYPES):
        return FEED
    if any(relation in _NOT_DOCUMENTS or relation.startswith("schema.") for relation in relations):
        return None
    return RELATED


def srcset_urls(srcset: str) -> Iterator[str]:
    """The URLs of the candidates, as the HTML Standard parses them: a URL may hold commas."""
    for candidate in _CANDIDATE.finditer(srcset):
        if candidate[1] is None:
            yield candidate[0].rstrip(",")
        else:  # browsers drop a candidate with an unknown descriptor
            yield (
                srcset[candidate.start() : candidate.start(1)] if _DESCRIPTORS.fullmatch(candidate[1]) else ""
            )


def refresh_url(content: str) -> str:
    """The URL in a refresh instruction such as "5; url='/next'", or "" without one."""
    found = _REFRESH.match(content)
    url = found[1] if found else ""
    return url[1:].partition(url[0])[0] if url.startswith(("'", '"')) else url


def looks_like_url(value: str) -> bool:
    """For attributes that only by custom hold a URL, and as often a flag, a colour or a template."""
    value = value.strip()
    return not _NOT_IN_URL.search(value) and (value.startswith(URL_START) or bool(_FILE_NAME.search(value)))


def relations(rel: str | None) -> list[str]:
    return (rel or "").lower().replace(",", " ").split()
