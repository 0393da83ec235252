"""The lines of a list or a table in text, freed of what pasting and spreadsheets add."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.inputs.text import Text

Line = tuple[int, str]  # numbered as an editor does

LONGEST_LINE = 1_000_000
MOST_LINES_IN_A_ROW = 200  # a quote that is still open after these was a stray one
BLOCK_CHARACTERS = 1 << 14

_NAME = r"[^\W\d](?:[\w ()%-]|\. )*+"
# A spreadsheet that expects semicolons puts this header, and each row below it, in one cell.
COMMA_HEADER = re.compile(rf'(?P<quote>"?){_NAME}(?:,{_NAME})+(?P=quote)(?P<pad>;*)$', re.MULTILINE)

_NO_LISTS = {
    "a PDF document": ("%pdf-",),
    "a rich text document": ("{\\rtf",),
    "a web page": ("<!doctype", "<html", "<table"),
    "XML": ("<?xml",),
    "JSON": ('{"', "[{", '["', "{\n", "[\n"),
}
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\x1a]")
_WIDE_SPACE = re.compile("[\u00a0\u2007\u2009\u202f\u3000]")
_ROW_IN_ONE_CELL = re.compile(r'^"((?:[^"\n]|"")*+)"$', re.MULTILINE)


def read_blocks(text: Text, path: Path, size: int = BLOCK_CHARACTERS) -> Iterator[str]:
    """A list or table, in whole lines. A block does not end inside a quoted cell."""
    blocks = _blocks(text, path, size)
    first = next(blocks, "")
    start = first.lstrip()[:BLOCK_CHARACTERS]
    for kind, marks in _NO_LISTS.items():
        if start[:20].lower().startswith(marks):
            raise ArchiverError(f"{path} is {kind}, not a list or a table; save it as plain text or CSV")
    if "\0" in start:
        raise _not_text(path, first.count("\n", 0, first.index("\0")) + 1)
    header = COMMA_HEADER.match(start)
    for block in filter(None, chain([first], blocks)):
        yield _out_of_one_cell(block, header) if header else block


def read_lines(file: io.BufferedReader, path: Path) -> Iterator[Line]:
    return lines_in(read_blocks(Text(file), path), path)


def lines_in(blocks: Iterable[str], path: Path, first: int = 1) -> Iterator[Line]:
    for number, line in enumerate(chain.from_iterable(map(io.StringIO, blocks)), first):
        if "\0" in line or len(line) >= LONGEST_LINE:
            raise _not_text(path, number)
        yield number, line


def visible(text: str) -> str:
    """Without the invisible characters that come along when text is pasted, and with plain spaces."""
    if text.isascii():
        return text.replace("\x1a", "")  # DOS ends a file with it
    return _WIDE_SPACE.sub(" ", _INVISIBLE.sub("", text))


def clean(cell: str) -> str:
    return (cell if cell.isascii() and "\x1a" not in cell else visible(cell)).strip()


def _blocks(text: Text, path: Path, size: int) -> Iterator[str]:
    lines = 0
    with text:
        while block := text.read(size):
            parts, quotes = [block], block.count('"')
            lines += block.count("\n")
            while len(parts) == 1 or (quotes % 2 and len(parts) <= MOST_LINES_IN_A_ROW):
                parts.append(line := text.readline(LONGEST_LINE))
                quotes += line.count('"')
                lines += 1
                if len(line) == LONGEST_LINE:
                    raise _not_text(path, lines)
            block = "".join(parts)
            # Apple's editors end pasted lines with this. Among real line ends it is part of a cell.
            is_pasted = not block.isascii() and block.count("\u2028") > block.count("\n")
            yield block.replace("\u2028", "\n") if is_pasted else block


def _not_text(path: Path, line: int) -> ArchiverError:
    return ArchiverError(
        f"{path}, line {line}: not a line of text, as it is too long or holds a null character; "
        "save the list as CSV or XLSX"
    )


def _out_of_one_cell(block: str, header: re.Match[str]) -> str:
    """Undoes what such a spreadsheet adds on saving: empty cells, and quotes around a whole row."""

    def unquoted(row: re.Match[str]) -> str:
        is_split = ";" in row[1] and (header["pad"] or " " in row[1])  # else it may be one URL
        needed_quotes = header["quote"] or '"' in row[1] or is_split
        return row[1].replace('""', '"') if needed_quotes and "," in row[1] else row[0]

    if header["pad"]:
        block = "\n".join(line.rstrip(";") for line in block.split("\n"))
    return _ROW_IN_ONE_CELL.sub(unquoted, block) if '"' in block else block
