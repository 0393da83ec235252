"""Reads a table of top-level domains with shares or counts, as people save it."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.inputs.rows import Row, cell_at
from archiver.inputs.table import InputTable, open_tables
from archiver.inputs.units import parse_number
from archiver.web.urls import host_of, normalize

MOST_ROWS = 100_000  # the root zone has some 1,500 names
ROUNDING = 1.02  # rounded shares may add up to a little more than the whole
OTHER = "(other)"

_NAME_HEADING = re.compile(r"\b(\w*tlds?|top.level|suffix|domain|domein|extensi\w+|zone)\b")
_VALUE_HEADING = re.compile(r"share|%|percent|procent|fraction|aandeel|count\b|aantal|pages|urls")
_NO_VALUE_HEADING = re.compile(r"(rank|rang|nr|no|id|index|year|jaar|#|unnamed.*)?\.?")
_SHARE_HEADING = re.compile(r"share|%|percent|procent|fraction|aandeel")
_OTHERS = re.compile(r"\(?(all )?(others?|rest|overige?|andere?)( tlds)?\)?")
_TOTALS = re.compile(r"(grand |sub|eind)?(total|totaal|sum|tlds):?")
_NO_VALUE = ("", "-", "n/a", "#n/a", "na", "null")


def read_reference(path: Path) -> dict[str, dict[str, float]]:
    """The shares by TLD, for each column of values by its name."""
    table, rows = _read(path)
    first = next((at for at, (_, cells) in enumerate(rows) if _name_column(cells) is not None), None)
    if first is None:
        raise ArchiverError(f"{path} has no row with a top-level domain and a share or count, like nl,1.4%")
    table = _under_header(replace(table, rows=rows), rows[:first])
    header = table.header
    named = [at for at, title in enumerate(header) if _NAME_HEADING.search(title.lower().replace("_", " "))]
    key = next((at for at in named if not _is_number(cell_at(rows[first][1], at))), None)
    key = _name_column(rows[first][1]) or 0 if key is None else key
    body = [row for row in table.body() if not _TOTALS.fullmatch(cell_at(row[1], key).lower())]
    body = [row for row in body if any(map(_is_number, row[1])) or _tld(cell_at(row[1], key))]
    columns = _value_columns(path, header, body, key)
    return {header[at] if len(columns) > 1 else path.name: _shares(table, body, key, at) for at in columns}


def _read(path: Path) -> tuple[InputTable, list[Row]]:
    with open_tables(path) as tables:
        best = max(
            (table.split_at_spaces() for table in tables),
            key=lambda table: sum(_name_column(cells) is not None for _, cells in table.sample),
            default=InputTable(path, None, None, [], []),
        )
        rows = list(islice(best.body(), MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise ArchiverError(f"{path} has over {MOST_ROWS:,} lines: it is no table of top-level domains")
    return best, [row for row in rows if not row[1][0].startswith("# ")]


def _under_header(table: InputTable, above: list[Row]) -> InputTable:
    """A bad first row of data must not pass for the header."""
    wide = [row for row in above if sum(map(bool, row[1])) > 1]
    named = [row for row in wide if any(_NAME_HEADING.search(cell.lower()) for cell in row[1])]
    if headers := named or [row for row in wide if not any(map(_is_number, row[1]))]:
        return table.under(headers[-1])
    return replace(table, first_line=wide[0][0] if wide else above[-1][0] + 1 if above else 1)


def _name_column(cells: list[str]) -> int | None:
    """In a row of data, where its TLD is."""
    if any(map(_is_number, cells)):
        names = [
            at for at, cell in enumerate(cells) if _tld(cell) and not _NAME_HEADING.fullmatch(cell.lower())
        ]
        return next(iter(names), None) if not any(_NAME_HEADING.fullmatch(c.lower()) for c in cells) else None
    return None


def _value_columns(path: Path, header: list[str], body: list[Row], key: int) -> list[int]:
    width = max(len(cells) for _, cells in body) if body else 0
    columns = [
        at for at in range(width) if at != key and any(_is_number(cell_at(row[1], at)) for row in body)
    ]
    if len(columns) > 1 and max(columns) >= len(header):
        raise ArchiverError(
            f'{path} has a column of numbers without a heading: name it, or quote 1,4 as "1,4"'
        )
    if len(columns) > 1:
        columns = [at for at in columns if not _NO_VALUE_HEADING.fullmatch(header[at].lower())]
        columns = [at for at in columns if _VALUE_HEADING.search(header[at].lower())] or columns
    if not columns:
        raise ArchiverError(f"{path} has no column of shares or counts")
    return columns


def _shares(table: InputTable, body: list[Row], key: int, column: int) -> dict[str, float]:
    """Percentages and fractions stay as they are, as a table may list only the largest."""
    path, heading = table.path, cell_at(table.header, column)
    texts = [cell_at(row[1], column) for row in body]
    is_percent = "%" in "".join([heading, *texts]) or bool(re.search("percent|procent", heading.lower()))
    is_share = is_percent or bool(_SHARE_HEADING.search(heading.lower()))
    is_count = not is_share and (bool(_VALUE_HEADING.search(heading.lower())))
    values: defaultdict[str, float] = defaultdict(float)
    for row, text in zip(body, texts, strict=True):
        if text.lower() in _NO_VALUE:
            continue
        try:
            if not (tld := _tld(cell_at(row[1], key))):
                raise ValueError(f"{cell_at(row[1], key)!r} is not a top-level domain")
            values[tld] += _value(text, is_share, is_count)
        except ValueError as error:
            raise table.error(row[0], error) from error
    total = sum(values.values())
    is_share = is_share or (not is_count and any(value % 1 for value in values.values()))
    if table.sheet and is_percent and 0 < total <= ROUNDING and "%" not in "".join(texts):
        raise ArchiverError(  # a cell that shows 45% holds 0.45
            f"{path}: the column {heading!r} adds up to {total:g}, which may be {total:g}% or {total:.0%}; "
            "save the sheet as CSV, or name the column share if its cells are formatted as percentages"
        )
    whole = total if not is_share else 100 if is_percent or total > ROUNDING else 1
    if not total or total > whole * ROUNDING:
        raise ArchiverError(f"{path}: the {'shares' if is_share else 'counts'} add up to {total:g}")
    return {tld: value / whole for tld, value in values.items()}


def _value(text: str, is_share: bool, is_count: bool) -> float:
    digits = text.strip("%' ")
    if is_share or "e" in digits.lower():
        with suppress(ValueError):
            if 0 <= (value := float(digits.replace(",", "."))) < float("inf"):
                return value
    return parse_number(digits, whole=is_count)


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+'(<]?\s*[.,]?\d[\d\s.,'\u2019]*([eE][-+]?\d+)?\s*%?\)?", cell))


def _tld(cell: str) -> str | None:
    name = cell.lower().strip("*.' ")
    if _OTHERS.fullmatch(name) and "." not in cell:
        return OTHER
    url = normalize(f"http://a.{name}/") if re.fullmatch(r"[^\s\d./:;,|@#?%][^\s./:;,|@#?%]+", name) else None
    return host_of(url).removeprefix("a.") if url else None
