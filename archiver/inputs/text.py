"""From any file that a user wrote to text: the one place that unpacks and decodes it."""

import bz2
import codecs
import gzip
import io
import lzma
import math
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from archiver.errors import ArchiverError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Line = tuple[int, str]  # numbered as an editor does

LONGEST_LINE = 1_000_000
MOST_LINES_IN_A_ROW = 200  # a quote that is still open after these was a stray one
BLOCK_CHARACTERS = 1 << 14
SAMPLE_BYTES = 1 << 16
CODE_PAGES = ["cp1252", "mac_roman", "cp850"]
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", *CODE_PAGES]

_NAME = r"[^\W\d](?:[\w ()%-]|\. )*+"
# A spreadsheet that expects semicolons puts this header, and each row below it, in one cell.
COMMA_HEADER = re.compile(rf'(?P<quote>"?){_NAME}(?:,{_NAME})+(?P=quote)(?P<pad>;*)$', re.MULTILINE)

_UNPACKERS: dict[tuple[bytes, ...], Callable[[Any], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\0",): lzma.open,
    (b"\x28\xb5\x2f\xfd",): zstd.open,
}
_NO_LISTS = {
    "a PDF document": ("%pdf-",),
    "a rich text document": ("{\\rtf",),
    "a web page": ("<!doctype", "<html", "<table"),
    "XML": ("<?xml",),
    "JSON": ('{"', "[{", '["', "{\n", "[\n"),
}
# The middle of a long run of ASCII, which would hide a list's few accents. In pairs, for the sake of UTF-16.
_PLAIN_RUN = re.compile(rb"([\t-~]{30})(?:[\t-~]{2})+(?=[\t-~]{30})")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\x1a]")
_WIDE_SPACE = re.compile("[\u00a0\u2007\u2009\u202f\u3000]")
_ROW_IN_ONE_CELL = re.compile(r'^"((?:[^"\n]|"")*+)"$', re.MULTILINE)


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    """The bytes of a plain, gzip, bzip2, xz or Zstandard file. A failure to read is an ArchiverError."""
    try:
        with path.open("rb") as file:
            start = file.peek(8)
            unpack = next((unpack for marks, unpack in _UNPACKERS.items() if start.startswith(marks)), None)
            yield io.BufferedReader(unpack(file)) if unpack else file
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise ArchiverError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def decoded(file: io.BufferedReader) -> io.TextIOWrapper:
    """The text, with lines that end in "\\n" whatever the file has."""
    return io.TextIOWrapper(_Recoded(file), "utf-8-sig")


class _Recoded(io.BufferedIOBase):
    """A file as UTF-8. It may be huge, so the first part that is more than ASCII tells its encoding."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file = file
        self._decoder: codecs.IncrementalDecoder | None = None
        self.name = ""

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        data = self._file.read(SAMPLE_BYTES)
        while not data[-2:].isascii() and len(data) < 2 * SAMPLE_BYTES and (more := self._file.read(2)):
            data += more  # so that it ends on a whole character
        if not self._decoder:
            if data.isascii() and b"\0" not in data:
                return data
            self._decoder = codecs.getincrementaldecoder(_encoding_of(data))("replace")
        return self._decoder.decode(data, final=len(data) < SAMPLE_BYTES).encode()


def _encoding_of(data: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(
        _PLAIN_RUN.sub(rb"\1", data),
        cp_isolation=ENCODINGS,
        threshold=math.inf,  # a list of URLs is no tidy prose,
        language_threshold=1,  # is in no language,
        preemptive_behaviour=False,  # and may quote the charset of something else
    )
    # The best comes first, but it ranks UTF-8 low for the invisible characters in pasted text.
    return max(matches, key=lambda match: match.encoding == "utf_8" and match.multi_byte_usage > 0).encoding


def read_document(file: io.BufferedReader, path: Path, longest: int) -> str:
    """All the text, for a format with a parser of its own."""
    with decoded(file) as stream:
        text = stream.read(longest + 1)
    if len(text) > longest:
        raise ArchiverError(f"{path} has more than {longest:,} characters")
    if "\0" in text:
        raise ArchiverError(f"{path} is not plain text; save it as UTF-8")
    return text.lstrip("\ufeff").removesuffix("\x1a")


def read_blocks(file: io.BufferedReader, path: Path, size: int = BLOCK_CHARACTERS) -> Iterator[str]:
    """A list or table, in whole lines. A block does not end inside a quoted cell."""
    blocks = _blocks(file, path, size)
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
    for number, line in enumerate(chain.from_iterable(map(io.StringIO, read_blocks(file, path))), 1):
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


def _blocks(file: io.BufferedReader, path: Path, size: int) -> Iterator[str]:
    lines = 0
    with decoded(file) as text:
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
