"""Tells a visitor's choices, such as a language or a view, from what lets a visitor in."""

import re
from urllib.parse import unquote

from archiver.web.urls import target_of

_PREFERENCE = "lang(?:uage|ue)?|locale|culture|taal|sprache|currency|mobile?|(?<!finger)print|contrast|theme"
_PREFERENCE_NAME = re.compile(_PREFERENCE)
_SWITCH = re.compile(
    rf"[/?&_=.-](?:set|switch|change|select|toggle)?(?:{_PREFERENCE}|hl|lng)(?:\.php|\.aspx?|[_-]?(?:id|code))?"
    r"(?:[=/][a-z0-9_-]{1,8})?(?=/?(?:[?&]|$))"
)
_SESSION = re.compile("sess|sid$|token|auth")
_CONSENT = re.compile(
    "consent|accept|agree|akkoord|toestem|gdpr|opt.?in|disclaimer|terms"
    "|cookie.?(?:ok|wall|law|notice|check|test)|(?<![a-z])age(?!n)|leeftijd|adult|verified"
)
_WORD = re.compile("[a-z0-9]{8,}")


def is_choice(name: str, value: str) -> bool:
    """Any cookie is, unless it holds a session or consent."""
    return bool(_PREFERENCE_NAME.search(name.lower())) or not (
        is_session(name, value) or _is_consent(name, value)
    )


def is_session(name: str, value: str) -> bool:
    words = _WORD.findall(unquote(value).lower())
    has_identifier = any(len(word) >= 16 or not word.isalpha() for word in words)
    return (has_identifier or bool(_SESSION.search(name.lower()))) and not _is_consent(name, value)


def is_switch(url: str, referer: str) -> bool:
    """Whether a link's address names a choice that its page's does not, as /language/en and ?lang=en do."""
    named = _SWITCH.findall(target_of(url).lower())
    return any(choice[1:] not in referer.lower() for choice in named)


def _is_consent(name: str, value: str) -> bool:
    """A long value may spell any word by chance."""
    return bool(_CONSENT.search(f"{name}={value if len(value) < 16 else ''}".lower()))
