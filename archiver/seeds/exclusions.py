"""URLs that must not be fetched: the opt-out list of a crawl, or the `exclude` cell of a seed."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.seeds.layout import CERTAIN, LIKELY, Key, column_name
from archiver.seeds.passwords import blank_passwords
from archiver.seeds.patterns import (
    Pattern,
    comparable,
    parse_pattern,
    pattern_as_written,
    regex_options,
    split_patterns,
)
from archiver.seeds.table import Table, open_tables

_NAME_WORDS = (
    "ur[li]|pattern|patroon|patronen|exclude|exclusion|uitsluiten|uitsluiting|uitgesloten|optout|afmelding"
    "|site|link|dom[ae]in|host|regex|pad|path"
)
_PATTERN_NAME = re.compile(
    rf"(?:web|{_NAME_WORDS}|s|d|en?|list|lijst|name|naam|add?res|\d){{2,12}}|{_NAME_WORDS}"
)
_PATTERN_HINT = re.compile(f"{_NAME_WORDS}|web")


class Exclusions:
    """The cost of a match hardly grows with the number of patterns, and no pattern can make it hang."""

    def __init__(self, patterns: Iterable[str]) -> None:
        found: dict[str, dict[str, str]] = {"host": {}, "prefix": {}, "wildcard": {}, "regex": {}}
        for text in patterns:
            try:
                kind, value, _ = pattern_as_written(text)  # input is checked where it is read
            except ValueError as error:
                raise ArchiverError(f"exclusion {error}") from None
            found[kind].setdefault(value, text)
        self._count = sum(map(len, found.values()))
        self._hosts = found["host"]
        self._prefixes = _Prefixes(found["prefix"]) if found["prefix"] else None
        self._wildcards = _Expressions(found["wildcard"]) if found["wildcard"] else None
        self._regexes = _Expressions(found["regex"]) if found["regex"] else None

    def __len__(self) -> int:
        return self._count

    def match(self, url: str) -> str | None:
        """The pattern, as it was written, that excludes this normalised URL."""
        if not self._count:
            return None
        site, path = comparable(url)
        host = site if site.endswith("]") else site.rsplit(":", 1)[0]
        for name in (site,) if site == host else (site, host):
            if self._prefixes and (pattern := self._prefixes.match(name + path)):
                return pattern
            while name and self._hosts:
                if pattern := self._hosts.get(name):
                    return pattern
                name = name.partition(".")[2]
        return (
            (self._prefixes and self._prefixes.match(path))
            or (self._wildcards and self._wildcards.match(site + path))
            or (self._regexes and self._regexes.match(url))
            or None
        )


class _Prefixes:
    """Sorted, and none starts with another: so only the last one at or before a text can match it."""

    def __init__(self, patterns: dict[str, str]) -> None:
        self._patterns = patterns
        self._sorted: list[str] = []
        for prefix in sorted(patterns):
            if not self._sorted or not prefix.startswith(self._sorted[-1]):
                self._sorted.append(prefix)

    def match(self, text: str) -> str | None:
        prefix = self._sorted[bisect_right(self._sorted, text) - 1]
        return self._patterns[prefix] if text.startswith(prefix) else None


class _Expressions:
    """All in one automaton, which reads a text once."""

    def __init__(self, patterns: dict[str, str]) -> None:
        import re2

        self._patterns = list(patterns.values())
        self._set = re2.Set.SearchSet(regex_options())
        try:
            for expression in patterns:
                self._set.Add(expression)
            self._set.Compile()
        except re2.error as error:
            raise ArchiverError("the exclusions' regular expressions are too large together") from error

    def match(self, text: str) -> str | None:
        found: list[int] | None = self._set.Match(text)
        return self._patterns[min(found)] if found else None


def read_exclusions(path: Path, parse: Callable[[str], Pattern] = parse_pattern) -> list[str]:
    """The patterns of every sheet. A bad line is an error, since no opt-out may be ignored."""
    with open_tables(path, Key(_weigh_cell, _weigh_name)) as tables:
        usable = [table for table in tables if table.layout] or tables
        return list(dict.fromkeys(text for table in usable for text in _patterns(table, path, parse)))


def _patterns(table: Table, path: Path, parse: Callable[[str], Pattern]) -> list[str]:
    patterns: list[str] = []
    for number, cell in _cells(table):
        try:
            if not cell:
                raise ValueError("no pattern in this row; fill it in, or start the row with #")
            for line in filter(None, map(str.strip, cell.splitlines())):
                patterns += _line_patterns(line, parse)
        except ValueError as error:
            sheet = f", sheet {table.sheet!r}" if table.sheet else ""
            raise ArchiverError(f"{path}{sheet}, line {number}: {blank_passwords(str(error))}") from None
    return patterns


def _line_patterns(line: str, parse: Callable[[str], Pattern]) -> tuple[str, ...]:
    """A URL or a regular expression may hold a comma; anything else with one is several patterns."""
    if re.match(r"re:|https?://[^,;\s]+/(?!.*[,;]https?://)\S*$", line, re.IGNORECASE):
        parse(line)
        return (line,)
    return split_patterns(line, parse)


def _cells(table: Table) -> list[tuple[int, str]]:
    """Every cell that has to be a pattern. Only what is clearly a header, or above one, is passed over."""
    if table.layout is None:
        rows = table.filled
        names = re.split("[,;\t]", "\t".join(rows[-1][1])) if rows else []
        if any(_weigh_name(column_name(name)) == CERTAIN and _names_patterns(name, names) for name in names):
            return []  # a header with nothing below it yet
        return [(number, next(filter(None, cells))) for number, cells in rows]
    column, header = table.layout.key_column, table.layout.header
    above = [(number, "".join(row[column : column + 1])) for number, row in table.titles]
    cells = [(number, cell) for number, cell in above if _weigh_cell(cell)]
    if header and (name := "".join(header[1][column : column + 1])) and not _names_patterns(name, header[1]):
        cells.append((header[0], name))
    for number, key, row in table.body():
        cells.append((number, key))
        if header is None:  # nothing says that the other cells are remarks
            cells += [(number, cell) for cell in row if cell != key and _weigh_cell(cell)]
    return cells


def _names_patterns(cell: str, row: list[str]) -> bool:
    """Whether a cell is a column's name, and not a mistyped pattern."""
    if re.search(r"[*.:\\?=]\S|^/|/$", cell):
        return False
    weight = _weigh_name(column_name(cell))
    return weight == CERTAIN or (sum(map(bool, row)) > 1 and (weight == LIKELY or cell[:1].isupper()))


def _weigh_cell(cell: str) -> int:
    try:
        if not cell or not _line_patterns(cell.splitlines()[0], pattern_as_written):
            return 0
        return 4 if cell.islower() else 1
    except ValueError:
        return 0


def _weigh_name(name: str) -> int:
    if not _PATTERN_HINT.search(name):
        return 1
    return CERTAIN if _PATTERN_NAME.fullmatch(name) else LIKELY
