"""Writes a seed list that reads back the same, and in which a spreadsheet finds no formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TextIO

from archiver.inputs.lines import MOST_LINES_IN_A_ROW

_FORMULA = re.compile(r"'*\s*[=+@-]")
_EMPTY_LINE = re.compile(r'(?<=\n)(?=[ \t,;|"]*\n)')
_SIZES = {"TB": 10**12, "GB": 10**9, "MB": 10**6, "kB": 1000, "GiB": 2**30, "MiB": 2**20, "KiB": 2**10}


def write_rows(file: TextIO, rows: Iterable[Sequence[str]]) -> None:
    file.write("\ufeff")  # or Excel takes it for a legacy charset
    # Where the list separator is a semicolon, an unquoted one would start a new cell.
    writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows([cell and _guarded(cell, MOST_LINES_IN_A_ROW // 2) for cell in row] for row in rows)


def _guarded(cell: str, most_lines: int) -> str:
    if "\n" in cell:
        *lines, rest = cell.split("\n", most_lines - 1)
        # A reader passes over a line that looks empty, unless it has a no-break space.
        cell = _EMPTY_LINE.sub("\xa0", "\n".join([*lines, rest.replace("\n", " ")]))
    return "'" + cell if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it as a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def size_text(size: int) -> str:
    """Exact, in the largest unit that needs at most two decimals."""
    for name, unit in _SIZES.items():
        if size >= unit and not size * 100 % unit:
            return f"{(Decimal(size) / unit).normalize():f} {name}"
    return f"{size} bytes"


def seconds_text(seconds: float) -> str:
    """Never with three decimals, which could be thousands."""
    return re.sub(r"\.\d{3}$", r"\g<0>0", f"{Decimal(str(seconds)).normalize():f}")
