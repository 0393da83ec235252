"""The short exports of Google Trends: related queries or topics, and interest over time or by region."""

import re

from archiver.analysis.topics.sources.columns import TITLE_ROWS
from archiver.analysis.topics.sources.options import SourceOptions
from archiver.analysis.topics.sources.tally import Reading, TopicTally
from archiver.inputs.rows import cell_at
from archiver.inputs.table import InputTable

_CATEGORY = re.compile(r"(Cat[eé]gor\w+|Kategori\w*) ?: ")
_TOP_SCORE = re.compile(r"100|\+.*%|Breakout")
_SCORE = re.compile(r"<?(\d{1,3})(\.0)?")
_TERM = re.compile(r"(.+): \(.*\)")  # ebola: (Netherlands)
_INTEREST = re.compile(r"<?(100|\d{1,2})(?:[.,]0+)?%?")
# Newer exports name their terms plainly, after one of these.
_FIRST_COLUMN = re.compile(r"time|tijd|week|day|dag|month|maand|date|datum|region|regio", re.IGNORECASE)


def read_export(tally: TopicTally, tables: list[InputTable], options: SourceOptions) -> Reading | None:
    """None if the file is no such export."""
    for table in tables:
        if "column" not in options.own and (interest := _as_interest(table)):
            format, scores = "Google Trends interest", _interest(interest)
        elif _is_related_queries(table):
            format, scores = "Google Trends related queries", _related_queries(table)
        else:
            continue
        options.refuse_unused({"min_views", "popularity"}, "Google Trends export")
        tally.add(
            "SELECT unnest($labels), unnest($weights), NULL",
            {"labels": list(scores), "weights": list(scores.values())},
        )
        return Reading(format, weighted=True)
    return None


def _as_interest(table: InputTable) -> InputTable | None:
    """A column for each term that was compared, and a row for each period or region."""
    filled = [row for row in table.sample if not _CATEGORY.match(row[1][0])]
    for index, (number, (first, *names)) in enumerate(filled[:TITLE_ROWS]):
        below = table.under((number, [first, *names]))
        rows = [cells for _, cells in filled[index + 1 :]]
        if names and all(map(_TERM.fullmatch, names)):
            return below if all(len(row) > 1 for row in rows[:4]) else None
        if any(names) and _FIRST_COLUMN.fullmatch(first):
            scored, others = _scored_columns(below)
            # A log of queries also starts with a time, but has a column of ever different texts.
            is_log = others and (len(scored) < 2 or max(map(len, others)) > 2)
            return below if scored and rows and not is_log else None
    return None


def _interest(table: InputTable) -> dict[str, float]:
    terms = {column: _TERM.sub(r"\1", table.header[column]) for column in _scored_columns(table)[0]}
    scores = dict.fromkeys(terms.values(), 0.0)
    for _, cells in table.body():
        for column, term in terms.items():
            if score := _INTEREST.fullmatch(cell_at(cells, column)):
                scores[term] += int(score[1])
    return scores


def _scored_columns(table: InputTable) -> tuple[list[int], list[set[str]]]:
    """The columns that hold scores, and the values of each of the others."""
    scored, others = [], []
    for column in range(1, len(table.header)):
        cells = table.sampled(column)
        if 2 * sum(bool(_INTEREST.fullmatch(cell)) for cell in cells) >= len(cells):
            scored.append(column)
        else:
            others.append(set(cells))
    return scored, others


def _is_related_queries(table: InputTable) -> bool:
    rows = [list(filter(None, cells)) for _, cells in table.sample if any(cells)]
    has_sections = any(cells in (["TOP"], ["RISING"]) for cells in rows[:5])
    has_scores = any(_TOP_SCORE.fullmatch(cell) for _, cells in table.sample for cell in cells[1:])
    return has_scores and (has_sections or bool(_CATEGORY.match(rows[0][0])))


def _related_queries(table: InputTable) -> dict[str, float]:
    """TOP gives a score up to 100. RISING gives growth, which is no popularity: such a query weighs 1."""
    scores: dict[str, float] = {}
    section = None
    for _, cells in table.body():
        cells = [cell for cell in cells if cell]
        if len(cells) == 1 and cells[0].isupper():  # in the language of whoever saved it
            section = cells[0]
        elif section and len(cells) > 1:
            score = _SCORE.fullmatch(cells[1]) if section != "RISING" else None
            scores[cells[0]] = max(scores.get(cells[0], 1), int(score[1]) if score else 1)
    if not scores:
        raise ValueError("this Google Trends export has no TOP or RISING queries")
    return scores
