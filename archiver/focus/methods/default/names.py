"""What a link tells about its target by itself."""

import re
from urllib.parse import unquote

from archiver.focus.methods.default.features import feature
from archiver.focus.page import Outlink
from archiver.text.terms import Analyzer
from archiver.web.urls import host_of

NAME_TERMS = 8
PHRASE_CHARACTERS = 80
MARKS = 6
SHAPE_WORDS = 4

_NOT_LETTERS = re.compile(r"\.\w{2,5}$|[\W\d_]+")


def name_of(link: Outlink) -> str:
    """The anchor and the URL's last segment."""
    return f"{link.anchor} {_segment(link.url)}"


def phrase_of(link: Outlink) -> str:
    """As `name_of`, but without saying a word twice."""
    anchor = link.anchor[:PHRASE_CHARACTERS]
    more = (word for word in _segment(link.url).split() if word.lower() not in anchor.lower())
    return " ".join([anchor, *more])[:PHRASE_CHARACTERS].strip()


def name_terms(link: Outlink, analyzer: Analyzer) -> list[int]:
    """Padded to NAME_TERMS."""
    terms = dict.fromkeys(analyzer.terms(name_of(link)))
    return [*map(feature, terms), *[0] * NAME_TERMS][:NAME_TERMS]


def marks(link: Outlink) -> list[int]:
    """The host, the folder, and the anchor's form: headlines, people and menu items each look alike."""
    found = [host_of(link.url), link.url.partition("?")[0].rpartition("/")[0]]
    if words := link.anchor.split():
        shapes, last = [*map(_shape, words[:SHAPE_WORDS])], words[-1].lower()
        found += [" ".join(shapes), f"{len(words) > 1} {_shape(words[-1])}", last[-3:], last[-2:]]
    return [feature(f"{kind} {mark}") for kind, mark in enumerate(found)] + [0] * (MARKS - len(found))


def _segment(url: str) -> str:
    return _NOT_LETTERS.sub(" ", unquote(url.partition("?")[0].rstrip("/").rpartition("/")[2]))


def _shape(word: str) -> str:
    if word[0].isupper():
        return "AA" if word.isupper() else "Aa"
    if word[0].isalpha():
        return word if len(word) < 3 else "aaa"
    return "0" if word[0].isdigit() else word[0]
