"""Guesses: strings in scripts and data that are written as a URL is."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from html import unescape
from itertools import chain, islice

import orjson

from archiver.web.extract.collector import LinkSource
from archiver.web.extract.elements import URL_START
from archiver.web.extract.spans import cut_before
from archiver.web.urls import suffixes

MAX_LITERAL_CHARS = 2000
MAX_JSON_BYTES = 4 * 1024 * 1024  # that is parsed; a larger file is searched as a script is
MAX_LITERALS = 200_000  # that are looked at in one script
MAX_CACHED_BYTES = 8 * 1024

# The closing quote is left in place, so a stray quote hides nothing, and markup inside a string is searched.
_LITERAL = re.compile(
    rb"""["'`](?=[^"'`\n<>./=?]{0,200}+[./?])([\w./\\~%%?\x80-\xff-][^"'`\n<>{}|^*$]{1,%d}+)(?=["'`])"""
    % MAX_LITERAL_CHARS
)
_CSS_URL = re.compile(rb"""url\(([^\s"'`()\\+]{3,%d}+)\)""" % MAX_LITERAL_CHARS)
_BARE_ATTRIBUTE = re.compile(rb"""=(?<= src=|href=)([\w./][\w./:~%?=&-]{2,500}+)(?=>| [a-z]++=)""")
_COMMENT_LINES = re.compile(rb"\n[ \t]*+(?://[^\n]*+|/\*.*?(?:\*/|\Z))", re.DOTALL)
_ESCAPE = re.compile(r"\\{1,7}+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(/)|\Z)")
_ENTITY = re.compile(r"&(?:amp|#0?38|#x26);")

# What stands around a string. These are matched at its quotes, the first two backwards.
_NO_URL_BEFORE = re.compile(
    rb"\s*+(?:\((?:\$|yreuQj|(?:llA)?rotceleSyreuq|eriuqer|(?:dnif|tsesolc|si|sehctam|tilps|ecalper(?!\.noitacol)"
    rb"|fOxedni|sedulcni|htiW(?:strats|sdne)|hctam)\.)|=[=!])"
)
_NAVIGATION_BEFORE = re.compile(
    rb"\s*+(?:=\s*+(?:ferh|noitacol)|\((?:nepo\.wodniw|(?:ngissa|ecalper)\.noitacol))"
)
_CONTINUED = re.compile(rb"""["'`](?:\s*+\+|\.concat)""")
_IS_KEY = re.compile(rb"""["']:""")
_LOOKBEHIND_BYTES = 40

_NO_URL = re.compile(
    r"""[<>{}|^*$\\"`\n\t]|[=?&,.]$|/:|%(?![0-9a-fA-F]{2})|\[\w+\]/|/\[|\(\?|(?:^|/)\.\w+$|node_modules/|  """
    r"|^(?:https?:)?//[^./]*+(?:/|$)"
    r"|^(?:www\.|[\w.-]+\.(?:com|org|net|io|nl)/)|^(?:[A-Z][A-Za-z]*\.js|/[gimsuy]{1,3}|/[\d.]*)$"
)
_RELATIVE = re.compile(r"[\w~%-][\w~%@./,()+-]*+(?:\?\S*)?")
_SPACED = re.compile(r"[\w~%-]++/[\w~%@./,()+ -]++")  # without a folder it may be a sentence
_DOTTED_NAME = re.compile(r"(?:[A-Za-z-]+\.){2,}(?<!\.min\.)(?:css|js|xml|doc|html)")  # as "meta.tag.xml"
_PLAIN_PATH = re.compile(r"(?:https?:/)?/[\w~%/][\w~%@./,:+-]*+(?:\?\S*)?")
# A request for one of these may change something.
_ACTION = re.compile(
    r"(?<![a-z])(?:(?:log|sign)[_-]?(?:out|off)|uitloggen|delete|remove|unsubscribe|add[_-]?to[_-]?cart|cart/add"
    r"|(?:admin-)?ajax\.php$|(?<!-)(?:(?:up|down)?vote|(?:un|dis)?like)(?!\.htm)|(?:add|del|buy)(?==))(?![a-z-])",
    re.IGNORECASE,
)
_KNOWN = suffixes.EMBEDDED | suffixes.DOCUMENTS | suffixes.PAGES
# Vocabularies, and an API's map of itself.
_SKIPPED_KEYS = frozenset({"@context", "@type", "@vocab", "$schema", "$ref", "_links"})


def find_in_code(code: bytes, source: LinkSource) -> None:
    if source.found.wants_guesses:
        for reference in _remembered(code) if len(code) <= MAX_CACHED_BYTES else references_in(code):
            source.guess(reference)


def find_in_json(data: bytes, source: LinkSource) -> None:
    if not source.found.wants_guesses:
        return
    if len(data) <= MAX_JSON_BYTES:
        with suppress(orjson.JSONDecodeError):
            _search_values(orjson.loads(data), source)
            return
    find_in_code(data, source)


def find_in_value(value: str, source: LinkSource) -> None:
    """An attribute's value or a string of JSON: one URL, or markup, code or data that holds some."""
    if "/" not in value and "." not in value:
        return
    if is_url(value := value.strip()):
        source.guess(value)
    elif '"' in value or "'" in value or "url(" in value:
        find_in_code(value.encode(errors="replace"), source)


def find_in_address(value: str, source: LinkSource) -> None:
    """A value whose name says that it is a URL, so that a relative one needs no suffix."""
    if (
        ("/" in value or "?" in value)
        and _RELATIVE.fullmatch(value)
        and not _NO_URL.search(value)
        and is_url("/x/" + value)
    ):
        source.guess(value)
    else:
        find_in_value(value, source)


def is_url(text: str) -> bool:
    """Whether a string that may be anything is likely to be a URL."""
    text = text.partition("#")[0]
    if len(text) > MAX_LITERAL_CHARS or _NO_URL.search(text):
        return False
    suffix = suffixes.suffix_of(text)
    if suffix not in suffixes.EMBEDDED and _ACTION.search(text):
        return False
    if suffix in suffixes.LINKED and _SPACED.fullmatch(text):
        return True
    if suffix in _KNOWN:
        return text.startswith(URL_START) or bool(
            _RELATIVE.fullmatch(text) and not _DOTTED_NAME.fullmatch(text)
        )
    if text.startswith(("./", "../")) and text.endswith("/"):  # without the slash it is a module's name
        text = text.lstrip(".")
    return bool(_PLAIN_PATH.fullmatch(text))


def _search_values(document: object, source: LinkSource) -> None:
    pending = [document]
    while pending:
        source.found.count_token()
        match pending.pop():
            case str(text):
                find_in_value(text, source)
            case list(items):
                pending += [item for item in reversed(items) if isinstance(item, str | list | dict)]
            case dict(members):
                pending += [value for key, value in reversed(members.items()) if key not in _SKIPPED_KEYS]


def references_in(code: bytes) -> list[str]:
    spans = list(cut_before(b";", _COMMENT_LINES.sub(b"\n", b"\n" + code)))
    literals = islice(chain.from_iterable(map(_LITERAL.finditer, spans)), MAX_LITERALS)
    unquoted = (pattern.findall(span) for pattern in (_CSS_URL, _BARE_ATTRIBUTE) for span in spans)
    others = islice(chain.from_iterable(unquoted), MAX_LITERALS)
    return list(dict.fromkeys(chain(_urls_among(literals), filter(is_url, map(_text_of, others)))))


_remembered = lru_cache(256)(references_in)  # the pages of a site repeat their scripts


def _urls_among(literals: Iterable[re.Match[bytes]]) -> Iterator[str]:
    for literal in literals:
        code, text, start, end = literal.string, _text_of(literal[1]), literal.start(), literal.end()
        before = code[max(0, start - _LOOKBEHIND_BYTES) : start][::-1]
        if code[start] != code[end] or _CONTINUED.match(code, end) or _NO_URL_BEFORE.match(before):
            continue
        if _IS_KEY.match(code, end) and before.lstrip().startswith((b"{", b",")):
            continue
        if before.lstrip().startswith(b"+"):  # the end of a URL, whose start is often the site's
            if text.startswith("/") and suffixes.suffix_of(text) in _KNOWN and is_url(text):
                yield text
        elif is_url(text) or (_NAVIGATION_BEFORE.match(before) and is_url("/x/" + text)):
            yield text


def _text_of(literal: bytes) -> str:
    text = literal.decode(errors="replace")
    if "\\" in text:
        text = _ESCAPE.sub(lambda it: chr(int(code, 16)) if (code := it[1] or it[2]) else it[3] or "", text)
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text
