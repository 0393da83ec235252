"""Topics from the rows of a list, a table or a log."""

import re

from archiver.analysis.topics.sources import wikimedia
from archiver.analysis.topics.sources.options import SourceOptions, listed
from archiver.analysis.topics.sources.tally import Reading, TopicTally, is_among
from archiver.inputs.columns import heading
from archiver.inputs.rows import ERROR_VALUE, cell_at
from archiver.inputs.table import InputTable

COMMENT = r'"?#(\s|#|$)'  # "#metoo" is a topic

_WIKI_TITLES = ("article", "pagetitle", "page")
_COUNT_NAME = re.compile(r"view|weergave|volume|count|aantal|searches|hits|visit|bezoek|request|click|tota")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SHOWS_THOUSANDS = re.compile(r"\d{1,3}([.,]\d{3}){2,}|[\d.,]+\+|[1-9]\d\d")  # 1.234.567, 2,000+ or 950


def read_rows(tally: TopicTally, table: InputTable, found: dict[str, int], options: SourceOptions) -> Reading:
    columns = dict(found)
    if options.popularity in ("none", "repeats"):
        columns.pop("popularity", None)
    cell = {meaning: _cell(index) for meaning, index in columns.items()}
    values = {meaning: table.sampled(index) for meaning, index in found.items()}
    if not any(re.fullmatch(r"[a-z-]{2,3}(\..+)?|.+\.wik.+", code) for code in values.get("project", [])):
        cell.pop("project", None)
    name = cell_at(table.header, columns["topic"])
    is_wiki = "project" in cell or (heading(name) in _WIKI_TITLES and "popularity" in found)
    is_timed = any(re.search(r"\d:\d\d", moment) for moment in values.get("date", []))
    reading = _reading(table.header, set(cell), is_wiki, is_timed)
    label = wikimedia.title(cell["topic"]) if is_wiki else cell["topic"]
    conditions, used = _filters(cell, options)
    options.refuse_unused(used | {"column", "popularity", "min_views"}, reading.format)
    if is_wiki:
        conditions.append(wikimedia.is_article(label, cell.get("project", "'en'")))
    weight = "1"
    if "popularity" in cell:
        is_count = _COUNT_NAME.search(heading(cell_at(table.header, columns["popularity"])))
        weight = _number(cell["popularity"], values["popularity"], bool(is_count))
    search = "NULL"
    if {"user", "date", "click"} <= set(cell) and "popularity" not in cell:  # a row for each click
        search = f"hash({cell['user']} || ' ' || {cell['date']})"
    wanted = " AND ".join([f"NOT regexp_full_match({cell['topic']}, '|{ERROR_VALUE}')", *conditions])
    for block in table.body_text():
        has_quotes = '"' in block and "click" not in found  # an AOL log has them as people typed them
        rows = _rows(table.delimiter, has_quotes)
        tally.add(f"SELECT {label}, {weight}, {search} FROM ({rows}) WHERE {wanted}", {"block": block})
    return reading


def _rows(delimiter: str | None, has_quotes: bool) -> str:
    """SQL for the `cells` of each row in $block. A stray quote or an uneven row costs no other row."""
    lines = "string_split($block, chr(10))"
    cells = f"string_split(line, '{delimiter}')" if delimiter else "[line]"
    if has_quotes:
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
    return f"{rows} WHERE NOT regexp_matches(line, '^{COMMENT}')"


def _cell(index: int) -> str:
    return f"trim(coalesce(cells[{index + 1}], ''), ' \t\n\x1a\xa0\u200b\ufeff')"


def _reading(header: list[str], held: set[str], is_wiki: bool, is_timed: bool) -> Reading:
    names = set(map(heading, header))
    if is_wiki:
        return Reading(wikimedia.FORMAT, "popularity" in held, has_views="popularity" in held)
    if {"trends", "searchvolume"} <= names:
        return Reading("Google Trends trending now", "popularity" in held)
    if "popularity" in held:
        return Reading("table", True, has_views=any("views" in name for name in names))
    if {"location", "year", "category", "rank"} <= held:
        return Reading("Google Trends year in search", False)
    if is_timed or {"user", "date"} <= held or names & {"querytime", "timestamp"}:
        return Reading("query log", True)
    is_list = len(header) < 2
    return Reading("list" if is_list else "table", None if held <= {"topic", "date", "user"} else False)


def _filters(cell: dict[str, str], options: SourceOptions) -> tuple[list[str], set[str]]:
    """SQL conditions, and the options that they stand for."""
    conditions, used = [], set()
    for key, value in ("location", options.location), ("category", options.category):
        if value and key in cell:
            conditions.append(is_among(f"lower({cell[key]})", [value.lower(), *listed(value)]))
            used.add(key)
    dated = cell.get("year") or ("year" in options.own and cell.get("date"))
    if options.year and dated:
        conditions.append(f"regexp_extract({dated}, '(19|20)[0-9][0-9]') = '{options.year:d}'")
        used.add("year")
    if "project" in cell:
        if options.wiki or options.project:
            conditions.append(wikimedia.is_wanted(cell["project"], options))
        used |= {"wiki", "project"}
    return conditions, used


def _number(text: str, sample: list[str], is_count: bool) -> str:
    """SQL for 1234, 1,234, 1.234,5 or 20K+. The sample or the column's name must show what "1.234" is."""
    decimals = (re.search(r"^0([.,])|([.,])(?!\d{3}(?![\dEe]))\d+[^.,]*$", value) for value in sample)
    point = next((found[1] or found[2] for found in decimals if found), None)
    if not point and not is_count and not any(_SHOWS_THOUSANDS.fullmatch(value) for value in sample):
        for value in filter(_EITHER_WAY.fullmatch, sample):
            raise ValueError(
                f"the popularity {value} can be read in two ways; leave out the mark if it is for thousands, "
                f"or write {value}0 if it is decimal"
            )
    marks = "".join(mark for mark in ".," if mark != point)
    bare_number = f"upper(regexp_replace({text}, '^<|[+%]$|[ ''\xa0\u2009\u202f’]', '', 'g'))"
    grouped = f"^[1-9][0-9]{{0,2}}([{marks}][0-9]{{3}})+([.,][0-9]*)?$"
    digits = f"""CASE WHEN regexp_matches({bare_number}, '{grouped}')
        THEN translate({bare_number}, '{marks}', '') ELSE {bare_number} END"""
    for suffix, power in {"K": "E3", "M": "E6", "B": "E9", ",": "."}.items():
        digits = f"replace({digits}, '{suffix}', '{power}')"
    return f"""CASE
        WHEN regexp_full_match({text}, '[0-9]{{1,18}}') THEN {text}::DOUBLE
        WHEN lower({text}) IN ('', '-', 'na', 'n/a', '#n/a', 'null') THEN 0
        WHEN try_cast({digits} AS DOUBLE) BETWEEN 0 AND 1e18 THEN try_cast({digits} AS DOUBLE)
        ELSE error('the popularity "' || left({text}, 50) || '" in the row "'
            || left(array_to_string(cells, ', '), 100) || '" is not a number of 0 or more') END"""
