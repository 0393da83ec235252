"""A list in any format, as rows under a header."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from archiver.inputs.rows import DELIMITERS, Grid, Row, open_grids
from archiver.seeds.layout import Key, Layout, choose_grid, find_layout, is_comment

_REMARK = re.compile(r"\s#.*")


@dataclass
class Table:
    format: str
    sheet: str | None
    layout: Layout | None  # None if the first rows hold no key
    sample: list[Row]
    rows: Iterable[Row]  # all of them, to be read once

    @property
    def titles(self) -> list[Row]:
        """What stands above the list, comments and the header aside."""
        layout = self.layout
        return [row for row in self.filled if layout and row[0] < layout.first_line and row != layout.header]

    @property
    def filled(self) -> list[Row]:
        return [(number, cells) for number, cells in self.sample if any(cells) and not is_comment(cells)]

    def body(self) -> Iterator[tuple[int, str, list[str]]]:
        """The line, key and cells of each row below the header, but for empty ones and comments."""
        if self.layout is None:
            return
        column, first_line = self.layout.key_column, self.layout.first_line
        header = self.layout.header and self.layout.header[1]
        for number, cells in self.rows:
            if number < first_line or not any(cells) or cells == header:
                continue
            key = cells[column] if column < len(cells) else ""
            if "#" in cells[0] and is_comment(cells) and not (column and key and cells[0][1:2].isalpha()):
                continue  # but "#name" beside a key may be a hashtag: that is for the caller to judge
            if "#" in key:
                if is_comment([key]):
                    continue
                key = _REMARK.sub("", key).rstrip()
            yield number, key, cells


@contextmanager
def open_tables(path: Path, key: Key) -> Iterator[list[Table]]:
    """One table for a text file, which is streamed, and one for each sheet of a workbook."""
    with open_grids(path) as grids:
        if all(grid.sheet is not None for grid in grids):
            yield [Table("workbook", g.sheet, find_layout(g.sample, key), g.sample, g.rows) for g in grids]
        else:
            yield [_text_table(choose_grid(grids, key), key)]


def _text_table(grid: Grid, key: Key) -> Table:
    plain = [(number, [_REMARK.sub("", cells[0]).rstrip()]) for number, cells in grid.sample]
    layout = find_layout(grid.sample if grid.delimiter else plain, key)
    name = f"{DELIMITERS[grid.delimiter]}-separated" if grid.delimiter else "text"
    return Table(name, None, layout, grid.sample, grid.rows)
