"""Keeps from the parser the pages on which it would take long, or which it would misread.

The standard has it search all open elements for an end tag, which is quadratic in the number of tags. A page
with too many, hostile or merely huge, is rewritten by `flatten` into one with the same links and no nesting.
"""

import re
from collections.abc import Iterable
from itertools import islice, repeat

from archiver.web.extract.collector import LINKS_CAPPED, Collector
from archiver.web.extract.elements import (
    ELEMENT_NAMES,
    LINK_ATTRIBUTES,
    QUALIFYING_ATTRIBUTES,
    WITH_BACKGROUND,
)
from archiver.web.extract.spans import SPAN_TAGS, skip
from archiver.web.markup.tags import (
    ATTRIBUTE,
    ATTRIBUTE_VALUE,
    ATTRIBUTES,
    COMMENT,
    NAME_END,
    PARTING,
    TAG_END,
    any_of,
)
from archiver.web.markup.tree import Document

MAX_TAGS = 20_000
MAX_DEPTH = 400  # a tree can be shallower than the elements that were open
MAX_TREE_INPUT_BYTES = 4 * 1024 * 1024

MAX_ATTRIBUTES = 256  # that a tag keeps
MAX_FLAT_TAGS = 200_000  # an anchor takes two
MAX_FLAT_TEXT_BYTES = 16 * 1024  # between two tags that are kept


def is_small(data: bytes) -> bool:
    """Whether the parser's work on a page is sure to be modest."""
    size = len(data)
    return size <= len(b"<p>") * MAX_TAGS or (size <= MAX_TREE_INPUT_BYTES and data.count(b"<") <= MAX_TAGS)


def is_too_deep(tree: Document) -> bool:
    """Past 512 open elements the parser puts an element's content beside it, which leaves it empty."""
    empty = (node for name in ("a", "script", "style") for node in tree.select(f"{name}:empty"))
    return any(len(list(node.ancestors)) > MAX_DEPTH for node in empty)


def _raw_text(names: Iterable[str]) -> bytes:
    """Elements whose content is not markup, up to their end tag."""
    return b"|".join(
        rb"%s%s%s%s.*?(?=</%s[\s/>]|\Z)" % (name, NAME_END, ATTRIBUTES, TAG_END, name)
        for name in map(str.encode, names)
    )


_FLAGS = re.IGNORECASE | re.DOTALL
_KEPT_RAW = ("script", "style", "title", "iframe")
_DROPPED_RAW = ("textarea", "xmp", "noembed")
_LINK_ATTRIBUTE = any_of(*LINK_ATTRIBUTES) + rb"\s*+="
_DROPPED = (
    rb"</?(?!a>|%s>)[a-z][a-z0-9]*+>|" % any_of(*_KEPT_RAW, *_DROPPED_RAW)  # only for speed
    + rb"%s|<(?:%s)|<(?:[!?]|/(?![a-z]))[^>]*+>?" % (COMMENT, _raw_text(_DROPPED_RAW))
    + rb"|<(?!/?a%s|%s%s)" % (NAME_END, any_of(*_KEPT_RAW), NAME_END)
    + rb"/?[a-z][^\s/>]*+(?:[\s/]*+(?!%s)%s){0,%d}+%s" % (_LINK_ATTRIBUTE, ATTRIBUTE, MAX_ATTRIBUTES, TAG_END)
)
_DROPPED_MARKUP = re.compile(_DROPPED, _FLAGS)
_SOME_DROPPED = re.compile(
    rb"(?:[^<]++|<++(?![a-z/!?])|%s|<(?![a-z/])){1,%d}+" % (_DROPPED, SPAN_TAGS), _FLAGS
)
_TAG_NAME = re.compile(rb"<(/?[^\s/>]++)")
_SOME_ATTRIBUTES = re.compile(rb"(?:%s){1,%d}+" % (ATTRIBUTE, MAX_ATTRIBUTES))
_TAG_CLOSE = re.compile(rb"([\s/]*+)>")
_KEPT_NAME = any_of(*LINK_ATTRIBUTES, *QUALIFYING_ATTRIBUTES) + rb"(?![^\s/>=])"
_KEPT_ATTRIBUTE = re.compile(
    rb"(?:[\s/]*+(?!%s)%s){0,%d}+[\s/]*+(?:(%s)(%s))?"
    % (_KEPT_NAME, ATTRIBUTE, MAX_ATTRIBUTES, _KEPT_NAME, ATTRIBUTE_VALUE),
    _FLAGS,
)
_END_OF_RAW = {name.encode(): re.compile(rb"</%s[\s/>]|\Z" % name.encode(), _FLAGS) for name in _KEPT_RAW}
_KNOWN = frozenset(name.encode() for name in (*ELEMENT_NAMES, *_KEPT_RAW))
# Only for speed: most of a long page is text, simple anchors and simple tags to drop, which are done in bulk.
_SIMPLE_VALUE = rb"""=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++)"""
_SIMPLE_ANCHOR = (
    rb"<a(?: ++(?:href|class|title|target|rel|id|name)%s){1,6}+>(?:[^<]*+</a>)?+|</a>" % _SIMPLE_VALUE
)
_LINKLESS = rb"""style="[^"<>(@&]*+"|(?!%s)[a-z-]++%s""" % (_LINK_ATTRIBUTE, _SIMPLE_VALUE)
_SIMPLE_DROPPED = rb"</?(?:(?:t[dr]|li|br|p)>|(?!a[ />]|%s)[a-z][a-z0-9]*+(?: ++(?:%s))*+ ?/?>)" % (
    any_of(*_KEPT_RAW, *_DROPPED_RAW, *(name for name in ELEMENT_NAMES if name != "a")),
    _LINKLESS,
)
# For markup in lower case: a pattern that ignores case takes twice as long.
_SIMPLE_RUN = re.compile(rb"(?:[^<]*+(?:%s[^<]*+)*+(?:%s))*+" % (_SIMPLE_DROPPED, _SIMPLE_ANCHOR))
_NOT_ANCHOR = re.compile(rb"<(?![aA] |/[aA]>)/?([^ />]++)[^>]*+>")
_GAPS = dict.fromkeys(map(str.encode, PARTING), b" ")
_PARTING_TAG = re.compile(rb"<(?=/?%s%s)" % (any_of(*sorted(PARTING)), NAME_END), _FLAGS)
# Stand-ins for the elements that the parser drops or alters outside their <frameset>, <svg> or <table>.
_RENAMED = {b"frame": b"iframe", b"image": b"use"} | {name.encode(): b"table" for name in WITH_BACKGROUND}


def flatten(data: bytes, found: Collector) -> bytes:
    """A page with the same text and links, in which only <a> holds other elements."""
    pieces, at, room, lowered = [b"<body>"], 0, MAX_FLAT_TAGS, data.lower()
    while room:
        room -= 1
        run = _SIMPLE_RUN.match(lowered, at, at + min(room, MAX_FLAT_TEXT_BYTES))
        if run and run.end() > at:
            pieces.append(_anchors_and_text(data[at : run.end()]))
            at, room = run.end(), room - pieces[-1].count(b"<")
        kept_at = skip(_SOME_DROPPED, data, at)
        text = _PARTING_TAG.sub(b" <", data[at : min(kept_at, at + MAX_FLAT_TEXT_BYTES)])
        pieces.append(_DROPPED_MARKUP.sub(b"", text).replace(b"<", b"&lt;") if b"<" in text else text)
        if not (tag := _TAG_NAME.match(data, kept_at)):
            break
        if not (close := _TAG_CLOSE.match(data, skip(_SOME_ATTRIBUTES, data, tag.end()))):
            break
        name, at, content = tag[1].lower(), close.end(), b""
        if _PARTING_TAG.match(data, kept_at):
            pieces.append(b" ")
        if name.startswith(b"/"):
            pieces.append(b"</a>" if name == b"/a" else b"")
            continue
        # A closing slash counts in inline SVG, which is where such elements carry one.
        if (
            name in _END_OF_RAW
            and not close[1].endswith(b"/")
            and (end := _END_OF_RAW[name].search(data, at))
        ):
            # With "<!--" in it, a script could run on past the end tag that we give it.
            content, at = data[at : end.start()].replace(b"<!--", b"    "), end.start()
        pieces.append(_element(name, data[tag.end() : close.start()], content))
    else:
        found.note(LINKS_CAPPED)
    return b"".join(pieces)


def _anchors_and_text(run: bytes) -> bytes:
    parts = _NOT_ANCHOR.split(run)
    parts[1::2] = map(_GAPS.get, map(bytes.lower, parts[1::2]), repeat(b""))
    return b"".join(parts)


def _element(name: bytes, attributes: bytes, content: bytes) -> bytes:
    name = _RENAMED.get(name) or (name if name in _KNOWN else b"span")
    kept = (pair[1] + pair[2] for pair in _KEPT_ATTRIBUTE.finditer(attributes) if pair[1])
    start = b"<%s %s>" % (name, b" ".join(islice(kept, MAX_ATTRIBUTES)))
    return start if name == b"a" else b"%s%s</%s>" % (start, content, name)
