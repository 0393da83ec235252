"""Tells an address whose accents were read in the wrong encoding, as in a list that mixes two."""

import re
from contextlib import suppress

from archiver.inputs.text import CODE_PAGES

GARBLED = "has a garbled character; type it again or with %-escapes, and save the list as UTF-8"

_MISREAD = re.compile(
    "\ufffd"  # what is left of a byte that fits no letter
    "|(?<![A-Z])Ã(?![A-Z])"  # half of à or í in UTF-8, whose other half reads as a space or as nothing
    "|[a-z][À-ÖØ-ÞŽŸ](?![A-Za-z]{3})"  # a capital that starts no word
    "|[a-z][\u201aƒ†‡\u02c6‰\u00b8÷]"  # a sign that follows no letter in real text
)
_NOT_ASCII = re.compile(r"[^\0-\x7f]{2,}")
_LAST_LATIN = "\u024f"


def is_garbled(text: str) -> bool:
    return not text.isascii() and bool(_MISREAD.search(text) or any(map(_was_utf8, _NOT_ASCII.findall(text))))


def _was_utf8(run: str) -> bool:
    """A pair of real characters can pass for a letter of another script by chance."""
    for encoding in CODE_PAGES:
        with suppress(UnicodeError):
            if run.encode(encoding).decode() <= _LAST_LATIN or len(run) > 2:
                return True
    return False
