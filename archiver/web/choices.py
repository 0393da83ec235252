"""Tells the cookies that hold a visitor's choice from those that let a visitor in."""

import re
from urllib.parse import unquote

_PREFERENCE = re.compile("lang|locale|culture|taal|currenc|mobile|print(?<!fingerprint)|contrast|theme")
_ADMISSION = re.compile(
    "sess|sid$|token|auth|consent|accept|agree|akkoord|toestem|gdpr|opt.?in|disclaimer|terms"
    "|cookie.?(?:ok|wall|law|notice|check|test)|(?<![a-z])age(?!n)|leeftijd|adult|verified"
)
_WORD = re.compile("[a-z0-9]{8,}")


def is_choice(name: str, value: str) -> bool:
    """Any cookie is, unless it holds an identifier or speaks of a session or of consent."""
    name, value = name.lower(), unquote(value).lower()
    if _PREFERENCE.search(name):
        return True
    has_identifier = any(len(word) >= 16 or not word.isalpha() for word in _WORD.findall(value))
    return not (has_identifier or _ADMISSION.search(name) or _ADMISSION.search(value))
