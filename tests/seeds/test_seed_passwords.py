"""A password in a seed list is neither shown nor stored."""

import gzip

import openpyxl
import pytest

from archiver.seeds import Seed, SeedList, blank_passwords, read_seeds, without_passwords


@pytest.mark.parametrize(
    ("text", "blanked"),
    [
        ("https://guest:s3cret@a.nl/x", "https://***@a.nl/x"),
        ("ftp://jan@kb.nl:s3@c/r#e t@a.nl/", "ftp://***@a.nl/"),
        ("https://guest:1234@a.nl/,info@a.nl", "https://***@a.nl/,info@a.nl"),
        ("https://s3cret@a.nl", "https://***@a.nl"),
        ("https://guest:s3cret", "https://***"),
        ("see guest:s3cret@a.nl", "see ***@a.nl"),
        ("a.nl/?user=x&Password=s3cret&y=1", "a.nl/?user=x&Password=***&y=1"),
        ("a.nl # wachtwoord: s3 cret", "a.nl # wachtwoord: ***"),
    ],
)
def test_passwords_are_blanked(text, blanked):
    assert blank_passwords(text) == blanked


@pytest.mark.parametrize(
    "text",
    [
        "https://a.nl:8443/@jan,mailto:jan@a.nl",
        "https://a.nl,jan@a.nl",
        "https://[::1]:80/wiki/File:a@2x.png",
        "a.nl:8080/@jan",
        "https://a.nl/password:reset?pw=3",
        "https://a.nl//wiki:start",
    ],
)
def test_other_text_stays(text):
    assert blank_passwords(text) == text


ROWS = [
    ["Selection, password: s3cret"],
    ["Name", "URL", "Wachtwoord", "Max pages", "Note", "Exclude"],
    ["Café", "https://a.nl/", "s3cret", "5", "or https://me:s3cret@a.nl/", "?password=x"],
    [],
    ["B", "https://guest:s3cret@b.nl/", "", "", "", ""],
    ["C", "https://c.nl/", "s3cret", "many", "", ""],
    ["D", "", "s3cret", "", "", ""],
    ["E", "https://e.nl/?password=s3cret", "", "", "", ""],
    ["A", "https://a.nl/", "s3cret", "5", "", "?password=x"],
    ["F", "f.nl", "", "", "two\nlines", ""],
]


def as_csv(path):
    text = "".join(";".join(f'"{cell}"' for cell in row) + "\r\n" for row in ROWS)
    path.write_bytes(gzip.compress(text.encode("utf-16")))


def as_workbook(path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save(path)


def as_lines(path):
    path.write_text(
        "//guest:s3cret@b.nl\n\n# pw: s3cret\na.nl # password=s3cret\nf.nl\nhttp://x:s3cret@c.nl\n"
    )


@pytest.mark.parametrize("write", [as_csv, as_workbook, as_lines])
def test_a_list_is_read_and_stored_without_its_passwords(tmp_path, write):
    write(path := tmp_path / "list")
    lines = list(seeds := SeedList(path))
    assert [line.url for line in lines if isinstance(line, Seed)] == ["https://a.nl/", "https://f.nl/"]
    assert "s3cret" not in repr((lines, seeds.notes, seeds.columns))
    with without_passwords(path) as copy:
        assert "s3cret" not in copy.read_text("utf-8")
        assert list(read_seeds(copy)) == lines


def test_a_password_on_another_sheet_is_not_stored(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["https://a.nl/"])
    book.create_sheet().append(["Password", "s3cret"])
    book.save(path := tmp_path / "list.xlsx")
    with without_passwords(path) as copy:
        assert copy.read_text("utf-8-sig") == "https://a.nl/\n"


def test_a_list_without_passwords_is_stored_as_it_is(tmp_path):
    (path := tmp_path / "list.csv").write_text("url,contact\nhttps://a.nl/login,jan@a.nl\n")
    with without_passwords(path) as copy:
        assert copy == path
