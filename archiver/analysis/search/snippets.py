"""The stretch of a text that shows best why it was found."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from archiver.analysis.search import phones
from archiver.analysis.search.endings import TermQuery
from archiver.analysis.search.storage.words import words_of

LENGTH = 240
LEAD = 60  # characters before the first match
MOST_PLACES = 200  # of each term, that are weighed


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]  # where each match starts and ends in it


def snippet_of(text: str, terms: Iterable[TermQuery]) -> Snippet:
    text = " ".join(text.split())
    found = sorted((*place, number) for number, term in enumerate(terms) for place in _places(text, term))

    def terms_after(at: int) -> int:
        return len({term for start, _, term in found[at : at + 40] if start < found[at][0] + LENGTH - LEAD})

    first, last, _ = found[max(range(len(found)), key=terms_after)] if found else (0, 0, 0)
    start = text.find(" ", first - LEAD, first) + 1 or first if first > LEAD else 0
    end = max(start + LENGTH, last)
    if end < len(text) and (space := text.rfind(" ", max(last, start + 1), end + 1)) > 0:
        end = space
    marks: list[tuple[int, int]] = []
    for begin, stop, _ in found:
        if begin >= start + (marks[-1][1] if marks else 0) and stop <= end:
            marks.append((begin - start, stop - start))
    return Snippet(text[start:end], marks)


def _places(text: str, query: TermQuery) -> Iterator[tuple[int, int]]:
    term = query.term
    forms = "|".join([r"[\W_]+".join(map(_spellings, term.words)), *map(_spellings, query.forms)])
    if term.is_phone:
        forms = "|".join(r"[\W_]*".join(digits) for digits in phones.spellings(term.words))
    ending = r"[^\W_]*" if term.is_prefix else r"(?![^\W_])"
    matches = re.finditer(rf"(?<![^\W_])(?:{forms}){ending}", text, re.IGNORECASE)
    return (match.span() for match in islice(matches, MOST_PLACES))


def _spellings(word: str) -> str:
    """A pattern for a word of the index, with any accents and ligatures."""
    folded = _folded()
    joined = sorted((letters for letters in folded if len(letters) > 1), key=len, reverse=True)

    def letter(one: str) -> str:
        return f"[{re.escape(one)}{folded.get(one, '')}]"

    return "".join(
        f"(?:{''.join(map(letter, piece))}|[{folded[piece]}])" if len(piece) > 1 else letter(piece)
        for piece in re.findall("|".join([*joined, "."]), word)
    )


@lru_cache(maxsize=1)
def _folded() -> dict[str, str]:
    """The Latin letters that the index has as each plain letter, or pair of them."""
    letters: dict[str, str] = {}
    for letter in map(chr, (*range(0xC0, 0x180), *range(0x1E00, 0x1F00), *range(0xFB00, 0xFB05))):
        for plain in words_of(letter):
            letters[plain] = letters.get(plain, "") + letter
    return {plain: found for plain, found in letters.items() if plain.isalpha()}
