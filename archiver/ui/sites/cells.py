"""A site's fields as text, the same in a form and in a spreadsheet's cell."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import Any

from django.utils.translation import gettext_noop

from archiver.seeds.columns import SeedColumn, parse_answer
from archiver.seeds.keyed import column_name
from archiver.seeds.writer import option_text
from archiver.ui.sites.models import PATTERNS, SEED_OPTIONS, Permission, Site

RIGHTS = ("permission", "permission_date", "permission_note", "embargo_until", "reading_room_only")
FIELDS = ("name", *SEED_OPTIONS, "notes", *RIGHTS)
DATES = ("permission_date", "embargo_until")
EMPTY: dict[str, Any] = {name: getattr(Site(), name) for name in FIELDS}

# The columns that mean nothing to a crawl, matched against a `column_name`.
_NAMES = {
    "name": r"(?:site|website)?(?:name|naam|title|titel)",
    "notes": r"notes?|notities?|opmerking(?:en)?|remarks?|comments?|toelichting",
    "permission": r"permission|toestemming",
    "permission_date": r"permissiondate|dateofpermission|datumtoestemming|toestemmingsdatum",
    "permission_note": r"permissionnotes?|(?:notitie|opmerking|toelichting)toestemming",
    "embargo_until": r"(?:einde|einddatum)?embargo(?:until|tot|date|datum|end|ends|enddate)?",
    "reading_room_only": r"(?:alleen|alleenin|alleeninde)?(?:readingroom|leeszaal)(?:only)?|access|toegang",
}
_PERMISSIONS = {
    Permission.NOT_NEEDED: "notneeded nietnodig nvt na",
    Permission.NOTIFIED: "notified notice optout kennisgeving gemeld geinformeerd",
    Permission.ASKED: "asked requested pending gevraagd aangevraagd",
    Permission.GRANTED: "granted given yes y true ja j gegeven verleend akkoord",
    Permission.REFUSED: "refused denied no n false nee geweigerd",
}
_OPEN = {"open", "public", "openbaar", "online", "iedereen", "everyone"}
_CLOSED = {"x", "readingroom", "readingroomonly", "leeszaal", "alleenleeszaal", "onsite", "private"}
_NO_DATE = {"", "no", "none", "nee", "geen", "nvt", "na"}
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T][\d:]+)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})(?: [\d:]+)?")
_MONTH_NAMED = re.compile(r"(\d\d?)[- ]([a-z]{3})[a-z]*\.?[- ](\d{4})")
_MONTHS = ("jan", "feb", "mar/maa/mrt", "apr", "may/mei", "jun", "jul", "aug", "sep", "oct/okt", "nov", "dec")

_NOT_A_DATE = gettext_noop("%(text)s is not a date; write one like 2030-12-31")
_TWO_DATES = gettext_noop("%(text)s can be read in two ways; write the year first, as in 2030-12-31")
_NOT_A_PERMISSION = gettext_noop("%(text)s is not a permission; write notified, asked, granted or refused")
_NOT_AN_ACCESS = gettext_noop("%(text)s does not say who may see it; write open or reading room")


def field_named(column: str) -> str | None:
    spelt = column_name(column)
    return next((name for name, pattern in _NAMES.items() if re.fullmatch(pattern, spelt)), None)


def text_of(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return option_text(name, value)


def value_of(name: str, text: str) -> Any:
    """ValueError says how to mend it."""
    if not (text := tidy(text)):
        return EMPTY[name]
    if name in SEED_OPTIONS:
        return stored(name, SeedColumn(name, name).read(text))
    return _READERS.get(name, str)(text)


def stored(name: str, option: Any) -> Any:
    """A seed's option as a site holds it."""
    if name in PATTERNS:
        return "\n".join(option or ())
    return EMPTY[name] if option is None else option


def tidy(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.strip().splitlines())


def _permission(text: str) -> str:
    word = column_name(text)
    for permission, words in _PERMISSIONS.items():
        if word in words.split() or text == "-":
            return permission.value
    raise ValueError(_NOT_A_PERMISSION % {"text": repr(text)})


def _reading_room(text: str) -> bool:
    if (word := column_name(text)) in _CLOSED or parse_answer(text) == "yes":
        return True
    if word in _OPEN or parse_answer(text) == "no" or text == "-":
        return False
    raise ValueError(_NOT_AN_ACCESS % {"text": repr(text)})


def _date(text: str) -> date | None:
    """With dashes or dots the day comes first. With slashes it is the month in some countries."""
    if text.isascii() and column_name(text) in _NO_DATE and "?" not in text:
        return None
    orders = []
    if found := _YEAR_FIRST.fullmatch(text):
        orders = [found.groups()]
    elif found := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = found.groups()
        orders = [(year, second, first), *([(year, first, second)] if mark == "/" else [])]
    elif found := _MONTH_NAMED.fullmatch(text.lower()):
        day, name, year = found.groups()
        orders = [(year, str(n), day) for n, names in enumerate(_MONTHS, 1) if name in names.split("/")]
    dates = set()
    for order in orders:
        with suppress(ValueError):
            dates.add(date(*map(int, order)))
    if len(dates) != 1:
        raise ValueError((_TWO_DATES if dates else _NOT_A_DATE) % {"text": repr(text)})
    return dates.pop()


_READERS: dict[str, Callable[[str], Any]] = {
    "name": lambda text: " ".join(text.split()),
    "permission": _permission,
    "permission_date": _date,
    "embargo_until": _date,
    "reading_room_only": _reading_room,
}
