"""Named columns from a CSV file or a workbook. There may be millions of rows."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple, TypeVar

from archiver.errors import ArchiverError
from archiver.inputs.rows import Row, open_grids
from archiver.seeds.layout import is_comment

T = TypeVar("T")
Names = Mapping[str, str]  # for each column, a pattern for its heading: lower case, letters only


class Table(NamedTuple):
    path: Path
    lines: list[int]
    columns: dict[str, list[str]]

    def parsed(self, column: str, parse: Callable[[str], T]) -> list[T]:
        """`parse` raises a ValueError that says what is wrong with a cell."""
        values: list[T] = []
        try:
            values.extend(map(parse, self.columns[column]))
        except ValueError as error:
            line, cell = self.lines[len(values)], self.columns[column][len(values)]
            raise ArchiverError(f"{self.path}, line {line}: the {column} {cell[:80]!r} {error}") from error
        return values


def read_table(path: Path, names: Names, required: tuple[str, str]) -> Table:
    def is_above_header(row: Row) -> bool:
        return not set(required) <= _positions(row[1], names).keys()

    with open_grids(path) as grids:
        for grid in grids:
            if not all(map(is_above_header, grid.sample)):
                rows = dropwhile(is_above_header, grid.rows)
                _, header = next(rows)
                return _collect(path, rows, header, _positions(header, names))
    raise ArchiverError(f"{path} needs a header row with the columns {' and '.join(required)}")


def _positions(header: list[str], names: Names) -> dict[str, int]:
    headings = [re.sub(r"\(.*\)|[^a-z]", "", cell.lower()) for cell in header]
    return {
        name: position
        for name, pattern in names.items()
        for position, heading in reversed(list(enumerate(headings)))
        if re.fullmatch(pattern, heading)
    }


def _collect(path: Path, rows: Iterable[Row], header: list[str], positions: dict[str, int]) -> Table:
    table, width = Table(path, [], {name: [] for name in positions}), len(header)
    wanted = [(table.columns[name].append, position) for name, position in positions.items()]
    for line, cells in rows:
        if len(cells) != width:
            if any(cells[width:]) and not cells[0].startswith("#"):
                raise ArchiverError(
                    f"{path}, line {line}: more cells than the header has; put quotes around a cell "
                    "that holds the separator"
                )
            cells += [""] * (width - len(cells))
        if (cells[0].startswith("#") and is_comment(cells)) or cells == header or not any(cells):
            continue
        table.lines.append(line)
        for append, position in wanted:
            append(cells[position])
    if not table.lines:
        raise ArchiverError(f"{path} has no rows below its header")
    return table
