"""One file, read by what it holds."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from archiver.analysis.topics.sources import cells, trends, wikimedia
from archiver.analysis.topics.sources.layout import named_layout
from archiver.analysis.topics.sources.options import SourceOptions
from archiver.analysis.topics.sources.tables import read_rows
from archiver.analysis.topics.sources.tally import Reading, Tally
from archiver.inputs.lines import LONGEST_LINE
from archiver.inputs.rows import SAMPLE_ROWS, open_blocks

BLOCK_CHARACTERS = 8_000_000

_COUNT = re.compile(r"^ *(\d+) ", re.MULTILINE)


def read_file(tally: Tally, path: Path, options: SourceOptions) -> Reading | None:
    """None for an empty file. Raises ValueError for one that cannot be understood."""
    with open_blocks(path, BLOCK_CHARACTERS, lambda rows: named_layout(rows, options)) as blocks:
        return _read_text(tally, path, blocks, options)


def _read_text(tally: Tally, path: Path, blocks: Iterator[str], options: SourceOptions) -> Reading | None:
    first = next(blocks, "").lstrip("\n")
    lines = _sample(first)
    if any(len(line) > LONGEST_LINE for line in lines):
        raise ValueError(f"it has a line of more than {LONGEST_LINE:,} characters")
    if not options.own & {"column", "popularity"} and wikimedia.is_dump(lines):
        return wikimedia.read_dump(tally, path, chain([first], blocks), options)
    if "column" not in options.own and trends.is_interest(lines):
        return trends.read_interest(tally, first, options)
    if trends.is_related_queries(lines):
        return trends.read_related_queries(tally, first, options)
    if _is_counted(lines):
        first = "count\ttopic\n" + _counts_as_cells(first)
        lines, blocks = _sample(first), map(_counts_as_cells, blocks)
    if not (found := cells.find_layout(lines, options)):
        return None
    layout, delimiter, sample = found
    return read_rows(tally, cells.batches(first, blocks, layout, delimiter), layout, sample, options)


def _is_counted(lines: list[str]) -> bool:
    """The output of `uniq -c`, whose counts are aligned to the right."""
    return any(line.startswith(" ") for line in lines) and all(map(_COUNT.match, filter(None, lines)))


def _counts_as_cells(block: str) -> str:
    return _COUNT.sub("\\1\t", block.replace("\t", " "))


def _sample(text: str) -> list[str]:
    return text.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
