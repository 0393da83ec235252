"""A report as CSV files that are safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from archiver.files import output_file
from archiver.report.figures import is_missing
from archiver.report.model import Plot, Report, Table, Value

# Both patterns are also for RE2, which Arrow has. A direction override counts as a control character.
CONTROLS = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+"
FORMULA = r"^(\s*[=+@-])"

_CONTROLS = re.compile(CONTROLS)
_FORMULA = re.compile(FORMULA)


def safe_cell(value: Value) -> Value:
    """Control characters become a space. What a spreadsheet would run as a formula gets an apostrophe."""
    if isinstance(value, str):
        return _FORMULA.sub(r"'\1", _CONTROLS.sub(" ", value))
    return None if is_missing(value) else value


def safe_cells(texts: Any) -> Any:
    """`safe_cell` for an Arrow array."""
    import pyarrow.compute as pc

    return pc.replace_substring_regex(pc.replace_substring_regex(texts, CONTROLS, " "), FORMULA, r"'\1")


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[Value]]) -> Path:
    with output_file(path, "utf-8-sig") as file:  # without the mark, Excel takes it for a legacy charset
        # Where the list separator is a semicolon, an unquoted one would start a new cell.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(safe_cell, header))
        writer.writerows(map(safe_cell, row) for row in rows)
    return path


def csv_paths(report: Report, folder: Path) -> list[Path]:
    """The files that `write_csv` would write."""
    return [_path(block, folder) for block in report.blocks() if isinstance(block, Table | Plot)]


def _path(block: Table | Plot, folder: Path) -> Path:
    return folder / f"{block.name}.csv"


def write_csv(report: Report, folder: Path) -> list[Path]:
    """A file for each table and each plot, with unrounded numbers."""
    paths = []
    for block in report.blocks():
        if isinstance(block, Table):
            header = [column.title for column in block.columns]
            paths.append(write_rows(_path(block, folder), header, block.rows))
        elif isinstance(block, Plot):
            points = ((series.name, x, y) for series in block.series for x, y in series.points)
            paths.append(write_rows(_path(block, folder), ["Series", block.x.title, block.y.title], points))
    return paths
