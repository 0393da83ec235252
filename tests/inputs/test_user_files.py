"""Every kind of file that a user writes, saved in every way: the same result, or the cause."""

import csv
import gzip
import io
import lzma
import os
import re
import zipfile
from pathlib import Path

import duckdb
import openpyxl
import pytest

from archiver.analysis.census.reference import read_reference
from archiver.analysis.graphs.sources import edge_text
from archiver.analysis.loading import load_graph
from archiver.analysis.refresh.files import read_rates, read_trace
from archiver.analysis.topics.normalise import define_normalise
from archiver.analysis.topics.sources import SourceOptions, load_topics
from archiver.collection.takedowns import read_takedowns
from archiver.errors import ArchiverError
from archiver.focus.ontology_file import read_ontology
from archiver.focus.topic_file import read_topic
from archiver.inputs import workbook
from archiver.modes.patch.selection import read_urls
from archiver.schedule.jobs import read_jobs
from archiver.seeds import Rejected, read_exclusions, read_seeds

CAFE = "https://b.nl/caf%C3%A9"
JOB = '[jobs.daily]\ncron = "0 3 * * *"\ntimezone = "UTC"\nspider = "seeds_deep"\narguments.seeds = {}\n'


def seeds(path):
    return [(seed.url, seed.delay) for seed in read_seeds(path)]


def rates(path):
    found = read_rates(path)
    return dict(zip(found.urls, found.rates, strict=True))


def edges(path):
    return sorted(load_graph(path).labels.to_pylist())


def topics(path):
    with duckdb.connect() as db:
        define_normalise(db)
        load_topics(db, "topics", str(path), SourceOptions())
        return dict(db.execute("SELECT topic, weight FROM topics").fetchall())


# A reader, a sample, and what it holds.
TABLES = {
    "seeds": (
        seeds,
        'url,name,delay\nhttps://a.nl/,"Club, de",1.5\nhttps://b.nl/café,Café,2\n',
        [("https://a.nl/", 1.5), (CAFE, 2)],
    ),
    "patch list": (lambda path: list(read_urls(path)), "url,note\nhttps://b.nl/café,lost\n", [CAFE]),
    "exclusions": (read_exclusions, 'pattern,why\n/café/,"big, slow"\na.nl,asked\n', ["/café/", "a.nl"]),
    "takedowns": (read_takedowns, "url,why\nb.nl/café,asked\n", {"b.nl/café": ["nl,b)/caf%c3%a9###"]}),
    "rates": (rates, "url,rate\na.nl,0.25\nb.nl/café,3\n", {"a.nl": 0.25, "b.nl/café": 3}),
    "trace": (lambda path: read_trace(path).days, "url,time\ncafé,2025-01-01\ncafé,2025-01-21\n", 20),
    "edges": (edges, "source,target\nhttps://a.nl/,https://b.nl/café\n", ["https://a.nl/", CAFE]),
    "reference": (
        lambda path: read_reference(path)[path.name],
        "tld,share\ncom,0.5\nnl,0.25\n",
        {"com": 0.5, "nl": 0.25},
    ),
    "topics": (topics, 'topic,score\ncafé,1.5\n"dijk, polder",3\n', {"café": 1.5, "dijk polder": 3}),
}
DOCUMENTS = {
    "topic": (lambda path: read_topic(path, None).keywords, '# water\nkeywords = ["café"]\n', ["café"]),
    "schedule": (lambda path: read_jobs(path)[0].arguments, JOB.format('"café.csv"'), {"seeds": "café.csv"}),
    "ontology": (
        lambda path: list(read_ontology(path).labels["urn:a"]),
        '# water\n<urn:a> <http://www.w3.org/2000/01/rdf-schema#label> "café" .\n',
        ["café"],
    ),
}
KINDS = TABLES | DOCUMENTS


def cells(text):
    return list(csv.reader(io.StringIO(text)))


def as_csv(rows, delimiter=";", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def in_dutch(text, delimiter=";"):
    return as_csv([[re.sub(r"^(\d+)\.", r"\1,", cell) for cell in row] for row in cells(text)], delimiter)


def as_workbook(rows, **more):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([float(cell) if re.fullmatch(r"[\d.]+", cell) else cell for cell in row])
    for place, value in more.items():
        book.active[place] = value
    book.save(file)
    return file.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


TEXT_FORMS = {
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR in Windows-1252": lambda text: text.replace("\n", "\r").encode("cp1252"),
    "UTF-16 with DOS's end": lambda text: (text + "\x1a").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}
TABLE_FORMS = {
    "Dutch Excel": lambda text: ("sep=;\r\n" + in_dutch(text)).encode("cp1252"),
    "Unicode text": lambda text: in_dutch(text, "\t").encode("utf-16"),
    "bars": lambda text: ("sep=|\n" + as_csv(cells(text), "|")).encode(),
    "empty columns and rows": lambda text: (in_dutch(text).replace("\r", ";;\r") + ";;;\r\n\x1a").encode(),
    "pasted": lambda text: text.replace("\n", "\u200b\xa0\n").encode(),
    "pasted on a Mac": lambda text: text.replace("\n", "\u2028").encode(),
    "joined": lambda text: (text + "\ufeff" + text.partition("\n")[0] + "\n").encode(),
    "in one column": lambda text: as_csv([line, ""] for line in text.splitlines()).encode(),
    "in one quoted column": lambda text: as_csv(([line] for line in text.splitlines()), ",").encode(),
    "workbook": lambda text: as_workbook(cells(text)),
    "workbook with one column": lambda text: as_workbook([line] for line in text.splitlines()),
}
FORMS = TEXT_FORMS | TABLE_FORMS
WRONG_KINDS = {
    "PDF": b"%PDF-1.4\n1 0 obj\n",
    "rich text": b"{\\rtf1\\ansi\nhttps://a.nl/\\\n}",
    "web page": b"<!DOCTYPE html>\nhttps://a.nl/\n",
    "JSON": b'[\n"https://a.nl/"\n]',
    "not a line of text": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    "as a workbook": zipped("word/document.xml", "a.nl"),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    ("kind", "form"), [(kind, form) for kind in KINDS for form in (FORMS if kind in TABLES else TEXT_FORMS)]
)
def test_the_result_is_the_same(saved, kind, form):
    read, sample, expected = KINDS[kind]
    assert read(saved(FORMS[form](sample))) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_a_pipe_is_read_unless_the_file_is_needed_twice(kind):
    read, sample, expected = KINDS[kind]
    out, into = os.pipe()
    os.write(into, sample.encode())
    os.close(into)
    with os.fdopen(out):
        if kind in ("edges", "topic"):
            with pytest.raises(ArchiverError, match=r"(not|must be) a file"):
                read(Path(f"/dev/fd/{out}"))
        else:
            assert read(Path(f"/dev/fd/{out}")) == expected


@pytest.mark.parametrize("kind", TABLES)
def test_a_file_of_another_kind_is_named(saved, kind):
    for cause, content in WRONG_KINDS.items():
        with pytest.raises(ArchiverError, match=cause):
            TABLES[kind][0](saved(content))


@pytest.mark.parametrize("kind", KINDS)
def test_a_folder_and_a_missing_file_are_named(tmp_path, kind):
    for path in (tmp_path, tmp_path / "missing"):
        with pytest.raises(ArchiverError, match=re.escape(str(path))):
            KINDS[kind][0](path)


@pytest.mark.parametrize("kind", ["topic", "schedule"])
@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("“seeds.csv”", "straight quotes"),
        ('\xa0"seeds.csv"', "non-breaking space"),
        ('"seeds.csv"\u200b', "invisible character"),
        (r'"C:\Users\seeds.csv"', "backslash"),
        (r'"lists\new.csv"', "write a path with /"),
    ],
)
def test_a_slip_in_toml_is_named(saved, kind, value, cause):
    with pytest.raises(ArchiverError, match=cause):
        KINDS[kind][0](saved(JOB.format(value) if kind == "schedule" else f"positive = {value}\n"))


def test_xml_may_declare_another_encoding(saved):
    text = """<?xml version="1.0" encoding="ISO-8859-2"?>
        <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2000/01/rdf-schema#">
        <Class r:about="urn:a"><label>Łódź</label></Class></r:RDF>"""
    assert KINDS["ontology"][0](saved(text.encode("iso-8859-2"))) == ["Łódź"]


@pytest.mark.parametrize(
    ("first", "last"), [("1-2-2025 0:00", "21-2-2025 12:00"), ("2/1/2025 12:00 AM", "2/21/2025 12:00:00 PM")]
)
def test_local_dates_are_read_if_a_row_shows_their_order(saved, first, last):
    assert read_trace(saved(f"url;time\na;{first}\na;{last}\n")).days == 20.5
    with pytest.raises(ArchiverError, match=r"line 2: .* its day or its month first"):
        read_trace(saved(f"url;time\na;{first}\na;3-4-2025\n"))


def test_a_failed_formula_is_no_empty_cell_and_no_name(saved):
    rejected, _ = read_seeds(saved(as_workbook(cells("url,max_pages\na.nl,#N/A\nb.nl,5"))))
    assert rejected.reason.startswith("max_pages: '#N/A'")
    with pytest.raises(ArchiverError, match=r"line 2: .* spreadsheet's error"):
        read_rates(saved("url,rate\n#N/A,1\nb.nl,2\n"))
    assert topics(saved(as_workbook(cells("topic,score\n#REF!,1\ndijk,2")))) == {"dijk": 2}


def test_cells_that_may_be_formatted_as_percentages_are_not_guessed_at(saved):
    with pytest.raises(ArchiverError, match=r"0\.75% or 75%"):
        read_reference(saved(as_workbook(cells("tld,share (%)\ncom,0.5\nnl,0.25"))))


def test_a_workbook_has_limits(saved, monkeypatch):
    with pytest.raises(ArchiverError, match="stray cell"):
        seeds(saved(as_workbook([["a.nl"]], CA1048576="x")))
    monkeypatch.setattr(workbook, "MAX_BYTES", 1 << 20)
    for bomb in (zipped("xl/sharedStrings.xml", b" " * (2 << 20)), gzip.compress(b"PK\3\4" * (1 << 20))):
        with pytest.raises(ArchiverError, match="unpacks to more than 1 MiB"):
            seeds(saved(bomb))


@pytest.mark.parametrize(
    "line", ["-example.net", "-www.example.net", "example-.net", "https://-example.net/"]
)
def test_a_domain_has_no_hyphen_at_either_end(saved, line):
    first, second = read_seeds(saved(f"https://-blog-.example.org/\n{line}\n"))
    assert first.url == "https://-blog-.example.org/"
    assert isinstance(second, Rejected)
    assert "hyphen" in second.reason


def test_a_bare_subdomain_may_start_with_a_hyphen(saved):
    assert [seed.url for seed in read_seeds(saved("-x.example.org\n"))] == ["https://-x.example.org/"]


def test_a_header_may_lie_beyond_the_first_block(saved, monkeypatch):
    monkeypatch.setattr(edge_text, "BLOCK_CHARACTERS", 20)
    text = "% a remark on this graph\n" * 5 + "from,to\n1,2\nfrom,to\nfrom,to\n2,3\n"
    assert edges(saved(text)) == [1, 2, 3]


def test_a_quoted_url_keeps_its_comma_and_semicolon(saved):
    assert [seed.url for seed in read_seeds(saved('url,note\n"http://a.nl/x,y;z"\n'))] == [
        "http://a.nl/x,y;z"
    ]
