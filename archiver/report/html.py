"""A report as one HTML page that loads nothing else."""

import base64
import hashlib
import math
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from archiver import __version__
from archiver.files import output_file
from archiver.report import plots
from archiver.report.figures import is_missing, shown
from archiver.report.model import Bars, Report, Table, Value

PAGE_ROWS = 25
MOST_ROWS = 10_000
NARROW_COLUMNS = 4
URL_WIDTH = 2  # in columns


def write_html(report: Report, path: Path) -> Path:
    with output_file(path) as file:
        file.write(render(report))
    return path


def render(report: Report) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    script = _asset("tables.js")
    return environment.from_string(_asset("page.html")).render(
        report=report,
        most_rows=MOST_ROWS if report.csv_command else None,
        version=__version__,
        style=_asset("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        kind=lambda block: type(block).__name__,
        shown=shown,
        plots=plots,
        page_rows=PAGE_ROWS,
        table_data=_table_data,
        is_wide=_is_wide,
        longest=_longest,
        is_missing=is_missing,
    )


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _is_wide(table: Table) -> bool:
    """Other tables share a row with their neighbour."""
    return sum(URL_WIDTH if column.format == "url" else 1 for column in table.columns) > NARROW_COLUMNS


def _table_data(table: Table, most_rows: int | None) -> dict[str, object]:
    """The rows, for the script. A number comes as [value, text], so that it sorts as one and reads well."""

    def cell(value: Value, index: int) -> object:
        if value is None or is_missing(value):
            return None
        text = shown(value, table.columns[index].format)
        return text if isinstance(value, str) or not math.isfinite(value) else [_plain(value), text]

    return {
        "name": table.name,
        "page": PAGE_ROWS,
        "columns": [vars(column) | {"numeric": column.numeric} for column in table.columns],
        "rows": [[cell(value, index) for index, value in enumerate(row)] for row in table.rows[:most_rows]],
    }


def _plain(number: float) -> float:
    """JSON does not know numpy's numbers."""
    return int(number) if number == int(number) else float(number)


def _longest(bars: Bars) -> float:
    return max((v for values in bars.series.values() for v in values if v and math.isfinite(v)), default=1)
