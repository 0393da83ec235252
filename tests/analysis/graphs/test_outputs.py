import pytest

from archiver.errors import ArchiverError
from support.command import invoke

EDGES = "source,target\na,b\nb,a\nb,c\n"


@pytest.mark.parametrize(
    "command",
    [
        "stats edges.csv --html edges.csv",
        "stats bowtie.csv --csv .",
        "sample edges.csv --html edges.csv",
        "sample bfs-50-1.csv --nodes .",
        "rank ranking.csv --csv .",
    ],
)
def test_no_output_replaces_the_input(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = tmp_path / command.split()[1]
    source.write_text(EDGES)
    with pytest.raises(ArchiverError, match="is the input"):
        invoke("graph", *command.split())
    assert source.read_text() == EDGES
    assert list(tmp_path.iterdir()) == [source]
