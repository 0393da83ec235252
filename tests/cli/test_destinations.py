import pytest

from archiver.cli.destinations import check_outputs
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from support.command import invoke


@pytest.fixture
def collection(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Collection.create("c")


@pytest.mark.parametrize(
    "command", ["census c", "topics --links c", "graph stats c", "graph rank c", "graph sample c"]
)
@pytest.mark.parametrize("output", ["--html c/archive/a.warc.gz", "--csv c/crawls/first"])
def test_no_command_writes_among_the_files_of_a_collection(collection, command, output):
    collection.warc_path("a.warc.gz").write_text("captures")
    with pytest.raises(ArchiverError, match="the collection's own files"):
        invoke(*f"{command} {output}".split())
    assert collection.warc_path("a.warc.gz").read_text() == "captures"


@pytest.mark.parametrize(
    "command",
    [
        "refresh plan c --budget 1 --out c/archive/plan.csv",
        "refresh plan --rates rates.csv --budget 1 --plot c/indexes/plan.png",
        "refresh simulate --plot c/indexes/plan.png",
    ],
)
def test_nor_does_a_refresh_command(collection, command):
    with pytest.raises(ArchiverError, match="the collection's own files"):
        invoke(*command.split())


def test_an_input_is_known_under_another_name(tmp_path):
    (tmp_path / "rates.csv").write_text("url,rate")
    (tmp_path / "other.csv").hardlink_to(tmp_path / "rates.csv")
    with pytest.raises(ArchiverError, match="is the input"):
        check_outputs([tmp_path / "rates.csv"], tmp_path / "other.csv")


@pytest.mark.parametrize(
    "name", ["collection.json", "catalog.sqlite-wal", "refresh.sqlite", "takedown.txt", "links/new.parquet"]
)
def test_a_collection_is_spared_when_it_is_no_input_and_through_a_link(collection, tmp_path, name):
    (tmp_path / "shortcut").symlink_to(collection.root / name)
    for file in (collection.root / name, tmp_path / "shortcut"):
        with pytest.raises(ArchiverError, match="the collection's own files"):
            check_outputs([], file)


def test_an_archive_on_another_disk_is_spared(collection, tmp_path):
    collection.archive.symlink_to(collection.archive.rename(tmp_path / "disk"))
    with pytest.raises(ArchiverError, match="the collection's own files"):
        check_outputs([], collection.warc_path("a.warc.gz"))


def test_results_may_lie_beside_those_files(collection):
    for command in ("stats c --html c/graph.html --csv c/tables", "export c --out c/graph.parquet"):
        invoke("graph", *command.split())
    assert {"graph.html", "tables", "graph.parquet"} <= {path.name for path in collection.root.iterdir()}
