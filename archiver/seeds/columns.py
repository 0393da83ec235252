"""The columns of a seed list: their names and their values, in English and Dutch."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches

from archiver.inputs.units import parse_count, parse_duration, parse_size
from archiver.seeds.keyed import column_name
from archiver.seeds.patterns import split_patterns


def _words(**meanings: str) -> dict[str, str]:
    return {word: meaning for meaning, words in meanings.items() for word in (meaning, *words.split())}


# Matched against a `column_name` in which every word for "at most" has become "max", in front.
_NAMES = {
    "scope": r"(?:crawl|seed)?(?:scope|bereik|reikwijdte)",
    "max_pages": r"max(?:aantal|numberof|nrof)?(?:pages?|paginas?)",
    "max_bytes": r"max(?:bytes?|size|grootte|omvang|data|(?=[kmgt]i?b))(?:in)?(?P<unit>[kmgt]i?b|bytes)?",
    "max_depth": r"(?:max)?(?:crawl|link)?(?:depth|diepte|hops)",
    "extra_hops": r"(?:max)?extra(?:hops?|links?|stap(?:pen)?)",
    "delay": r"(?:crawl|download)?(?:delay|vertraging|pauze|pause|wachttijd)(?:in)?"
    r"(?P<unit>ms|s|sec|secs|seconds|seconden|min)?",
    "exclude": r"(?:exclude[sd]?|exclusions?|uitsluiten|uitsluiting(?:en)?|uitgesloten)(?:patterns?|urls?)?",
    "not_traps": r"(?:not?|geen)(?:traps?|val|vallen)",
    "robots": r"(?:obey|respect|volg|(?P<not>ignore|negeer))?robots?(?:txt)?"
    r"(?:policy|volgen|respecteren|(?P<niet>negeren))?",
    "render": r"(?!browser$)(?:use|gebruik|met|run|enable)?(?:render(?:ing|en|ed)?|javascript|js|browser)"
    r"(?:mode|modus|render(?:ing|en)?|pages?|paginas?|javascript|js|uitvoeren|gebruiken)?",
    "frequency": r"(?:crawl|harvest|oogst)?(?:frequency|frequentie)",
    "category": r"category|categorie|rubriek",
}
_AT_MOST = re.compile(r"maxim(?:um|aal|ale?)|max|limiet|limit")
_RELATED = {"pages": "max_pages", "paginas": "max_pages", "bytes": "max_bytes", "max": "max_pages"}

_NOTHING = {"", "na", "nb", "nvt", "null", "nan", "default", "standaard"}
_NO_CAP = {"none", "no", "nolimit", "unlimited", "all", "geen", "nee", "geenlimiet", "onbeperkt", "alles"}
_SCOPES = _words(page="pagina singlepage", prefix="path pad folder map", host="hostname", domain="domein")
_ROBOTS = _words(obey="respect follow volg volgen respecteer respecteren", ignore="negeer negeren")
_ANSWERS = _words(yes="y true 1 ja j waar", no="n false 0 nee onwaar")
_RENDERING = _words(
    auto="automatic automatically automatisch ifneeded whenneeded indiennodig zonodig",
    always="altijd on aan",
    never="nooit off uit none geen",
)
_FREQUENCIES = _words(
    daily="day everyday dagelijks dag elkedag perdag",
    weekly="week everyweek wekelijks elkeweek perweek",
    monthly="month everymonth maandelijks maand elkemaand permaand",
    quarterly="quarter kwartaal perkwartaal elkkwartaal driemaandelijks 4xperjaar",
    biannual="biannually semiannual semiannually halfyearly twiceayear halfjaarlijks perhalfjaar 2xperjaar",
    yearly="year annual annually everyyear jaarlijks jaar elkjaar perjaar 1xperjaar",
)


@dataclass(frozen=True)
class SeedColumn:
    name: str  # as the header has it
    option: str | None = None  # the field of Seed that it sets; None for metadata
    unit: str = ""  # as in "Max size (MB)"
    inverted: bool = False  # as in "Ignore robots"

    def read(self, text: str) -> object:
        """The value of a cell, or None if it sets nothing. ValueError says how to mend it."""
        assert self.option is not None
        return None if self.is_blank(text) else _READERS[self.option](self, text)

    def is_blank(self, text: str) -> bool:
        if self.option in (None, "category"):
            return False
        if text in ("-", "–", "—"):
            return True
        word = column_name(text) if re.fullmatch(r"\w[\w ./]*", text, re.ASCII) else None
        if self.option == "extra_hops":
            return word in _NOTHING or word in ("none", "no", "geen", "nee")
        return word in _NOTHING or (
            word in _NO_CAP and str(self.option).startswith(("max_", "exclude", "not_"))
        )


def recognise(name: str) -> SeedColumn:
    spelt, caps = _AT_MOST.subn("", column_name(name))
    for option, pattern in _NAMES.items():
        if match := re.fullmatch(pattern, "max" + spelt if caps else spelt):
            parts = match.groupdict()
            return SeedColumn(
                name, option, parts.get("unit") or "", bool(parts.get("not") or parts.get("niet"))
            )
    return SeedColumn(name)


def likely_meant(name: str) -> str | None:
    """The option that a metadata column's name is close to."""
    spelt = column_name(name)
    return _RELATED.get(spelt) or next(iter(get_close_matches(spelt, _NAMES, n=1, cutoff=0.75)), None)


def _with_unit(column: SeedColumn, text: str) -> str:
    return f"{text} {column.unit}" if column.unit and text[-1].isdigit() else text


def _scope(_: SeedColumn, text: str) -> str:
    if scope := _SCOPES.get(column_name(text)):
        return scope
    raise ValueError(f"{text!r} is not a scope; write page, prefix, host or domain")


def parse_answer(text: str) -> str | None:
    return _ANSWERS.get(re.sub(r"^([01])[.,]0+$", r"\1", text.lower()))


def parse_render(text: str) -> str:
    if choice := _RENDERING.get(column_name(text)):
        return choice
    if answer := parse_answer(text):
        return "always" if answer == "yes" else "never"
    raise ValueError(f"{text!r} is not a choice; write auto, always or never")


def _robots(column: SeedColumn, text: str) -> str:
    if choice := _ROBOTS.get(column_name(text)):
        return choice
    if answer := parse_answer(text):
        return "obey" if (answer == "yes") != column.inverted else "ignore"
    raise ValueError(f"{text!r} is not a choice; write obey or ignore")


_READERS: dict[str, Callable[[SeedColumn, str], object]] = {
    "scope": _scope,
    "max_pages": lambda _, text: parse_count(text) or None,
    "max_bytes": lambda column, text: parse_size(_with_unit(column, text)) or None,
    "max_depth": lambda _, text: parse_count(text),
    "extra_hops": lambda _, text: parse_count(text) or None,
    "delay": lambda column, text: parse_duration(_with_unit(column, text)),
    "exclude": lambda _, text: split_patterns(text),
    "not_traps": lambda _, text: split_patterns(text),
    "robots": _robots,
    "render": lambda _, text: parse_render(text),
    "frequency": lambda _, text: _FREQUENCIES.get(column_name(text)),
    "category": lambda _, text: text,
}
