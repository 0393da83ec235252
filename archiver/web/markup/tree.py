"""The HTML parser. This is the only module that imports turbohtml, and others take its types from here."""

from typing import NamedTuple, cast

import turbohtml
from stringzilla import contains, translate
from turbohtml import Comment, Document, DocumentFragment, Element, Text

__all__ = [
    "PARSER",
    "Document",
    "Element",
    "ParsedPage",
    "Text",
    "comments_of",
    "is_in_template",
    "parse_page",
    "parse_tree",
]

PARSER = f"turbohtml/{turbohtml.__version__}"

_LOWER_CASE = bytes(range(256)).lower()


class ParsedPage(NamedTuple):
    tree: Document
    lowered: bytes  # its markup

    def mentions(self, text: str) -> bool:
        """Far quicker than a search of the tree. stringzilla is ten times as fast as `in`."""
        return bool(contains(self.lowered, text.encode()))


def parse_page(data: bytes) -> ParsedPage:
    return ParsedPage(parse_tree(data), cast(bytes, translate(data, _LOWER_CASE)))


def parse_tree(data: bytes) -> Document:
    """The caller bounds the number of tags. Scripting is off, so <noscript> holds elements."""
    return turbohtml.parse(
        data.decode(errors="replace"), positions=False, allow_declarative_shadow_roots=False
    )


def comments_of(tree: Document) -> list[str]:
    return [node.data for node in cast(list[Comment], tree.xpath("//comment()"))]


def is_in_template(element: Element) -> bool:
    return any(type(outer) is DocumentFragment for outer in element.ancestors)
