import csv
import json
from pathlib import Path

import pytest

from archiver.analysis.graphs.graph import Graph
from archiver.analysis.graphs.stats import measure
from archiver.analysis.loading import load_graph
from support.command import printed

CNR = Path(__file__).parents[4] / "shared" / "data" / "cnr-2000" / "edges.parquet"
needs_cnr = pytest.mark.skipif(not CNR.exists(), reason="needs the cnr-2000 graph")
ARCS = "a,b b,c c,a i,a j,i c,o i,tube tube,o i,from to,o x,y"


def stats(*arguments):
    return printed("graph", "stats", *arguments)


def test_all_outputs_have_the_bowtie(tmp_path):
    edges, page = tmp_path / "<b>.csv", tmp_path / "report.html"
    edges.write_text("\n".join(["source,target", *ARCS.split()]))
    expected = {"core": 3, "in": 2, "out": 1, "tendrils": 2, "tubes": 1, "disconnected": 2}
    found = json.loads(stats(edges, "--json", "--html", page, "--csv", tmp_path / "tables"))
    assert (found["nodes"], found["arcs"], found["bowtie"]) == (11, 11, expected)
    assert "IN 2, CORE 3, OUT 1, Tubes 1, Tendrils 2, Disconnected 2" in page.read_text()
    assert "<b>.csv" not in page.read_text()
    _, *rows = csv.reader((tmp_path / "tables" / "bowtie.csv").read_text().splitlines())
    assert {row[0].lower(): int(row[1]) for row in rows} == expected
    assert ["CORE", "3", "27.3%"] in [line.split()[:3] for line in stats(edges).splitlines()]


@needs_cnr
def test_cnr_2000_has_its_known_figures():
    found = json.loads(stats(CNR, "--json"))
    assert (found["nodes"], found["arcs"], found["self_loops"]) == (325_557, 3_216_152, 87_442)
    assert list(found["bowtie"].values()) == [112_023, 0, 213_534, 0, 0, 0]
    strong, weak = found["components"]["strong"], found["components"]["weak"]
    assert (strong["count"], weak["count"]) == (100_977, 1)
    assert strong["largest"][:5] == [112_023, 18_233, 7_518, 5_618, 5_060]
    mutual = [(way["reciprocated"], way["arcs"]) for way in found["reciprocity"].values()]
    assert mutual == [(779_482, 3_128_710), (866_924, 3_216_152)]
    ins, outs = found["degrees"]["in"], found["degrees"]["out"]
    assert (outs["zero"], outs["max"], ins["max"]) == (78_056, 2_716, 18_235)


@needs_cnr
@pytest.mark.slow
def test_the_transpose_of_cnr_2000_swaps_in_and_out():
    graph = load_graph(CNR)
    found = measure(Graph.from_arcs(graph.targets, graph.sources(), graph.labels, graph.naming))
    assert list(found["bowtie"].values()) == [112_023, 213_534, 0, 0, 0, 0]
