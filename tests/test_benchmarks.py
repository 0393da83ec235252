"""The benchmarks' data is prepared from small files in its publishers' formats."""

import json
import lzma
import os
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from support.command import answered
from support.crawl import ROOT, environment


def python(*words):
    result = subprocess.run(
        [sys.executable, *words], env=environment(), capture_output=True, text=True, check=False
    )
    return result.returncode, result.stdout + result.stderr


def prepare(name, *arguments):
    return python("-m", f"benchmarks.prepare.{name}", *arguments)


def test_every_benchmark_imports():
    names = ", ".join(f"benchmarks.{path.stem}" for path in (ROOT / "benchmarks").glob("[a-z]*.py"))
    assert python("-c", f"import {names}") == (0, "")


def test_an_article_keeps_its_text_and_does_not_show_its_categories(tmp_path):
    files = {
        "articles.tsv": "# FORMAT:   article\n\n%C3%85land_Sea\nForm\n",
        "categories.tsv": "# FORMAT:   article   category\n\n%C3%85land_Sea\tsubject.Geography.Seas\n",
        "links.tsv": "# FORMAT:   linkSource   linkTarget\n\n%C3%85land_Sea\tForm\n",
        "%C3%85land_Sea.txt": "   #copyright\n\nÅland Sea\n\n2007 Schools Wikipedia Selection. "
        "Related subjects: Seas and\noceans\n\n   It is\n   cold.\n\nIce\n\n"
        '   Retrieved from "\n   http://wiki.test/"\n   Licence.\n',
        "Form.txt": "   word\n" * 2000,
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    out = tmp_path / "out.xz"
    assert prepare("wikispeedia", tmp_path, tmp_path, out) == (0, "2 articles\n")
    sea, form = map(json.loads, lzma.decompress(out.read_bytes()).splitlines())
    assert sea == {
        "name": "%C3%85land_Sea",
        "title": "Åland Sea",
        "categories": ["Geography.Seas"],
        "links": ["Form"],
        "text": "It is cold. Ice",
    }
    assert (form["categories"], form["links"], form["text"]) == ([], [], "word " * 1200)


def test_a_history_of_versions_becomes_a_trace(tmp_path):
    history = [
        ("Update the readme", "README.md"),
        ("Start tracking Café Terms", "Café/Terms of Service.md"),
        ("Update Café Terms", "Café/Terms of Service.md"),
        ("Refilter Café Terms", "Café/Terms of Service.md"),
        ("First record of Shop Imprint", "Shop, Inc./Imprint.md"),
        ("Record new changes of Shop Imprint", "Shop, Inc./Imprint.md"),
        ("Apply technical or declaration upgrade on Shop Imprint", "Shop, Inc./Imprint.md"),
        ("Tidy up", "Shop, Inc./Imprint.md"),
    ]
    clone, out = tmp_path / "clone", tmp_path / "changes.csv"
    alone = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-C", clone, "-c", "user.name=Bot", "-c", "user.email=bot@example.org"]
    subprocess.run(["git", "init", "-q", clone], env=alone, check=True)
    for month, (subject, name) in enumerate(history, 1):
        (clone / name).parent.mkdir(exist_ok=True)
        (clone / name).write_text(subject, "utf-8")
        for words in (["add", "."], ["commit", "-qm", subject, f"--date=2021-{month:02}-01T12:00:00+02:00"]):
            subprocess.run([*git, *words], env=alone, check=True)
    assert prepare("open_terms_archive", clone, out) == (0, "6 versions of 2 documents\n")
    assert out.read_text("utf-8").splitlines() == [
        "service,document,time,kind",
        "Café,Terms of Service,2021-02-01T10:00:00Z,first",
        "Café,Terms of Service,2021-03-01T10:00:00Z,change",
        "Café,Terms of Service,2021-04-01T10:00:00Z,technical",
        '"Shop, Inc.",Imprint,2021-05-01T10:00:00Z,first',
        '"Shop, Inc.",Imprint,2021-06-01T10:00:00Z,change',
        '"Shop, Inc.",Imprint,2021-07-01T10:00:00Z,technical',
    ]
    assert answered("refresh", "simulate", "--trace", out, "--policy", "uniform", "--json")["pages"] == 2


def test_a_bv_graph_becomes_an_edge_list(tmp_path):
    nodes = [
        # Degree 6; no reference; one shortest interval at +1; residuals at +0 and after a gap of 10.
        "00111 1 010 011 1 100 01 00011",
        "1",  # no targets
        # Degree 4; of the node two before, copy 1, skip 3 and copy the rest; no interval; a residual at -1.
        "00101 001 011 010 011 1 1 010",
        *"1" * 9,
    ]
    bits = "".join(nodes).replace(" ", "").ljust(64, "0")
    (graph := tmp_path / "tiny.graph").write_bytes(int(bits, 2).to_bytes(8))
    properties = "#BVGraph\nnodes=12\nwindowsize=7\nminintervallength=4\nzetak=3\ncompressionflags=\n"
    (tmp_path / "tiny.properties").write_text(properties + "arcs=10\n")
    out = tmp_path / "edges.parquet"
    assert prepare("bvgraph", graph, out) == (0, "12 nodes, 10 arcs\n")
    assert pq.read_table(out).to_pydict() == {
        "src": [0] * 6 + [2] * 4,
        "dst": [0, 1, 2, 3, 4, 11, 0, 1, 4, 11],
    }
    (tmp_path / "tiny.properties").write_text(properties + "arcs=11\n")
    assert prepare("bvgraph", graph, out) == (1, f"{graph} gave 10 arcs instead of 11\n")


@pytest.mark.slow
@pytest.mark.chromium
def test_kills_of_the_browser_and_the_crawler_lose_no_rendered_page():
    code, output = python("-m", "benchmarks.render_soak", "24", "1", "3")
    assert code == 0, output
    assert "'crawler': " in output and "'browser': " in output, output
