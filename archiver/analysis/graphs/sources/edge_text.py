"""An edge list in text or a workbook. Its first rows tell the columns, and Arrow splits the rest."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from archiver.inputs.columns import find_columns
from archiver.inputs.lines import visible
from archiver.inputs.rows import ERROR_VALUE
from archiver.inputs.table import InputTable, open_text, tables_in

BLOCK_CHARACTERS = 2 << 20
ENDS = {
    "source": "(source|src|from|bron|van)(url|uri|page|node|nodeid|id)?|(node|id)1",
    "target": "(target|dst|dest|destination|to|doel|naar)(url|uri|page|node|nodeid|id)?|(node|id)2",
}
COMMENT = r'^[ \t"]*(#|%($|[^0-9A-F]|.[^0-9A-F]))'  # but a name may start with a percent-encoded letter
ERROR_CELL = rf'^[ \t"]*(?P<error>{ERROR_VALUE})'

_NODE = re.compile(r"-?\d+(\.0)?|https?://\S+", re.IGNORECASE)


def read_text(path: Path) -> Iterator[tuple[Any, Any]]:
    """Batches of sources and their targets, as text. Raises ValueError for what is no edge list."""
    with open_text(path, BLOCK_CHARACTERS, _named_header) as text:
        tables = tables_in(map(visible, text), path, _is_comment)
        table = _under_header(max((table.split_at_spaces() for table in tables), key=_fit))
        if not (body := [row for row in table.sample if row[0] >= table.first_line]):
            return
        line, first = body[0]
        ends = ends_under(table.header) if table.header else (0, 1)
        if len(first) <= max(ends):
            raise ValueError(f"line {line} does not have both a source and a target")
        for block in table.body_text():
            for batch in _split(block, table.delimiter, len(first), ends).to_batches():
                yield _ends(batch, table.delimiter == " ", ends)


def ends_under(header: list[str]) -> tuple[int, int]:
    if len(ends := find_columns(header, ENDS)) == 2:
        return ends["source"], ends["target"]
    if len(header) != 2:
        raise ValueError(f"two columns must be named source and target, and it has {', '.join(header)[:200]}")
    return 0, 1


def _is_comment(line: str) -> bool:
    return bool(re.match(COMMENT, line)) and not re.match(ERROR_CELL, line)


def _fit(table: InputTable) -> tuple[int, int]:
    """URLs may hold commas, and names spaces: the right delimiter gives whole nodes, in even rows."""
    widths = Counter(len(cells) for _, cells in table.sample if len(cells) > 1)
    return sum(_nodes_in(cells) > 1 for _, cells in table.sample), max(widths.values(), default=0)


def _nodes_in(cells: list[str]) -> int:
    return sum(bool(_NODE.fullmatch(cell)) for cell in cells)


def _named_header(table: InputTable) -> InputTable | None:
    return next((table.under(row) for row in table.sample if len(find_columns(row[1], ENDS)) == 2), None)


def _under_header(table: InputTable) -> InputTable:
    """Above numbers or URLs, any words are a header or a title."""
    if named := _named_header(table):
        return named
    rows = table.sample
    first = next((index for index, (_, cells) in enumerate(rows) if _nodes_in(cells)), 0)
    if not first or not all(_nodes_in(cells) > 1 for _, cells in rows[first:]):
        return table
    is_header = len(rows[first - 1][1]) == len(rows[first][1])
    return table.under(rows[first - 1]) if is_header else replace(table, first_line=rows[first][0])


def _split(block: str, delimiter: str | None, width: int, ends: tuple[int, int]) -> Any:
    is_spaced = delimiter == " "
    names = [str(column) for column in range(1 if is_spaced else width)]
    wanted = [names[column] for column in ((0,) if is_spaced else sorted({0, *ends}))]
    uneven: list[str] = []

    def on_uneven_row(row: Any) -> str:
        if not uneven and not _is_comment(row.text) and row.text.strip(' \t,;|"'):
            uneven.append(row.text)
        return "skip"

    data = f"{block}\n".encode()
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data), column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter="\x1f" if is_spaced else delimiter,  # no line holds it, so each is one cell
            quote_char=not is_spaced and '"',
            newlines_in_values=not is_spaced,
            invalid_row_handler=on_uneven_row,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted),
    )
    if uneven:
        raise ValueError(f"the row {uneven[0][:200]!r} does not have {width} columns, as the first has")
    return table


def _ends(batch: Any, is_spaced: bool, columns: tuple[int, int]) -> tuple[Any, Any]:
    is_comment = pc.match_substring_regex(batch["0"], COMMENT)
    if errors := pc.drop_null(pc.extract_regex(batch["0"].filter(is_comment), ERROR_CELL)):
        raise ValueError(f"a row starts with the spreadsheet error {errors[0]['error']}")
    batch = batch.filter(pc.invert(is_comment))
    if is_spaced:
        lines = pc.ascii_trim(batch["0"], " \t")
        lines = lines.filter(pc.not_equal(lines, ""))
        cells = pc.ascii_split_whitespace(lines)
        if short := lines.filter(pc.less_equal(pc.list_value_length(cells), max(columns))):
            raise ValueError(f"the line {short[0].as_py()[:200]!r} does not have both a source and a target")
        ends = [pc.list_element(cells, column) for column in columns]
    else:
        ends = [batch[str(column)] for column in columns]
    sources, targets = (pc.utf8_trim(end, ' \t"') for end in ends)
    is_filled = pc.or_(pc.not_equal(sources, ""), pc.not_equal(targets, ""))
    return sources.filter(is_filled), targets.filter(is_filled)
