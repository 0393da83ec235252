"""Reads a query as people type it. Whatever it is, it has a reading: nothing is a syntax error."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from archiver.analysis.search import phones
from archiver.analysis.search.storage.words import words_of
from archiver.seeds.address import address_as_written
from archiver.seeds.pasted import readings

MOST_DEPTH = 20  # deeper brackets are ignored

_QUOTES = '"“”„«»'
_FINAL_S = re.compile(r"(?<=\w\w)['’]s$")  # as in Jansen's and foto's
_SITE = re.compile(r"(?<!\S)site:([\w.:-]+)/?(?!\S)")  # as in a web search
_TOKEN = re.compile(
    rf"""(?P<minus>(?<![^\s(])-(?=[\w({_QUOTES}]))
    | [{_QUOTES}](?P<quoted>[^{_QUOTES}]*)[{_QUOTES}]
    | (?<![^\s(-])['‘](?P<single>\w\w[^'‘’]*)['’](?![^\s)])
    | (?P<phone>{phones.TYPED})
    | [()] | [^\s(){_QUOTES}]+""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Term:
    words: tuple[str, ...]  # several are a phrase
    is_exact: bool = False
    is_prefix: bool = False
    is_phone: bool = False


@dataclass(frozen=True)
class Not:
    part: "Node"


@dataclass(frozen=True)
class Group:
    parts: tuple["Node", ...]
    needs_all: bool


Node = Term | Not | Group


def parse_query(text: str) -> Node | None:
    """None if it has no words. OR binds closer than AND, as in a web search: `a b OR c` needs `a`."""
    return _group(_tokens(text), 0)


def split_sites(text: str) -> tuple[str, list[str]]:
    """The query without each `site:example.nl`, and those sites."""
    return _SITE.sub("", text), _SITE.findall(text)


def addresses_in(text: str) -> list[str]:
    """The URLs that a query may be, if it is one pasted address."""
    urls = []
    for reading in readings(text.strip()) if len(text.split()) == 1 and "." in text else ():
        with suppress(ValueError):
            url, route = address_as_written(reading)[0], "".join(reading.partition("#")[1:])
            urls += [url, url + route]
    return list(dict.fromkeys(urls))


def terms_of(node: Node | None, wanted: bool = True) -> Iterator[tuple[Term, bool]]:
    """Each term, and whether it is asked for rather than excluded."""
    if isinstance(node, Term):
        yield node, wanted
    elif isinstance(node, Not):
        yield from terms_of(node.part, not wanted)
    elif node:
        for part in node.parts:
            yield from terms_of(part, wanted)


def _tokens(text: str) -> Iterator[Term | str]:
    found = list(_TOKEN.finditer(text))
    for at, match in enumerate(found):
        token, quoted = match[0], match["quoted"] or match["single"]
        # An operator that lacks a side is the word: "NOT" alone, or "AND" at the end.
        is_operator = at < len(found) - 1 and (token == "NOT" or (at > 0 and token in ("AND", "OR")))
        if match["minus"]:
            yield "NOT"
        elif match["phone"]:
            yield Term(tuple(words_of(token)), is_phone=True)
        elif is_operator or token in "()":
            yield token
        elif words := words_of(quoted or _FINAL_S.sub("", token)):
            yield Term(tuple(words), is_exact=bool(quoted), is_prefix=not quoted and token.endswith("*"))


def _group(tokens: Iterator[Term | str], depth: int) -> Node | None:
    needed: list[list[Node]] = []  # of each list, one has to match
    is_negated = is_alternative = False
    for token in tokens:
        if token == ")" and depth:
            break
        is_negated ^= token == "NOT"
        is_alternative |= token == "OR"
        node = _group(tokens, depth + 1) if token == "(" and depth < MOST_DEPTH else token
        if node and not isinstance(node, str):
            if not (is_alternative and needed):
                needed.append([])
            needed[-1].append(Not(node) if is_negated else node)
            is_negated = is_alternative = False
    return _joined([_joined(each, False) for each in needed], True) if needed else None


def _joined(parts: list[Node], needs_all: bool) -> Node:
    return parts[0] if len(parts) == 1 else Group(tuple(parts), needs_all)
