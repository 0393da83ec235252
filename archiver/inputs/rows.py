"""From lines to rows of cells. A stray quote costs no other row."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator

from archiver.inputs.lines import MOST_LINES_IN_A_ROW, Line, clean

Row = tuple[int, list[str]]

# What a formula that failed leaves in its cell, in English and Dutch.
ERROR_VALUE = r"#(?:N/[AB]|NAME\?|NAAM\?|(?:REF|VERW|VALUE|WAARDE|NUM|GETAL|NULL|LEEG|DIV/0|DEEL/0)!)"

_COMMENT = re.compile(r"#(?!\d+$|N/[AB]$|[A-Z/0]+[!?]$)")  # not a row number, or a failed formula


def is_comment(cells: list[str]) -> bool:
    return _COMMENT.match(cells[0]) is not None


def cell_at(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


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
