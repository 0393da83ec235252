"""Every table, on two datasets small enough to work out on paper."""

import csv
import json
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archiver.analysis.topics.gaps import SeedOutput
from archiver.analysis.topics.plan import Plan, Subset, parse_subset
from archiver.analysis.topics.report import build_report
from archiver.analysis.topics.study import run_study
from archiver.collection.indexes.cdxj import index_line
from archiver.collection.indexes.links import LinkWriter
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.report.model import Table
from archiver.seeds import read_seeds
from archiver.web.http.head import Head
from support.command import invoke


def compare(collections, topics=None):
    return build_report(run_study(Plan(collections, {name: str(at) for name, at in (topics or {}).items()})))


def link(source, target, text, kind="a", year=2014):
    source, target = (url if ":" in url else f"http://{url}/" for url in (source, target))
    time = datetime(year, 12, 31, 23, 59, tzinfo=UTC)
    return {"source_url": source, "target_url": target, "anchor_text": text, "kind": kind, "crawl_time": time}


def write_links(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), path)
    return path


DEEP = [
    link("www.kb.nl/1", "www.museum.nl", "Het Rijksmuseum"),
    link("kb.nl/2", "www.museum.nl/x", "Het Rijksmuseum"),  # the same triple
    link("kb.nl", "museum.nl", "rijksmuseum"),
    link("kb.nl", "www.kb.nl", "Home"),  # internal
    link("kb.nl", "blog.kb.nl", "Weblog"),  # external by host, internal by domain
    link("kb.nl", "nos.nl", "Voetbal"),
    link("nos.nl", "www.museum.nl", "Rijksmuseum"),
    link("nos.nl", "https://fifa.com:8443/wk", "Voetbal"),
    link("nos.nl", "who.int", "Ebola"),
    link("nos.nl", "who.int", "Schaatsen"),
    link("nos.nl", "kb.nl", "de"),  # a link, but no anchor is left of it
    link("kb.nl", "cdn.com", "Rosetta", kind="img"),
    link("old.nl", "bulbs.org", "Tulpen", year=2013),
]
BROAD = [
    link("nos.nl", "who.int", "Ebola"),
    link("nos.nl", "nasa.gov", "Rosetta"),
    link("blog.nl", "fifa.com", "Voetbal"),
    link("cnn.com", "who.int", "Ebola"),
    link("cnn.com", "apple.com", "iPhone"),
    link("cnn.com", "nos.nl", "Tulpen"),
]
VIEWS = {"Ebola": 50, "Voetbal": 20, "Rijksmuseum": 10, "Rosetta": 8, "Schaatsen": 5, "iPhone": 4}
VIEWS |= {"Tulpen": 2, "Robin Williams": 1}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's [a] study")
    write_links(folder / "deep" / "year=1" / "one.parquet", DEEP[:1])
    write_links(folder / "deep" / "two.parquet", DEEP[1:])
    write_links(folder / "broad.parquet", BROAD)
    (folder / "views.csv").write_text("title,views\n" + "".join(f"{t},{n}\n" for t, n in VIEWS.items()))
    (folder / "seeds.txt").write_text("https://www.nos.nl/sport/\ncnn.com\nnot a seed\n")
    return folder


@pytest.fixture(scope="module")
def study(folder):
    seeds = (folder / "seeds.txt",)
    subsets = {
        "nl": Subset("broad", tlds=("nl",)),
        "seeded": Subset("broad", seeds=seeds),
        "rest": Subset("broad", minus=("deep",)),
        "all three": Subset("broad", ("nl",), seeds, ("deep",)),
        "none": Subset("nl", tlds=("be",)),
    }
    links = {"deep": folder / "deep", "broad": folder / "broad.parquet"}
    plan = Plan(links, {"wiki": str(folder / "views.csv")}, subsets, year=2014, cutoffs=(2, 1000))
    return run_study(plan, SeedOutput(folder / "gaps.csv"))


@pytest.fixture(scope="module")
def tables(study):
    blocks = build_report(study).blocks()
    return {block.name: [tuple(row) for row in block.rows] for block in blocks if isinstance(block, Table)}


def test_links_per_dataset(study, tables):
    assert tables["links"][:2] == [("deep", 13, 12, 11, 10, 9), ("broad", 6, 6, 6, 6, 6)]
    assert [data["links"] for data in study["datasets"].values()] == [9, 6, 3, 5, 2, 1, 0]
    assert "1 line of" in study["datasets"]["seeded"]["notes"][0]


def test_topics_per_source(tables):
    assert [(name, distinct) for name, *_, distinct in tables["topic_sources"]] == [("wiki", 8)]


def test_hosts_their_overlap_and_the_share_crawled(tables):
    assert tables["hosts"] == [
        ("deep", 2, 6, 1, 1, 2 / 6),
        ("broad", 3, 5, 1 / 2, 3 / 6, 1 / 5),
        ("nl", 2, 3, 1 / 2, 2 / 6, 0),
        ("seeded", 2, 4, 1 / 2, 2 / 6, 1 / 4),
        ("rest", 2, 2, 1 / 2, 0, 0),
        ("all three", 1, 1, 1 / 2, 0, 0),
        ("none", 0, 0, 0, 0, None),
    ]


def test_target_tlds(tables):
    assert tables["tld_counts"][:2] == [("deep", 3), ("broad", 4)]
    assert tables["tlds"][:3] == [
        ("deep", "nl", 4, 6, 6 / 9),
        ("deep", "int", 1, 2, 2 / 9),
        ("deep", "com", 1, 1, 1 / 9),
    ]


def test_anchors_and_their_overlap(tables):
    assert tables["anchors"][:2] == [("deep", 5, 2 / 5, 1, 1), ("broad", 5, 1 / 5, 2 / 5, 1 / 2)]
    assert tables["anchors"][-1] == ("none", 0, None, 0, 0)
    assert [row[1:] for row in tables["top_anchors"][:3]] == [
        ("rijksmuseum", 3),
        ("voetbal", 2),
        ("ebola", 1),
    ]


def test_the_figure_of_anchor_frequencies(study):
    [plot] = (block for block in build_report(study).blocks() if hasattr(block, "x"))
    assert [series.points for series in plot.series[:2]] == [[(1, 3), (2, 1), (3, 1)], [(1, 4), (2, 1)]]


def test_coverage_plain_weighted_and_lost(tables):
    assert [row[1:] for row in tables["coverage"]] == [
        ("deep", 4, 8, 4 / 8, 0.85, None),
        ("broad", 5, 8, 5 / 8, 0.84, None),
        ("nl", 3, 8, 3 / 8, 0.78, 2 / 5),
        ("seeded", 4, 8, 4 / 8, 0.64, 1 / 5),
        ("rest", 2, 8, 2 / 8, 0.12, 3 / 5),
        ("all three", 1, 8, 1 / 8, 0.08, 4 / 5),
        ("none", 0, 8, 0, 0, 1),
    ]


def test_topics_unique_to_each_side(tables):
    assert tables["unique_topics"][0] == ("wiki", "broad", 2, 2 / 4, 3, 3 / 5)
    assert tables["unique_topics"][-1] == ("wiki", "none", 4, 1, 0, None)
    assert tables["unique_topic_examples"][:2] == [
        ("wiki", "deep", "broad", "Rijksmuseum | Schaatsen"),
        ("wiki", "broad", "deep", "Rosetta | iPhone | Tulpen"),
    ]


def test_matches_among_the_top_anchors(tables):
    assert tables["top_anchor_matches"][0] == ("wiki", "deep", 2 / 2, 4 / 5, 4 / 5)
    assert tables["top_anchor_matches"][-1] == ("wiki", "none", None, None, None)


def test_uncrawled_hosts_in_both_rankings(tables):
    assert tables["uncrawled_by_domains"] == [
        ("museum.nl", 2, 3, 1, "Het Rijksmuseum | Rijksmuseum | rijksmuseum"),
        ("who.int", 1, 2, 2, "Ebola | Schaatsen"),
        ("blog.kb.nl", 1, 1, 0, "Weblog"),
        ("fifa.com", 1, 1, 0, "Voetbal"),  # the link to nos.nl covers that topic
    ]
    assert tables["uncrawled_by_topics"] == [
        ("who.int", 1, 2, 2, "ebola | schaatsen"),
        ("museum.nl", 2, 3, 1, "rijksmuseum"),
    ]


def test_seeds_are_spelt_as_most_links_spell_them(study, folder):
    urls = ["http://www.museum.nl/", "http://who.int/", "http://blog.kb.nl/", "https://fifa.com:8443/"]
    seeds = list(read_seeds(folder / "gaps.csv"))
    assert [seed.url for seed in seeds] == urls
    assert seeds[1].metadata["anchors"] == "Ebola | Schaatsen"
    assert study["uncrawled"]["seed_list"]["seeds"] == 4


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({}, (10, 3, 7)), ({"external": "domain"}, (9, 3, 6)), ({"keep_www": True}, (12, 4, 9))],
)
def test_what_counts_as_external(folder, settings, expected):
    deep = run_study(Plan({"deep": folder / "deep"}, **settings))["datasets"]["deep"]
    assert (deep["links"], deep["source_hosts"], deep["target_hosts"]) == expected


def test_anchors_stay_text_in_the_seed_list(tmp_path):
    texts = ['=HYPERLINK("x")', "https://other.nl/", 'a;b,"c"\r\n\x1b[2J\x00', None]
    rows = [link("a.nl", f"t{number}.nl", text) for number, text in enumerate(texts)]
    rows += [link("a.nl", "b,c.nl", "typo"), link("a.nl", "mailto:x@y.nl", "mail")]
    plan = Plan({"a": write_links(tmp_path / "a.parquet", rows)})
    written = run_study(plan, SeedOutput(tmp_path / "seeds.csv"))["uncrawled"]["seed_list"]
    assert (written["seeds"], written["left_out"]) == (4, 1)
    assert [seed.url for seed in read_seeds(tmp_path / "seeds.csv")] == [f"http://t{n}.nl/" for n in range(4)]
    with (tmp_path / "seeds.csv").open(encoding="utf-8-sig") as file:
        anchors = [row["anchors"] for row in csv.DictReader(file)]
    assert anchors == ["'" + texts[0], texts[1], 'a;b,"c" [2J', ""]


def test_files_may_differ_in_their_types(tmp_path):
    write_links(tmp_path / "a.parquet", [link("a.nl", "b.nl", None) | {"crawl_time": "2014-01-01T00:00:00Z"}])
    write_links(tmp_path / "b.parquet", BROAD)
    mixed = run_study(Plan({"mixed": tmp_path}, year=2014))["datasets"]["mixed"]
    assert (mixed["links"], mixed["anchors"]) == (7, 5)


def test_an_index_shows_hosts_that_were_crawled_without_links(tmp_path):
    collection = Collection.create(tmp_path / "full")
    writer = LinkWriter(collection.links_path("a.warc.gz"))
    when = 1_400_000_000_000_000  # in 2014
    targets = [(f"http://{host}.nl/", "a", host, False) for host in ("bare", "barred", "earlier", "new")]
    writer.add("http://a.nl/", when, targets)
    writer.publish("a.warc.gz", 1)
    captures = {"http://www.bare.nl/": when, "http://barred.nl/robots.txt": when, "http://earlier.nl/": 0}
    head = Head(200, {"content-type": ["text/html"]})
    lines = (index_line(url, time, head, "sha1:A", "a.warc.gz", 0, 1) for url, time in captures.items())
    collection.index_path("a.warc.gz").write_bytes(b"".join(lines))
    study = run_study(Plan({"full": collection.root}, year=2014))
    assert study["datasets"]["full"]["crawled_targets"] == {"found": 1, "of": 4, "share": 0.25}
    assert [gap["host"] for gap in study["uncrawled"]["by_domains"]] == ["barred.nl", "new.nl"]


def test_an_empty_collection_can_be_compared(tmp_path, folder):
    collections = {"empty": Collection.create(tmp_path).root, "broad": folder / "broad.parquet"}
    report = compare(collections, {"wiki": folder / "views.csv"})
    [hosts] = (block for block in report.blocks() if getattr(block, "name", "") == "hosts")
    assert hosts.rows == [["empty", 0, 0, None, None, None], ["broad", 3, 5, None, None, 0.2]]


def run(*arguments):
    return invoke("topics", *arguments).stdout


def test_the_command_takes_values_either_way_and_repeats_itself(folder, tmp_path):
    deep, broad = f"deep={folder / 'deep'}", f"broad={folder / 'broad.parquet'}"
    rest = ["--topics", f"wiki={folder / 'views.csv'}", "--year", 2014, "--subset", "nl=broad,tld:.NL"]
    one, two = tmp_path / "one", tmp_path / "two"
    printed = run("--links", deep, broad, *rest, "--json", "--csv", one, "--html", one / "r.html")
    shown = run("--links", deep, *rest, f"--links={broad}", "--csv", two, "--html", two / "r.html")
    datasets = json.loads(printed)["datasets"]
    assert [datasets["deep"][key] for key in ("links", "source_hosts", "target_hosts", "anchors")] == [
        9,
        2,
        6,
        5,
    ]
    assert [data["coverage"]["wiki"]["found"] for data in datasets.values()] == [4, 5, 3]
    assert "62.5%" in shown
    assert {"r.html", "coverage.csv", "anchor_frequencies.csv"} < {path.name for path in one.iterdir()}
    assert all(path.read_bytes() == (two / path.name).read_bytes() for path in one.iterdir())


def test_paths_without_a_name_and_long_lists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_links(tmp_path / "year=2014/a.parquet", [link("a.nl", f"host{n}.nl", "Kaas") for n in range(30)])
    (tmp_path / "log.txt").write_text("kaas\nkaas\nmelk\n")
    shown = run("--links", "year=2014", "--topics", "log.txt?popularity=repeats", "--top", 30)
    assert "66.7%" in shown
    assert all(f"host{n}.nl" in shown for n in range(30))


def test_an_archive_file_is_sent_to_the_links_command(tmp_path):
    (tmp_path / "a.warc.gz").touch()
    with pytest.raises(ArchiverError, match="run `archiver links`"):
        compare({"a": tmp_path / "a.warc.gz"})


def test_a_subset_as_it_is_typed(tmp_path):
    typed = parse_subset(f"cc,tld:nl,be, seeds:{tmp_path}/a,b.txt,minus=kb")
    assert typed == Subset("cc", ("nl", "be"), (tmp_path / "a,b.txt",), ("kb",))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "nothing to study"),
        ("--links a=missing", "does not exist"),
        ("--links a=views.csv", "not a readable Parquet file"),
        ("--links a=deep a=deep", "twice"),
        ("--links a=deep --subset b=a", "has no filter"),
        ("--links a=deep --subset b=a,top:nl", "not a filter"),
        ("--links a=deep --subset b=a,minus:c", "'c' is not one of the datasets"),
        ("--links a=deep --subset a=a,tld:nl", "two datasets"),
        ("--links a=deep --reference b", "'b' is not one of"),
        ("--links a=deep --memory much", "not a size"),
        ("--links a=deep --memory 4", "too few"),
        ("--links a=deep --spill views.csv", "cannot spill"),
        ("--links a=deep --subset b=a,seeds:seeds.txt --seeds-out seeds.txt", "is the input"),
    ],
)
def test_bad_arguments_name_their_cause(folder, monkeypatch, arguments, message):
    monkeypatch.chdir(folder)
    with pytest.raises(ArchiverError, match=message):
        run(*arguments.split())


def test_files_that_are_not_link_records_are_refused(tmp_path):
    with pytest.raises(ArchiverError, match="archiver links"):
        compare({"a": tmp_path})
    with pytest.raises(ArchiverError, match="lacks target_url"):
        compare({"a": write_links(tmp_path / "a.parquet", [{"source_url": "x"}])})
    newer = pa.Table.from_pylist(BROAD).replace_schema_metadata({"archiver.format_version": "99"})
    pq.write_table(newer, tmp_path / "a.parquet")
    with pytest.raises(ArchiverError, match="upgrade archiver"):
        compare({"a": tmp_path})
    whole = write_links(tmp_path / "a.parquet", BROAD).read_bytes()
    (tmp_path / "a.parquet").write_bytes(whole[:4] + b"\xff" * 100 + whole[104:])
    with pytest.raises(ArchiverError, match="cannot read the dataset a"):
        compare({"a": tmp_path})
