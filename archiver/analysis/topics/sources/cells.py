"""Lists and tables in text, as SQL over blocks of it. A stray quote or an uneven row costs no other row."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from archiver.analysis.topics.sources.layout import Layout, list_layout, named_layout, unnamed_layout
from archiver.analysis.topics.sources.options import SourceOptions
from archiver.inputs.rows import DELIMITERS, Row, split_rows

COMMENT = r"#(\s|#|$)"  # "#metoo" is a topic

Batch = tuple[str, dict[str, Any]]  # a query for rows of `cells`, and its parameters


def find_layout(lines: list[str], options: SourceOptions) -> tuple[Layout, str | None, list[Row]] | None:
    """The layout, the delimiter if it is a table, and the first rows. None if there are no rows."""
    numbered = [
        (number, line + "\n")
        for number, line in enumerate(lines)
        if not re.match(rf'"?({COMMENT}|sep=.\W*$)', line)
    ]
    splits = {mark: [row for row in split_rows(numbered, mark) if any(row[1])] for mark in DELIMITERS}
    if not all(splits.values()):
        return None
    for mark, rows in splits.items():
        if layout := named_layout(rows, options):
            return layout, mark, rows
    for mark, rows in splits.items():
        is_certain = "column" in options.own or mark == "\t"
        is_prose = not is_certain and all(f"{mark} " in line for _, line in numbered if mark in line)
        if is_prose or 2 * sum(len(cells) > 1 for _, cells in rows) <= len(rows):
            continue
        if layout := unnamed_layout(rows, options, is_certain):
            return layout, mark, rows
    rows = [row for row in split_rows(numbered, None) if any(row[1])]
    return list_layout(rows, options), None, rows


def batches(first: str, rest: Iterable[str], layout: Layout, delimiter: str | None) -> Iterator[Batch]:
    body = "".join(first.split("\n", layout.first_row)[layout.first_row :])
    for block in chain([body], rest):
        lines = "string_split($block, chr(10))"
        cells = f"string_split(line, '{delimiter}')" if delimiter else "[line]"
        if '"' in block and "click" not in layout.columns:  # an AOL log has the quotes as people typed them
            mark = re.escape(delimiter or "\n")
            # Logs with tabs keep quotes as people typed them, so there a quote never reaches past a tab.
            inside = '[^"\t]' if delimiter == "\t" else '[^"]'
            cell = f'(?: *"(?:{inside}|"")*" *|[^{mark}\n]*)'
            if delimiter:
                lines = f"regexp_extract_all($block, '(?m)^(?:{cell}{mark})*{cell}$')"
                split = f"regexp_extract_all(line || '{delimiter}', '({cell}){mark}', 1)"
            else:
                split = cells
            cells = f"""CASE WHEN contains(line, '"') THEN list_transform({split}, lambda cell:
                CASE WHEN regexp_full_match(cell, ' *"([^"]|"")*" *')
                THEN replace(trim(cell)[2:-2], '""', '"') ELSE cell END) ELSE {cells} END"""
        rows = f"SELECT {cells} AS cells FROM (SELECT unnest({lines}) AS line)"
        yield f"{rows} WHERE NOT regexp_matches(line, '^\"?{COMMENT}')", {"block": block}
