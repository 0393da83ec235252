"""A seed list in the form in which it may be stored and handed on."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from archiver.inputs.files import opened
from archiver.inputs.lines import read_blocks
from archiver.inputs.text import Text
from archiver.inputs.workbook import is_workbook
from archiver.seeds.passwords import blank_passwords, may_hold_passwords, names_passwords
from archiver.seeds.reader import SeedList

_MORE_THAN_NAMES = re.compile(r"[^\w.\n-]")  # some of a registry's names have "login" or "pass" in them


@contextmanager
def without_passwords(path: Path) -> Iterator[Path]:
    """The list itself if it holds none, and else a temporary text file with the same seeds."""
    if not (_has(path, may_hold_passwords) and _has(path, _MORE_THAN_NAMES.search)):
        yield path
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, "seeds.txt")
        with copy.open("w", encoding="utf-8-sig", newline="") as text:
            has_passwords = _write_blanked(SeedList(path), text)
        yield copy if has_passwords else path


def _has(path: Path, sign: Callable[[str], object]) -> bool:
    with opened(path) as file:
        return is_workbook(file) or any(map(sign, read_blocks(Text(file), path)))


def _write_blanked(seeds: SeedList, text: TextIO) -> bool:
    """Rows stay on their lines, and cells get tabs between them. Other sheets are left out."""
    has_passwords, line = False, 1
    with seeds.tables() as (chosen, others):
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        for number, cells in chosen.table.rows:
            blanked = seeds.blanked(number, cells)
            has_passwords |= blanked != cells
            text.write("\n" * (number - line))
            if chosen.table.format == "text":
                print(*blanked, file=text)
            else:
                writer.writerow(blanked)
            line = max(line, number) + 1 + sum(cell.count("\n") for cell in blanked)
        elsewhere = (cell for other in others for _, cells in other.table.rows for cell in cells)
        return has_passwords or any(names_passwords(c) or blank_passwords(c) != c for c in elsewhere)
