import csv

import pyarrow as pa
import pytest

from archiver.errors import ArchiverError
from archiver.report.console import show
from archiver.report.csv_files import safe_cell, safe_cells, write_csv
from archiver.report.model import Axis, Column, Plot, Report, Section, Series, Table
from archiver.report.plots import LEFT, RIGHT, lay_out


def report_of(*rows):
    table = Table("t", "Table", [Column("Text"), Column("Share", "share")], rows)
    return Report("Title", [Section("Section", [table])])


def test_the_terminal_gets_no_escape_or_markup_and_is_told_of_rows_left_out(capsys):
    show(report_of(["[red]x\x1b[2J", 0.256], *[["more", None]] * 30))
    out = capsys.readouterr().out
    assert "[red]x\\x1b[2J" in out
    assert "25.6%" in out
    assert "and 6 more" in out


def test_csv_defuses_formulas_and_keeps_numbers(tmp_path):
    (path,) = write_csv(report_of([" =A1", -0.123456], ["a;=b\n", float("nan")]), tmp_path / "new")
    assert '"a;=b "' in path.read_text()
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["Text", "Share"], ["' =A1", "-0.123456"], ["a;=b ", ""]]


def test_control_characters_stay_out_of_csv():
    texts = ["Caf\xe9\x1b[2J\x00\x9b\r\nmenu\u202e", "\x01=A1", "\t@x"]
    safe = ["Caf\xe9 [2J menu ", "' =A1", "' @x"]
    assert list(map(safe_cell, texts)) == safe_cells(pa.array(texts)).to_pylist() == safe


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ArchiverError, match=r"cannot write .*file"):
        write_csv(report_of(), tmp_path / "file")


def test_a_log_axis_spans_whole_decades_and_leaves_out_zero():
    series = Series("s", [(0, 1), (1, 0.1), (10, 0.2), (1000, 0.42)])
    layout = lay_out(Plot("p", "Plot", Axis("x", log=True), Axis("y", "share"), [series]))
    assert [label for _, label in layout.x.ticks] == ["1", "10", "100", "1k"]
    assert [label for _, label in layout.y.ticks] == ["0%", "10%", "20%", "30%", "40%", "50%"]
    assert [x for x, _ in layout.points[0]] == [LEFT, LEFT + (RIGHT - LEFT) / 3, RIGHT]
