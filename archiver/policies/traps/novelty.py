"""Whether a response brings anything that its host has not just shown."""

import re
from collections.abc import Iterable

from archiver.policies.traps.shapes import is_calendar, parts_of, plain_file
from archiver.web.extract.wording import Wording

PAGES_REMEMBERED = 50_000
WORDS_REMEMBERED = 150_000
PARTS_REMEMBERED = 50_000
MANY_ARGUMENTS = 4
OPENING = 300  # characters, with the title
MAX_SAMPLE = 64  # words
MAX_TEXT = 200_000  # characters; a page with more is not an empty one

_LETTERS = bytes(
    byte if byte > 127 else ord(chr(byte).lower()) if chr(byte).isalpha() else 32 for byte in range(256)
)
_DATE_WORDS = b"""
    januari februari maart april mei juni juli augustus september oktober november december january
    february march may june july august october jan feb mrt mar apr jun jul aug sep sept okt oct nov dec
    maandag dinsdag woensdag donderdag vrijdag zaterdag zondag monday tuesday wednesday thursday friday
    saturday sunday ma di wo do vr za zo mon tue wed thu fri sat sun st nd rd th am pm
"""
_CALENDAR = frozenset(_DATE_WORDS.split())
_SAMPLE = re.compile("st[a-z]*")
_DATE_SAMPLE = frozenset(_SAMPLE.findall(_DATE_WORDS.decode()))
_HEX_ID = re.compile(rb"\b[0-9a-f]{8,}\b|\b[0-9a-f]{4}(?=-)")
_NOT_FOUND = ("nietgevonden", "bestaatniet", "notfound")  # a tag may stand for the space


class _Recent:
    """A set that forgets what it has not met for a long time."""

    def __init__(self, size: int) -> None:
        self._size, self._young, self._old = size, set[int](), set[int]()

    def add(self, items: set[int]) -> bool:
        """True if any of them is new."""
        is_new = not (items - self._young <= self._old)
        if len(self._young) > self._size:
            self._young, self._old = set(), self._young
        self._young |= items
        return is_new


class Novelty:
    """Forgetting only makes a page look new, which costs a fetch and loses nothing."""

    def __init__(self) -> None:
        self._pages, self._words = _Recent(PAGES_REMEMBERED), _Recent(WORDS_REMEMBERED)
        self._parts = _Recent(PARTS_REMEMBERED)

    def of_file(self, host: str, digest: str) -> bool:
        return self._pages.add({hash((host, digest))})

    def of_page(
        self, host: str, url: str, wording: Wording, files: Iterable[str], links: Iterable[str]
    ) -> bool:
        """A page is its words and files, less numbers, dates and echoes of its own URL.

        It is new unless a recent page was the same. Filters, calendars and error pages show old things in
        ever new selections, so they must have a word or a file that no recent one had.
        """
        if len(text := wording.joined) > MAX_TEXT:
            return True
        shown = {plain_file(file, url) for file in files}
        opening = "".join(text[:OPENING].lower().split())
        is_error = any(map(opening.__contains__, _NOT_FOUND))
        is_selection = self._is_combination(host, url) or is_error or is_calendar(url)
        # Splitting a page into words is slow, and a few of them already tell most pages apart.
        sample = set(wording.unbroken(sorted(set(_SAMPLE.findall(text)) - _DATE_SAMPLE)[:MAX_SAMPLE]))
        sample -= set(_SAMPLE.findall(url))
        if self._pages.add({hash((host, "sample", frozenset(sample | shown)))}) and not is_selection:
            return True
        words = (
            _words_of(wording.spaced) - _CALENDAR - _words_of(" ".join((url, *links)) if is_error else url)
        )
        words.update(file.encode() for file in shown)
        is_new = self._pages.add({hash((host, frozenset(words)))})
        if is_selection:
            salt = hash(host)
            return self._words.add({hash(word) ^ salt for word in words}) and is_new
        return is_new

    def _is_combination(self, host: str, url: str) -> bool:
        """Whether it only combines parts of earlier URLs, as filters do. An article has its own name."""
        parts = parts_of(url)
        has_new_part = self._parts.add({hash((host, part)) for part in parts})
        return not has_new_part or url.count("&") + 1 >= MANY_ARGUMENTS


def _words_of(text: str) -> set[bytes]:
    return set(_HEX_ID.sub(b"", text.encode()).translate(_LETTERS).split())
