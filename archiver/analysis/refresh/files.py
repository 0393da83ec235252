"""Rates and traces as users give them, and a plan as a CSV file."""

import math
import re
from collections.abc import Callable, Hashable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from archiver.errors import ArchiverError
from archiver.inputs.columns import read_columns
from archiver.inputs.rows import ERROR_VALUE
from archiver.refresh import poisson
from archiver.refresh.history import DAY
from archiver.refresh.rates import Floats
from archiver.refresh.trace import Indexes, Trace
from archiver.report.csv_files import safe_cells
from archiver.web.urls import host_of, normalize

RATE_COLUMNS = {
    "url": r"(url|uri|page)\d*",
    "rate": r"\d*((change)?rate(perday)?|changes(per|a)day)\d*",
    "weight": r"\d*(weights?|importance)\d*",
}
TRACE_COLUMNS = {
    "url": r"(url|uri|page|document)\d*",
    "time": r"(time|timestamp|date)\d*",
    "host": "host|service",
    "kind": "kind",
}
TOTALS = ("total", "totals", "grand total", "sum", "totaal", "eindtotaal", "som")

_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_LOCAL_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?:,? +(\d\d?)(:\d\d(?::\d\d)?) ?([AP]M)?)?")


class Rates(NamedTuple):
    urls: list[str]
    rates: Floats
    weights: Floats | None = None


def read_rates(path: Path) -> Rates:
    columns = read_columns(path, RATE_COLUMNS, ("url", "rate"))
    urls = columns.parsed("url", _name)
    if urls[-1].lower().rstrip(":") in TOTALS:
        raise columns.table.error(columns.lines[-1], "this is a total and not a page; remove the row")
    rates = np.array(columns.parsed("rate", _amounts(columns.cells["rate"])))
    weights = None
    if cells := columns.cells.get("weight"):
        cells[:] = (cell or "1" for cell in cells)
        weights = np.array(columns.parsed("weight", _amounts(cells)))
    return Rates(urls, rates, weights)


def read_trace(path: Path, start: float = -math.inf) -> Trace:
    """A page is known from its first row, or from `start`, in days since 1970. Later rows are changes."""
    columns = read_columns(path, TRACE_COLUMNS, ("url", "time"))
    urls, times = columns.parsed("url", _name), np.array(columns.parsed("time", _days(columns.cells["time"])))
    sites = columns.cells.get("host") or [site_of(url) for url in urls]
    pages = numbered(zip(sites, urls, strict=True))
    hosts, first = np.zeros(pages.max() + 1, np.intp), np.full(pages.max() + 1, np.inf)
    hosts[pages] = numbered(sites)
    np.minimum.at(first, pages, times)
    start = max(start, float(times.min()))
    if start >= times.max():
        raise ArchiverError(f"{path} has no time after the start of the simulation")
    births = np.maximum(first, start)
    is_change = times > births[pages]
    if kinds := columns.cells.get("kind"):
        is_change &= [kind.lower() in ("change", "changed", "") for kind in kinds]
    return Trace(pages[is_change], times[is_change] - start, births - start, hosts, times.max() - start)


def write_plan(path: Path, pages: Rates, frequencies: Floats) -> None:
    """An empty interval or age is an infinite one."""
    import pyarrow as pa
    import pyarrow.csv

    with np.errstate(divide="ignore", over="ignore"):
        numbers = {"rate": pages.rates, "weight": pages.weights, "frequency": frequencies}
        numbers["interval_days"] = 1 / frequencies
    numbers["freshness"] = poisson.freshness(pages.rates, frequencies)
    numbers["age_days"] = poisson.age(pages.rates, frequencies)
    columns = {"url": safe_cells(pa.array(pages.urls, pa.large_string()))}
    columns |= {name: pa.array(row, mask=np.isinf(row)) for name, row in numbers.items() if row is not None}
    try:
        with path.open("wb") as file:
            pyarrow.csv.write_csv(pa.table(columns), file)
    except OSError as error:
        raise ArchiverError(f"cannot write {path}: {error.strerror or error}") from error


def numbered(names: Iterable[Hashable]) -> Indexes:
    numbers: dict[Hashable, int] = {}
    return np.fromiter((numbers.setdefault(name, len(numbers)) for name in names), np.intp)


def site_of(name: str) -> str:
    """A page that is not named by a URL is a site of its own."""
    return host_of(url) if (url := normalize(name)) else name


def day_of(text: str) -> float:
    """Days since 1970. A time without a zone is in UTC."""
    if len(text) == 14 and text.isdigit():  # as in a CDX index
        text = f"{text[:8]}T{text[8:]}"
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("is not a date like 2025-03-31 or 2025-03-31T14:00:00Z") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / DAY


def _days(cells: list[str]) -> Callable[[str], float]:
    """How to read this column. A spreadsheet saves 2-3-2025, in an order that only other rows can show."""
    dates = filter(None, map(_LOCAL_DATE.fullmatch, cells))
    day_places = {place for date in dates for place in (1, 2) if int(date[place]) > 12}

    def days(text: str) -> float:
        if not (date := _LOCAL_DATE.fullmatch(text)):
            return day_of(text)
        if len(day_places) != 1:
            raise ValueError("may have its day or its month first; write dates like 2025-03-31")
        day, month = date.group(1, 2) if 1 in day_places else date.group(2, 1)
        hour = int(date[4] or 0)
        if date[6]:
            hour = hour % 12 + 12 * (date[6] == "PM")
        return day_of(f"{date[3]}-{month:0>2}-{day:0>2}T{hour:02}{date[5] or ''}")

    return days if any(map(_LOCAL_DATE.fullmatch, cells)) else day_of


def _name(text: str) -> str:
    if not text or "\n" in text:
        raise ValueError("spans lines; is a quote left open?" if text else "is empty")
    if text[0] == "#" and re.fullmatch(ERROR_VALUE, text):
        raise ValueError("is a spreadsheet's error")
    return text


def _amounts(cells: list[str]) -> Callable[[str], float]:
    """How to read this column: "1,250" is a fraction only if other cells show that commas mark them."""
    has_decimal_commas = any("," in cell and not _THOUSANDS.fullmatch(cell) for cell in cells)

    def amount(text: str) -> float:
        if "," in text:
            if not has_decimal_commas:
                raise ValueError(f"can be read in two ways; write {text.replace(',', '')} or {text}0")
            text = text.replace(",", ".")
        elif has_decimal_commas and "." in text and _THOUSANDS.fullmatch(text.replace(".", ",")):
            raise ValueError("can be read in two ways, as other rows have a decimal comma")
        try:
            if 0 <= (number := float(text)) < math.inf:
                return number
        except ValueError:
            pass
        raise ValueError("is not a number of 0 or more, like 0.25")

    return amount
