"""The one reader of tables: any list that a user wrote, in text or in a workbook.

A file can be read in several ways, by sheet or by delimiter, and each way is a `Table`. Only its user knows
a good one by its cells, so it picks one from their samples, and says which row is the header.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Self

from archiver.errors import ArchiverError
from archiver.inputs.files import opened
from archiver.inputs.lines import COMMA_HEADER, Line, clean, lines_in, read_blocks
from archiver.inputs.rows import Row, is_comment, split_rows
from archiver.inputs.text import Text
from archiver.inputs.workbook import is_workbook, read_workbook

DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar"}
SAMPLE_ROWS = 500  # empty lines and comments do not count
SAMPLE_CHARACTERS = 5_000_000

_PADDING = " \t\n,;|"  # all that a row without a value holds; a spreadsheet may save a million of them
_DECLARED_DELIMITER = re.compile(r'"?sep=([,;\t|])"?[,;\t]*\n?', re.IGNORECASE)


@dataclass
class InputTable:
    """Text is streamed, so only one table of a file can be read beyond its sample, and only once."""

    path: Path
    sheet: str | None
    delimiter: str | None  # None for a sheet, and for text in whole lines
    sample: list[Row]
    rows: Iterable[Row]
    blocks: Iterable[str] = ()  # the same text, not split
    header: list[str] = field(default_factory=list)
    first_line: int = 1  # above it are the header and titles
    text: Text | None = None

    def under(self, header: Row) -> Self:
        return replace(self, header=header[1], first_line=header[0] + 1)

    def split_at_spaces(self) -> Self:
        """If it is text without another delimiter."""

        def split(rows: Iterable[Row]) -> Iterator[Row]:
            return ((number, [word.strip('"') for word in line.split()]) for number, (line,) in rows if line)

        if self.sheet is not None or self.delimiter:
            return self
        return replace(self, delimiter=" ", sample=list(split(self.sample)), rows=split(self.rows))

    @property
    def format(self) -> str:
        if self.sheet is not None:
            return "workbook"
        return f"{DELIMITERS.get(self.delimiter, 'space')}-separated" if self.delimiter else "text"

    @property
    def header_line(self) -> int | None:
        return self.first_line - 1 if self.header else None

    @property
    def filled(self) -> list[Row]:
        """The sample without its comments."""
        return [(number, cells) for number, cells in self.sample if any(cells) and not is_comment(cells)]

    @property
    def titles(self) -> list[Row]:
        return [row for row in self.filled if row[0] < (self.header_line or self.first_line)]

    def sampled(self, column: int) -> list[str]:
        """The first values of a column."""
        return [
            cell for n, cells in self.sample if n >= self.first_line for cell in cells[column:][:1] if cell
        ]

    def body(self) -> Iterator[Row]:
        """The rows below the header, which files that were joined repeat."""
        first_line, header = self.first_line, self.header
        return (row for row in self.rows if row[0] >= first_line and row[1] != header and any(row[1]))

    def body_text(self) -> Iterator[str]:
        """The same in blocks of whole lines, for files so large that Arrow or DuckDB has to split them."""
        above, header = self.first_line - 1, ""
        for block in self.blocks:
            if above:
                *skipped, block = block.split("\n", above)
                above -= len(skipped)
                header = skipped[-1] if self.header and skipped else ""
            if header and header in block:
                block = re.sub(rf"(?m)^\ufeff?{re.escape(header)}$", "", block)
            yield "" if above else block

    def rows_in(self, text: str, first: int) -> Iterator[Row]:
        """Of a part of its `blocks` that starts on line `first`, if it is text in whole lines."""
        return split_rows((line for line in lines_in([text], self.path, first) if _has_value(line[1])), None)

    def error(self, line: int, cause: object) -> ArchiverError:
        sheet = f", sheet {self.sheet!r}" if self.sheet else ""
        return ArchiverError(f"{self.path}{sheet}, line {line}: {cause}")


@contextmanager
def open_tables(path: Path) -> Iterator[list[InputTable]]:
    with opened(path) as file:
        if is_workbook(file):
            yield _sheets(file, path)
        else:
            text = Text(file)
            yield [replace(table, text=text) for table in tables_in(read_blocks(text, path), path)]


@contextmanager
def open_text(path: Path, size: int, has_header: Callable[[InputTable], object]) -> Iterator[Iterator[str]]:
    """Blocks of about `size` for `tables_in`. Of a workbook: a sheet that `has_header`, or the longest."""
    with opened(path) as file:
        if is_workbook(file):
            sheets = _sheets(file, path)
            named = [sheet for sheet in sheets if has_header(sheet)][:1]
            yield iter([_as_text(max((list(sheet.rows) for sheet in named or sheets), key=len, default=[]))])
        else:
            yield read_blocks(Text(file), path, size)


def tables_in(
    blocks: Iterator[str], path: Path, skip: Callable[[str], object] | None = None
) -> list[InputTable]:
    """One for each likely delimiter. The last has whole lines, unless `sep=` decides.

    Lines to `skip` are left out of the rows, and stay in the blocks.
    """
    start: list[str] = []

    def remembered() -> Iterator[str]:
        for block in blocks:
            start.append(block)
            yield block

    def filled(text: Iterable[str], after: int = 0) -> Iterator[Line]:
        for line in lines_in(text, path):
            if line[0] > after and _has_value(line[1]) and not (skip and skip(line[1])):
                yield line

    first, after = _first_lines(filled(remembered())), 0
    marks: list[str | None] = [*(mark for mark in DELIMITERS if any(mark in line for _, line in first)), None]
    if first and (declared := _DECLARED_DELIMITER.fullmatch(first[0][1])):
        marks, after = [declared[1]], first.pop(0)[0]
    text = chain(start, blocks)
    return [
        InputTable(
            path,
            None,
            mark,
            list(split_rows(first, mark)),
            split_rows(filled(text, after), mark),
            text,
            [],
            after + 1,
        )
        for mark in marks
    ]


def _has_value(line: str) -> bool:
    return bool(line.replace('""', "").strip(_PADDING))


def _first_lines(lines: Iterator[Line]) -> list[Line]:
    first, rows, characters = [], 0, 0
    for number, line in lines:
        first.append((number, line))
        rows += not line.lstrip(_PADDING).startswith("#")
        characters += len(line)
        if rows == SAMPLE_ROWS or characters > SAMPLE_CHARACTERS:
            break
    return first


def _sheets(file: io.BufferedReader, path: Path) -> list[InputTable]:
    tables = []
    for name, rows in read_workbook(file, path).items():
        for _, cells in rows:
            cells[:] = map(clean, cells)
        rows = _in_columns(rows)
        tables.append(InputTable(path, name, None, rows[:SAMPLE_ROWS], rows))
    return tables


def _in_columns(rows: list[Row]) -> list[Row]:
    """A sheet may hold a whole CSV file in its first column."""
    if not rows or not COMMA_HEADER.match(rows[0][1][0]) or any(any(cells[1:]) for _, cells in rows):
        return rows
    split = list(split_rows([(number, cells[0]) for number, cells in rows], ","))
    return split if all(len(cells) > 1 for _, cells in split) else rows


def _as_text(rows: list[Row]) -> str:
    used = sorted({index for _, row in rows for index, cell in enumerate(row) if cell})
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for _, row in rows:
        writer.writerow(cell.replace("\t", " ") for cell in (row if len(used) > 1 else filter(None, row)))
    return text.getvalue()
