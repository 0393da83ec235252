"""The cells of a workbook, as the text that a CSV file of it would have."""

import io
import re
import zipfile
from array import array
from datetime import datetime, time
from itertools import chain, pairwise
from pathlib import Path

from archiver.errors import ArchiverError

MAX_BYTES = 512 << 20  # unpacked; a sheet with all its million rows takes some 50 MiB a column
MAX_CELLS = 20_000_000  # empty ones too, up to the last row and column in use

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?:[^<>]*? )?r="([A-Z]{1,3})(\d{1,10})"[^<>/]*+>')
_ERROR_CELL = re.compile(rb' t="e"(?=[^<>]{0,200}>)')
_SHARED_TEXTS = re.compile(r"sharedStrings\.xml$", re.IGNORECASE)
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARED_CELL = re.compile(rb"""\st=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,10})""")

Sheet = list[tuple[int, list[str]]]


def is_workbook(file: io.BufferedReader) -> bool:
    return file.peek(4).startswith((_ZIP, _OLD_OFFICE))


def read_workbook(file: io.BufferedReader, path: Path) -> dict[str, Sheet]:
    """The sheets that a user sees, without their empty rows."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheets, cells = {}, 0
    try:
        workbook = CalamineWorkbook.from_filelike(_unpacked(file, path))
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name)
                last_row, last_column = sheet.end or (0, 0)
                _check_cells(cells := cells + (last_row + 1) * (last_column + 1), path)
                sheets[about.name] = [
                    (number, list(map(_cell_text, values)))
                    for number, values in enumerate(sheet.to_python(False), 1)
                    if any(value != "" for value in values)
                ]
    except (CalamineError, zipfile.BadZipFile, RuntimeError, UnicodeError) as error:
        raise ArchiverError(
            f"cannot read {path} as a workbook ({error}); save it as XLSX or CSV, without a password"
        ) from error
    return sheets


def _unpacked(file: io.BufferedReader, path: Path) -> io.BytesIO:
    """Calamine is given only what has been measured, since it makes room for a whole sheet at once."""
    packed = io.BytesIO()
    while chunk := file.read(1 << 20):
        packed.write(chunk)
        _check_size(packed.tell(), path)
    packed.seek(0)
    if not packed.getvalue().startswith(_ZIP):
        return packed
    plain = io.BytesIO()
    with zipfile.ZipFile(packed) as source, zipfile.ZipFile(plain, "w") as target:
        _check_size(size := sum(part.file_size for part in source.infolist()), path)
        text_sizes = array("Q")
        for name in sorted(set(source.namelist()), key=lambda name: not _SHARED_TEXTS.search(name)):
            with source.open(name) as part:
                data = part.read(source.getinfo(name).file_size)
            if _SHARED_TEXTS.search(name):
                starts = chain((text.start() for text in _SHARED_TEXT.finditer(data)), [len(data)])
                text_sizes = array("Q", (end - start for start, end in pairwise(starts)))
            if "worksheets/" in name:
                _check_cells(_extent(data), path)
                # A text is stored once, but read anew for each cell that shows it.
                shown = (int(cell[1]) for cell in _SHARED_CELL.finditer(data))
                _check_size(size := size + sum(text_sizes[n] for n in shown if n < len(text_sizes)), path)
                data = _ERROR_CELL.sub(b' t="str"', data)  # or #N/A would pass for an empty cell
            target.writestr(name, data)
    plain.seek(0)
    return plain


def _extent(sheet: bytes) -> int:
    """The cells from A1 to the last row and column that hold something."""
    rows, names = 0, set()
    for cell in _FILLED_CELL.finditer(sheet):
        names.add(cell[1])
        rows = max(rows, int(cell[2]))
    columns = (sum((letter - 64) * 26**place for place, letter in enumerate(name[::-1])) for name in names)
    return rows * max(columns, default=0)


def _check_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise ArchiverError(f"{path} unpacks to more than {MAX_BYTES >> 20} MiB; save the list as CSV")


def _check_cells(cells: int, path: Path) -> None:
    if cells > MAX_CELLS:
        raise ArchiverError(
            f"{path} spans more than {MAX_CELLS:,} cells; clear any stray cell far from the list, "
            "or save it as CSV"
        )


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        # A number in a workbook is exact, and must not look like the ambiguous "1.234".
        return re.sub(r"^[1-9]\d{0,2}\.\d{3}$", r"\g<0>0", f"{value:.15g}")
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
