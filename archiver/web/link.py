"""A reference from one resource to another."""

from typing import NamedTuple

# Navigation
ANCHOR = "a"
AREA = "area"
RELATED = "link"  # <link> or a Link header that points at another page: next, canonical, alternate
FEED = "feed"
FEED_ITEM = "feed-item"
# The same resource, elsewhere
REDIRECT = "redirect"
REFRESH = "refresh"
# Needed to show the page
FRAME = "frame"
IMAGE = "image"
MEDIA = "media"
OBJECT = "object"
STYLESHEET = "stylesheet"
SCRIPT = "script"
RESOURCE = "resource"  # fonts, preloads, manifests, and whatever else a style sheet loads
# Sitemaps
SITEMAP = "sitemap"
SITEMAP_ENTRY = "sitemap-entry"
LISTING = "listing"  # a further page or a folder of a bucket's listing

REDIRECTS = frozenset({REDIRECT, REFRESH})
SITEMAPS = frozenset({SITEMAP, SITEMAP_ENTRY, LISTING})
EMBEDS = frozenset({FRAME, IMAGE, MEDIA, OBJECT, STYLESHEET, SCRIPT, RESOURCE})


class Link(NamedTuple):
    url: str  # normalised, http(s), without a fragment
    kind: str
    text: str = ""
    nofollow: bool = False
