"""The words of an HTML page: a line for each paragraph, in the page's order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from archiver.analysis.text.menus import MAIN, remove_menus, without_link_lines
from archiver.web.extract.html import close_empty_elements, title_of
from archiver.web.extract.html.flat import MAX_DEPTH, MAX_TAGS, is_small
from archiver.web.markup.tags import ATTRIBUTES, COMMENT, NAME_END, PARTING, TAG_END, any_of
from archiver.web.markup.tree import Document, parse_tree

PIECE_TAGS = MAX_TAGS // 4
MAX_PIECES = 100
MAX_READ_CHARS = 8_000_000
MAX_LABEL = 300  # characters
MAX_HEADINGS = 500
MAX_HEADING = 300  # characters; a longer one was never closed

# The parser keeps a form feed wherever it stands, as it is white space. So it marks where lines end.
_BREAK = "\f"
_USUAL_INLINE = rb"span|a[ >]|code|em"  # only for speed
_PARTING_TAG = re.compile(
    rb"<(?=/?+(?!%s)(?i:%s)%s)" % (_USUAL_INLINE, any_of("p", "div", "li", "td", *sorted(PARTING)), NAME_END)
)
_UNSEEN = frozenset(
    {"script", "style", "template", "title", "svg", "select", "textarea", "iframe", "noframes", "noembed"}
    | {"audio", "video", "canvas", "datalist"}
)
_FLAGS = re.IGNORECASE | re.DOTALL
_CODE = re.compile(rb"%s|<(script|style)%s.*?(?:</\1[^>]*+>?|\Z)" % (COMMENT, NAME_END), _FLAGS)
_INLINE = any_of("span", "code", "em", "strong", "b", "i", "u", "font", "tt", "small", "big")
_INLINE_TAG = re.compile(rb"</?%s%s%s%s" % (_INLINE, NAME_END, ATTRIBUTES, TAG_END), _FLAGS)
_PIECE = re.compile(rb"(?:<?+[^<]*+){1,%d}+" % PIECE_TAGS)
_WORD = re.compile(r"\w")
_PERMALINK_SIGNS = " ¶#§🔗\u200b"


@dataclass
class Page:
    title: str = ""
    language: str = ""  # as it declares
    lines: list[str] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    menus: list[str] = field(default_factory=list)  # the text that was left out
    margins: list[str] = field(default_factory=list)  # the lines of that which are more than links
    is_all_menu: bool = False
    is_cut: bool = False


def read_page(data: bytes, *, xhtml: bool = False) -> Page:
    """Of markup in UTF-8."""
    page = Page()
    data = close_empty_elements(data) if xhtml else data
    if is_small(data) and not _is_too_deep(tree := _parse(data)):
        _read(tree, page, is_whole=True)
    else:
        pieces = _pieces(data)
        for piece in pieces[:MAX_PIECES]:
            _read(_parse(piece), page, is_whole=len(pieces) == 1)
        page.is_cut |= len(pieces) > MAX_PIECES
    if not page.lines:  # a page that is all menu is about its links
        page.lines, page.is_all_menu = lines_of(_BREAK.join(page.menus), _BREAK), True
    return page


def lines_of(text: str, separator: str = "\n") -> list[str]:
    """Without empty lines, soft hyphens and runs of white space."""
    return list(filter(None, map(" ".join, map(str.split, text.replace("\xad", "").split(separator)))))


def _parse(data: bytes) -> Document:
    return parse_tree(_PARTING_TAG.sub(b"\f<", data))


def _is_too_deep(tree: Document) -> bool:
    """Past 512 open elements, the parser puts a script's source beside it, among the words."""
    empty = (node for node in tree.iter_elements(("script", "style")) if not node.text)
    return any(len(list(node.ancestors)) > MAX_DEPTH for node in empty)


def _pieces(data: bytes) -> list[bytes]:
    """The parser's work is quadratic in the number of tags, so a page with many is read in pieces."""
    data = _INLINE_TAG.sub(b"", _CODE.sub(b"", data))
    if is_small(data):
        return [data]
    return [piece[0] for _, piece in zip(range(MAX_PIECES + 1), _PIECE.finditer(data), strict=False)]


def _read(tree: Document, page: Page, is_whole: bool) -> None:
    page.title = page.title or title_of(tree)
    page.language = page.language or (tree.root and tree.root.attr("lang")) or ""
    stand_ins = _remove_unseen(tree)
    labels = _labels(tree)
    menus = remove_menus(tree)
    headings = list(_headings(tree))
    if len(text := tree.text) > MAX_READ_CHARS:
        text, is_whole, page.is_cut = text[:MAX_READ_CHARS], False, True
    main = tree.select_one(MAIN) if is_whole else None
    if main is not None and 2 * len(inner := main.text) >= len(text):
        before, _, after = text.partition(inner)
        menus += [before, after]
        lines = lines_of(inner, _BREAK)
        # The page's own heading often stands above its <main>.
        lines[:0] = [line for line in lines_of(before, _BREAK) if line in headings]
    elif not is_whole:  # a piece does not start where the page does
        lines = lines_of(text, _BREAK)
    else:
        lines = without_link_lines(lines_of(text, _BREAK), labels, headings)
    shown = set(lines)
    page.headings += [heading for heading in headings if heading in shown]
    page.lines += lines
    page.menus += menus + stand_ins
    linked = set(" ".join(labels).split())
    for line in lines_of(_BREAK.join(menus + stand_ins)[:MAX_READ_CHARS], _BREAK):
        if line not in labels and any(word not in linked and _WORD.search(word) for word in line.split()):
            page.margins.append(line)


def _labels(tree: Document) -> set[str]:
    """The texts of links to pages. An e-mail address or a phone number is the page's own text."""
    return {
        " ".join(link.text[:MAX_LABEL].split())
        for link in tree.iter_elements("a")
        if (url := link.attr("href")) and not url.lstrip().lower().startswith(("mailto:", "tel:"))
    }


def _remove_unseen(tree: Document) -> list[str]:
    """Returns what the page shows when scripts are off."""
    stand_ins = []
    for node in list(tree.iter_elements(_UNSEEN)):
        node.decompose()
    for node in list(tree.iter_elements(("noscript", "pre"))):
        if node.closest("html") is None:
            continue
        if node.tag == "pre":
            node.text = node.text.replace("\n", _BREAK)
        else:
            stand_ins.append(node.text)
            node.text = ""
    return stand_ins


def _headings(tree: Document) -> Iterator[str]:
    """Each becomes one line of the page, without the sign that links to it."""
    for _, node in zip(range(MAX_HEADINGS), list(tree.iter_elements(("h1", "h2", "h3"))), strict=False):
        if len(text := node.text) < 10 * MAX_HEADING and len(text := " ".join(text.split())) <= MAX_HEADING:
            links = node.select("a[href]")
            if links and (sign := links[-1].text.strip()) and not sign.strip(_PERMALINK_SIGNS):
                text = text.removesuffix(sign).rstrip()
            node.text = text = text.replace("\xad", "")
            if text:
                yield text
