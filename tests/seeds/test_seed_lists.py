import gzip
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archiver.errors import ArchiverError
from archiver.seeds import Duplicate, Rejected, Seed, SeedList, read_exclusions, read_seeds, starter_list

REAL_LISTS = Path(__file__).parents[3] / "shared/data/seeds"
A, B, C = "https://a.nl/", "https://b.nl/", "https://c.nl/"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "list"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda content: list(read_seeds(saved(content)))


def outline(entries):
    return {entry.line: entry.url if isinstance(entry, Seed) else None for entry in entries}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(("newline", "delimiter"), [("\n", ","), ("\r\n", ";"), ("\r", "\t")])
def test_a_table_however_it_was_saved(read, encoding, newline, delimiter):
    rows = [
        "Lijst 2026||",
        "||",
        "Naam|Adres|Max. pagina’s",
        "Café €|café.nl|1.000",
        "||",
        "Bee|https://b.nl|",
    ]
    assert read(newline.join(rows).replace("|", delimiter).encode(encoding)) == [
        Seed("https://xn--caf-dma.nl/", 4, bare=True, max_pages=1000, metadata={"Naam": "Café €"}),
        Seed(B, 6, metadata={"Naam": "Bee"}),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# list\n\n a.nl \nb.nl # ours\n  # c.nl\n", {3: A, 4: B}),
        ("a.nl # ours\n", {1: A}),
        ("Gemeenten\na.nl\nb.nl", {2: A, 3: B}),
        ("http://[broken\na.nl\nnot a host\n", {1: None, 2: A, 3: None}),
        ("sep=;\nurl;name\na.nl;x,y,z\n", {3: A}),
        ("a.nl,One\nb.nl,Two\n", {1: A, 2: B}),
        ("https://a.nl/,One\nhttps://b.nl/x,Two\n", {1: A, 2: B + "x"}),
        (f"{A}x,One\n{B}x,Two\n{C}x,Three\n", {1: A + "x", 2: B + "x", 3: C + "x"}),
        ("One;a.nl\nTwo;b.nl\n", {1: A, 2: B}),
        ("a.nl;\nb.nl;\n", {1: A, 2: B}),
        (f"{A}@52.1,4.3\n{B}?ids=1,2\n", {1: A + "@52.1,4.3", 2: B + "?ids=1,2"}),
        (f"{A}@52.1,4.3\n{B};jsessionid=1\n", {1: A + "@52.1,4.3", 2: B + ";jsessionid=1"}),
        (f"url\n{A}x,y\n{B}x,y\n{C}x,y\n", {2: A + "x,y", 3: B + "x,y", 4: C + "x,y"}),
        (f"Sites, all of them\n{A}x,y\nb.nl\nc.nl\n", {2: A + "x,y", 3: B, 4: C}),
        (f'"{A}x,y"\nb.nl\n', {1: A + "x,y", 2: B}),
        ("a.nl\nb.nl, or not\nc.nl\n", {1: A, 2: None, 3: C}),
        ('url,note\na.nl,"one\nc.nl,two"\nb.nl,x\n', {2: A, 4: B}),
        ('url,note\n"a.nl,x\nb.nl,"open\nc.nl,"y"\n', {2: A, 3: B, 4: C}),
        ('name , url\n"A, B" , "a.nl" \n', {2: A}),
        ("Wie;Post;Versie;Waar\nNu.nl;info@x.nl;1.2.0.4;a.nl\nBol.com;b@y.nl;2.0;b.nl\n", {2: A, 3: B}),
        ("Website;URL\nx.nl;a.nl\ny.nl;\n", {2: A, 3: None}),
        ("exclude,site\nhttps://x.nl/,a.nl\n", {2: A}),
        ("Websites;\nWie;Waar\nA;a.nl\n", {3: A}),
        ("Bron;https://c.nl\nNaam;URL\nA;a.nl\n", {1: None, 3: A}),
        ("Wie;Waar\nX;http://[broken\nA;a.nl\n", {2: None, 3: A}),
        ("X;\nA;a.nl\nB;b.nl\n", {2: A, 3: B}),
        ("#;URL\n#1;a.nl\n# old;c.nl\n2;b.nl\n", {2: A, 4: B}),
        ("name;url\n#hashtag;a.nl\nB;b.nl\n", {2: None, 3: B}),
        ("url,name\na.nl,A\nurl,name\nb.nl,B\n", {2: A, 4: B}),
        ("Wie,Waar\nX,nonsense\nY,a.nl\n", {2: None, 3: A}),
        ("Naam;Website\nX;geen website\nY;a.nl\n", {2: None, 3: A}),
        ("A,a.nl\nB,geen website\nC,c.nl\n", {1: A, 2: None, 3: C}),
        ("seed.url,name\na.nl,A\n", {2: A}),
        ("\ta.nl\n\tb.nl\nc.nl\n", {1: A, 2: B, 3: C}),
        (f"{A}p;x=1\n{B}p;x=1\n{C}p;x=1\n", {1: A + "p;x=1", 2: B + "p;x=1", 3: C + "p;x=1"}),
        ("url,delay\na.nl,1,5\nb.nl,2,\n", {2: None, 3: B}),
    ],
)
def test_layouts(read, text, expected):
    assert outline(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "url", "bare"),
    [
        ("WWW.A.nl", "https://www.a.nl/", True),
        ("a.nl.", A, True),
        ("a.nl:8443/x?y", "https://a.nl:8443/x?y", True),
        ("a.nl:80", "http://a.nl/", False),
        ("192.0.2.1", "https://192.0.2.1/", True),
        ("HTTP://A.nl#top", "http://a.nl/", False),
        ("https:/a.nl", A, False),
        ("\u00a0“https://a.nl\u200b”", A, False),
        ("<https://a.nl/>", A, False),
        ("https://a.nl/annual report.pdf", A + "annual%20report.pdf", False),
    ],
)
def test_addresses(read, text, url, bare):
    assert read(text) == [Seed(url, 1, bare)]


@pytest.mark.parametrize(
    "text",
    [
        *("info@a.nl", "mailto:x@a.nl", "ftp://a.nl", "htp://a.nl", "http//a.nl", "http://https://a.nl"),
        *("a..nl", "1.2", "42", "report.pdf", "/path", "*.a.nl", "a.nl:99999", f"{A} {B}"),
        f"{A} the best site",
    ],
)
def test_what_is_no_address_is_rejected(read, text):
    assert outline(read(f"b.nl\n{text}\nc.nl")) == {1: B, 2: None, 3: C}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("MaxPages", "5.0", {"max_pages": 5}),
        ("Maximaal aantal pagina's", "1.000", {"max_pages": 1000}),
        ("page limit", "7", {"max_pages": 7}),
        ("max_pages", "0", {}),
        ("max_pages", "onbeperkt", {}),
        ("max_pages", "n.v.t.", {}),
        ("max-bytes", "500 MB", {"max_bytes": 500_000_000}),
        ("Max size (MB)", "1,5", {"max_bytes": 1_500_000}),
        ("Diepte", "0", {"max_depth": 0}),
        ("delay", "1,5", {"delay": 1.5}),
        ("Delay (ms)", "250", {"delay": 0.25}),
        ("Bereik", "Domein", {"scope": "domain"}),
        ("robots", "nee", {"robots": "ignore"}),
        ("robots.txt", "Obey", {"robots": "obey"}),
        ("Robots negeren", "ja", {"robots": "ignore"}),
        ("Frequentie", "per kwartaal", {"frequency": "quarterly"}),
        ("Frequentie", "soms", {"metadata": {"frequency": "soms"}}),
        ("Categorie", "Kunst", {"category": "Kunst"}),
        ("Uitsluiten", "/agenda/, *.pdf", {"exclude": ("/agenda/", "*.pdf")}),
    ],
)
def test_options(read, name, text, expected):
    assert read(f"url;{name}\n{A};{text}") == [Seed(A, 2, **expected)]


@pytest.mark.parametrize(
    ("name", "text"),
    [("max_pages", "-1"), ("delay", "1.500"), ("scope", "site"), ("robots", "soms"), ("exclude", "agenda")],
)
def test_a_bad_value_rejects_its_line_with_the_fix(read, name, text):
    rejected, seed = read(f"url;{name}\n{A};{text}\n{B};")
    assert (rejected.line, seed.url) == (2, B)
    assert rejected.reason.startswith(f"{name}: '{text}'") and "write" in rejected.reason


def test_a_header_behind_a_comment_sign_still_sets_limits(read):
    assert read(f"# url,max_pages\n{A},5\n") == [Seed(A, 2, max_pages=5)]


def test_a_misspelt_limit_is_pointed_out(saved):
    seed_list = SeedList(saved("url,max_pgaes\na.nl,5"))
    assert [seed.metadata for seed in seed_list] == [{"max_pgaes": "5"}]
    assert "was max_pages meant?" in seed_list.notes[0]


def test_the_first_of_duplicates_wins(read):
    first, same, other = read("url,max_pages,name\na.nl,5,x\nHTTPS://A.NL,5.0,y\na.nl,9,x\n")
    assert first.max_pages == 5
    assert isinstance(same, Duplicate) and same.first_line == 2
    assert type(other) is Rejected and "repeats line 2 with other options" in other.reason


def test_the_sheet_with_the_urls_is_read_by_its_own_row_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["More at", "https://c.nl/"])
    sheet = book.create_sheet("Selectie")
    for row in [[], [None, "Titel"], [], [None, "Site", "Max pages", "delay", "robots"]]:
        sheet.append(row)
    sheet.append([None, "a.nl", 5, 1.125, False])
    sheet.append([None, "b.nl", 1.125])
    book.save(tmp_path / "list.csv")
    seed_list = SeedList(tmp_path / "list.csv")
    seed, rejected = seed_list
    assert seed == Seed(A, 5, bare=True, max_pages=5, delay=1.125, robots="ignore")
    assert (rejected.line, seed_list.sheet) == (6, "Selectie")
    assert "also has URLs" in seed_list.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no seeds"),
        ("url,name\n", "holds no seeds"),
        ("name,mail\nA,a@a.nl\n", "holds no seeds"),
        ("url,max_pages\na.nl,many\n", "line 2: max_pages"),
        ("url,max_pages,Max pagina's\na.nl,1,2\n", "both set max_pages"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not a line of text"),
        (b"PK\x03\x04torn", "as a workbook"),
        (gzip.compress(b"a.nl\n" * 50)[:-9], "cannot read"),
        (gzip.compress(b"a" * 2_000_000), "not a line of text"),
    ],
    ids=range(9),
)
def test_an_unusable_file(read, content, message):
    with pytest.raises(ArchiverError, match=message):
        read(content)


def test_a_missing_file_or_a_folder(tmp_path):
    for path in (tmp_path / "absent", tmp_path):
        with pytest.raises(ArchiverError, match="cannot read"):
            list(read_seeds(path))


def test_a_long_list_is_streamed_and_its_repeats_are_found(saved):
    path = saved(gzip.compress("".join(f"site{n % 20_000}.nl\n" for n in range(20_100)).encode()))
    tracemalloc.start()
    repeated = [entry.first_line for entry in read_seeds(path) if not isinstance(entry, Seed)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert repeated == list(range(1, 101))
    assert peak < 1_600_000


FRAGMENTS = [*'\n\n\n,;\t"# ', "a.nl", B, "url", "delay", "exclude", "1,5", "*", "re:(", "é", "sep=;", "/"]


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_text_gives_ordered_lines_or_a_clear_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any-text"
    path.write_text(text)
    try:
        lines = [entry.line for entry in read_seeds(path)]
    except ArchiverError as error:
        assert str(path) in str(error)
    else:
        assert lines and lines == sorted(set(lines))


def test_the_starter_list_is_small_and_capped():
    seeds = list(read_seeds(starter_list("seeds_deep")))
    assert 0 < sum(seed.max_pages for seed in seeds) <= 100
    with pytest.raises(ArchiverError, match="-a seeds=FILE"):
        starter_list("unknown")


@pytest.mark.skipif(not REAL_LISTS.is_dir(), reason="the real lists are not here")
def test_real_lists():
    for path in REAL_LISTS.glob("*/*"):
        entries = list(read_seeds(path))
        faults = [entry for entry in entries if type(entry) is Rejected]
        assert len(entries) > 10 and all(fault.text.startswith("ftp:") for fault in faults), path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "cp1252", "mac_roman", "cp850"])
@pytest.mark.parametrize("plain_rows", [0, 12_000])
def test_accents_are_read_however_far_down_they_start(read, encoding, plain_rows):
    names = ["Súdwest-Fryslân", "Coöperatie Eén", "Curaçao", "Café België", "Musée de Liège", "Oekraïne"]
    rows = [f"https://site{n}.nl/;{name}" for n, name in enumerate(["Plain"] * plain_rows + names)]
    seeds = read("\r\n".join(["url;name", *rows]).encode(encoding))
    assert [seed.metadata["name"] for seed in seeds[plain_rows:]] == names


@pytest.mark.parametrize("name", ["vóór", "Merk®", "Merk™", "20°", "foto\u2019s", "café…", "Één"])
def test_one_odd_word_leaves_a_list_in_windows_1252(read, name):
    [seed] = read(f"url;name\nhttps://a.nl/;{name}\n".encode("cp1252"))
    assert seed.metadata["name"] == name


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850"])
@pytest.mark.parametrize("word", ["belgië", "ruïne", "coöperatie", "café", "curaçao"])
def test_an_address_is_not_misread_in_silence(saved, encoding, word):
    seeds = SeedList(saved(f"{B}\n{A}{word}\n".encode(encoding)))
    _, line = seeds
    assert not isinstance(line, Seed) or "accents on line 2" in seeds.notes[0]


def test_only_guessed_accents_in_an_address_get_a_warning(saved, caplog):
    for content in (f"{A}café".encode(), f"url;name\n{A};café".encode("cp1252")):
        assert list(read_seeds(saved(content))) and not caplog.text
    assert read_exclusions(saved("/café/".encode("cp1252"))) == ["/café/"]
    assert "were read as Windows-1252" in caplog.text


def test_an_address_with_a_byte_of_another_encoding_is_rejected(read):
    lines = read("café.nl\n".encode() + b"# padding\n" * 30_000 + "https://a.nl/privé\n".encode("cp1252"))
    assert lines[0].url == "https://xn--caf-dma.nl/"
    assert "save the list as UTF-8" in lines[1].reason


@pytest.mark.parametrize("pasted", ["https://a.nl/één", "https://a.nl/día", "café.nl"])
def test_a_line_of_utf8_in_a_windows_list_is_rejected(read, pasted):
    lines = read("https://b.nl/privé\nhttps://c.nl/\n".encode("cp1252") + pasted.encode())
    assert outline(lines) == {1: f"{B}priv%C3%A9", 2: C, 3: None}
    assert "save the list as UTF-8" in lines[2].reason


def test_a_column_that_repeats_one_url_does_not_hold_the_seeds(read):
    seeds = read("".join(f"{A}sitemap.xml,{B}{n}\n" for n in range(5)))
    assert [seed.url for seed in seeds] == [f"{B}{n}" for n in range(5)]
    assert outline(read(f"{A},{C}1\n{B},{C}2\n{A},{C}3\n")) == {1: A, 2: B, 3: None}


@pytest.mark.parametrize(
    "cell",
    [f"{A} {B}", f"{A}\n{B}", f"{A}, {B}", f"{A},{B}", f"{A}|{B}", "a.nl;b.nl", f"a.nl {B}", "a.nl, b.nl,"],
)
def test_each_url_in_a_cell_is_a_seed_with_the_options_of_its_row(read, cell):
    seeds = read(f'name,url,max_pages\nTwo,"{cell}",5\nOne,{C}?next={A},\n')
    assert [(seed.url, seed.max_pages) for seed in seeds] == [(A, 5), (B, 5), (f"{C}?next={A}", None)]


@pytest.mark.parametrize("empty", [";;\r\n", '"";"";""\n', "\n"])
def test_empty_rows_take_no_memory(saved, empty):
    path = saved("url;name;note\n" + empty * 50_000 + "a.nl;A;\n")
    tracemalloc.start()
    seeds = list(read_seeds(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outline(seeds) == {50_002: A}
    assert peak < 3_000_000


def test_a_workbook_that_shows_one_long_text_very_often_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([A])
    book.save(plain := tmp_path / "plain.xlsx")
    rows = '<row><c t="s"><v>0</v></c></row>' * 600
    parts = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 1_000_000}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path := tmp_path / "list.xlsx", "w") as target:
        for name in {*source.namelist(), *parts}:
            target.writestr(name, parts.get(name) or source.read(name))
    with pytest.raises(ArchiverError, match="unpacks to more than 512 MiB"):
        list(read_seeds(path))


@pytest.mark.parametrize("name", ["render", "Renderen", "JavaScript", "Use browser?", "Browser gebruiken"])
def test_the_column_render_as_people_spell_it(read, name):
    cells = {
        "Altijd": "always",
        "ja": "always",
        "NEE": "never",
        "off": "never",
        "automatisch": "auto",
        "-": None,
    }
    *seeds, bad = read(
        "\n".join([f"url;{name}", *(f"{A}{n};{cell}" for n, cell in enumerate([*cells, "soms"]))])
    )
    assert [seed.render for seed in seeds] == list(cells.values())
    assert "write auto, always or never" in bad.reason
