"""Numbers and times, as the visitor's language writes them."""

from datetime import UTC, date, datetime, timedelta
from typing import Literal

from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.utils.formats import get_format, number_format
from django.utils.translation import get_language, gettext, ngettext

from archiver.report import figures

MISSING = "–"
Number = float | Literal[""] | None  # a template gives "" for what it does not find
Time = datetime | date | float | str | None  # a number is in seconds since 1970, and a text is in ISO 8601


def number(count: Number) -> str:
    return MISSING if count is None or count == "" else number_format(count, force_grouping=True)


def size(count: Number) -> str:
    if count is None or count == "":
        return MISSING
    marks = {",": get_format("THOUSAND_SEPARATOR"), ".": get_format("DECIMAL_SEPARATOR"), " ": "\xa0"}
    return figures.size(count).translate(str.maketrans(marks))


def day(time: Time) -> str:
    return format_date(_local(time), _day_format()) if time else MISSING


def moment(time: Time) -> str:
    if time and isinstance(local := _local(time), datetime):
        return format_date(local, f"{_day_format()}, H:i")
    return day(time)


def ago(time: Time) -> str:
    """A day or more ago, it is the date."""
    if not time or not isinstance(local := _local(time), datetime):
        return day(time)
    seconds = (timezone.now() - local).total_seconds()
    if not -60 < seconds < 86400:
        return day(time)
    if seconds < 60:
        return gettext("just now")
    return gettext("%(time)s ago") % {"time": duration(seconds - seconds % (60 if seconds < 3600 else 3600))}


def duration(span: timedelta | Number) -> str:
    """In its two largest units."""
    if span is None or span == "":
        return MISSING
    minutes, seconds = divmod(
        max(round(span.total_seconds() if isinstance(span, timedelta) else span), 0), 60
    )
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    units = [
        (days, ngettext("%(n)s day", "%(n)s days", days)),
        (hours, ngettext("%(n)s hour", "%(n)s hours", hours)),
        (minutes, gettext("%(n)s min")),
        (seconds, gettext("%(n)s s")),
    ]
    first = next((index for index, (count, _) in enumerate(units) if count), len(units) - 1)
    shown = [units[first], *(unit for unit in units[first + 1 : first + 2] if unit[0])]
    return " ".join((words % {"n": number(count)}).replace(" ", "\xa0") for count, words in shown)


def _day_format() -> str:
    """Dutch writes a month without a capital."""
    return "j\xa0b\xa0Y" if get_language() == "nl" else "j\xa0M\xa0Y"


def _local(time: datetime | date | float | str) -> datetime | date:
    if isinstance(time, str):
        time = date.fromisoformat(time) if len(time) <= len("2000-01-01") else datetime.fromisoformat(time)
    if isinstance(time, float | int):
        time = datetime.fromtimestamp(time, UTC)
    if isinstance(time, datetime):
        return timezone.localtime(time if time.tzinfo else time.replace(tzinfo=UTC))
    return time
