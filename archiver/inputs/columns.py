"""The columns of a table, by their names."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from archiver.errors import ArchiverError
from archiver.inputs.rows import is_comment
from archiver.inputs.table import InputTable, open_tables

T = TypeVar("T")


class Columns(NamedTuple):
    table: InputTable
    lines: list[int]
    cells: dict[str, list[str]]

    def parsed(self, column: str, parse: Callable[[str], T]) -> list[T]:
        """`parse` raises a ValueError that says what is wrong with a cell."""
        values: list[T] = []
        try:
            values.extend(map(parse, self.cells[column]))
        except ValueError as error:
            line, cell = self.lines[len(values)], self.cells[column][len(values)]
            raise self.table.error(line, f"the {column} {cell[:80]!r} {error}") from error
        return values


def heading(cell: str) -> str:
    """The same for every spelling of a column's name: "Page views (total)" gives "pageviews"."""
    return re.sub(r"\(.*\)|[\W_]", "", cell.lower())


def find_columns(header: list[str], names: Mapping[str, str]) -> dict[str, int]:
    """`names` has, for each kind of column, patterns for its `heading` between spaces, the best first."""
    headings, columns = list(enumerate(map(heading, header))), {}
    for kind, patterns in names.items():
        found = (at for pattern in patterns.split() for at, name in headings if re.fullmatch(pattern, name))
        if (column := next(found, None)) is not None:
            columns[kind] = column
    return columns


def read_columns(path: Path, names: Mapping[str, str], required: tuple[str, ...]) -> Columns:
    """All the cells of the columns that the file has."""
    with open_tables(path) as tables:
        for table in tables:
            for row in table.sample:
                if (found := find_columns(row[1], names)).keys() >= set(required):
                    return _collect(table.under(row), found)
    raise ArchiverError(f"{path} needs a header row with the columns {' and '.join(required)}")


def _collect(table: InputTable, found: dict[str, int]) -> Columns:
    columns, width = Columns(table, [], {name: [] for name in found}), len(table.header)
    wanted = [(columns.cells[name].append, column) for name, column in found.items()]
    for line, cells in table.body():
        if cells[0].startswith("#") and is_comment(cells):
            continue
        if len(cells) != width:
            if any(cells[width:]):
                raise table.error(
                    line, "more cells than the header has; put quotes around a cell that holds the separator"
                )
            cells += [""] * (width - len(cells))
        columns.lines.append(line)
        for append, column in wanted:
            append(cells[column])
    if not columns.lines:
        raise ArchiverError(f"{table.path} has no rows below its header")
    return columns
