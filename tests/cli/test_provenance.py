import json

import pytest

from archiver import __version__
from support.command import printed
from support.history import collection_of


@pytest.mark.parametrize(
    ("line", "inputs"),
    [
        ("verify c", ["c"]),
        ("captures c --out out", ["c"]),
        ("graph export c --out out/g.csv", ["c"]),
        ("topics --links a=c --topics t=topics.txt", ["c", "topics.txt"]),
        ("refresh plan --rates rates.csv --budget 1", ["rates.csv"]),
    ],
)
def test_a_result_names_its_inputs_and_our_version(tmp_path, monkeypatch, line, inputs):
    monkeypatch.chdir(tmp_path)
    collection_of(tmp_path / "c", {"one 2020-01-01": {"http://a.nl/": '<a href="//b.nl/">b</a>'}})
    (tmp_path / "out").mkdir()
    (tmp_path / "topics.txt").write_text("library\n")
    (tmp_path / "rates.csv").write_text("url,rate\nhttp://a.nl/,1\n")
    words = [*line.split(), "--json"]
    assert json.loads(printed(*words))["provenance"] == {
        "version": __version__,
        "command": ["archiver", *words],
        "directory": str(tmp_path),
        "inputs": [str(tmp_path / name) for name in inputs],
    }


def test_a_password_on_the_command_line_is_not_repeated(tmp_path):
    collection_of(tmp_path / "c", {"one 2020-01-01": {"http://a.nl/": "a"}})
    assert "s3cret" not in printed("why", tmp_path / "c", "http://me:s3cret@a.nl/", "--json")
