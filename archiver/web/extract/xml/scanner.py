"""A forgiving scanner for XML. Much of the web's is not well-formed, and a strict parser loses its links.

It builds no tree and expands no entities but the predefined and numeric ones.
"""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from archiver.web.extract.collector import Collector, LinkSource
from archiver.web.extract.spans import SPAN_TAGS
from archiver.web.link import STYLESHEET
from archiver.web.markup.tags import attributes_of

MAX_PROLOG_BYTES = 64 * 1024
MAX_VALUE_BYTES = 256 * 1024

_COMMENT = rb"<!--.*?(?:-->|\Z)"
_CDATA = rb"<!\[CDATA\[(?>.*?(?:\]\]>|\Z))"
_ATTRIBUTES = rb"""(?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+"""
_ROOT = re.compile(rb"(?:[^<]++|(?>%s)|<[!?][^<>]*+)*+<(?:([\w.-]++):)?([\w.-]++)" % _COMMENT, re.DOTALL)
_STYLESHEET = re.compile(rb"%s|<\?xml-stylesheet(\s[^<>]*+)>" % _COMMENT, re.DOTALL)
_TEXT_PART = re.compile(rb"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|%s|([^<]++)" % _COMMENT, re.DOTALL)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,8}|#x[0-9a-fA-F]{1,8});")


class Root(NamedTuple):
    prefix: bytes
    name: str


class Tag(NamedTuple):
    prefix: bytes
    name: str  # in lower case; an end tag's starts with "/"
    raw_attributes: bytes
    raw_text: bytes  # up to the next tag

    @property
    def attributes(self) -> dict[str, str]:
        written = attributes_of(self.raw_attributes[:MAX_VALUE_BYTES])
        return {name.decode(errors="replace").lower(): _expand(value) for name, value in written.items()}

    @property
    def text(self) -> str:
        parts = _TEXT_PART.findall(self.raw_text[:MAX_VALUE_BYTES])
        return "".join(cdata.decode(errors="replace") + _expand(text) for cdata, text in parts).strip()


class Scanner:
    """Finds the tags whose local name matches a pattern, under any prefix."""

    def __init__(self, names: bytes) -> None:
        tag = rb"<(/?)(?:([\w.-]++):)?((?i:%s))(?![^\s/>])(%s)>" % (names, _ATTRIBUTES)
        text = rb"((?:[^<]++|%s|(?>%s))*+)" % (_CDATA, _COMMENT)
        wanted = rb"!--|!\[CDATA\[|/?(?:[\w.-]++:)?(?i:%s)(?![^\s/>])%s>" % (names, _ATTRIBUTES)
        others = rb"<[^<]*+(?:<(?!%s)[^<]*+){0,%d}+" % (wanted, SPAN_TAGS)  # ends a long search in vain
        self._pattern = re.compile(
            rb"%s|%s|%s%s|%s(?P<others>)" % (_COMMENT, _CDATA, tag, text, others), re.DOTALL
        )

    def scan(self, data: bytes, found: Collector) -> Iterator[Tag]:
        for match in found.metered(one for one in self._pattern.finditer(data) if one.lastgroup != "others"):
            slash, prefix, name, attributes, text, _ = match.groups(b"")
            if name:
                is_empty = attributes.endswith(b"/")
                yield Tag(prefix, (slash + name).decode().lower(), attributes, b"" if is_empty else text)


def root_of(data: bytes) -> Root:
    root = _ROOT.match(data, 0, MAX_PROLOG_BYTES)
    return Root(root[1] or b"", root[2].decode().lower()) if root else Root(b"", "")


def find_stylesheets(data: bytes, source: LinkSource) -> None:
    for instruction in filter(None, _STYLESHEET.findall(data, 0, MAX_PROLOG_BYTES)):
        source.add(_expand(attributes_of(instruction).get(b"href", b"")), STYLESHEET)


def _expand(raw: bytes) -> str:
    text = raw.decode(errors="replace")
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text
