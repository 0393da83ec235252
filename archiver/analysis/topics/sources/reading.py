"""One file, read by what it holds."""

import re
from itertools import chain
from pathlib import Path

from archiver.analysis.topics.sources import trends, wikimedia
from archiver.analysis.topics.sources.columns import choose_table, named_columns
from archiver.analysis.topics.sources.options import SourceOptions
from archiver.analysis.topics.sources.tables import COMMENT, read_rows
from archiver.analysis.topics.sources.tally import Reading, TopicTally
from archiver.inputs.table import SAMPLE_ROWS, open_text, tables_in

BLOCK_CHARACTERS = 8_000_000

_COUNT = re.compile(r"^ *(\d+) ", re.MULTILINE)


def read_file(tally: TopicTally, path: Path, options: SourceOptions) -> Reading | None:
    """None for an empty file. Raises ValueError for one that cannot be understood."""
    with open_text(path, BLOCK_CHARACTERS, lambda sheet: named_columns(sheet, options)) as text:
        first = next(text, "")
        lines = first.lstrip("\n").split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
        blocks = chain([first], text)
        if not options.own & {"column", "popularity"} and wikimedia.is_dump(lines):
            return wikimedia.read_dump(tally, path, blocks, options)
        if _is_counted(lines):
            blocks = chain(["count\ttopic\n"], map(_counts_as_cells, blocks))
        tables = tables_in(blocks, path, re.compile(COMMENT).match)
        if not any(any(cells) for _, cells in tables[-1].sample):
            return None
        return trends.read_export(tally, tables, options) or read_rows(
            tally, *choose_table(tables, options), options
        )


def _is_counted(lines: list[str]) -> bool:
    """The output of `uniq -c`, whose counts are aligned to the right."""
    return any(line.startswith(" ") for line in lines) and all(map(_COUNT.match, filter(None, lines)))


def _counts_as_cells(block: str) -> str:
    return _COUNT.sub("\\1\t", block.replace("\t", " "))
