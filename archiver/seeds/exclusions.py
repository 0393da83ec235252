"""URLs that must not be fetched: the opt-out list of a crawl, or the `exclude` cell of a seed."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.inputs.rows import cell_at
from archiver.seeds.keyed import CERTAIN, LIKELY, Key, KeyedTable, column_name, open_keyed
from archiver.seeds.passwords import blank_passwords
from archiver.seeds.patterns import (
    Pattern,
    comparable,
    parse_pattern,
    pattern_as_written,
    regex_options,
    split_patterns,
)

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
    patterns: list[str] = []
    with open_keyed(path, Key(_weigh_cell, _weigh_name)) as tables:
        for keyed in [keyed for keyed in tables if keyed.keys] or tables:
            for number, cell in _cells(keyed):
                try:
                    if not cell:
                        raise ValueError("no pattern in this row; fill it in, or start the row with #")
                    for line in filter(None, map(str.strip, cell.splitlines())):
                        patterns += _line_patterns(line, parse)
                except ValueError as error:
                    raise keyed.table.error(number, blank_passwords(str(error))) from None
    return list(dict.fromkeys(patterns))


def _line_patterns(line: str, parse: Callable[[str], Pattern]) -> tuple[str, ...]:
    """A URL or a regular expression may hold a comma; anything else with one is several patterns."""
    if re.match(r"re:|https?://[^,;\s]+/(?!.*[,;]https?://)\S*$", line, re.IGNORECASE):
        parse(line)
        return (line,)
    return split_patterns(line, parse)


def _cells(keyed: KeyedTable) -> list[tuple[int, str]]:
    """Every cell that has to be a pattern. Only what is clearly a header, or above one, is passed over."""
    table, column, keys = keyed
    if not keys:
        rows = table.filled
        names = re.split("[,;\t]", "\t".join(rows[-1][1])) if rows else []
        if any(_weigh_name(column_name(name)) == CERTAIN and _names_patterns(name, names) for name in names):
            return []  # a header with nothing below it yet
        return [(number, next(filter(None, cells))) for number, cells in rows]
    cells = [(number, cell) for number, row in table.titles if _weigh_cell(cell := cell_at(row, column))]
    if (name := cell_at(table.header, column)) and not _names_patterns(name, table.header):
        cells.append((table.first_line - 1, name))
    for number, key, row in keyed.rows():
        cells.append((number, key))
        if not table.header:  # nothing says that the other cells are remarks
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
