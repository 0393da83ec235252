"""Reads a seed list: each line below the header becomes a seed, or is reported."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from archiver.errors import ArchiverError
from archiver.inputs.rows import Row, cell_at, is_comment
from archiver.inputs.table import InputTable
from archiver.seeds.address import (
    BLANK,
    address_as_written,
    is_address,
    is_plain_name,
    parse_address,
    runs_of_names,
    split_addresses,
)
from archiver.seeds.columns import SeedColumn, likely_meant, recognise
from archiver.seeds.keyed import CERTAIN, LIKELY, Key, KeyedTable, column_name, open_keyed
from archiver.seeds.passwords import blank_passwords, names_passwords
from archiver.seeds.repeats import FirstLines
from archiver.seeds.seed import Duplicate, Rejected, Seed
from archiver.seeds.writer import unguarded

LONGEST_QUOTE = 200  # of a rejected line

Take = Callable[[list[str]], object]

_URL_NAME = re.compile(r"(?:seed|start)?ur[li]s?|seeds?")
_URL_HINT = re.compile(r"url|uri$|seed|site|webadres|webaddress|link|domain|domein|host|homepage")


def read_seeds(path: Path) -> Iterator[Seed | Rejected]:
    """Streams the list. ArchiverError if it cannot be read, or turns out to hold no seed."""
    return iter(SeedList(path, logging.getLogger(__name__).warning))


class SeedList:
    """Iterate over it for the seeds. From the first one on, its attributes say how it was understood."""

    parse_address = staticmethod(parse_address)
    recognise = staticmethod(recognise)

    def __init__(self, path: Path, warn: Callable[[str], object] | None = None) -> None:
        self.path, self._warn = path, warn  # by default, a warning is one of the `notes`
        self.format = ""
        self.sheet: str | None = None
        self.header_line: int | None = None
        self.columns: dict[int, SeedColumn] = {}
        self.notes: list[str] = []  # what a curator may not have meant
        self.passed_over = 0
        self._password_columns: set[int] = set()

    def __iter__(self) -> Iterator[Seed | Rejected]:
        return self.apart_from((), str)

    def apart_from(self, suffixes: tuple[str, ...], take: Take) -> Iterator[Seed | Rejected]:
        """A line with only a name under these suffixes goes to `take`, and counts in `passed_over`."""
        self.passed_over = 0
        with self.tables() as (keyed, _):
            yield from self._seeds(keyed, suffixes, take)

    @contextmanager
    def tables(self) -> Iterator[tuple[KeyedTable, list[KeyedTable]]]:
        """The table with the seeds, and the other sheets."""
        with open_keyed(self.path, Key(_weigh_cell, _weigh_name)) as tables:
            keyed = self._understand(tables)
            yield keyed, [other for other in tables if other is not keyed]

    @staticmethod
    def read_option(column: SeedColumn, text: str) -> object:
        return column.read(text)

    def wishes_in(self, metadata: dict[str, str]) -> tuple[object, ...]:
        """For a reader that gives other columns a meaning. ValueError rejects the line."""
        return ()

    def blanked(self, number: int, cells: list[str]) -> list[str]:
        """A row without its passwords."""
        return [self._blanked(number, index, cell) for index, cell in enumerate(cells)]

    def _blanked(self, number: int, index: int, cell: str) -> str:
        if not cell or number == self.header_line:
            return cell
        if index in self._password_columns and number > (self.header_line or 0):
            return BLANK
        is_pattern = index in self.columns and self.columns[index].option == "exclude"
        return cell if is_pattern else blank_passwords(cell)

    def _understand(self, tables: list[KeyedTable]) -> KeyedTable:
        keyed = max(tables, key=_preference, default=None)
        if keyed is None or not keyed.keys:
            raise ArchiverError(f"{self.path} holds no seeds: no line or column has a URL or host name")
        table, key, names = keyed.table, keyed.column, keyed.table.header
        self.format, self.sheet, self.header_line = table.format, table.sheet, table.header_line
        self.columns = {index: self.recognise(unguarded(name)) for index, name in enumerate(names) if name}
        self.columns[key] = SeedColumn(self.columns.get(key, _unnamed(key)).name, "url")
        self._password_columns = {index for index, name in enumerate(names) if names_passwords(name)} - {key}
        self.notes = [
            f"sheet {other.table.sheet!r} also has URLs, and is not read"
            for other in tables
            if other.keys and other is not keyed
        ]
        self.notes += [
            f"line {number} is taken for a title: {self._quote(number, cells)}"
            for number, cells in table.titles
        ]
        if not names and any(sum(map(bool, cells)) > 1 for _, cells in table.filled):
            self.notes.append(
                "there is no header, so the other columns are kept as metadata and set no limits"
            )
        self._check_columns()
        return keyed

    def _check_columns(self) -> None:
        setters: dict[str, str] = {}
        for index, column in self.columns.items():
            if column.option is None:
                if meant := likely_meant(column.name):
                    self.notes.append(f"column {column.name!r} is kept as metadata; was {meant} meant?")
            elif column.option not in setters:
                setters[column.option] = column.name
            elif column.option == "category":
                self.columns[index] = SeedColumn(column.name)
            else:
                raise ArchiverError(
                    f"{self.path}, line {self.header_line}: the columns {setters[column.option]!r} and "
                    f"{column.name!r} both set {column.option}; remove or rename one"
                )

    def _seeds(self, keyed: KeyedTable, suffixes: tuple[str, ...], take: Take) -> Iterator[Seed | Rejected]:
        table = keyed.table
        for number, cells in table.titles:
            if is_address(key := cell_at(cells, keyed.column)):
                reason = f"stands above the header on line {self.header_line}"
                yield Rejected(number, self._quote(number, cells, key), reason)
        # In a text file, a cell too many means that a delimiter inside a value has shifted the others.
        width = len(table.header) if table.sheet is None else 0
        first_lines, any_seed, first_fault = FirstLines(), False, ""
        if suffixes and table.format == "text" and not any(map(is_plain_name, table.header)):
            keyed = keyed._replace(table=replace(table, rows=self._rest(table, suffixes, first_lines, take)))
        for number, cell, cells in keyed.rows(self._warn or self.notes.append):
            is_passed = len(cells) == 1 and cell.endswith(suffixes) and is_plain_name(cell)
            if is_passed and not first_lines.add(f"https://{cell}/", number, 0):
                self.passed_over += 1
                take([cell])
                continue
            for key in split_addresses(cell.rstrip(",;") if len(cells) == 1 else cell):
                try:
                    seed, wishes = self._seed(number, key, cells, width)
                except ValueError as error:
                    reason = blank_passwords(str(error))
                    first_fault = first_fault or f"; line {number}: {reason}"
                    yield Rejected(number, self._quote(number, cells, key), reason)
                    continue
                if (earlier := first_lines.add(seed.url, number, wishes)) is None:
                    any_seed = True
                    yield seed
                    continue
                text, reason = self._quote(number, cells, key), f"repeats line {earlier[0]}"
                if earlier[1]:
                    yield Duplicate(number, text, reason, earlier[0])
                else:
                    yield Rejected(
                        number, text, f"{reason} with other options; that line holds, so merge the two"
                    )
        if not (any_seed or self.passed_over):
            raise ArchiverError(f"{self.path} holds no usable seed{first_fault}")

    def _rest(
        self, table: InputTable, suffixes: tuple[str, ...], first_lines: FirstLines, take: Take
    ) -> Iterator[Row]:
        """The rows of a plain list, but for its runs of new names, which are far quicker to take whole."""
        number, runs = 1, runs_of_names(suffixes)
        for block in table.blocks:
            for index, part in enumerate(runs.split(block)):
                if index % 2 and number >= table.first_line:
                    names = part.split()
                    urls = f"https://{'/ https://'.join(names)}/".encode().split()
                    repeats = {line: names[line - number] for line in first_lines.add_all(urls, number)}
                    self.passed_over += len(names) - len(repeats)
                    take([n for at, n in enumerate(names, number) if at not in repeats] if repeats else names)
                    yield from ((line, [name]) for line, name in repeats.items())
                elif part:
                    yield from table.rows_in(part, number)
                number += part.count("\n")

    def _quote(self, number: int, cells: list[str], key: str = "") -> str:
        """Only a row's address, if it has one: any other cell may be private."""
        text = blank_passwords(key) or " | ".join(filter(None, self.blanked(number, cells)))
        return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"

    def _seed(self, number: int, key: str, cells: list[str], width: int) -> tuple[Seed, int]:
        """The seed, and a hash of those of its options that change a crawl."""
        url, bare = self.parse_address(key)
        if len(cells) == 1:
            return Seed(url, number, bare), 0
        if is_comment(cells):
            raise ValueError("starts with #; put a space after it for a comment, or else remove it")
        if width > 1 and (extra := "".join(cells[width:])) and not extra.startswith("#"):
            raise ValueError(
                "more cells than the header has; put quotes around a value with a delimiter in it"
            )
        options: dict[str, Any] = {}
        metadata: dict[str, str] = {}
        for index, text in enumerate(cells):
            if not text or (column := self.columns.get(index) or _unnamed(index)).option == "url":
                continue
            text = self._blanked(number, index, unguarded(text))
            try:
                value = column.option and self.read_option(column, text)
            except ValueError as error:
                raise ValueError(f"{column.name}: {error}") from None
            if column.option and value is not None:
                options[column.option] = value
            elif column.option in (None, "frequency"):
                name = column.option or column.name
                metadata[f"{name} ({index + 1})" if name in metadata else name] = text
        wishes: tuple[object, ...] = tuple(option for option in options.items() if option[0] != "category")
        wishes += self.wishes_in(metadata)
        return Seed(url, number, bare, **options, metadata=metadata), hash(wishes) if wishes else 0


def _weigh_cell(cell: str) -> int:
    """A name such as "Nu.nl" and a version such as "1.2.0.4" are addresses too, but unlikely ones."""
    cell = split_addresses(cell)[0]
    if not is_address(cell, address_as_written) or _URL_NAME.fullmatch(column_name(cell)):  # as in "seed.url"
        return 0
    if "://" in cell or cell.lower().startswith("www."):
        return 8
    return 4 if cell.islower() else 1


def _weigh_name(name: str) -> int:
    if _URL_NAME.fullmatch(name):
        return CERTAIN
    if recognise(name).option:
        return 0
    return LIKELY if _URL_HINT.search(name) else 1


def _preference(keyed: KeyedTable) -> int:
    """The sheet with the most URLs, of which a sample may show only the first."""
    if not keyed.keys or keyed.table.sheet is None:
        return keyed.keys
    return sum(is_address(key) for _, key, _ in keyed.rows())


def _unnamed(index: int) -> SeedColumn:
    return SeedColumn(f"column {index + 1}")
