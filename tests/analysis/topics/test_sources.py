import bz2
import gzip
import lzma
from pathlib import Path

import duckdb
import openpyxl
import pyarrow as pa
import pytest

from archiver.analysis.topics.normalise import define_normalise
from archiver.analysis.topics.sources import SourceInfo, SourceOptions, load_topics, reading, tally
from archiver.errors import ArchiverError

SHARED = Path(__file__).parents[4] / "shared/data/topics"

PAGECOUNTS = """\
commons.m Amsterdam 900 1
de Spezial:Suche 70 1
en Amsterdam 50 1
nl Amsterdam 6 1
nl Belgi%C3%AB 4 1
nl Belgi%EB 3 1
nl Speciaal%3AZoeken 99 1
nl Overleg_gebruiker:Jan 99 1
nl CSI:Miami 2 1
nl broken
nl "Weird_100% 1 1
nl.b Koken 5 1
nl.m Amsterdam 2 0
nl.mw nl 5000 1
nl.mw Total 5000 1
"""
CHARTS = """\
location,year,category,rank,query
Global,2014,People,1,Robin Williams
Netherlands,2013,People,1,Anouk
Netherlands,2014,People,1,Sven Kramer
Netherlands,2014,Sport,1,Sven Kramer
"""


@pytest.fixture(scope="module")
def db():
    with duckdb.connect() as db:
        define_normalise(db)
        yield db


@pytest.fixture
def load(db, tmp_path):
    def load(content, settings="", **options):
        (tmp_path / "topics").write_bytes(content.encode() if isinstance(content, str) else content)
        load_topics(db, "t", f"{tmp_path}/topics{settings}", SourceOptions(**options))
        return weights(db)

    return load


def weights(db):
    return dict(db.execute("SELECT topic, weight FROM t").fetchall())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Paris, Texas\n# note\n\n#metoo\nthe\nPARIS texas", {"paris texas": 1, "metoo": 1}),
        ("Apollo, 13\nGemini, 400\n", {"apollo": 1, "gemini 400": 1}),
        ("topic\nkaas\nmelk\nkaas\n", {"kaas": 1, "melk": 1}),
        ("kaas\nmelk\nkaas\nkaas\n", {"kaas": 3, "melk": 1}),
        ("topic,n\nkaas,2\nmelk,3\nTotal,5\n", {"kaas": 2, "melk": 3}),
        ("topic,n\nkaas,2\nTotal,5\n", {"kaas": 2, "total": 5}),
        ("search,12\nmelk,7\n", {"search": 12, "melk": 7}),
        ("1\tkaas\n2\tmelk\n", {"kaas": 1, "melk": 1}),
        ("ding;keer\nkaas;12\nmelk;7\n", {"kaas": 12, "melk": 7}),
        ("sep=;\nMijn lijst;\n\nZoekterm;Aantal\nkaas;1.234\nKaas;1\nmelk;\n", {"kaas": 1235, "melk": 0}),
        ("topic,weight\nkaas,1.234\nmelk,0.5\n", {"kaas": 1.234, "melk": 0.5}),
        (
            'topic,views\n"oude,\nkaas","1,234"\n"melk,2\nthee,3,more\n',
            {"oude kaas": 1234, "melk": 2, "thee": 3},
        ),
        (
            '"Trends","Search volume","Started"\n"texel","20K+",""\n"ajax","1M+",\n',
            {"texel": 2e4, "ajax": 1e6},
        ),
        (
            'Category: All categories\n"kaas: (2014, Netherlands)"\n\nTOP\noude kaas,100\n"brie, bleu",<1\n\n'
            'RISING\noude kaas,Breakout\nfondue,"+1,250%"\n',
            {"oude kaas": 100, "brie bleu": 1, "fondue": 1},
        ),
        (
            "AnonID\tQuery\tQueryTime\tItemRank\tClickURL\n"
            "1\tkaas\t2006-03-01 07:17:12\t1\thttp://a.test\n1\tkaas\t2006-03-01 07:17:12\t2\thttp://b.test\n"
            '2\t"melk\t2006-03-01 07:17:12\n2\tkaas"\t2006-03-02 08:00:00\t\t\n3\t-\t2006-03-02 08:00:00\n',
            {"kaas": 2, "melk": 1},
        ),
        (
            "nl.wikipedia Kaas 12 desktop 5 A2C3\nnl.wikipedia Kaas null mobile-web 4 A4\n"
            "nl.wikipedia Melk desktop 2 B2\nnl.wikipedia - null desktop 9 A9\n",
            {"kaas": 9, "melk": 2},
        ),
        ('query\tcount\n"kaas\t5\nmelk\t3\nthee"\t2\n', {"kaas": 5, "melk": 3, "thee": 2}),
        ("Category: All categories\n\nWeek,kaas: (Nederland)\n2014-01-05,7\n2014-01-12,50\n", {"kaas": 57}),
        (
            "Regio,kaas: (2014),melk: (2014)\nUtrecht,60%,40%\nZeeland,,\nDrenthe,100%,<1%\n",
            {"kaas": 160, "melk": 41},
        ),
        ('    120 oude kaas\n      3 "melk\n      1 1953\n', {"oude kaas": 120, "melk": 3, "1953": 1}),
        ("101 dalmatiers\n1953 watersnood\n", {"101 dalmatiers": 1, "1953 watersnood": 1}),
        ("2015-03-01 10:00:00,kaas\n" * 2 + "2015-03-02 10:00:00,melk\n", {"kaas": 2, "melk": 1}),
        ("wanneer\twat\n" + "2015-03-01T10:00Z\tkaas\n" * 2, {"kaas": 2}),
        ("# a month\nnl.z Kaas 33 BE33,\n", {"kaas": 33}),
        ("article,views\nSpecial:Search,9\nMonster:_The_Story,4\n", {"monster story": 4}),
    ],
)
def test_formats_are_known_by_content(load, text, expected):
    assert load(text) == expected


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, lambda data: pa.compress(data, "zstd", asbytes=True)]
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_compression_and_encodings(load, pack, encoding):
    data = pack("topic\tviews\r\nBelgië\t3\r\n".encode(encoding))
    assert load(data) == {"belgië": 3}
    with pytest.raises(ArchiverError, match="cannot read"):
        load(data[:-9])


def test_dumps_by_language_and_project(load):
    rest = {"belgië": 7, "csi miami": 2, "weird 100": 1}
    assert load(PAGECOUNTS) == {"amsterdam": 58, "koken": 5, **rest}
    assert load(PAGECOUNTS, wiki="nl") == {"amsterdam": 8, "koken": 5, **rest}
    assert load(PAGECOUNTS, "?wiki=nl&project=wikibooks", wiki="en") == {"koken": 5}


def test_the_threshold_comes_after_summing_all_files(db, tmp_path, monkeypatch):
    monkeypatch.setattr(tally, "FIRST_MERGE_AT_ROWS", 1)
    for year in 2013, 2014:
        (tmp_path / f"pagecounts-{year}0101-000000.gz").write_bytes(gzip.compress(PAGECOUNTS.encode()))
    (tmp_path / "md5sums.txt").write_text("abc  pagecounts\n")
    info = load_topics(db, "t", str(tmp_path), SourceOptions(wiki="nl", min_views=14))
    assert info == SourceInfo("Wikimedia page views", rows=14, topics=2, weighted=True)
    assert sorted(db.execute("FROM t").fetchall()) == [
        ("amsterdam", "Amsterdam", 16),
        ("belgië", "België", 14),
    ]
    load_topics(db, "t", f"{tmp_path}/page*-000000.g??wiki=en&year=2014", SourceOptions())
    assert weights(db) == {"amsterdam": 50}


def test_filters_and_chosen_columns(load):
    assert load(CHARTS, "?location=netherlands&year=2014") == {"sven kramer": 1}
    assert load(CHARTS, year=2013, wiki="nl", min_views=1000) == {"anouk": 1}
    assert load(CHARTS, "?column=category&popularity=4") == {"people": 3, "sport": 1}
    assert load("kaas\nkaas\nmelk\n", "?popularity=repeats") == {"kaas": 2, "melk": 1}
    assert load("kaas\nkaas\nkaas\n", "?popularity=none") == {"kaas": 1}


def test_no_row_is_lost_between_blocks(load, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_CHARACTERS", 37)
    assert load("topic,count\n" + 'melk,1\n"oude\nkaas",2\n' * 9) == {"melk": 9, "oude kaas": 18}


def test_a_workbook(load, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this list"])
    sheet = book.create_sheet()
    for row in ["Searches of 2014"], [], [None, "Query", "Count"], [None, "kaas", 1234], [None, 1917, 1.234]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    assert load((tmp_path / "book.xlsx").read_bytes()) == {"kaas": 1234, "1917": 1.234}


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("", "", "has no topics"),
        ("the\nEU\n", "", "stop words"),
        ("\x89PNG\0\0\0x", "", "not a line of text"),
        ("<!DOCTYPE html>\n<p>Not found", "", "not a list"),
        (CHARTS, "?location=x' OR '1", "no topics for location=x' OR '1"),
        (CHARTS, "?locaton=x", "did you mean location"),
        (CHARTS, "?year=last", "whole number"),
        (CHARTS, "?column=qeury", "did you mean query"),
        (CHARTS, "?min_views=3", "needs a popularity"),
        ("kaas\n", "?year=2014", "year= does not apply"),
        (PAGECOUNTS, "?min_views=99", "99 or more"),
        ("topic,views\nkaas,many\n", "", '"many" in the row "kaas, many"'),
        ("a\tb\nkaas\tmelk\n", "", "which column"),
        ("kaas\n", ".missing", "no topic file"),
    ],
)
def test_errors_name_their_cause(load, text, settings, message):
    with pytest.raises(ArchiverError, match=message):
        load(text, settings)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the real topic files")
def test_real_files(db):
    charts = f"{SHARED}/google-year-in-search.csv"
    assert load_topics(db, "t", charts, SourceOptions()).rows == 26_955
    info = load_topics(db, "t", f"{charts}?location=Netherlands&year=2014", SourceOptions())
    assert info == SourceInfo("Google Trends year in search", 15, 15, weighted=False)
    assert load_topics(db, "t", f"{SHARED}/nlwiki-*", SourceOptions()).rows == 49
    assert weights(db)["monster lizzie borden story"] == 4214


@pytest.mark.parametrize(
    "text",
    [
        '"Time","ebola","world cup"\n"2014-06-01",3,100\n"2014-07-01",40,"<1"\n',
        "sep=,\nSearches,,\n\ndate,ebola,world cup,isPartial\n2014-06,3,100,False\n2014-07,40,1,True\n",
        "Region;ebola;world cup\nUtrecht;43%;100%\nZeeland;;1%\n",
    ],
)
def test_a_trends_export_that_names_its_terms_plainly(load, text):
    assert load(text) == {"ebola": 43, "world cup": 101}


def test_wikimedias_totals_of_three_fields(load):
    totals = "en.z Amsterdam 50\nnl.b Koken 5\nnl.m Amsterdam 2\nnl.z Amsterdam 6\nnl.z Speciaal:Zoeken 9\n"
    assert load(totals, "?wiki=nl") == {"amsterdam": 8, "koken": 5}
    assert set(load("top gear 2\nthe sims 4\n")) == {"top gear", "sims"}


def test_the_page_views_of_bots_are_left_out(db, tmp_path):
    for agent, views in {"user": 4, "spider": 900, "automated": 70}.items():
        line = f"nl.wikipedia Amsterdam 117 desktop {views} A{views}\n"
        (tmp_path / f"pageviews-20240101-{agent}.bz2").write_bytes(bz2.compress(line.encode()))
    load_topics(db, "t", str(tmp_path), SourceOptions())
    assert weights(db) == {"amsterdam": 4}
    for name in ("pageviews-20240101-spider.bz2", "*-automated.bz2"):
        with pytest.raises(ArchiverError, match="page views of bots"):
            load_topics(db, "t", str(tmp_path / name), SourceOptions())


def test_a_mark_for_thousands_is_not_guessed(load):
    with pytest.raises(ArchiverError, match=r"1\.234 can be read in two ways"):
        load("topic,weight\nebola,1.234\nanouk,2\n")
    assert load("topic,views\nebola,1.234\n") == {"ebola": 1234}
    assert load("topic,weight\nebola,1.234\nanouk,950\n") == {"ebola": 1234, "anouk": 950}
    assert load("topic,weight\nebola,1.234\nanouk,0.5\n") == {"ebola": 1.234, "anouk": 0.5}


def test_short_words_of_chinese_japanese_and_korean_stay(load):
    assert set(load("東京\n猫 EU\n서울\nねこ\néé\n")) == {"東京", "猫", "서울", "ねこ"}
