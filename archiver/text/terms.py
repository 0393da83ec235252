"""From a text to the terms that tell what it is about."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain

import Stemmer

from archiver.text.languages import DEFAULT_LANGUAGES, language_name, stop_words

CACHED_TOKENS = 200_000
LONGEST_WORD = 64  # anything longer is data, such as a hash

_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff]")
_UNACCENTED = str.maketrans({"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


class Analyzer:
    """Words are folded, and those of one letter and stop words are dropped. Use one for each thread."""

    def __init__(self, languages: Sequence[str] = DEFAULT_LANGUAGES) -> None:
        self._stop_words = {_fold(word) for word in stop_words(languages)}
        self._stemmers = _stemmers(languages)
        self._words = _Cache(self._words_of)
        self._terms = _Cache(self._terms_of)

    def words(self, text: str) -> list[str]:
        return list(chain.from_iterable(map(self._words.__getitem__, text.split())))

    def terms(self, text: str) -> list[str]:
        """The stem of each of `words(text)`."""
        return list(chain.from_iterable(map(self._terms.__getitem__, text.split())))

    def _words_of(self, token: str) -> tuple[str, ...]:
        return tuple(
            word
            for whole in _word_pattern().findall(_fold(token).replace("_", " "))
            if whole not in self._stop_words
            for word in whole.split("'")
            if 1 < len(word) <= LONGEST_WORD and word not in self._stop_words
        )

    def _terms_of(self, token: str) -> tuple[str, ...]:
        stems = list(self._words_of(token))
        for stemmer in self._stemmers:
            stems = stemmer.stemWords(stems)
        return tuple(stems)


class _Cache(dict[str, tuple[str, ...]]):
    """A hit runs no Python code. It starts anew when full, and common tokens are soon back."""

    def __init__(self, compute: Callable[[str], tuple[str, ...]]) -> None:
        self._compute = compute

    def __missing__(self, token: str) -> tuple[str, ...]:
        found = self._compute(token)
        if len(token) <= LONGEST_WORD:
            if len(self) >= CACHED_TOKENS:
                self.clear()
            self[token] = found
        return found


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("™", " ")).casefold())
    return unicodedata.normalize("NFC", bare).translate(_UNACCENTED)


@cache
def _word_pattern() -> re.Pattern[str]:
    """Python's \\w lacks the marks with which Indic and other scripts write their vowels."""
    marks = "".join(mark for mark in map(chr, range(0x10000)) if unicodedata.category(mark)[0] == "M")
    return re.compile(rf"[\w{marks}]+(?:'[\w{marks}]+)*")


def _stemmers(languages: Sequence[str]) -> list[Stemmer.Stemmer]:
    """Every word passes all stemmers, so that its stem does not depend on the text around it.

    English comes after the others, whose endings it would cut in half ("verkiez-ing", "hui-s"). They then
    run again, for English words that only now end as their singular does ("garden-s").
    """
    names = set(map(language_name, languages)) & set(Stemmer.algorithms())
    others = sorted(names - {"english"})
    order = [*others, "english", *others] if "english" in names else others
    return [Stemmer.Stemmer(name, 0) for name in order]
