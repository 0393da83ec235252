"""Counts, sizes and durations as people and spreadsheets write them, in English or Dutch."""

import re
from decimal import Decimal

LARGEST = 2**63 - 1  # what the frontier's stores can hold

SIZE_UNITS = {"b": 1, "byte": 1, "bytes": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", start=1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}
DURATION_UNITS = {
    name: Decimal(seconds)
    for seconds, names in {
        "0.001": "ms msec millisecond milliseconds milliseconde milliseconden",
        "1": "s sec secs second seconds seconde seconden",
        "60": "m min mins minute minutes minuut minuten",
        "3600": "h hr hrs hour hours u uur uren",
        "86400": "d day days dag dagen",
        "604800": "w week weeks weken",
    }.items()
    for name in names.split()
}

_PLAIN = re.compile(r"(?:[0-9]{1,30}|(?=[.,][0-9]))(?:[.,][0-9]{1,30})?(?:e[+-]?[0-9]{1,2})?")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([., '’_])[0-9]{3}(?:\2[0-9]{3}){0,8})(?:(?!\2)[.,]([0-9]{1,30}))?")
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_SIZE = re.compile(r"(.*[0-9]) ?([a-z]*)")
_DURATION_PART = re.compile(r"([0-9.,]+) ?([a-z]+) ?")
_CLOCK = re.compile(r"([0-9]{1,9}):([0-5][0-9]):([0-5][0-9])")
_LONGEST_TEXT = 100


def parse_count(text: str) -> int:
    """A count has no fraction, so "10.000" and "10,000" are both ten thousand."""
    number = _number(_tidy(text), whole=True)
    if number is None or number != int(number):
        raise ValueError(f"{text!r} is not a whole number of 0 or more; write one like 5000")
    return int(_bounded(number, text))


def parse_size(text: str) -> int:
    """Bytes: a kB is 1000 of them and a KiB 1024."""
    if _EITHER_WAY.fullmatch(tidy := _tidy(text)) and not tidy.endswith("000"):
        raise ValueError(f"{text!r} lacks its unit; write one like 1500 MB, 1.5 GB or 1500 bytes")
    if (match := _SIZE.fullmatch(tidy)) and (unit := SIZE_UNITS.get(match[2] or "b")):
        number = _number(match[1], whole=unit == 1)
        if number is not None and (unit > 1 or number == int(number)):
            return int(_bounded(number * unit, text))
    raise ValueError(f"{text!r} is not a size; write one like 500 MB or 1.5 GB")


def parse_duration(text: str) -> float:
    """Seconds, from "90", "1,5 s", "2h30m" or "02:30:00"."""
    tidy = _tidy(text)
    if (number := _number(tidy, whole=False)) is not None:
        return float(_bounded(number, text))
    if clock := _CLOCK.fullmatch(tidy):
        tidy = "{}h{}m{}s".format(*clock.groups())
    seconds, position = Decimal(0), 0
    while part := _DURATION_PART.match(tidy, position):
        number = _number(part[1], whole=False)
        if number is None or part[2] not in DURATION_UNITS:
            break
        seconds, position = seconds + number * DURATION_UNITS[part[2]], part.end()
        if position == len(tidy):
            return float(_bounded(seconds, text))
    raise ValueError(f"{text!r} is not a duration; write seconds, or one like 500ms, 10m or 2h30m")


def parse_number(text: str, *, whole: bool = False) -> float:
    """From "1.5", "1,5" or "1 234 567". If it is `whole`, "1.234" and "1,234" are thousands."""
    if (number := _number(_tidy(text), whole=whole)) is None:
        raise ValueError(f"{text!r} is not a number of zero or more")
    return float(_bounded(number, text))


def _tidy(text: str) -> str:
    return " ".join(text.lower().split()).removeprefix("+") if len(text) <= _LONGEST_TEXT else ""


def _number(text: str, *, whole: bool) -> Decimal | None:
    if not whole and _EITHER_WAY.fullmatch(text):
        small, large = Decimal(text.replace(",", ".")), re.sub("[.,]", "", text)
        decimal = f"{small.normalize():f}" if text.endswith("0") else f"{small}0"
        raise ValueError(f"{text!r} can be read in two ways; write {large} or {decimal}")
    if grouped := _GROUPED.fullmatch(text):
        return Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    return Decimal(text.replace(",", ".")) if _PLAIN.fullmatch(text) else None


def _bounded(number: Decimal, text: str) -> Decimal:
    if number > LARGEST:
        raise ValueError(f"{text!r} is too large")
    return number
