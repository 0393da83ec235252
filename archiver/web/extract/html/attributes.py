"""Guesses from a page's attributes: event handlers, javascript: links, data attributes and jump menus.

The attributes that are known to be links are listed in web/extract/elements.py.
"""

import re
from itertools import islice
from urllib.parse import unquote

from archiver.web.extract.collector import LINKS_CAPPED, Collector, LinkSource
from archiver.web.extract.elements import LAZY_SRCSETS, LAZY_URLS, srcset_urls
from archiver.web.extract.scripts import literals
from archiver.web.markup.tree import Document, ParsedPage

MAX_ATTRIBUTE_CHARS = 48 * 1024 * 1024  # of one name; a formatting element that is left open is repeated
MAX_ATTRIBUTE_NAMES = 100

_HANDLERS = {
    "click": ("onclick", "ondblclick"),
    "onmouse": ("onmouseover", "onmouseout", "onmouseenter", "onmouseleave", "onmousedown", "onmouseup"),
    "onload": ("onload",),
    "onchange": ("onchange",),
    "onerror": ("onerror",),
    "onsubmit": ("onsubmit",),
}  # by what the markup must mention
# The tree cannot be asked for a prefix, so the markup gives the names whose value has a dot or a slash.
_DATA_NAME = re.compile(
    rb"""data-[a-z0-9_-]{1,60}+(?=\s{0,9}=\s{0,9}(?:"[^"./]*+|'[^'./]*+|[^\s"'>./]{0,200}+)[./])"""
)
_ADDRESSES = ("href", "url", "link")
_READ_ELSEWHERE = frozenset(LAZY_URLS + LAZY_SRCSETS)


def guess_links(page: ParsedPage, source: LinkSource) -> None:
    tree, found = page.tree, source.found
    for mention in filter(page.mentions, _HANDLERS):
        for name in filter(page.mentions, _HANDLERS[mention]):
            for _, code in values_of(name, tree, found):
                literals.find_in_code(code.encode(), source)
    if page.mentions("javascript:"):
        for _, link in values_of("href", tree, found, '[href*="javascript:" i]'):
            literals.find_in_code(unquote(link).encode(), source)
    if page.mentions("<option"):
        for _, value in values_of("value", tree, found, "option[value]"):
            literals.find_in_value(value, source)
    if page.mentions("data-"):
        names = map(bytes.decode, dict.fromkeys(_DATA_NAME.findall(page.lowered)))
        for name in islice(names, MAX_ATTRIBUTE_NAMES):
            for _, value in () if name in _READ_ELSEWHERE else values_of(name, tree, found):
                for part in found.metered(srcset_urls(value) if name.endswith("srcset") else (value,)):
                    find = literals.find_in_address if name.endswith(_ADDRESSES) else literals.find_in_value
                    find(part, source)


def values_of(name: str, tree: Document, found: Collector, selector: str = "") -> dict[tuple[str, str], None]:
    """The distinct pairs of tag and value of an attribute."""
    pairs: dict[tuple[str, str], None] = {}
    chars_left = MAX_ATTRIBUTE_CHARS
    for node in tree.select(selector or f"[{name}]"):
        value = node.attr(name) or ""
        if (chars_left := chars_left - len(value)) < 0:
            found.note(LINKS_CAPPED)
            break
        pairs[node.tag, value] = None
    return pairs
