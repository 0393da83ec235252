"""Lists that are known by one column, their key: URLs in a seed list, patterns in an exclusion list.

The keys show the delimiter and the header, which may be missing or have any names.
"""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from archiver.inputs.rows import Row, cell_at, is_comment
from archiver.inputs.table import InputTable, open_tables
from archiver.seeds.address import FILE_ENDING, is_address

logger = logging.getLogger(__name__)

CERTAIN, LIKELY = 10_000, 3  # weights of a column name such as "URL", and such as "Website"

_BOTCHED_KEY = re.compile(r"\S*\w[./@]\w\S*$|\S*:/|www\.", re.IGNORECASE)
_REMARK = re.compile(r"\s#.*")


@dataclass(frozen=True)
class Key:
    """How to know the key column. Weights are 0 for "no", and otherwise higher for likelier."""

    weigh_cell: Callable[[str], int]
    weigh_name: Callable[[str], int]  # takes a `column_name`; over 1 for a name that announces the key


class KeyedTable(NamedTuple):
    table: InputTable
    column: int = 0
    keys: int = 0  # how many of the sampled rows hold one

    def rows(self, warn: Callable[[str], object] = logger.warning) -> Iterator[tuple[int, str, list[str]]]:
        """The line, key and cells of each row below the header, but for comments.

        A few accents do not tell one code page from another, so those in a key get a warning at the end.
        """
        column, accented = self.column, []
        for number, cells in self.table.body():
            key = cells[column] if column < len(cells) else ""
            if "#" in cells[0] and is_comment(cells) and not (column and key and cells[0][1:2].isalpha()):
                continue  # but "#name" beside a key may be a hashtag: that is for the caller to judge
            if "#" in key:
                if is_comment([key]):
                    continue
                key = _REMARK.sub("", key).rstrip()
            if not key.isascii() and self.table.text and self.table.text.code_page:
                accented.append(number)
            yield number, key, cells
        if accented and self.table.text:
            lines = ", ".join(map(str, accented[:10])) + (" and more" if accented[10:] else "")
            warn(
                f"the accents on line {lines} of {self.table.path.name} were read as "
                f"{self.table.text.code_page}; check those addresses, or save the list as UTF-8"
            )


@contextmanager
def open_keyed(path: Path, key: Key) -> Iterator[list[KeyedTable]]:
    """One table for a text file, which is streamed, and one for each sheet of a workbook."""
    with open_tables(path) as tables:
        if all(table.sheet is not None for table in tables):
            yield [_find_keys(table, key) for table in tables]
            return
        # In a pattern, a bar means "or". A plain list keeps its lines: URLs may hold commas and semicolons.
        split = (_find_keys(table, key) for table in tables if table.delimiter not in (None, "|"))
        best = max(
            (keyed for keyed in split if keyed.keys and _is_table(keyed, key)),
            key=lambda keyed: (_is_regular(keyed, key), keyed.keys, len(keyed.table.header)),
            default=None,
        )
        yield [best or _find_keys(tables[-1], key)]


def column_name(cell: str) -> str:
    """The same for every spelling: "Max. pagina's" gives "maxpaginas"."""
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", cell).lower())


def _find_keys(table: InputTable, key: Key) -> KeyedTable:
    rows = table.sample
    if table.format == "text":
        rows = [(number, [_REMARK.sub("", cells[0]).rstrip()]) for number, cells in rows]
    rows = [row for row in rows if any(row[1])]
    weights = {
        number: {column: weight for column, cell in enumerate(cells) if (weight := key.weigh_cell(cell))}
        for number, cells in rows
        if not is_comment(cells)
    }
    keyed = [number for number, found in weights.items() if found]
    if not keyed:
        return KeyedTable(table)
    columns = {column for found in weights.values() for column in found}
    header = _find_header(rows, keyed, columns, key)

    keys: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
    for number, cells in rows:
        if header is None or number > header[0]:
            for column, weight in weights.get(number, {}).items():
                keys[column].append((cells[column], weight))
    totals = {column: _total(found) for column, found in keys.items()}
    names = dict(enumerate(map(column_name, header[1]))) if header else {}
    scores = {column: totals[column] * key.weigh_name(names.get(column, "")) for column in sorted(totals)}
    column = max(scores, key=scores.__getitem__, default=0)
    if not scores.get(column):
        return KeyedTable(table)
    if header:
        table = table.under(header)
        if not names.get(column) and sum(map(bool, table.header)) == 1:
            table = replace(table, header=[])  # a title, above a table without a header
    return KeyedTable(table, column, sum(column in weights[number] for number in keyed))


def _total(keys: list[tuple[str, int]]) -> int:
    """A column that mostly repeats itself says where the keys were found, so there each counts once."""
    distinct = set(keys)
    return sum(weight for _, weight in (keys if 2 * len(distinct) > len(keys) else distinct))


def _find_header(rows: list[Row], keyed: list[int], columns: set[int], key: Key) -> Row | None:
    """The row with the most known names, or else the fullest, among those above the keys."""
    width = max(len(cells) for number, cells in rows if number in keyed[:3])
    # A title may hold a link, so the header of a table is also looked for below the first key.
    last = keyed[min(2, len(keyed) - 1)] if width > 1 else keyed[0]
    ranked: list[tuple[tuple[int, ...], Row]] = []
    in_data = False
    for number, cells in rows:
        if number >= last:
            break
        weights = [key.weigh_name(column_name(cell)) for cell in cells]
        above_keys = [(cell, weights[index]) for index, cell in enumerate(cells) if index in columns]
        certain = any(weight == CERTAIN for _, weight in above_keys)
        comment, filled = is_comment(cells), sum(map(bool, cells))
        # A botched URL is data, and will be reported.
        botched = not (certain or comment) and any(_BOTCHED_KEY.match(cell) for cell, _ in above_keys)
        if botched or number in keyed:
            in_data = True
            continue
        named = certain or any(weight == LIKELY and " " not in cell for cell, weight in above_keys)
        if (in_data or comment) and not (named and filled > 1 and (len(cells) == width or not comment)):
            continue
        known = sum(weight != 1 for weight in weights)
        # Of equals, a lone cell is a title with the header below it; a full row is the header above bad data.
        order = number if filled == 1 else -number
        rank = (filled > 1 and known > 0, certain, filled > 1, known, not comment, filled, order)
        ranked.append((rank, (number, cells)))
    return max(ranked)[1] if ranked else None


def _is_regular(keyed: KeyedTable, key: Key) -> bool:
    """Then the addresses in a quoted cell of several lines are no sign of another delimiter."""
    table, header = keyed.table, keyed.table.header
    is_named = key.weigh_name(column_name(cell_at(header, keyed.column))) == CERTAIN
    widths = {len(cells) for number, cells in table.filled if number >= table.first_line}
    return is_named and len(header) > 1 and widths == {len(header)}


def _is_table(keyed: KeyedTable, key: Key) -> bool:
    table, column, _ = keyed
    rows, delimiter = table.sample, table.delimiter or ""
    body = [
        cells
        for number, cells in rows
        if number >= table.first_line and key.weigh_cell(cell_at(cells, column))
    ]
    split = [cells for cells in body if len(cells) > 1]
    if delimiter == "\t" and all(sum(map(bool, cells)) < 2 for _, cells in rows):
        return False  # indented
    apart = any(_cannot_be_one_url(cells, delimiter) for cells in split)
    if table.header:
        names = [key.weigh_name(column_name(name)) for name in table.header]
        if names == [CERTAIN] and delimiter != "\t":
            return False
        if len(names) > 1 and (CERTAIN in names or apart or 2 * len(split) > len(body)):
            return True
    if 2 * len(split) < len(body) or not split:
        return False
    if column > 0 or apart:
        return True
    # "https://a.nl/news,Press" could be one URL, but different sites do not all end theirs that way.
    sites = {
        cells[0].partition("//")[2].partition("/")[0]
        for cells in split
        if "?" not in cells[0] and "=" not in cells[-1] and not FILE_ENDING.search(cells[-1])
    }
    return len(sites) > 2 and len({len(cells) for cells in body}) == 1


def _cannot_be_one_url(cells: list[str], delimiter: str) -> bool:
    if not cells[-1] or cells[0].endswith("/") or " " in cells[1] or delimiter == "\t":
        return not any(cell.startswith("jsessionid=") for cell in cells)
    return is_address(cells[0]) and not is_address(delimiter.join(cells))
