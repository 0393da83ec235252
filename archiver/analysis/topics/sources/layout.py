"""Whether a file is a list or a table, and what its columns hold, judged by its first rows."""

import re
from dataclasses import dataclass, field

from archiver.analysis.topics.sources.options import SourceOptions
from archiver.errors import did_you_mean
from archiver.inputs.rows import Row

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


@dataclass
class Layout:
    first_row: int  # the number of the first row below any titles and header
    columns: dict[str, int]  # by what they hold, a key of NAMES
    header: list[str] = field(default_factory=list)


def bare(name: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", name.lower())


def named_layout(rows: list[Row], options: SourceOptions) -> Layout | None:
    """The layout under a header of several cells that names the topics."""
    for index, (number, cells) in enumerate(rows[:TITLE_ROWS]):
        below = [row for _, row in rows[index + 1 :]]
        if sum(map(bool, cells)) < 2 or 2 * sum(len(row) > 1 for row in below) < len(below):
            continue
        columns = _by_name(cells)
        is_chosen = options.column and bare(options.column) in map(bare, cells)
        is_data = _has_count(cells) and len(columns) < 2
        if is_chosen or ("topic" in columns and not is_data):
            return Layout(number + 1, columns | _chosen(cells, options), cells)
    return None


def unnamed_layout(rows: list[Row], options: SourceOptions, is_certain: bool) -> Layout | None:
    """The layout told by the cells. Unless `is_certain`, only numbers or dates make this a table."""
    body = [cells for _, cells in rows[1:] or rows]
    width = max(map(len, body))
    filled = {index: [row[index] for row in body if row[index:] and row[index]] for index in range(width)}
    numeric = [index for index, cells in filled.items() if _are_numbers(cells)]
    textual = [index for index, cells in filled.items() if cells and index not in numeric]
    dated = [index for index in textual if all(map(_MOMENT.fullmatch, filled[index]))]
    is_even = all(len(cells) == width for _, cells in rows)
    if len(numeric + textual) < 2 or not (is_certain or (is_even and (numeric or dated) and textual)):
        return None
    number, first = rows[0]
    looks = dict.fromkeys(numeric, _NUMBER) | dict.fromkeys(dated, _MOMENT)
    has_header = bool(_by_name(first) and not _has_count(first)) or any(
        not look.fullmatch("".join(first[i : i + 1])) for i, look in looks.items()
    )
    columns = _by_name(first) if has_header else {}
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
    return Layout(number + has_header, columns, first if has_header else [])


def list_layout(rows: list[Row], options: SourceOptions) -> Layout:
    """One topic a row, perhaps under a header."""
    number, cells = rows[0]
    column = next(index for index, cell in enumerate(cells) if cell)
    name = cells[column]
    has_header = "topic" in _by_name([name]) or name.lower() == (options.column or "").lower()
    if not has_header:
        _chosen([name], options)
    return Layout(number + has_header, {"topic": column})


def _by_name(header: list[str]) -> dict[str, int]:
    names = [bare(cell) for cell in header]
    return {
        meaning: names.index(found)
        for meaning, known in NAMES.items()
        if (found := next((name for name in known.split() if name in names), None))
    }


def _chosen(header: list[str], options: SourceOptions) -> dict[str, int]:
    columns = {}
    names = [bare(cell) for cell in header]
    for meaning, key in ("topic", "column"), ("popularity", "popularity"):
        name = getattr(options, key)
        if not name or (key == "popularity" and name in ("none", "repeats")):
            continue
        if bare(name) in names:
            columns[meaning] = names.index(bare(name))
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
