"""Writes a seed list that reads back the same, and in which a spreadsheet finds no formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import fields
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any, TextIO

from archiver.files import replacing
from archiver.inputs.lines import MOST_LINES_IN_A_ROW
from archiver.seeds.columns import recognise
from archiver.seeds.keyed import column_name
from archiver.seeds.seed import Seed

OPTIONS = tuple(field.name for field in fields(Seed) if field.name not in ("url", "line", "bare", "metadata"))

_FORMULA = re.compile(r"'*\s*[=+@-]")
_EMPTY_LINE = re.compile(r'(?<=\n)(?=[ \t,;|"]*\n)')
_SIZES = {"TB": 10**12, "GB": 10**9, "MB": 10**6, "kB": 1000, "GiB": 2**30, "MiB": 2**20, "KiB": 2**10}


def write_seeds(seeds: Iterable[Seed], path: Path) -> None:
    seeds = list(seeds)
    others = list(dict.fromkeys(name for seed in seeds for name in seed.metadata))
    rows = (
        [
            seed.url.removeprefix("https://") if seed.bare else seed.url,
            *(option_text(name, getattr(seed, name)) for name in OPTIONS),
            *(seed.metadata.get(name, "") for name in others),
        ]
        for seed in seeds
    )
    with replacing(path) as file:
        write_rows(file, [["url", *OPTIONS, *map(inert, others)], *rows])


def option_text(name: str, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, tuple):
        return " ".join(value)
    return (
        _size_text(value) if name == "max_bytes" else _seconds_text(value) if name == "delay" else str(value)
    )


@lru_cache(1000)
def inert(column: str) -> str:
    """A name under which a column sets nothing."""
    is_option = recognise(column).option or column_name(column) in ("url", "seed", "seedurl")
    return f"{column} (as written)" if is_option else column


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


def _size_text(size: int) -> str:
    """Exact, in the largest unit that needs at most two decimals."""
    for name, unit in _SIZES.items():
        if size >= unit and not size * 100 % unit:
            return f"{(Decimal(size) / unit).normalize():f} {name}"
    return f"{size} bytes"


def _seconds_text(seconds: float) -> str:
    """Never with three decimals, which could be thousands."""
    return re.sub(r"\.\d{3}$", r"\g<0>0", f"{Decimal(str(seconds)).normalize():f}")
