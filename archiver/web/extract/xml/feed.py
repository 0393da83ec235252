"""Links in RSS and Atom feeds."""

from archiver.web.extract import html
from archiver.web.extract.collector import LinkSource
from archiver.web.extract.elements import kind_of_relation
from archiver.web.extract.xml.scanner import Scanner, Tag
from archiver.web.link import EMBEDS, FEED, FEED_ITEM, IMAGE, MEDIA, RELATED

ROOTS = frozenset({"rss", "feed", "rdf"})

_TAGS = Scanner(
    b"feed|channel|item|entry|link|guid|enclosure|content|thumbnail|image|url|icon|logo"
    b"|description|encoded|summary|a|img"
)
_OTHER_PAGES = ("next", "prev", "previous", "first", "last", "prev-archive", "next-archive")
# Endpoints of the Atom Publishing Protocol, and the feed that we already have.
_IGNORED = ("self", "edit", "edit-media", "service.edit", "service.post")


def find_links(data: bytes, source: LinkSource) -> None:
    item: LinkSource | None = None  # the item that the scan is in
    for tag in _TAGS.scan(data, source.found):
        attributes = tag.attributes
        here = item or source
        if "xml:base" in attributes:
            here = here.rebased(attributes["xml:base"])
        if tag.name in ("description", "encoded", "summary", "content"):
            _search_markup(tag.text, here)
        match tag.name:
            case "a":  # Atom may hold XHTML as it is
                here.add(attributes.get("href"), RELATED)
            case "img":
                here.add(attributes.get("src"), IMAGE)
            case "feed" | "channel":
                source = here
            case "item" | "entry":
                item = here
            case "/item" | "/entry":
                item = None
            case "link":
                if kind := _kind_of_link(attributes, in_item=item is not None):
                    here.add(attributes.get("href") or tag.text, kind)
            case "guid" if _is_permalink(tag):
                here.add(tag.text, FEED_ITEM)
            case "enclosure" | "content":
                here.add(attributes.get("url") or attributes.get("src"), MEDIA)
            case "thumbnail" | "image":
                here.add(attributes.get("url") or attributes.get("href"), IMAGE)
            case "url" | "icon" | "logo" if not item:
                here.add(tag.text, IMAGE)


def _search_markup(text: str, source: LinkSource) -> None:
    for link in html.links_in_fragment(text, source) if "<" in text and "=" in text else ():
        is_embed = link.kind in EMBEDS
        source.add(link.url, link.kind if is_embed else RELATED, link.text, link.nofollow)


def _kind_of_link(attributes: dict[str, str], *, in_item: bool) -> str | None:
    relation = attributes.get("rel", "alternate").lower()
    if relation == "alternate":
        return FEED_ITEM if in_item else RELATED
    if relation == "enclosure":
        return MEDIA
    if relation in _OTHER_PAGES:
        return FEED
    return None if relation in _IGNORED else kind_of_relation([relation], "", "")


def _is_permalink(guid: Tag) -> bool:
    is_address = guid.text.startswith(("http://", "https://"))
    return is_address and guid.attributes.get("ispermalink", "").lower() != "false"
