"""Tells a page's menus, sidebars and footers from its content. In doubt, text is content."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from archiver.web.markup.tree import Document, Element

MAX_JUDGED = 300  # elements of one page
MAX_JUDGED_CHARS = 20_000_000  # since each of them, and each of its links, may hold all the text
MAX_NOTICE = 1500  # characters that are no link, in a footer or a cookie notice
MAX_LINKS = 5000
SHORT = 150  # characters
MENU_ITEM_WORDS = 4
MENU_ITEMS = 3
PROSE_WORDS = 12

MAIN = "main, [role=main]"

_CERTAIN, _POSSIBLE = 2, 1
_BLOCKS = frozenset(
    {"div", "ul", "ol", "table", "td", "section", "nav", "aside", "header", "footer", "dialog"}
)
_BY_TAG = {"nav": _CERTAIN, "footer": _CERTAIN, "aside": _POSSIBLE, "header": _POSSIBLE}
_CERTAIN_NAME = re.compile(
    r"(?<![a-z])(?:(?:top|main|sub|side|left|right|site|global)?nav(?:bar|igation|igatie|header|footer|box)?"
    r"|(?:site|page)?footer|contentinfo|breadcrumbs?|kruimelpad|skip-?links?"
    r"|cookie[-_]?(?:banner|bar|notice|consent|melding))(?![a-z])"
)
_POSSIBLE_NAME = re.compile(r"menu|sidebar|complementary|banner|masthead|toolbar|share|social")
_SEPARATOR = re.compile(r" ?[|·•»] ?| [-–>/] ")


def remove_menus(tree: Document) -> list[str]:
    """Returns the text of each element that was removed."""
    removed, size, room = [], len(tree.text), MAX_JUDGED_CHARS
    for node, is_certain in islice(_candidates(tree), MAX_JUDGED):
        text = node.text
        if (room := room - len(text)) < 0:
            break
        if _is_menu(node, text, is_certain, size):
            removed.append(text)
            node.text = ""
    return removed


def _candidates(tree: Document) -> Iterator[tuple[Element, bool]]:
    found = [
        (node, sign == _CERTAIN)
        for node in tree.iter_elements(_BLOCKS)
        if (sign := _sign(node.tag, node.attr("class"), node.attr("id"), node.attr("role")))
    ]
    # What lay in an element that has been emptied is no longer in the page.
    return (each for each in found if each[0].closest("html") is not None)


@lru_cache(4096)
def _sign(tag: str, classes: str | None, name: str | None, role: str | None) -> int:
    # The id of a section is often made of its heading, which may be about menus.
    names = f"{classes or ''} {name if name and tag != 'section' else ''} {role or ''}"[:300].lower()
    if _CERTAIN_NAME.search(names):
        return _CERTAIN
    return _BY_TAG.get(tag) or (_POSSIBLE if _POSSIBLE_NAME.search(names) else 0)


def _is_menu(node: Element, text: str, is_certain: bool, page_size: int) -> bool:
    """A name may mislead: `has-sidebar` is on the whole page, and a <nav> may never be closed."""
    if not text or node.select_one(f"{MAIN}, h1") is not None:
        return False
    if node.tag == "footer" and node.closest("article, blockquote, figure") is not None:
        return False  # it says who wrote that
    links = node.select("a[href]")
    linked = _size("".join([link.text[:MAX_NOTICE] for link in links[:MAX_LINKS]]))
    own = _size(text) - linked
    if own <= linked and (is_certain or node.select_one("article") is None):
        return is_certain or len(links) >= MENU_ITEMS
    if not is_certain:
        return False
    if node.tag not in _BY_TAG and not linked and node.closest(f"{MAIN}, article") is not None:
        return False
    return own <= SHORT or (own <= MAX_NOTICE and 2 * len(text) < page_size)


def _size(text: str) -> int:
    return len("".join(text.split()))


def without_link_lines(lines: list[str], links: Collection[str], headings: Sequence[str]) -> list[str]:
    """Menus that no markup names: short links above the content, and rows such as "Home | News | Contact"."""
    is_content = (line in headings or line.count(" ") >= PROSE_WORDS for line in lines)
    start = next((n for n, found in enumerate(is_content) if found and not _items(lines[n], links)), None)
    if start is None:
        return lines
    above = [0 if line in headings else _items(line, links) for line in lines[:start]]
    least = 1 if sum(above) >= MENU_ITEMS else MENU_ITEMS
    return [line for line, items in zip(lines, above, strict=False) if items < least] + [
        line for line in lines[start:] if "|" not in line or _items(line, links) < MENU_ITEMS
    ]


def _items(line: str, links: Collection[str]) -> int:
    """How many short links a line consists of, or 0 if it has other words."""
    if len(line) > 5 * SHORT:
        return 0
    parts = [part for part in _SEPARATOR.split(line) if part]
    return len(parts) if all(part in links and part.count(" ") < MENU_ITEM_WORDS for part in parts) else 0
