"""Shows in Dutch a sentence that was made, and perhaps stored, in English. Only its language changes.

The sentence is matched against the English of `core.nl.po`, and of what the apps mark with `gettext_noop`.
There, `%(x)s` stands for text that stays as it is, `%(x)d` for a number, and `%(x)t` for a part that is
translated in its turn. A first capital and a last full stop follow the sentence, not the catalog.
"""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import polib
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import get_language

UI = Path(__file__).parents[1]
CORE = UI / "base" / "core.nl.po"
STORED = "Stored in English."  # the comment on a message that was marked with gettext_noop
PLACEHOLDER = re.compile(r"%\((\w+)\)([sdt])")
LONGEST = 500  # characters; matching a longer text could take long

_NEXT_SENTENCE = r"(?<=\.) (?=[A-Z`])"
_STANDS_FOR = {"s": rf"(?:(?!{_NEXT_SENTENCE}).)+?", "d": r"\d+(?:[,.]\d+)*", "t": ".+?"}
_DUTCH_DIGITS = str.maketrans(",.", ".,")


class _Pattern(NamedTuple):
    words: list[str]  # between its placeholders
    english: re.Pattern[str]
    kinds: dict[str, str]
    dutch: str


def said(text: object) -> SafeString:
    """As HTML, in which what has no translation is marked as English."""
    if get_language() != "nl" or not text:
        return escape(text or "")
    parts = (
        (dutch or format_html('<span lang="en">{}</span>', english),) for english, dutch in _parts(str(text))
    )
    return format_html_join(" ", "{}", parts)


def translated(text: object) -> str:
    if get_language() != "nl" or not text:
        return str(text or "")
    return " ".join(dutch or english for english, dutch in _parts(str(text)))


def _parts(text: str) -> list[tuple[str, str | None]]:
    if dutch := in_dutch(text):
        return [(text, dutch)]
    return [(sentence, in_dutch(sentence)) for sentence in re.split(_NEXT_SENTENCE, text)]


@lru_cache(4096)
def in_dutch(text: str) -> str | None:
    if len(text) > LONGEST:
        return None
    bare = text.removesuffix(".")
    lower = bare.lower()
    for pattern in _patterns():
        if all(word in lower for word in pattern.words) and (dutch := _filled(pattern, bare)):
            return _with_case_of(text, dutch, pattern) + text[len(bare) :]
    return None


def _filled(pattern: _Pattern, text: str) -> str | None:
    if not (match := pattern.english.fullmatch(text)):
        return None
    values = match.groupdict()
    for name, kind in pattern.kinds.items():
        if kind == "d":
            values[name] = values[name].translate(_DUTCH_DIGITS)
        elif kind == "t":
            if not (part := in_dutch(values[name])):
                return None
            values[name] = part
    return PLACEHOLDER.sub(lambda found: values[found[1]], pattern.dutch)


def _with_case_of(english: str, dutch: str, pattern: _Pattern) -> str:
    first = PLACEHOLDER.match(pattern.dutch)
    if (first and first[2] == "s") or dutch[1:2].isupper():  # an address, or a word such as URL
        return dutch
    if not pattern.words[0] or not english[0].isalpha() or english[1:2].isupper():
        return dutch
    return (dutch[0].upper() if english[0].isupper() else dutch[0].lower()) + dutch[1:]


@cache
def _patterns() -> list[_Pattern]:
    """The one that says most comes first."""
    entries = [
        entry for path in UI.glob("*/nl.po") for entry in polib.pofile(path) if entry.comment == STORED
    ]
    patterns = [
        _pattern(entry.msgid, entry.msgstr) for entry in [*entries, *polib.pofile(CORE)] if entry.msgstr
    ]
    return sorted(patterns, key=lambda pattern: -sum(map(len, pattern.words)))


def _pattern(english: str, dutch: str) -> _Pattern:
    pieces = PLACEHOLDER.split(english.removesuffix("."))
    words, kinds = pieces[::3], dict(zip(pieces[1::3], pieces[2::3], strict=True))
    groups = [f"(?P<{name}>{_STANDS_FOR[kind]})" for name, kind in kinds.items()]
    source = "".join(re.escape(word) + group for word, group in zip(words, [*groups, ""], strict=True))
    lower = [word.lower() for word in words]
    return _Pattern(lower, re.compile(source, re.IGNORECASE), kinds, dutch.removesuffix("."))
