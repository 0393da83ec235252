"""`archiver search`, and the files that it writes."""

import csv
import gzip
import zipfile

import pytest

from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from support.command import answered, invoke, printed
from support.searching import add, page

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    collection = Collection.create(tmp_path_factory.mktemp("search") / "web")
    first = page("@sluis", "=SUM(A1)\x9b2J", {"http://weg.nl/": "+sluis"})
    add(collection, "2008-04-01", {"http://a.nl/": first, "http://b.nl/": page("brug")})
    add(collection, "2010-04-01", {"http://a.nl/": page("gesloopt")})
    return collection.root


def test_hits_lead_into_replay_or_are_marked(root):
    output = printed("search", root, "sluis")
    assert "http://127.0.0.1:8080/web/20080401000000/http://a.nl/" in output
    assert "2. http://weg.nl/  [NEVER ARCHIVED]" in output
    assert "\x9b" not in output
    hits = answered("search", root, "sluis", "--replay-url", "https://w.example/all", "--json")["hits"]
    assert [hit["replay"] for hit in hits] == ["https://w.example/all/20080401000000/http://a.nl/", None]


@pytest.mark.parametrize(
    ("words", "total"),
    [
        ("sluis OR brug", 3),
        ("sluis OR brug -huis -brug", 2),
        ("sluis OR brug --site b.nl --site weg.nl", 2),
        ("site:b.nl sluis OR brug", 1),
        ("sluis --year 2008", 1),
        ("sluis --from 2009", 0),
        ("sluis --crawl h2008-04-01", 1),
        ("sluis --unarchived", 1),
        ("sluis OR brug --archived", 2),
        ("sluis --type pdf", 0),
        ("sluis --language fy", 0),
    ],
)
def test_filters(root, words, total):
    assert answered("search", root, *words.split(), "--json")["total"] == total


def test_files_get_all_hits(root, tmp_path):
    files = {"--csv": tmp_path / "a.csv", "--seeds": tmp_path / "a.txt", "--wacz": tmp_path / "a.wacz"}
    printed("search", root, "sluis", "--limit", 0, *(word for pair in files.items() for word in pair))
    rows = list(csv.DictReader(files["--csv"].read_text("utf-8-sig").splitlines()))
    assert [(row["snippet"], row["archived"]) for row in rows] == [("'@sluis", "yes"), ("'+sluis", "no")]
    assert rows[0]["title"].startswith("'=SUM")
    assert [seed["url"] for seed in answered("seeds", files["--seeds"], "--json")["seeds"]] == [
        row["url"] for row in rows
    ]
    with zipfile.ZipFile(files["--wacz"]) as wacz:
        held = b"".join(gzip.decompress(wacz.read(name)) for name in wacz.namelist() if ".warc" in name)
    assert (b"@sluis" in held, b"brug" in held, b"gesloopt" in held) == (True, False, False)


def test_a_trend(root, tmp_path):
    table, plot = tmp_path / "a.csv", tmp_path / "a.png"
    assert "50.00%" in printed("search", root, "sluis", "--trend", "year", "--csv", table, "--plot", plot)
    assert table.read_text().splitlines()[1:] == ['"2008",1,2,0.5', '"2009",0,0,""', '"2010",0,1,0.0']
    assert plot.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--type docx", "not a type"),
        ("--language Dutch", "not a language code"),
        ("--site a.nl/news", "not a site"),
        ("--crawl other", "no harvest other"),
        ("--plot a.png", "add --trend"),
        ("--year 2009 --wacz a.wacz", "no archived page matches"),
    ],
)
def test_a_wrong_option_is_named(root, words, message):
    with pytest.raises(ArchiverError, match=message):
        invoke("search", root, "sluis", *words.split())
