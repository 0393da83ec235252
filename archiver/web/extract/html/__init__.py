"""Links in HTML. `parse` builds the tree and `find_links` reads it, so other readers can share one parse."""

import re

from archiver.web.extract import css
from archiver.web.extract.collector import LINKS_CAPPED, Collector, LinkSource, collapse
from archiver.web.extract.elements import (
    ELEMENT_NAMES,
    LAZY_SRCSETS,
    LAZY_URLS,
    SRC_KINDS,
    SVG_KINDS,
    WITH_BACKGROUND,
    kind_of_relation,
    looks_like_url,
    refresh_url,
    relations,
    srcset_urls,
)
from archiver.web.extract.html import downloads, plugins
from archiver.web.extract.html.anchors import add_anchors, separate_words
from archiver.web.extract.html.attributes import guess_links, values_of
from archiver.web.extract.html.flat import flatten, is_small, is_too_deep
from archiver.web.extract.html.frames import framed_site
from archiver.web.extract.scripts import literals, modules
from archiver.web.extract.spans import cut_before
from archiver.web.link import AREA, IMAGE, OBJECT, REFRESH, Link
from archiver.web.markup.tree import (
    Document,
    Element,
    ParsedPage,
    Text,
    comments_of,
    is_in_template,
    parse_page,
)
from archiver.web.robots import ROBOTS_TOKEN, forbids_following
from archiver.web.urls.suffixes import LINKED, suffix_of

MAX_SRCDOC_DEPTH = 3
MAX_SRCDOCS = 1000
MAX_CONDITIONAL_CHARS = 64 * 1024

FLATTENED = "markup-flattened"

_SVG_SPELLINGS = ("feImage", "linearGradient", "radialGradient", "textPath")
_WITH_LINKS = frozenset((*ELEMENT_NAMES, *_SVG_SPELLINGS, "style")) - {"a", "base"}
_META_IMAGES = frozenset({"og:image", "og:image:url", "og:image:secure_url", "twitter:image"})
_EMPTY_XHTML_ELEMENT = re.compile(
    rb"<(a|iframe|script|style|textarea|title)(\s[^<>]*+)?(?<=/)>|<(title|script)/>"
)


def parse(data: bytes, found: Collector, *, xhtml: bool = False) -> ParsedPage:
    """The tree of a page in UTF-8. One that is too large or too deep is flattened first."""
    if xhtml:
        data = close_empty_elements(data)
    if is_small(data) and not is_too_deep((page := parse_page(data)).tree):
        return page
    found.note(FLATTENED)
    return parse_page(flatten(data, found))


def close_empty_elements(xhtml: bytes) -> bytes:
    """HTML would take the rest of the page for the content of <script/>."""
    return b"".join(_EMPTY_XHTML_ELEMENT.sub(rb"<\1\3\2></\1\3>", span) for span in cut_before(b"<", xhtml))


def find_links(page: ParsedPage, source: LinkSource) -> None:
    """Afterwards the tree is without scripts, styles and templates, so that its text is the page's text."""
    srcdocs = _search(page, source, is_inline=False)
    room = MAX_SRCDOCS
    for _ in range(MAX_SRCDOC_DEPTH):
        pending, srcdocs = srcdocs, []
        if len(pending) > room:
            source.found.note(LINKS_CAPPED)
        for data, parent in pending[:room]:
            room -= 1
            # Flattened whatever they hold: many that are each small would still add up.
            srcdocs += _search(parse_page(flatten(data, source.found)), parent)
    if srcdocs:
        source.found.note(LINKS_CAPPED)


def links_in_fragment(markup: str, source: LinkSource) -> list[Link]:
    """The links in HTML that another document holds as text."""
    inner = Collector()
    inner.notes = source.found.notes
    inner.references_left, inner.chars_left = source.found.references_left, source.found.chars_left
    _search(parse_page(flatten(markup.encode(), inner)), LinkSource(inner, source.base, source.encoding))
    source.found.references_left, source.found.chars_left = inner.references_left, inner.chars_left
    return inner.links


def title_of(tree: Document) -> str:
    title = tree.select_one("head > title") or tree.select_one("title:not(svg *)")
    return collapse(title.text) if title else ""


def remove_unseen(page: ParsedPage) -> None:
    for name in ("script", "style", "template"):
        if page.mentions("<" + name):
            page.tree.remove(name)


def _search(page: ParsedPage, source: LinkSource, is_inline: bool = True) -> list[tuple[bytes, LinkSource]]:
    """Returns the documents that the page's iframes hold inline. The content of a <template> counts."""
    tree, srcdocs = page.tree, []
    for base in tree.select("base[href]") if page.mentions("<base") else ():
        if not is_in_template(base):
            source = source.rebased(base.attr("href") or "")
            break
    for node in tree.iter_elements(_WITH_LINKS):
        tag = node.tag.lower()
        if tag in ("script", "style"):
            code = "".join([child.data for child in node if isinstance(child, Text)])
            _search_code(tag, (node.attr("type") or "").strip().lower(), code.encode(), source)
        elif tag == "iframe" and (srcdoc := node.attr("srcdoc")):
            srcdocs.append((srcdoc.encode(), source))
        _search_element(tag, node, source)
    lazy = LAZY_URLS + LAZY_SRCSETS if page.mentions("data-") else ()
    for name in filter(page.mentions, ("style", "background", *lazy)):
        for tag, value in values_of(name, tree, source.found):
            _search_attribute(tag, name, value, source)
    anchors, has_relations = tree.select("a"), page.mentions("nofollow")
    downloads.find_downloads(page, source)
    remove_unseen(page)
    separate_words(tree)
    add_anchors(anchors, has_relations, len(page.lowered), source)
    if not is_inline and (framed := framed_site(page, len(anchors))):
        source.found.framed = source.resolve(framed) or ""
    if source.found.wants_guesses:
        guess_links(page, source)
        if page.mentions("[endif]"):
            _guess_conditional(page, source)
    return srcdocs


def _guess_conditional(page: ParsedPage, source: LinkSource) -> None:
    """What only Internet Explorer loaded is often long gone, so these are guesses."""
    comments = comments_of(page.tree)
    markup = "".join(text.partition(">")[2] for text in comments if text.lstrip()[:3].lower() == "[if")
    for link in links_in_fragment(markup[:MAX_CONDITIONAL_CHARS], source):
        source.guess(link.url, link.kind)


def _search_code(tag: str, media_type: str, code: bytes, source: LinkSource) -> None:
    if tag == "style":
        css.find_links(code, source)
    else:  # a specifier is always UTF-8
        modules.find_inline(code, media_type, LinkSource(source.found, source.base))


def _search_element(tag: str, node: Element, source: LinkSource) -> None:
    """The attributes whose meaning depends on the element."""
    get, alt = node.attr, _alt_of(tag, node)
    if tag in SRC_KINDS:
        source.add(get("src"), SRC_KINDS[tag], alt)
    if tag in SVG_KINDS:
        source.add(get("href") or get("xlink:href"), SVG_KINDS[tag])
    match tag:
        case "img" | "source":
            _add_srcset(get("srcset"), source, alt)
            for name in LAZY_URLS if alt else ():  # these are found later, but then without their element
                if (value := get(name)) and not value.startswith("url(") and looks_like_url(value):
                    source.add(value, IMAGE, alt)
            downloads.find_full_size(node, source)
        case "link":
            named = relations(get("rel"))
            if kind := kind_of_relation(named, get("type") or "", get("as") or ""):
                source.add(get("href"), kind, nofollow="nofollow" in named)
            _add_srcset(get("imagesrcset"), source)
        case "meta":
            _search_meta(node, source)
        case "area":
            source.add(get("href"), AREA, collapse(get("alt") or ""), "nofollow" in relations(get("rel")))
        case "video":
            source.add(get("poster"), IMAGE)
        case "input" if (get("type") or "").lower() == "image":
            source.add(get("src"), IMAGE, alt)
        case "object" | "applet" | "embed":
            source.add(get("data") if tag == "object" else None, OBJECT)
            plugins.find_links(node, source)
        case "param":
            plugins.find_in_parameter(node, source)


def _search_attribute(tag: str, name: str, value: str, source: LinkSource) -> None:
    """One that may hold a link on any element."""
    if name == "style":
        if "(" in value or "@" in value:
            css.find_links(value.encode(), source)
    elif name == "background":
        if tag in WITH_BACKGROUND or looks_like_url(value):
            source.add(value, IMAGE)
    elif name in LAZY_SRCSETS:
        for reference in filter(looks_like_url, source.found.metered(srcset_urls(value))):
            source.add(reference, IMAGE)
    elif value.startswith("url("):
        css.find_links(value.encode(), source)
    elif looks_like_url(value):
        source.add(value, IMAGE if name == "data-poster" else SRC_KINDS.get(tag, IMAGE))
    else:
        literals.find_in_value(value, source)


def _alt_of(tag: str, node: Element) -> str:
    return collapse(alt) if tag in ("img", "input") and (alt := node.attr("alt")) else ""


def _add_srcset(srcset: str | None, source: LinkSource, alt: str = "") -> None:
    for reference in source.found.metered(srcset_urls(srcset)) if srcset else ():
        source.add(reference, IMAGE, alt)


def _search_meta(node: Element, source: LinkSource) -> None:
    content = node.attr("content") or ""
    name = (node.attr("name") or "").strip().lower()
    if (node.attr("http-equiv") or "").lower() == "refresh":
        source.add(refresh_url(content), REFRESH)
    elif name in ("robots", ROBOTS_TOKEN):
        source.found.nofollow |= forbids_following(content)
    elif (node.attr("property") or name).lower() in _META_IMAGES and looks_like_url(content):
        source.add(content, IMAGE)
    elif suffix_of(content) in LINKED:  # a video to share, a tile, an article's PDF
        literals.find_in_value(content, source)
