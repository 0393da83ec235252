"""HTML's tokenizer as pieces of regular expression, for the work that comes before a tree is built.

Every piece is possessive and takes the end of the input for its own end, so matching is linear.
"""

import re

COMMENT = rb"<!--(?:-?>|.*?(?:--!?>|\Z))"
NAME_END = rb"(?![^\s/>])"
ATTRIBUTE_NAME = rb"[^\s/>][^\s/>=]*+"
ATTRIBUTE_VALUE = rb"""(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
ATTRIBUTE = rb"[\s/]*+" + ATTRIBUTE_NAME + ATTRIBUTE_VALUE
ATTRIBUTES = rb"(?:%s)*+" % ATTRIBUTE
TAG_END = rb"[\s/]*+(?:>|\Z)"

_ATTRIBUTE = re.compile(rb"""(%s)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|([^\s>]*+)))?""" % ATTRIBUTE_NAME)


def attributes_of(text: bytes) -> dict[bytes, bytes]:
    """The attributes in the inside of a tag, with their entities as written. The first of a name counts."""
    return {name: b"".join(value) for name, *value in reversed(_ATTRIBUTE.findall(text))}


# The elements that a browser sets apart from the text beside them.
PARTING = frozenset(
    {"address", "article", "aside", "blockquote", "br", "button", "caption", "center", "dd", "details", "div"}
    | {"dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6"}
    | {"header", "hgroup", "hr", "legend", "li", "main", "menu", "nav", "ol", "option", "p", "pre", "section"}
    | {"summary", "table", "td", "th", "tr", "ul"}
)


def any_of(*names: str) -> bytes:
    return b"(?:%s)" % "|".join(map(re.escape, names)).encode()
