"""Whether a file is a list or a table, and what its columns hold, judged by its first rows."""

import re
from dataclasses import replace

from archiver.analysis.topics.sources.options import SourceOptions
from archiver.errors import did_you_mean
from archiver.inputs.columns import find_columns, heading
from archiver.inputs.rows import cell_at
from archiver.inputs.table import InputTable

TITLE_ROWS = 20  # a header is looked for among these

# Of several names, the first that a table has wins.
NAMES = {
    "topic": "topic topics query queries searchquery searchterm searchterms keyword keywords trends trend "
    "term terms onderwerp onderwerpen zoekterm zoektermen zoekopdracht zoekvraag zoekwoord trefwoord "
    "topqueries article artikel pagetitle title titel page pagina subject search label name naam",
    "popularity": "popularity populariteit views pageviews countviews viewcount totalviews weergaven weight "
    "gewicht searchvolume zoekvolume volume count counts aantal frequency frequentie freq searches "
    "searchinterest hits visits requests score clicks total totaal value n",
    "year": "year jaar",
    "date": "date datum day dag month querytime timestamp datetime time tijd tijdstip started",
    "location": "location locatie country land geo region regio",
    "category": "category categorie",
    "project": "project wiki domaincode",
    "rank": "rank rang positie position",
    "user": "anonid userid user sessionid session",
    "click": "clickurl",
}

_NUMBER = re.compile(r"[\d.,' ]*\d ?[KMB]?\+?", re.IGNORECASE)
_MOMENT = re.compile(r"\[?\d{4}-\d\d-\d\d([T ]\d\d:\d\d\S*)?\]?")
_YEAR = re.compile(r"(19|20)\d\d")

Found = tuple[InputTable, dict[str, int]]  # and its columns by what they hold, a key of NAMES


def choose_table(tables: list[InputTable], options: SourceOptions) -> Found:
    for table in tables:
        if found := named_columns(table, options):
            return found
    lines = [cells[0] for _, cells in tables[-1].sample if not tables[-1].delimiter]
    for table in tables:
        mark = table.delimiter or ""
        is_certain = "column" in options.own or mark == "\t"
        is_prose = not is_certain and lines and all(f"{mark} " in line for line in lines if mark in line)
        if is_prose or 2 * sum(len(cells) > 1 for _, cells in table.sample) <= len(table.sample):
            continue
        if found := _unnamed_columns(table, options, is_certain):
            return found
    return _as_list(tables[-1], options)


def named_columns(table: InputTable, options: SourceOptions) -> Found | None:
    """Under a header of several cells that names the topics."""
    rows = table.sample
    for index, (number, cells) in enumerate(rows[:TITLE_ROWS]):
        below = [row for _, row in rows[index + 1 :]]
        if sum(map(bool, cells)) < 2 or 2 * sum(len(row) > 1 for row in below) < len(below):
            continue
        columns = find_columns(cells, NAMES)
        is_chosen = options.column and heading(options.column) in map(heading, cells)
        is_data = _has_count(cells) and len(columns) < 2
        if is_chosen or ("topic" in columns and not is_data):
            return table.under((number, cells)), columns | _chosen(cells, options)
    return None


def _unnamed_columns(table: InputTable, options: SourceOptions, is_certain: bool) -> Found | None:
    """Told by the cells. Unless `is_certain`, only numbers or dates make this a table."""
    rows = table.sample
    body = [cells for _, cells in rows[1:] or rows]
    width = max(map(len, body))
    filled = {index: [row[index] for row in body if row[index:] and row[index]] for index in range(width)}
    numeric = [index for index, cells in filled.items() if _are_numbers(cells)]
    textual = [index for index, cells in filled.items() if cells and index not in numeric]
    dated = [index for index in textual if all(map(_MOMENT.fullmatch, filled[index]))]
    is_even = all(len(cells) == width for _, cells in rows)
    if len(numeric + textual) < 2 or not (is_certain or (is_even and (numeric or dated) and textual)):
        return None
    first = rows[0][1]
    looks = dict.fromkeys(numeric, _NUMBER) | dict.fromkeys(dated, _MOMENT)
    has_header = bool(find_columns(first, NAMES) and not _has_count(first)) or any(
        not look.fullmatch(cell_at(first, i)) for i, look in looks.items()
    )
    columns = find_columns(first, NAMES) if has_header else {}
    if dated:
        columns.setdefault("date", dated[0])
    counts = [index for index in numeric if index not in columns.values() and _are_counts(filled[index])]
    if len(counts) == 1:
        columns.setdefault("popularity", counts[0])
    if len(words := [index for index in textual if index not in columns.values()]) == 1:
        columns.setdefault("topic", words[0])
    columns |= _chosen(first, options)
    if "topic" not in columns:
        raise ValueError(f"which column of {first[:10]} has the topics? Add ?column=NAME or ?column=NUMBER")
    return table.under(rows[0]) if has_header else table, columns


def _as_list(table: InputTable, options: SourceOptions) -> Found:
    """One topic a row, perhaps under a header."""
    number, cells = next(row for row in table.sample if any(row[1]))
    column = next(index for index, cell in enumerate(cells) if cell)
    name = cells[column]
    has_header = "topic" in find_columns([name], NAMES) or name.lower() == (options.column or "").lower()
    if not has_header:
        _chosen([name], options)
    return replace(table, first_line=number + has_header), {"topic": column}


def _chosen(header: list[str], options: SourceOptions) -> dict[str, int]:
    columns = {}
    names = [heading(cell) for cell in header]
    for meaning, key in ("topic", "column"), ("popularity", "popularity"):
        name = getattr(options, key)
        if not name or (key == "popularity" and name in ("none", "repeats")):
            continue
        if heading(name) in names:
            columns[meaning] = names.index(heading(name))
        elif name.isdecimal() and 0 < int(name) <= len(header):
            columns[meaning] = int(name) - 1
        elif key in options.own:
            raise ValueError(f"it has no column {name!r}{did_you_mean(name, header[:30])}")
    return columns


def _has_count(row: list[str]) -> bool:
    return any(_NUMBER.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in row)


def _are_numbers(cells: list[str]) -> bool:
    """A few slips leave it a column of numbers, so that they are reported."""
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > 0.8 * len(cells)


def _are_counts(cells: list[str]) -> bool:
    """Not years, and not ranks."""
    are_ranks = cells in ([str(start + n) for n in range(len(cells))] for start in (0, 1, 2))
    return not are_ranks and not all(map(_YEAR.fullmatch, cells))
