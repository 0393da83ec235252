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


@pytest.mark.parametrize("command", ["why", "diff"])
def test_a_password_on_the_command_line_is_not_repeated(tmp_path, command):
    collection_of(tmp_path / "c", {f"in{year} {year}-01-01": {"http://a.nl/": "a"} for year in (2020, 2021)})
    assert "s3cret" not in printed(command, tmp_path / "c", "http://me:s3cret@a.nl/", "--json")


@pytest.mark.parametrize(
    "word",
    [
        "--url=me:s3cret@a.nl",
        "--redis=redis://:s3cret@localhost",
        "MAIL_PASS=s3cret",
        "-sFTP_PASSWORD=s3cret",
        "--set=AWS_SECRET_ACCESS_KEY=s3cret",
        'DEFAULT_REQUEST_HEADERS={"Authorization": "s3cret"}',
        "sc://host/;token=s3cret",
    ],
)
def test_nor_is_one_in_an_option_or_a_setting(tmp_path, word):
    collection_of(tmp_path / "c", {"one 2020-01-01": {"http://a.nl/": "a"}})
    result = json.loads(
        printed("export", tmp_path / "c", "--json", "--out", tmp_path / "c.wacz", "--title", word)
    )
    assert "s3cret" not in (shown := result["provenance"]["command"][-1])
    assert shown[:5] == word[:5]
