"""Reads a table of top-level domains with shares or counts, as people save it."""

import re
from collections import defaultdict
from contextlib import suppress
from itertools import islice
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.inputs.rows import Grid, Row, open_grids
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
    rows, is_sheet = _rows(path)
    first = next((at for at, (_, cells) in enumerate(rows) if _name_column(cells) is not None), None)
    if first is None:
        raise ArchiverError(f"{path} has no row with a top-level domain and a share or count, like nl,1.4%")
    header, start = _header(rows[:first])
    named = [at for at, title in enumerate(header) if _NAME_HEADING.search(title.lower().replace("_", " "))]
    key = next((at for at in named if not _is_number(_cell(rows[first], at))), None)
    key = _name_column(rows[first][1]) or 0 if key is None else key
    body = [
        row for row in rows[start:] if row[1] != header and not _TOTALS.fullmatch(_cell(row, key).lower())
    ]
    body = [row for row in body if any(map(_is_number, row[1])) or _tld(_cell(row, key))]
    columns = _value_columns(path, header, body, key)
    return {
        header[at] if len(columns) > 1 else path.name: _shares(
            path, body, key, at, "".join(header[at : at + 1]), is_sheet
        )
        for at in columns
    }


def _rows(path: Path) -> tuple[list[Row], bool]:
    """The rows, and whether they are a workbook's."""
    with open_grids(path) as grids:
        best = max(
            map(_split_at_spaces, grids),
            key=lambda grid: sum(_name_column(cells) is not None for _, cells in grid.sample),
            default=Grid(None, None, [], []),
        )
        rows = list(islice(best.rows, MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise ArchiverError(f"{path} has over {MOST_ROWS:,} lines: it is no table of top-level domains")
    return [row for row in rows if any(row[1]) and not row[1][0].startswith("# ")], best.sheet is not None


def _split_at_spaces(grid: Grid) -> Grid:
    """If it is text without another delimiter."""
    if grid.sheet is not None or grid.delimiter:
        return grid
    sample = [(number, line.split()) for number, (line,) in grid.sample]
    return grid._replace(sample=sample, rows=((number, line.split()) for number, (line,) in grid.rows))


def _header(above: list[Row]) -> tuple[list[str], int]:
    """The headings, and where the data starts. A bad first row of data must not pass for the headings."""
    wide = [at for at, (_, cells) in enumerate(above) if sum(map(bool, cells)) > 1]
    named = [at for at in wide if any(_NAME_HEADING.search(cell.lower()) for cell in above[at][1])]
    wordy = [at for at in wide if not any(map(_is_number, above[at][1]))]
    if found := named[-1:] or wordy[-1:]:
        return above[found[0]][1], found[0] + 1
    return [], min(wide, default=len(above))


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
    columns = [at for at in range(width) if at != key and any(_is_number(_cell(row, at)) for row in body)]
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


def _shares(
    path: Path, body: list[Row], key: int, column: int, heading: str, is_sheet: bool
) -> dict[str, float]:
    """Percentages and fractions stay as they are, as a table may list only the largest."""
    texts = [_cell(row, column) for row in body]
    is_percent = "%" in "".join([heading, *texts]) or bool(re.search("percent|procent", heading.lower()))
    is_share = is_percent or bool(_SHARE_HEADING.search(heading.lower()))
    is_count = not is_share and (bool(_VALUE_HEADING.search(heading.lower())))
    values: defaultdict[str, float] = defaultdict(float)
    for row, text in zip(body, texts, strict=True):
        if text.lower() in _NO_VALUE:
            continue
        try:
            if not (tld := _tld(_cell(row, key))):
                raise ValueError(f"{_cell(row, key)!r} is not a top-level domain")
            values[tld] += _value(text, is_share, is_count)
        except ValueError as error:
            raise ArchiverError(f"{path}, line {row[0]}: {error}") from error
    total = sum(values.values())
    is_share = is_share or (not is_count and any(value % 1 for value in values.values()))
    if is_sheet and is_percent and 0 < total <= ROUNDING and "%" not in "".join(texts):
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


def _cell(row: Row, at: int) -> str:
    return "".join(row[1][at : at + 1])
