import openpyxl
import pytest

from archiver.errors import ArchiverError
from archiver.seeds import Exclusions, read_exclusions
from archiver.seeds.patterns import split_patterns
from archiver.web.urls import normalize


@pytest.mark.parametrize(
    ("pattern", "excluded", "kept"),
    [
        ("a.nl", "a.nl www.a.nl/x x.y.a.nl:8443 a.nl./", "nota.nl a.nl.b.nl b.nl/a.nl"),
        ("www.A.nl", "a.nl x.a.nl", "b.nl"),
        ("*.a.nl", "a.nl x.a.nl/y", "xa.nl b.nl/x.a.nl"),
        (".a.nl", "a.nl x.a.nl/y", "xa.nl"),
        ("café.nl", "xn--caf-dma.nl", "cafe.nl"),
        ("a.nl:8080", "a.nl:8080/x", "a.nl a.nl:8081"),
        ("https://www.a.nl/x/", "a.nl/x/ www.a.nl/x/y a.nl:81/X/", "a.nl/xy b.a.nl/x/ b.nl/x/"),
        ("https://a.nl", "a.nl/x", "a.nl.b.nl"),
        ("a.nl/~café", "a.nl/%7Ecaf%c3%a9/x", "a.nl/~cafe"),
        ("a.nl/?f[0]=x", "a.nl/?f[0]=x a.nl/?f%5B0%5D=x", "a.nl/?f0=x"),
        ("/agenda/", "a.nl/agenda/ b.nl/agenda/2026", "a.nl/x/agenda/ a.nl/agendas"),
        ("*/agenda/", "a.nl/agenda/ a.nl/x/agenda/y", "a.nl/agendas"),
        ("*.pdf", "a.nl/x.pdf a.nl/y/X.PDF?v=1 a.nl/get?f=x.pdf", "a.nl/x.pdfx x.pdf.nl a.nl/pdf"),
        (".pdf", "a.nl/x.pdf", "a.nl/xpdf"),
        ("/docs/*.pdf$", "a.nl/docs/x/y.pdf", "a.nl/docs/y.pdf?v a.nl/x/docs/y.pdf"),
        ("a.nl/*/print", "www.a.nl/x/print/1 a.nl:81/x/print", "ba.nl/x/print"),
        ("https://*.a.nl/x/*", "a.nl/x/ b.a.nl/x/1", "b.nl/y.a.nl/x/"),
        ("*.be", "a.be/x", "a.berlin"),
        ("shop*.a.nl", "shop1.a.nl/x", "a.nl b.nl/shop1.a.nl"),
        ("*calendar*", "a.nl/x/Calendar/1 calendar.nl", "a.nl"),
        ("?print=", "a.nl/?print=1 a.nl/x?y=1&print=", "a.nl/?reprint=1 a.nl/print="),
        ("print=1", "a.nl/?print=1", "a.nl/?print=0"),
        (r"\.pdf$", "a.nl/x.pdf", "a.nl/x.pdf/y a.nl/xpdf"),
        (".*calendar.*", "a.nl/x?calendar=1", "a.nl"),
        ("/20[0-9]{2}/", "a.nl/x/2026/", "a.nl/20x6/"),
        (r"re:^http://a\.nl/\d+$", "a.nl/12", "a.nl/12x"),
        ("re:(a+)+$", "b.nl/aa", "b.nl/" + "a" * 200 + "!"),
    ],
)
def test_patterns(pattern, excluded, kept):
    exclusions = Exclusions(["other.org", "/other/", "*.other", "re:other$", pattern])
    expected = dict.fromkeys(excluded.split(), pattern) | dict.fromkeys(kept.split())
    assert {url: exclusions.match(normalize(f"http://{url}")) for url in expected} == expected


@pytest.mark.parametrize(
    "pattern",
    [
        "",
        "agenda",
        "index.php",
        "*",
        "/",
        ".*",
        "re:",
        "re:(",
        "re:(?=x)",
        "*.(jpg|png)",
        "ftp://a.nl",
        "x@a.nl",
    ],
)
def test_an_unclear_pattern_is_refused(pattern):
    with pytest.raises(ArchiverError, match="exclusion '"):
        Exclusions([pattern])


def test_no_patterns():
    assert not Exclusions([]) and Exclusions([]).match("https://a.nl/") is None
    assert Exclusions(["a.nl"])


def test_thousands_of_patterns():
    forms = ["h{}.nl", "p.nl/{}/", "p.nl/{}/deeper", "w{}.nl/*.pdf"]
    exclusions = Exclusions(form.format(n) for n in range(2000) for form in forms)
    assert exclusions.match("https://x.h1999.nl/") == "h1999.nl"
    assert exclusions.match("https://p.nl/77/z") == "p.nl/77/"
    assert exclusions.match("https://w5.nl/a.pdf") == "w5.nl/*.pdf"
    assert exclusions.match("https://p.nl/2000/") is None


@pytest.mark.parametrize(
    ("cell", "patterns"),
    [
        ("/a/;/b/, *.pdf|*.zip\n?print=", "/a/ /b/ *.pdf *.zip ?print="),
        (r"\.(jpg|png)$; re: /\d{2,4}/,/x/", r"\.(jpg|png)$ re:/\d{2,4}/ /x/"),
        ("*;jsessionid=* | /a/", "*;jsessionid=* /a/"),
    ],
)
def test_a_cell_holds_several_patterns(cell, patterns):
    assert split_patterns(cell) == tuple(patterns.split())


@pytest.mark.parametrize(
    ("text", "patterns"),
    [
        ("", []),
        ("# none yet\n", []),
        ("url;reden\n", []),
        ("# opt-outs\na.nl # asked\n\n/x/\nre:a{1,2},b\n", ["a.nl", "/x/", "re:a{1,2},b"]),
        ("re:a,b\n", ["re:a,b"]),
        ("re:/(a|b)/\n\\.(c|d)$\n", ["re:/(a|b)/", "\\.(c|d)$"]),
        ("/a/\n/b/,/c/\n", ["/a/", "/b/", "/c/"]),
        ("https://a.nl/x,y\nb.nl\n", ["https://a.nl/x,y", "b.nl"]),
        ("a.nl,b.nl\n", ["a.nl", "b.nl"]),
        ("a.nl,owner asked\n*.pdf,too large\n", ["a.nl", "*.pdf"]),
        ("Afmeldingen;\nWie;Website\nx@a.nl;a.nl\nB;b.nl/x\n", ["a.nl", "b.nl/x"]),
        ("pattern\n*.pdf\n", ["*.pdf"]),
    ],
)
def test_lists(tmp_path, text, patterns):
    (tmp_path / "list").write_text(text, encoding="utf-16")
    assert read_exclusions(tmp_path / "list") == patterns


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a.nl\nagenda\n", 2),
        ("agenda\na.nl\n", 1),
        ("my website\na.nl\n", 1),
        ("re:(url\na.nl\n", 1),
        ("re:(\n", 1),
        ("linkedin\n", 1),
        ("url,why\na.nl,x\n,y\n", 3),
        ("url;why\na.nl;x\nb nl;y\n", 3),
        ("b nl;y\na.nl;x\n", 1),
    ],
)
def test_a_bad_line_stops_everything(tmp_path, text, line):
    (tmp_path / "list").write_text(text)
    with pytest.raises(ArchiverError, match=f"line {line}:"):
        read_exclusions(tmp_path / "list")


def test_every_sheet_counts(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this list"])
    book.create_sheet("2025").append(["a.nl"])
    book.create_sheet("2026").append(["/x/\n*.pdf"])
    book.save(tmp_path / "list.xlsx")
    assert read_exclusions(tmp_path / "list.xlsx") == ["a.nl", "/x/", "*.pdf"]
