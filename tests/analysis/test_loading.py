import gzip
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archiver.analysis.graphs.sources import edge_text, reader
from archiver.analysis.loading import load_graph
from archiver.collection.indexes.links import LinkWriter
from archiver.errors import ArchiverError
from archiver.web.link import Link

CNR = Path(__file__).parents[3] / "shared/data/cnr-2000/edges.parquet"
ARCS = [(5, 900), (5, 7), (7, 5), (7, 7)]
A, B, C = "http://a.nl/", "http://a.nl/b,c;d", "https://c.nl/"


def arcs_of(graph):
    labels = graph.labels.to_pylist()
    return [(labels[s], labels[t]) for s, t in zip(graph.sources(), graph.targets, strict=True)]


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "graph"
        if isinstance(content, dict):
            pq.write_table(pa.table(content), path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_graph(path)

    return load


@pytest.mark.parametrize(
    "content",
    [
        "5,900\n5,7\n7,5\n7,7",
        "7 5\n5 900\n  7   7\n5\t7\n5 900\n",
        "# Directed graph\n# FromNodeId\tToNodeId\n5\t900\n5\t7\n\n# more,\tlater\n7\t5\n7\t7\n",
        "% asym\n5 900 1 1700\n5 7 1 1701\n7 5 3 1702\n7 7 1 1703\n",
        "a,b\n5,900\n5,7\n7,5\n7,7\n",
        '\ufeff"src","dst"\r\n"5","900"\r\n5.0, 7\r\n007,5\r\n7,7\r\n,\r\n',
        "My graph;;\n;;\nWeight;Target;Source\n0,5;900;5\n1;7;5\n1;5;7\n1;7;7\n",
        ',source,target,text\n0,5,900,"two\nlines"\n1,5,7,\n2,7,5,\n3,7,7,\n',
        "from\tto\n5\t900\n5\t7\n7\t5\n7\t7\n".encode("utf-16"),
        gzip.compress(b"5 900\n5 7\n7 5\n7 7\n"),
        {"dst": [900, 7, 5, 7], "weight": [1, 1, 1, 1], "src": [5.0, 5.0, 7.0, 7.0]},
        {"u": ["5", "5", "7", "7"], "v": ["900", "7", "5", "7"]},
    ],
    ids=range(12),
)
def test_spellings_of_one_edge_list(load, content):
    graph = load(content)
    assert (arcs_of(graph), graph.naming) == (ARCS, "numbers")
    assert (graph.labels.to_pylist(), graph.offsets.tolist()) == ([5, 7, 900], [0, 2, 4, 4])


@pytest.mark.parametrize(
    "content",
    [f"{A} {B}\n{B} {C}\n", f"page\tlink\nHTTP://A.NL\t{B}#top\n{B}\t{C}\n", f'{A},"{B}"\n"{B}",{C}\n'],
)
def test_urls_are_normalised_and_may_hold_delimiters(load, content):
    graph = load(content)
    assert (arcs_of(graph), graph.naming) == ([(A, B), (B, C)], "urls")


def test_names_as_nodes(load):
    graph = load("Den Haag\t1984\n%C3%89ire\tDen Haag\n")
    assert (arcs_of(graph), graph.naming) == ([("Den Haag", "1984"), ("%C3%89ire", "Den Haag")], "names")


def test_nodes_keep_their_numbers_across_batches(load, monkeypatch):
    monkeypatch.setattr(edge_text, "BLOCK_CHARACTERS", 64)
    monkeypatch.setattr(reader, "BATCH_ROWS", 7)
    arcs = [(n, n * 7 % 100) for n in range(100)]
    assert arcs_of(load("".join(f"{s} {t}\n" for s, t in arcs))) == arcs
    assert arcs_of(load({"src": [s for s, _ in arcs], "dst": [t for _, t in arcs]})) == arcs


def test_gzipped_parquet(load, tmp_path):
    load({"src": [1], "dst": [2]})
    assert arcs_of(load(gzip.compress((tmp_path / "graph").read_bytes()))) == [(1, 2)]


def test_link_records_give_links_between_pages_and_tell_what_was_crawled(tmp_path):
    pages = {
        A: [Link(B, "a"), Link(C, "a"), Link(B, "a", "again"), Link(A + "logo.png", "image")],
        B: [Link(A + "logo.png", "image")],
        A + "old": [Link(A, "redirect")],
        A + "sitemap.xml": [Link(B, "sitemap-entry")],
        A + "robots.txt": [Link(C + "robots.txt", "redirect")],
    }
    for number, (page, links) in enumerate(pages.items()):
        writer = LinkWriter(tmp_path / f"{number}.parquet")
        writer.add(page, 0, links)
        writer.publish("a.warc.gz", 1)
    graph = load_graph(tmp_path)
    assert arcs_of(graph) == [(A, B), (A, C), (A + "old", A)]
    assert graph.labels.filter(~graph.crawled).to_pylist() == [C]
    assert load_graph(tmp_path / "0.parquet").arcs == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no links"),
        ("# nothing\nsource,target\n", "no links"),
        ("1\n2\n", "line 1 does not have both"),
        ("1 2\n3\n", "'3' does not have both"),
        ("1,2\n3,\n", "'3' does not have both"),
        ("1,2\n2,3\n3,4,5\n", "3,4,5"),
        ("1,2\n2,3\nTotal,2\n", "'Total' is not one"),
        (f"{A} {B}\n{C} /about\n", "'/about' is not one"),
        ("1,2\n2,1.000\n", "'1.000' is not one"),
        ("1,2\n#N/A,3\n", "error #N/A"),
        ("1E+00,2E+00\n", "has an exponent"),
        ("id,u,v\n1,2,3\n", "named source and target"),
        (b"\x89PNG\0\0\0\0", "not a line of text"),
        (b"PAR1 torn", "Parquet"),
        (gzip.compress(b"1 2\n" * 1000)[:-12], "ended before"),
        ({"src": [1, 2], "dst": [2, None]}, "2 does not have both"),
        ({"src": [1.5], "dst": [2]}, "1.5"),
        ({"url": [A]}, "named source and target"),
    ],
    ids=range(18),
)
def test_what_is_no_graph_is_refused_in_one_line(load, content, cause):
    with pytest.raises(ArchiverError, match=r"^[^\n]*/graph[:,] [^\n]+$") as error:
        load(content)
    assert cause in str(error.value)


def test_a_missing_file_and_an_empty_folder(tmp_path):
    with pytest.raises(ArchiverError, match="No such file"):
        load_graph(tmp_path / "absent")
    with pytest.raises(ArchiverError, match="no Parquet files"):
        load_graph(tmp_path)


@pytest.mark.skipif(not CNR.exists(), reason="needs cnr-2000")
def test_cnr_2000():
    graph = load_graph(CNR)
    assert (graph.nodes, graph.arcs) == (325_557, 3_216_152)
    assert ((graph.sources() == graph.targets).sum(), graph.out_degrees().max()) == (87_442, 2_716)
    assert graph.reach([317]).all()


def test_link_records_of_a_newer_format_are_refused(tmp_path):
    table = pa.table({"source_url": [A], "target_url": [C], "kind": ["a"]})
    pq.write_table(table.replace_schema_metadata({"archiver.format_version": "99"}), tmp_path / "a.parquet")
    with pytest.raises(ArchiverError, match="newer"):
        load_graph(tmp_path)
