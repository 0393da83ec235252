"""Links in CSS: url(), @import and image-set(). Comments and other strings are passed over."""

import re
import sys

from archiver.web.extract.collector import MAX_URL_CHARS, LinkSource
from archiver.web.extract.spans import search
from archiver.web.link import RESOURCE, STYLESHEET

_COMMENT = rb"/\*.*?(?:\*/|\Z)"
_GAP = rb"(?:\s++|%s)*+" % _COMMENT
_ESCAPE = rb"\\(?:[0-9a-fA-F]{1,6}+(?:\r\n|\s)?+|\r\n|.)"
_STRINGS = rb""""(?:[^"\\\n]++|%s)*+"?|'(?:[^'\\\n]++|%s)*+'?""" % (_ESCAPE, _ESCAPE)
_STRING = rb"(?:%s)" % _STRINGS
_BARE_URL = rb"(?:[^)\\]++|%s)*+" % _ESCAPE
# Each branch starts with a literal that is not a letter, which lets the search skip ahead quickly.
_TOKENS = (
    rb"%s|\\." % _COMMENT
    + rb"|@(?i:namespace)(?:[^;\"'{]++|%s)*+" % _STRING
    + rb"|@(?i:import)%s(?:(?i:url)\(\s*+(?P<imported_url>%s|%s)|(?P<imported>%s))?"
    % (_GAP, _STRING, _BARE_URL, _STRING)
    + rb"|\((?<=(?i:url)\()(?<![\w-]....)\s*+(?P<url>%s|%s)\s*+\)?" % (_STRING, _BARE_URL)
    + rb"|\((?P<set>(?<=(?i:image-set)\())"
    + rb"|%s" % _STRINGS
)
_TOKEN = re.compile(_TOKENS, re.DOTALL)
_TOKEN_IN_SET = re.compile(_TOKENS + rb"|[();}]", re.DOTALL)
_VALID_BARE_URL = re.compile(rb"""(?:[^\s"'(\\]++|%s)*+(?=\s*+\Z)""" % _ESCAPE, re.DOTALL)
_ONE_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})(?:\r\n|\s)?|\r\n|[\n\r\f]|(.))", re.ASCII | re.DOTALL)


def find_links(data: bytes, source: LinkSource) -> None:
    depth = 0  # of the parentheses of an image-set(), directly within which a string is a URL
    at = 0
    while token := search(_TOKEN_IN_SET if depth else _TOKEN, data, at):
        source.found.count_token()
        at, text = token.end(), token[0]
        if token.lastgroup == "url":
            source.add(_value(token["url"]), RESOURCE)
        elif token.lastgroup in ("imported", "imported_url"):
            source.add(_value(token[token.lastgroup]), STYLESHEET)
        elif text == b"(":
            depth += 1
        elif text in (b")", b";", b"}"):
            depth = depth - 1 if text == b")" else 0
        elif depth == 1 and text.startswith((b'"', b"'")):
            source.add(_value(text), RESOURCE)


def _value(token: bytes) -> str:
    """What a string or the inside of a url() stands for; "" if it is malformed."""
    if token.startswith((b'"', b"'")):
        token = token[1:-1] if token.endswith(token[:1]) else b""
    else:
        valid = _VALID_BARE_URL.match(token)
        token = valid[0] if valid else b""
    if token.startswith(b"data:") or token.count(b"\\") > MAX_URL_CHARS:
        return ""
    return _ONE_ESCAPE.sub(_unescape, token.decode(errors="replace"))


def _unescape(escape: re.Match[str]) -> str:
    if not escape[1]:
        return escape[2] or ""
    code = int(escape[1], 16)
    return chr(code) if 0 < code <= sys.maxunicode and not 0xD800 <= code <= 0xDFFF else "\ufffd"
