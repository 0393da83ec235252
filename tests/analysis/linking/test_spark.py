import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from support.command import result_in
from support.linking import COMMAND, allow_mishaps, anchors, rows, run, summary, warc

pytestmark = pytest.mark.spark


@pytest.fixture(autouse=True)
def _spark_is_there():
    if not find_spec("pyspark") or not shutil.which("java"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Java, and pyspark: make test-spark")


@pytest.fixture
def archives(tmp_path):
    for number in range(7):
        file = warc(tmp_path / f"in/{number}/a.warc", *(f"{number}-{page}" for page in range(number + 1)))
    file.write_bytes(file.read_bytes()[:-100])
    return tmp_path / "in"


def finish(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


def test_spark_gives_the_rows_of_the_default_engine(archives, tmp_path):
    expected = summary(archives, "--out", tmp_path / "local")
    assert expected["anchors"] == 27 and len(expected["damaged"]) == 1
    out = tmp_path / "spark"
    for skipped in (0, 7):
        result = finish(*COMMAND, archives, "--out", out, "--engine", "spark", "--json")
        assert result.returncode == 0, result.stderr
        assert result_in(result.stdout) == {**expected, "out": str(out), "skipped": skipped}
        assert rows(out) == rows(tmp_path / "local")


def test_spark_submit_continues_a_local_run_and_survives_a_worker(archives, tmp_path, monkeypatch):
    out = tmp_path / "out"
    summary(archives / "0", "--out", out)
    warc(archives / "deadly.warc", "lost")
    allow_mishaps(tmp_path, monkeypatch)
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    script = tmp_path / "job.py"
    script.write_text("from archiver.cli import main; main()")
    submit = [Path(sys.executable).with_name("spark-submit"), "--master", "local[2]", script]
    result = finish(*submit, "links", archives, "--out", out, "--engine", "spark")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "8 files (1 done before)" in result.stdout
    assert "deadly.warc: the process that read it died" in result.stdout
    assert len(anchors(out)) == 27


def test_a_wrong_master_is_named(archives, tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    result = finish(*COMMAND, archives, "--out", tmp_path / "out", "--master", "nonsense")
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("archiver: Spark failed: ")
    assert "nonsense" in result.stderr.splitlines()[-1]


def test_spark_without_java(tmp_path, monkeypatch):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ArchiverError, match="needs Java"):
        run(tmp_path, "--out", tmp_path / "out", "--engine", "spark")


def test_spark_leaves_out_what_is_taken_down(tmp_path):
    collection = Collection.create(tmp_path / "collection")
    warc(collection.archive / "a.warc", "open", "complaint")
    (collection.root / "takedown.txt").write_text("http://a.example/complaint\n")
    result = finish(*COMMAND, collection.root, "--out", tmp_path / "out", "--engine", "spark")
    assert result.returncode == 0, result.stderr
    assert anchors(tmp_path / "out") == ["open"]


def test_spark_gives_the_text_of_the_default_engine(archives, tmp_path):
    warc(archives / "again.warc", "1-0")  # a payload that another file has too
    for engine in ("local", "spark"):
        result = finish(*COMMAND[:-1], "text", archives, "--out", tmp_path / engine, "--engine", engine)
        assert result.returncode == 0, result.stderr
    assert rows(tmp_path / "spark") == rows(tmp_path / "local")
    assert [row["text"] for file in rows(tmp_path / "spark").values() for row in file].count("1-0") == 2
