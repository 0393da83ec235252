"""Finds the other forms of a word among the words of an index, and makes the query for a term.

Endings are dealt with here rather than when indexing, so that a phrase is exact, the form that was typed
ranks first, and a page whose language is unknown loses nothing.
"""

import math
import re
from functools import cached_property
from typing import Any

import Stemmer

from archiver.analysis.search import phones
from archiver.analysis.search.query import Term
from archiver.analysis.search.storage.words import SCHEMA, Occur, Query, Words

SHORTEST = 3  # letters of a word that has other forms
LONGEST_ENDING = 8
OTHER_FORM = 0.6  # of the score of the form that was typed
STEMMERS = {"nl": "dutch", "en": "english"}


def any_of(queries: list[Any]) -> Any:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


class TermQuery:
    def __init__(self, term: Term, index: Words, fields: tuple[str, ...]) -> None:
        self.term, self._searcher, self._fields = term, index.searcher, fields

    def matching(self, fields: tuple[str, ...] = ()) -> Any:
        return any_of([self.in_field(field) for field in fields or self._fields])

    def in_field(self, field: str) -> Any:
        words = list(self.term.words)
        if self.term.is_phone:
            groupings = phones.groupings(words, lambda group: bool(self._searcher.doc_freq(field, group)))
            return any_of([_phrase(field, groups) for groups in groupings])
        if self.term.is_prefix:
            if len(words) > 1:
                return Query.regex_phrase_query(SCHEMA, field, [*words[:-1], f"{words[-1]}.*"])
            return Query.regex_query(SCHEMA, field, f"{words[0]}.*")
        if len(words) > 1:
            return Query.phrase_query(SCHEMA, field, words)
        queries = [_word(field, words[0])]
        for form, (weight, languages) in self.forms.items():
            query = Query.boost_query(_word(field, form), weight)
            for other in STEMMERS.keys() - languages:  # a Dutch ending is none on an English page
                query = query.and_must_not_match(Query.term_query(SCHEMA, "language", other, "basic"))
            queries.append(query)
        return Query.disjunction_max_query(queries, 0.3) if self.forms else queries[0]

    @cached_property
    def forms(self) -> dict[str, tuple[float, set[str]]]:
        """The other forms that occur, with their weight and the languages in which they are forms."""
        word, *more = self.term.words
        if more or self.term.is_exact or self.term.is_prefix or len(word) < SHORTEST or not word.isalpha():
            return {}
        stemmers = {language: Stemmer.Stemmer(name, 0) for language, name in STEMMERS.items()}
        stems = {language: stemmer.stemWord(word) for language, stemmer in stemmers.items()}
        counts = {
            form: count
            for start in _starts(word, *stems.values())
            for field in self._fields
            for form, count in self._searcher.terms_with_prefix(field, start)
            if SHORTEST <= len(form) <= len(word) + LONGEST_ENDING
        }
        found: dict[str, set[str]] = {}
        for language, stemmer in stemmers.items():
            for form, stem in zip(counts, stemmer.stemWords(list(counts)), strict=True):
                # The Dutch stemmer parts "molen" from "molens".
                is_plural = language == "nl" and _is_plural(*sorted((word, form), key=len))
                if form != word and (stem == stems[language] or is_plural):
                    found.setdefault(form, set()).add(language)
        # A rare form would outscore the common one.
        rarity = self._rarity(max([counts.get(word, 0), *map(counts.__getitem__, found)]))
        return {
            form: (OTHER_FORM * rarity / self._rarity(counts[form]), found[form]) for form in sorted(found)
        }

    def _rarity(self, count: int) -> float:
        return math.log(1 + (max(self._searcher.num_docs - count, 0) + 0.5) / (count + 0.5))


def _word(field: str, word: str) -> Any:
    return Query.term_query(SCHEMA, field, word, "freq")


def _phrase(field: str, words: list[str]) -> Any:
    return Query.phrase_query(SCHEMA, field, words) if len(words) > 1 else _word(field, words[0])


def _is_plural(one: str, more: str) -> bool:
    return (more == f"{one}s" and one.endswith(("e", "el", "em", "en", "er"))) or (
        more == f"{one}eren" and one in ("kind", "lied", "blad", "rund", "volk", "goed", "kalf")
    )


def _starts(word: str, *stems: str) -> set[str]:
    """What the forms can start with: "boot" has "boten", "huis" has "huizen", "city" has "cities"."""
    starts = {word.removesuffix("s")}
    for stem in stems:
        if stem[:2] == word[:2]:  # the Dutch stemmer also takes off "ge"
            single = re.sub(r"([aeou])\1(?=.$)", r"\1", stem)
            voiced = single[:-1] + {"s": "z", "f": "v"}.get(single[-1], single[-1])
            starts |= {stem, single, voiced, re.sub(r"(?<=...)[eiy]$", "", stem)}
    starts = {start if len(start) >= SHORTEST else word[:SHORTEST] for start in starts}
    return {start for start in starts if not start.startswith(tuple(starts - {start}))}
