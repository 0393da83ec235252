"""Links in JavaScript: the modules that it names literally. Its other strings are at best guesses."""

import json
import re
from contextlib import suppress

from archiver.web.extract.collector import MAX_URL_CHARS, LinkSource
from archiver.web.extract.elements import URL_START
from archiver.web.extract.scripts import literals
from archiver.web.extract.spans import search
from archiver.web.http.sniff import declared_format
from archiver.web.link import SCRIPT

LOOKBEHIND_BYTES = 64

_COMMENT = rb"//[^\n\r]*+|/\*.*?(?:\*/|\Z)"
_STRING = rb""""(?:[^"\\\n]++|\\\r\n|\\.)*+"?|'(?:[^'\\\n]++|\\\r\n|\\.)*+'?"""
_PIECES = {
    b"gap": rb"(?:\s++|%s)*+" % _COMMENT,
    b"name": rb"[\w$\x80-\xff]++",
    b"comment": _COMMENT,
    b"string": _STRING,
}
_TOKENS = rb"%(comment)s|%(string)s|/|`|import(?![\w$])|export(?![\w$])" % _PIECES
_KEYWORD = re.compile(rb"port(?<=import|export)(?![\w$])")  # a literal start is found fastest
_TOKEN = re.compile(_TOKENS, re.DOTALL)
_TOKEN_IN_TEMPLATE = re.compile(_TOKENS + rb"|\{|\}", re.DOTALL)
_FROM = (
    rb"(?:%(name)s%(gap)s,?%(gap)s)??"
    rb"(?:\*%(gap)s(?:as%(gap)s(?:%(name)s|%(string)s))?|\{(?:[\w$\x80-\xff\s,]++|%(comment)s|%(string)s)*+\})?"
    rb"%(gap)sfrom%(gap)s(%(string)s)"
)
_DYNAMIC = rb"\(%(gap)s((?>%(string)s|`[^`$\\]*+`))%(gap)s[,)]"
_SPECIFIER = {
    b"import": re.compile(
        (rb"%(gap)s(?:(%(string)s)|" + _DYNAMIC + b"|" + _FROM + b")") % _PIECES, re.DOTALL
    ),
    b"export": re.compile((rb"%(gap)s(?=[*{])" + _FROM) % _PIECES, re.DOTALL),
}
_ANY_STRING = re.compile(_STRING)
_AFTER_KEY = re.compile(rb"\s*+:")
_PART_OF_NAME = re.compile(rb"(?<=[\w$#.])(?<!\.\.\.)")
_TEMPLATE_TEXT = re.compile(rb"(?:[^`\\$]++|\\.|\$(?!\{))*+(?:(\$\{)|`)?", re.DOTALL)
_REGEX_REST = re.compile(rb"(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\]?)*+/?")
_OPERATOR_WORDS = (
    b"return",
    b"typeof",
    b"case",
    b"in",
    b"of",
    b"void",
    b"delete",
    b"else",
    b"yield",
    b"await",
)
_LAST_WORD_REVERSED = re.compile(rb"[\w$\x80-\xff]+")
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))")


def find_links(code: bytes, source: LinkSource) -> None:
    if not search(_KEYWORD, code):
        return
    braces: list[bool] = []  # those open inside a template literal; True for its own "${"
    at = 0
    while token := search(_TOKEN_IN_TEMPLATE if braces else _TOKEN, code, at):
        source.found.count_token()
        text, at = token[0], token.end()
        if text in _SPECIFIER:
            if not _PART_OF_NAME.match(code, token.start()) and (found := _SPECIFIER[text].match(code, at)):
                _add(_value(found[found.lastindex or 0]), source)
        elif text == b"/":
            if not _follows_value(code, token.start()) and (rest := _REGEX_REST.match(code, at)):
                at = rest.end()
        elif text == b"{":
            braces.append(False)
        elif (text == b"`" or (text == b"}" and braces.pop())) and (rest := _TEMPLATE_TEXT.match(code, at)):
            at = rest.end()
            if rest[1]:
                braces.append(True)


def find_inline(code: bytes, script_type: str, source: LinkSource) -> None:
    """The links in the content of a <script> whose type attribute is `script_type`."""
    if script_type == "importmap":
        _search_import_map(code, source)
    elif script_type in ("", "module") or declared_format(script_type) == "script":
        find_links(code, source)
        literals.find_in_code(code, source)
    elif script_type.endswith("json"):
        literals.find_in_json(code, source)
    elif script_type != "speculationrules":  # a template, or a script that waits for consent
        literals.find_in_code(code, source)


def _search_import_map(code: bytes, source: LinkSource) -> None:
    """Its addresses are the strings that are not keys. Unlike parsing, this needs no limit on its size."""
    at = 0
    while string := search(_ANY_STRING, code, at):
        source.found.count_token()
        at = string.end()
        with suppress(ValueError):
            address = "" if _AFTER_KEY.match(code, at) else json.loads(string[0])
            if not address.endswith("/"):  # that would be a prefix
                _add(address, source)


def _add(specifier: str, source: LinkSource) -> None:
    if specifier.startswith(URL_START):  # a bare name such as "react" is not a URL
        source.add(specifier, SCRIPT)


def _value(literal: bytes) -> str:
    if not literal.endswith(literal[:1]) or len(literal) > MAX_URL_CHARS:
        return ""
    text = literal[1:-1].decode(errors="replace")
    return _ESCAPE.sub(lambda escape: escape[3] or chr(int(escape[1] or escape[2], 16)), text)


def _follows_value(code: bytes, slash: int) -> bool:
    """Whether a slash divides, rather than opens a regular expression. Short of parsing, the usual guess."""
    before = code[max(0, slash - LOOKBEHIND_BYTES) : slash].rstrip()
    if word := _LAST_WORD_REVERSED.match(before[::-1]):
        return word[0][::-1] not in _OPERATOR_WORDS
    return before.endswith((b")", b"]", b'"', b"'", b"`", b"++", b"--", b"<"))
