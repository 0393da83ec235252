"""An edge list in text or a workbook. Its first lines tell the layout, and Arrow splits the rest."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from archiver.analysis.graphs.sources.columns import ends_under, named_ends
from archiver.inputs.lines import visible
from archiver.inputs.rows import DELIMITERS, ERROR_VALUE, Row, open_blocks, split_rows

SAMPLE_LINES = 200
BLOCK_CHARACTERS = 2 << 20
SPACES = "\x1f"  # stands for runs of white space: no line holds it, so Arrow reads each as one cell
COMMENT = r'^[ \t"]*(#|%($|[^0-9A-F]|.[^0-9A-F]))'  # but a name may start with a percent-encoded letter
ERROR_CELL = rf'^[ \t"]*(?P<error>{ERROR_VALUE})'

_NODE = re.compile(r"-?\d+(\.0)?|https?://\S+", re.IGNORECASE)


class Layout(NamedTuple):
    delimiter: str
    skipped_lines: int
    width: int
    ends: tuple[int, int]
    header: str  # its line, which files that were joined repeat


def read_text(path: Path) -> Iterator[tuple[Any, Any]]:
    """Batches of sources and their targets, as text. Raises ValueError for what is no edge list."""
    with open_blocks(path, BLOCK_CHARACTERS, lambda rows: any(named_ends(row) for _, row in rows)) as text:
        blocks = map(visible, text)
        first = next(blocks, "")
        if not (layout := _find_layout(first)):
            return
        for block in chain([first.split("\n", layout.skipped_lines)[-1]], blocks):
            if layout.header:
                block = f"\n{block}".replace(f"\n{layout.header}", "\n")
            for batch in _split(block, layout).to_batches():
                yield _ends(batch, layout)


def _find_layout(text: str) -> Layout | None:
    numbered = enumerate(io.StringIO(text))
    filled = ((number, line) for number, line in numbered if line.strip(' \t\n,;"') and not _is_comment(line))
    if not (lines := list(islice(filled, SAMPLE_LINES))):
        return None
    splits = {
        mark: [(number, _cells(line, mark)) for number, line in lines] for mark in (*DELIMITERS, SPACES)
    }
    delimiter = max(splits, key=lambda mark: _fit(splits[mark]))
    header, body = _divide(splits[delimiter])
    if not body:
        return None
    skipped, first = body[0]
    ends = ends_under(header) if header else (0, 1)
    if len(first) <= max(ends):
        raise ValueError(f"line {skipped + 1} does not have both a source and a target")
    header_line = next((line for _, line in lines if _cells(line, delimiter) == header), "")
    return Layout(delimiter, skipped, len(first), ends, header_line)


def _is_comment(line: str) -> bool:
    return bool(re.match(COMMENT, line)) and not re.match(ERROR_CELL, line)


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        return [cell.strip('"') for cell in line.split()]
    return next(split_rows([(0, line)], delimiter))[1]


def _fit(rows: list[Row]) -> tuple[int, int]:
    """URLs may hold commas, and names spaces: the right delimiter gives whole nodes, in even rows."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return sum(_nodes_in(cells) > 1 for _, cells in rows), max(widths.values(), default=0)


def _nodes_in(cells: list[str]) -> int:
    return sum(bool(_NODE.fullmatch(cell)) for cell in cells)


def _divide(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The header, if any, and the rows below it. Above numbers or URLs, any words are a header or a title."""
    for index, (_, cells) in enumerate(rows):
        if named_ends(cells):
            return cells, rows[index + 1 :]
    first = next((index for index, (_, cells) in enumerate(rows) if _nodes_in(cells)), 0)
    if not first or not all(_nodes_in(cells) > 1 for _, cells in rows[first:]):
        return [], rows
    above = rows[first - 1][1]
    return above if len(above) == len(rows[first][1]) else [], rows[first:]


def _split(block: str, layout: Layout) -> Any:
    is_spaced = layout.delimiter == SPACES
    names = [str(column) for column in range(1 if is_spaced else layout.width)]
    wanted = [names[column] for column in ((0,) if is_spaced else sorted({0, *layout.ends}))]

    uneven: list[str] = []

    def on_uneven_row(row: Any) -> str:
        if not uneven and not _is_comment(row.text) and row.text.strip(" \t,;"):
            uneven.append(row.text)
        return "skip"

    data = f"{block}\n".encode()
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data), column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=layout.delimiter,
            quote_char=not is_spaced and '"',
            newlines_in_values=not is_spaced,
            invalid_row_handler=on_uneven_row,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted),
    )
    if uneven:
        raise ValueError(
            f"the row {uneven[0][:200]!r} does not have {layout.width} columns, as the first has"
        )
    return table


def _ends(batch: Any, layout: Layout) -> tuple[Any, Any]:
    is_comment = pc.match_substring_regex(batch["0"], COMMENT)
    if errors := pc.drop_null(pc.extract_regex(batch["0"].filter(is_comment), ERROR_CELL)):
        raise ValueError(f"a row starts with the spreadsheet error {errors[0]['error']}")
    batch = batch.filter(pc.invert(is_comment))
    if layout.delimiter == SPACES:
        lines = pc.ascii_trim(batch["0"], " \t")
        lines = lines.filter(pc.not_equal(lines, ""))
        cells = pc.ascii_split_whitespace(lines)
        if short := lines.filter(pc.less_equal(pc.list_value_length(cells), max(layout.ends))):
            raise ValueError(f"the line {short[0].as_py()[:200]!r} does not have both a source and a target")
        ends = [pc.list_element(cells, column) for column in layout.ends]
    else:
        ends = [batch[str(column)] for column in layout.ends]
    sources, targets = (pc.utf8_trim(end, ' \t"') for end in ends)
    is_filled = pc.or_(pc.not_equal(sources, ""), pc.not_equal(targets, ""))
    return sources.filter(is_filled), targets.filter(is_filled)
