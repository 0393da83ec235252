"""Finds a phone number however its digits are grouped, with or without the country's code."""

from collections.abc import Callable, Iterator, Sequence

DIGITS = 9  # that are the same in the national and the international form
TYPED = r"(?<![\w.])(?:(?:\+|00)(?:[ ()-]{0,3}\d){11,12}|(?:\((?=\d{2,4}\)))?0(?:[ )-]{0,3}\d){9})(?![\w*])"
PREFIXES = ("", "0", "31", "0031")


def spellings(words: Sequence[str]) -> list[str]:
    """The digits, after each prefix that may be joined to them. The longest come first."""
    typed = "".join(words)
    found = {prefix + typed[-DIGITS:] for prefix in PREFIXES}
    return sorted(found | {typed[start:] for start in range(len(typed) - DIGITS)}, key=len, reverse=True)


def groupings(words: Sequence[str], occurs: Callable[[str], bool]) -> Iterator[list[str]]:
    def split(digits: str, least: int) -> Iterator[list[str]]:
        if not digits:
            yield []
        for size in range(least, len(digits) + 1):
            if occurs(digits[:size]):
                yield from ([digits[:size], *rest] for rest in split(digits[size:], 2))

    yield list(words)
    for digits in spellings(words):
        yield from split(digits, max(len(digits) - DIGITS, 0) + 1)
