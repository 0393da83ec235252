"""From any table that a user wrote, in text or in a workbook, to rows of cells."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from archiver.inputs.files import opened
from archiver.inputs.lines import COMMA_HEADER, MOST_LINES_IN_A_ROW, Line, clean, read_blocks, read_lines
from archiver.inputs.workbook import is_workbook, read_workbook

Row = tuple[int, list[str]]

DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar"}
SAMPLE_ROWS = 500  # a layout is recognised from these; empty lines and comments do not count
SAMPLE_CHARACTERS = 5_000_000
# What a formula that failed leaves in its cell, in English and Dutch.
ERROR_VALUE = r"#(?:N/[AB]|NAME\?|NAAM\?|(?:REF|VERW|VALUE|WAARDE|NUM|GETAL|NULL|LEEG|DIV/0|DEEL/0)!)"

_PADDING = " \t\n,;|"  # all that a row without a value holds; a spreadsheet may save a million of them
_DECLARED_DELIMITER = re.compile(r'"?sep=([,;\t|])"?[,;\t]*\n?', re.IGNORECASE)


class Grid(NamedTuple):
    """One way to see a file as rows: a sheet of a workbook, or its text split at a delimiter."""

    sheet: str | None
    delimiter: str | None
    sample: list[Row]
    rows: Iterable[Row]  # all of them. Text is streamed, so only one of its grids can be read, once


@contextmanager
def open_grids(path: Path) -> Iterator[list[Grid]]:
    """The caller knows a good one by its cells. Of text, the last has whole lines, unless `sep=` decides."""
    with opened(path) as file:
        if is_workbook(file):
            yield [Grid(name, None, rows[:SAMPLE_ROWS], rows) for name, rows in _sheets(file, path).items()]
            return
        lines = (line for line in read_lines(file, path) if line[1].replace('""', "").strip(_PADDING))
        first = _first_lines(lines)
        marks: list[str | None]
        if first and (declared := _DECLARED_DELIMITER.fullmatch(first[0][1])):
            marks, first = [declared[1]], first[1:]
        else:
            marks = [*(mark for mark in DELIMITERS if any(mark in line for _, line in first)), None]
        yield [
            Grid(None, mark, list(split_rows(first, mark)), split_rows(chain(first, lines), mark))
            for mark in marks
        ]


@contextmanager
def open_blocks(path: Path, size: int, has_header: Callable[[list[Row]], object]) -> Iterator[Iterator[str]]:
    """Text in blocks of about `size`, for files so large that Arrow or DuckDB has to split them.

    Of a workbook, the first sheet that `has_header`, or else the longest, as tab-separated text.
    """
    with opened(path) as file:
        if is_workbook(file):
            sheets = _sheets(file, path).values()
            named = [rows for rows in sheets if has_header(rows[:SAMPLE_ROWS])]
            yield iter([_as_text(named[0] if named else max(sheets, key=len, default=[]))])
        else:
            yield read_blocks(file, path, size)


def split_rows(lines: Iterable[Line], delimiter: str | None) -> Iterator[Row]:
    """Rows of clean cells. Without a delimiter a line is one cell."""
    if delimiter is None:
        for number, line in lines:
            yield number, [clean(line)]
        return
    lines = iter(lines)
    ahead: deque[Line] = deque()
    plain = f'(?:"[^"{delimiter}]*+"|[^"{delimiter}]*+)'
    # Quotes that guard nothing, as R and PowerShell write them on every row, need no parser.
    has_idle_quotes = re.compile(f"{plain}(?:[{delimiter}]{plain})*\n?").fullmatch
    while current := ahead.popleft() if ahead else next(lines, None):
        number, line = current
        if '"' not in line or line.lstrip().startswith("#"):
            cells = line.split(delimiter)
        elif has_idle_quotes(line):
            cells = line.replace('"', "").split(delimiter)
        else:
            cells = _quoted_cells(line, ahead, lines, delimiter)
        yield number, [clean(cell) for cell in cells]


def _quoted_cells(line: str, ahead: deque[Line], lines: Iterator[Line], delimiter: str) -> list[str]:
    """A quoted cell may span lines. They are only borrowed, so that a stray quote swallows none."""

    def borrowed() -> Iterator[str]:
        yield line
        for index in range(MOST_LINES_IN_A_ROW):
            if index == len(ahead):
                if (following := next(lines, None)) is None:
                    return
                ahead.append(following)
            yield ahead[index][1]

    padding = re.compile(f'" +(?={re.escape(delimiter)}|$)') if line.count('"') % 2 == 0 else None
    line = padding.sub('"', line) if padding and '""' not in line else line
    reader = csv.reader(borrowed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return [cell.strip().strip('"') for cell in line.split(delimiter)]
    for _ in range(reader.line_num - 1):
        ahead.popleft()
    return cells


def _first_lines(lines: Iterator[Line]) -> list[Line]:
    first, rows, characters = [], 0, 0
    for number, line in lines:
        first.append((number, line))
        rows += not line.lstrip(_PADDING).startswith("#")
        characters += len(line)
        if rows == SAMPLE_ROWS or characters > SAMPLE_CHARACTERS:
            break
    return first


def _sheets(file: io.BufferedReader, path: Path) -> dict[str, list[Row]]:
    sheets = read_workbook(file, path)
    for rows in sheets.values():
        for _, cells in rows:
            cells[:] = map(clean, cells)
    return {name: _in_columns(rows) for name, rows in sheets.items()}


def _in_columns(rows: list[Row]) -> list[Row]:
    """A sheet may hold a whole CSV file in its first column."""
    if not rows or not COMMA_HEADER.match(rows[0][1][0]) or any(any(cells[1:]) for _, cells in rows):
        return rows
    split = list(split_rows([(number, cells[0]) for number, cells in rows], ","))
    return split if all(len(cells) > 1 for _, cells in split) else rows


def _as_text(rows: list[Row]) -> str:
    used = sorted({index for _, row in rows for index, cell in enumerate(row) if cell})
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for _, row in rows:
        writer.writerow(cell.replace("\t", " ") for cell in (row if len(used) > 1 else filter(None, row)))
    return text.getvalue()
