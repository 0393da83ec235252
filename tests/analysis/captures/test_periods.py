"""What `graph` and `topics` make of captures and their times."""

import csv
import shutil
from xml.etree import ElementTree

import pyarrow.parquet as pq
import pytest

from archiver.errors import ArchiverError
from support.command import answered, printed
from support.history import collection_of, head
from support.linking import warc

pytestmark = pytest.mark.slow

A, PDF, IMAGE = "http://a.nl/", "http://files.nl/x.pdf", "http://pictures.nl/x.png"
THEN, NOW = "2008-04-30T00:00:00Z", "2024-02-01T00:00:00Z"
OLD, NEW = "http://old.nl/", "http://new.nl/"


def page(*targets):
    return "".join(f'<a href="{target}">words of {target}</a>' for target in targets)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("periods")
    first = {A: page(PDF, IMAGE, OLD), PDF: (b"%PDF", head("application/pdf"))}
    second = {A: page(PDF, IMAGE, NEW), IMAGE: (b"PNG", head("image/png"))}
    collection_of(folder / "collection", {"first 2008-04-30": first, "second 2024-02-01": second})
    printed("links", folder / "collection", "--out", folder / "out")
    return folder


@pytest.fixture(params=["collection", "collection/links", "out"])
def source(folder, request):
    return folder / request.param


def crawled(source, tmp_path, *options):
    printed("graph", "export", source, "-o", tmp_path / "g.csv", "--nodes", tmp_path / "n.parquet", *options)
    return {row["id"]: row["crawled"] for row in pq.read_table(tmp_path / "n.parquet").to_pylist()}


def uncrawled(study):
    return sorted(gap["host"] for gap in study["uncrawled"]["by_domains"])


def test_captured_pdfs_and_images_are_crawled(source, tmp_path):
    assert crawled(source, tmp_path) == {A: True, PDF: True, IMAGE: True, OLD: False, NEW: False}
    hosts = crawled(source, tmp_path, "--level", "host", "--no-uncrawled")
    assert sorted(hosts) == ["a.nl", "files.nl", "pictures.nl"]
    assert uncrawled(answered("topics", "--links", f"a={source}", "--json")) == ["new.nl", "old.nl"]


def test_a_period_has_its_own_links_and_captures(source, tmp_path):
    assert crawled(source, tmp_path, "--to", "2008") == {A: True, PDF: True, IMAGE: False, OLD: False}
    assert crawled(source, tmp_path, "--from", "2009") == {A: True, PDF: False, IMAGE: True, NEW: False}
    study = answered("topics", "--links", f"a={source}", "--to", "2008", "--json")
    assert (uncrawled(study), study["datasets"]["a"]["crawled_targets"]["found"]) == (["old.nl"], 1)


def test_a_harvest_is_chosen_by_name(folder, tmp_path):
    collection = folder / "collection"
    assert crawled(collection, tmp_path, "--crawl", "first") == crawled(collection, tmp_path, "--to", "2008")
    both = f"then={collection}?crawl=first", f"now={collection}?from=2024"
    then, now = answered("topics", "--links", *both, "--json")["datasets"].values()
    assert (then["period"]["last"], now["period"]["first"]) == (THEN, NOW)
    assert (then["crawled_targets"]["found"], now["overlap"]["target_hosts"]["found"]) == (1, 2)
    with pytest.raises(ArchiverError, match="only a collection has harvests"):
        printed("graph", "stats", folder / "out", "--crawl", "first")


@pytest.mark.parametrize(
    "command", ["graph stats", "graph rank", "graph sample", "graph export -o g.csv", "topics --links"]
)
def test_years_are_not_merged_in_silence(folder, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    words, warning = [*command.split(), folder / "out"], "merges captures from 2008 to 2024"
    assert warning in printed(*words) and warning in printed(*words, "--json")
    assert "merges" not in printed(*words, "--from", "2024")


@pytest.mark.parametrize("level", ["page", "host"])
def test_each_format_dates_its_arcs(folder, tmp_path, level):
    for name in ("g.csv", "g.parquet", "g.graphml", "g.gexf"):
        printed("graph", "export", folder / "out", "--level", level, "-o", tmp_path / name)
    rows = list(csv.DictReader((tmp_path / "g.csv").read_text().splitlines()))
    dates = [(row["first_seen"], row["last_seen"]) for row in rows]
    assert {
        row["target"].removeprefix("http://")[:3]: seen for row, seen in zip(rows, dates, strict=True)
    } == {
        "fil": (THEN, NOW),
        "pic": (THEN, NOW),
        "old": (THEN, THEN),
        "new": (NOW, NOW),
    }
    stored = pq.read_table(tmp_path / "g.parquet")["last_seen"].to_pylist()
    assert [f"{time:%Y-%m-%dT%H:%M:%SZ}" for time in stored] == [last for _, last in dates]
    edges = ElementTree.parse(tmp_path / "g.graphml").findall(".//{*}edge")
    assert [tuple(data.text for data in edge[-2:]) for edge in edges] == dates
    edges = ElementTree.parse(tmp_path / "g.gexf").findall(".//{*}edge")
    assert [tuple(value.get("value") for value in edge[0]) for edge in edges] == dates
    with pytest.raises(ArchiverError, match="a period needs link records"):
        printed("graph", "stats", tmp_path / "g.csv", "--from", "2008")


def test_a_takedown_leaves_the_lists_of_captures(folder, tmp_path):
    collection, out = shutil.copytree(folder / "collection", tmp_path / "c"), tmp_path / "out"
    for entry, expected in (("", {A, PDF, IMAGE}), (PDF, {A, IMAGE}), ("", {A, PDF, IMAGE})):
        (collection / "takedown.txt").write_text(entry)
        printed("links", collection, "--out", out)
        lists = [pq.read_table(path) for path in out.rglob("*.captures")]
        assert {url for table in lists for url in table["url"].to_pylist()} == expected


def test_link_records_without_their_captures_say_so_until_links_runs_again(folder, tmp_path):
    words = "links", folder / "collection", "--out", tmp_path / "out"
    printed(*words)
    shutil.rmtree(tmp_path / "out" / "_captures")
    assert "came without _captures/" in printed("graph", "stats", tmp_path / "out", "--json")
    printed(*words)
    assert crawled(tmp_path / "out", tmp_path)[PDF]


def test_an_archive_file_gets_the_command_that_makes_it_a_graph(tmp_path):
    for path in (warc(tmp_path / "my warcs" / "nameless", "one"), tmp_path / "my warcs"):
        with pytest.raises(ArchiverError, match=f"Run `archiver links '{path}' --out links`"):
            printed("graph", "stats", path)


def test_simulate_says_when_it_merges_years(folder):
    source = folder / "collection"
    assert "merges captures from 2008 to 2024" in printed("simulate", source)
    result = answered("simulate", source, "--to", "2008", "--json")
    assert (result["period"]["last"], result["warnings"], result["arcs"]) == (THEN, [], 3)
    with pytest.raises(ArchiverError, match="no links of this period"):
        printed("simulate", source, "--to", "2001")
