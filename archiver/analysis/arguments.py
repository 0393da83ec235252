"""Lists and percentages, as they are written on the command line."""

import math
from collections.abc import Iterable

from archiver.errors import ArchiverError


def comma_separated(texts: Iterable[str]) -> list[str]:
    """The items of an option that may be repeated, and may hold several. Empty ones are kept."""
    return [item.strip() for text in texts for item in text.split(",")]


def number_or_nan(text: str) -> float:
    """NaN fails every test of a range, so one message serves both mistakes."""
    try:
        return float(text)
    except ValueError:
        return math.nan


def parse_percentage(text: str, option: str) -> float:
    if not 0 < (number := number_or_nan(text.strip().removesuffix("%"))) <= 100:
        raise ArchiverError(f"{option}: {text!r} is not a percentage above 0 and up to 100")
    return number
