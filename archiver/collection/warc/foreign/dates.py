"""The dates of other tools' records, also where they wrote one that does not exist."""

import re
from contextlib import suppress
from datetime import date, timedelta
from email.utils import parsedate_to_datetime
from io import BytesIO

from archiver.collection.times import parse_date
from archiver.web.http.framing import MAX_HEAD, parse_head, read_head

_DIGITS = re.compile(r"[0-9]{8,17}")
_COARSE = re.compile(r"[0-9]{4}(-[0-9]{2})?")  # WARC 1.1 allows a year or a month
_PARTS = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2,3})(T.*)")
_ERRORS = (ValueError, OverflowError)


def stated_date(text: str) -> int | None:
    """In microseconds."""
    if _DIGITS.fullmatch(text):  # as in ARC: 20080430204825, at times shorter or with milliseconds
        text = f"{text[:8]}T{text[8:14]:0<6}"
    elif _COARSE.fullmatch(text):
        text = f"{text}-01-01"[:10]
    try:
        micros = parse_date(text)
    except _ERRORS:
        return None
    return micros if micros >= 0 else None  # the year 1 is how some programs write "no date"


def likely_date(text: str, block: bytes, before: int | None) -> tuple[int, str]:
    """A date for a record that states no valid one, and what it is. `before` is the last valid one."""
    with suppress(*_ERRORS):
        if parts := _PARTS.fullmatch(text):  # Java's pattern DD, written for dd, counts from New Year
            day = date(int(parts[1]), 1, 1) + timedelta(int(parts[3]) - 1)
            if (day.year, day.month) == (int(parts[1]), int(parts[2])):
                return parse_date(f"{day}{parts[4]}"), "its day for the day of the year"
    if before is not None:
        return before, "that of the record before it"
    with suppress(*_ERRORS):
        for sent in (read_head(BytesIO(block)) or parse_head(block[:MAX_HEAD])).get_all("date"):
            return parse_date(parsedate_to_datetime(sent).isoformat()), "that of its HTTP response"
    for start in (text[:10], text[:8], text[:7], f"{text[:4]}-{text[4:6]}", text[:4]):
        if (micros := stated_date(start)) is not None:
            return micros, f"its valid part, {start}"
    return 0, "1 January 1970"
