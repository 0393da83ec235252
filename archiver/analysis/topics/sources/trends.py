"""The short exports of Google Trends: related queries or topics, and interest over time or by region."""

import re

from archiver.analysis.topics.sources.layout import TITLE_ROWS
from archiver.analysis.topics.sources.options import SourceOptions
from archiver.analysis.topics.sources.tally import Reading, Tally
from archiver.inputs.rows import split_rows

_SECTION = re.compile(r'"?(TOP|RISING)"?[,;\t]*')
_CATEGORY = re.compile(r'"?(Cat[eé]gor\w+|Kategori\w*) ?: ')
_SCORE = re.compile(r"<?(\d{1,3})(\.0)?")
_TERM = re.compile(r"(.+): \(.*\)")  # ebola: (Netherlands)
_INTEREST = re.compile(r"<?(100|\d{1,2})(?:[.,]0+)?%?")
# Newer exports name their terms plainly, after one of these.
_FIRST_COLUMN = re.compile(r"time|tijd|week|day|dag|month|maand|date|datum|region|regio", re.IGNORECASE)


def is_interest(lines: list[str]) -> bool:
    """A column for each term that was compared, and a row for each period or region."""
    header, *rows = _interest_rows(lines) or [[]]
    if len(header) > 1 and all(map(_TERM.fullmatch, header[1:])):
        return all(len(row) > 1 for row in rows[:4])
    scored, others = _scored_columns(header, rows)
    # A log of queries also starts with a time, but has a column of ever different texts.
    is_log = others and (len(scored) < 2 or max(map(len, others)) > 2)
    return bool(scored and rows) and not is_log


def read_interest(tally: Tally, text: str, options: SourceOptions) -> Reading:
    options.refuse_unused({"min_views", "popularity"}, "Google Trends export")
    header, *rows = _interest_rows(text.split("\n"))
    scores: dict[str, float] = {}
    for column in _scored_columns(header, rows)[0]:
        cells = (_INTEREST.fullmatch(row[column]) for row in rows if row[column:])
        term = _TERM.sub(r"\1", header[column])
        scores[term] = scores.get(term, 0) + sum(int(cell[1]) for cell in cells if cell)
    _add(tally, scores)
    return Reading("Google Trends interest", weighted=True)


def is_related_queries(lines: list[str]) -> bool:
    filled = [line.strip() for line in lines if line.strip(" ,;\t")]
    has_sections = any(_SECTION.fullmatch(line) for line in filled[:5])
    has_scores = any(re.search(r'[,;\t]"?(100|\+.*%|Breakout)"?$', line) for line in filled)
    return has_scores and (has_sections or bool(_CATEGORY.match(filled[0])))


def read_related_queries(tally: Tally, text: str, options: SourceOptions) -> Reading:
    """TOP gives a score up to 100. RISING gives growth, which is no popularity: such a query weighs 1."""
    options.refuse_unused({"min_views", "popularity"}, "Google Trends export")
    lines = text.split("\n")
    delimiter = max(",;\t", key=text.count)
    scores: dict[str, float] = {}
    section = None
    for _, cells in split_rows(enumerate(lines), delimiter):
        cells = [cell for cell in cells if cell]
        if len(cells) == 1 and cells[0].isupper():  # in the language of whoever saved it
            section = cells[0]
        elif section and len(cells) > 1:
            score = _SCORE.fullmatch(cells[1]) if section != "RISING" else None
            scores[cells[0]] = max(scores.get(cells[0], 1), int(score[1]) if score else 1)
    if not scores:
        raise ValueError("this Google Trends export has no TOP or RISING queries")
    _add(tally, scores)
    return Reading("Google Trends related queries", weighted=True)


def _scored_columns(header: list[str], rows: list[list[str]]) -> tuple[list[int], list[set[str]]]:
    """The columns that hold scores, and the values of each of the others."""
    scored, others = [], []
    for column in range(1, len(header)):
        cells = [row[column] for row in rows if row[column:] and row[column]]
        if 2 * sum(bool(_INTEREST.fullmatch(cell)) for cell in cells) >= len(cells):
            scored.append(column)
        else:
            others.append(set(cells))
    return scored, others


def _interest_rows(lines: list[str]) -> list[list[str]]:
    """From the header on."""
    filled = [line for line in lines if line.strip(" ,;\t") and not _CATEGORY.match(line)]
    delimiter = max(",;\t", key="".join(filled).count)
    rows = [cells for _, cells in split_rows(enumerate(filled), delimiter)]
    for index, (first, *names) in enumerate(rows[:TITLE_ROWS]):
        if any(names) and (_FIRST_COLUMN.fullmatch(first) or all(map(_TERM.fullmatch, names))):
            return rows[index:]
    return []


def _add(tally: Tally, scores: dict[str, float]) -> None:
    tally.add(
        "SELECT unnest($labels), unnest($weights), NULL",
        {"labels": list(scores), "weights": list(scores.values())},
    )
