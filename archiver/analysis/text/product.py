"""What `archiver text` makes of each archive file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from archiver.analysis.archives.ledger import Ledger
from archiver.analysis.archives.originals import Index
from archiver.analysis.archives.reading import FileResult, Reading
from archiver.analysis.text import table
from archiver.analysis.text.completing import complete_text
from archiver.analysis.text.reading import read_text
from archiver.collection.access import Access
from archiver.web.markup.tree import PARSER

NOUN = "text"
MAKER = f"2 {PARSER}"  # raise the number when the same payload gives other text
REUSES_PAYLOADS = True


def companions(written: Path) -> list[Path]:
    return []


def read(source: str, target: Path, ledger: Ledger, index: Index | None) -> FileResult:
    return read_text(source, target, ledger, index)


def complete(
    reading: Reading, output_of: Callable[[str], Path], target: Path, ledger: Ledger, index: Index
) -> FileResult:
    return complete_text(reading, output_of, target, ledger, index)


def hide(access: Access, result: FileResult, written: Path, target: Path) -> tuple[FileResult, int]:
    removed = table.hide(access, written, target)
    urls = ((damage, damage.cause.partition(": ")[0]) for damage in result.damaged)
    damaged = tuple(damage for damage, url in urls if not ("://" in url and access.hides(url)))
    return replace(result, texts=result.texts - removed, damaged=damaged), removed
