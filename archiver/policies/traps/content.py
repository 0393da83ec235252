"""A page's own content: what is left without its links, margins, dates, ids and echoes of its URL."""

import re
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from archiver.policies.traps.shapes import names_page, without_cache_buster
from archiver.web import link as kinds
from archiver.web.link import Link
from archiver.web.markup.text import PageText
from archiver.web.urls import host_of, target_of

OPENING = 300  # characters, with the title
MAX_DIGITS = 20
MAX_QUOTINGS = 5  # of a URL within a URL

_ALPHANUMERIC = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_DATE_WORDS = """
    januari februari maart april mei juni juli augustus september oktober november december
    january february march may june july august october januar februar märz mai dezember
    janvier février mars avril juin juillet août septembre octobre novembre décembre
    jan feb mrt mar apr jun jul aug sep sept okt oct nov dec
    maandag dinsdag woensdag donderdag vrijdag zaterdag zondag ma di wo do vr za zo week
    monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
    montag dienstag mittwoch donnerstag freitag samstag sonntag woche
    lundi mardi mercredi jeudi vendredi samedi dimanche semaine
"""
_CALENDAR = frozenset(_DATE_WORDS.encode().split())
_DATE = re.compile(
    r"""\d (?: \d{0,3} [-/.] \d\d? [-/.] \d{1,4} \b
             | \d? : (\d\d) (?::\d\d)? \b
             | \d{0,3} (?:年|月|日|년|월|일)
             # A list's place in its results, which goes on past their end: 41 - 60 of 35
             | \d{0,6} \s{0,9} (?:-|\xe2\x80\x93|t/m|tot|to|bis|\xc3\xa0) \s{0,9} \d{1,7}
               \s{1,9} (?:van|of|von|sur) \s{1,9} \d{1,7} )""".encode(),
    re.VERBOSE,
)
_YEAR_OR_TIMESTAMP = re.compile(rb"(?:19|2[01])\d\d(?:[01]\d[0-3]\d)?|1[7-9]\d{8}(?:\d{3})?").fullmatch
_ID = re.compile(rb"(?=.*[a-f])(?=.*\d)(?:[\da-f]{4}|[\da-f]{8,})").fullmatch
_NOT_FOUND = ("nietgevonden", "bestaatniet", "notfound")  # a tag may stand for the space
_SHOWN = frozenset({kinds.IMAGE, kinds.MEDIA, kinds.OBJECT, kinds.FRAME})
_DOCUMENT = re.compile(r"\.(?:pdf|jpe?g|png|tiff?|mp[34]|docx?|xlsx?|pptx?|od[tsp]|epub|zip)$", re.IGNORECASE)


class Content(NamedTuple):
    words: set[bytes]
    figures: set[bytes]  # each number, with what goes before it
    files: set[bytes]  # that it shows or links to
    borrowed: set[bytes]  # the words of its links and margins, which tell what a list lists
    is_error: bool = False  # it says "not found", whatever its status
    order: int = 0  # a hash of its words in their order, since tables of votes differ in nothing else

    def shared_with(self, other: "Content") -> "Content":
        return Content(
            self.words & other.words,
            self.figures & other.figures,
            self.files & other.files,
            self.borrowed & other.borrowed,
            self.is_error,
        )

    @property
    def own(self) -> int:
        return hash((frozenset().union(self.words, self.figures, self.files), self.order))

    @property
    def items(self) -> set[bytes]:
        return self.words | self.figures | self.files | self.borrowed


def content_of(url: str, page_text: PageText, links: Sequence[Link]) -> Content:
    opening = "".join(page_text.joined[:OPENING].lower().split())
    is_error = any(map(opening.__contains__, _NOT_FOUND))
    named = url
    for _ in range(MAX_QUOTINGS):
        named = unquote(named)
    echoes = set(_tokens(f"{url} {named}"))
    if is_error:  # it suggests other pages, which are as made up as itself
        echoes.update(_tokens(" ".join(link.url for link in links)))
    tokens = _tokens(_DATE.sub(_unless_now, page_text.own.encode()).decode())
    words = set(tokens)
    borrowed = set(_tokens(page_text.spaced)) - words
    words = _plain(words) - echoes
    return Content(
        words,
        _figures(tokens, _numbers_near(url)),
        _files(url, links),
        _plain(borrowed) - echoes,
        is_error,
        hash(tuple(filter(words.__contains__, tokens))),
    )


def is_counter_or_picture(embed: str, page_url: str) -> bool:
    """An embed whose URL only repeats the page's. Its payload tells which of the two it is."""
    return names_page(embed, page_url) and host_of(embed) == host_of(page_url)


def _tokens(text: str) -> list[bytes]:
    return text.lower().encode().translate(_ALPHANUMERIC).split()


def _plain(tokens: set[bytes]) -> set[bytes]:
    return {word for word in tokens - _CALENDAR if word.isalpha() or not (word < b":" or _ID(word))}


def _unless_now(found: re.Match[bytes]) -> bytes:
    """Dates go, and so does a clock. Other times may be a timetable."""
    is_timetable = found[1] and (int(found[1]) - time.gmtime().tm_min + 1) % 60 > 2
    return found[0] if is_timetable else b""


def _numbers_near(url: str) -> set[bytes]:
    """A page names its own number, and those of the pages before and after it."""
    numbers = (int(digits[:MAX_DIGITS]) for digits in re.findall(r"\d+", f"{url} {unquote(url)}", re.ASCII))
    return {b"%d" % (number + step) for number in numbers for step in (-1, 0, 1)}


def _figures(tokens: list[bytes], echoes: set[bytes]) -> set[bytes]:
    tokens, figures = [b"", *tokens, b""], set()
    for at in [at for at, token in enumerate(tokens) if b"0" <= token < b":"]:
        before, number, after = tokens[at - 1 : at + 2]
        is_date = before in _CALENDAR or after in _CALENDAR or _YEAR_OR_TIMESTAMP(number)
        if is_date or (number.lstrip(b"0") or b"0") in echoes or _ID(number):
            tokens[at] = b""
        else:
            figures.add(b"%s %s" % (before, number))
    return figures


def _files(url: str, links: Iterable[Link]) -> set[bytes]:
    files, address = set(), host_of(url) + target_of(url)
    for file, kind, _, _ in links:
        if kind in _SHOWN or _DOCUMENT.search(file.partition("?")[0]):
            is_told_of_page = "?" in file and (address in unquote(file.partition("?")[2]))
            is_noise = is_told_of_page or is_counter_or_picture(file, url)
            files.add((file.partition("?")[0] if is_noise else without_cache_buster(file)).encode())
    return files
