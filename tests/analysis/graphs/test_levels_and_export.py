import json
from random import Random

import networkx as nx
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archiver.analysis.graphs import export, memory
from archiver.analysis.loading import load_graph
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from support.command import answered

HOSTS = {"a.nl": "a.nl", "www.a.nl": "a.nl", "b.co.uk": "b.co.uk", "x.b.co.uk": "b.co.uk", "c.org": "c.org"}


def run(*arguments):
    return answered("graph", *arguments, "--json")


def arcs_of(graph):
    labels = graph.labels.to_pylist()
    weights = [1] * graph.arcs if graph.weights is None else graph.weights.tolist()
    return {
        (labels[s], labels[t]): w for s, t, w in zip(graph.sources(), graph.targets, weights, strict=True)
    }


def write(path, rows):
    names = ["source_url", "target_url", "kind"][: len(rows[0])]
    pq.write_table(pa.table(list(map(list, zip(*rows, strict=True))), names), path)
    return path


@pytest.fixture
def links():
    random, pages = Random(1), [f"http://{host}/{n}" for host in HOSTS for n in range(4)]
    return [(random.choice(pages[:14]), random.choice(pages)) for _ in range(90)]


@pytest.mark.parametrize("uncrawled", [True, False])
@pytest.mark.parametrize("level", ["page", "host", "pld"])
def test_records_and_edge_lists_give_the_same_graph_at_each_level(tmp_path, links, level, uncrawled):
    def name(url):
        return {"page": url, "host": url.split("/")[2], "pld": HOSTS[url.split("/")[2]]}[level]

    crawled, expected = {name(source) for source, _ in links}, {}
    for source, target in ((name(s), name(t)) for s, t in set(links)):
        if (level == "page" or source != target) and (uncrawled or target in crawled):
            expected[source, target] = expected.get((source, target), 0) + 1
    for rows in (links, [(*link, "a") for link in links]):
        assert arcs_of(load_graph(write(tmp_path / "g.parquet", rows), level, uncrawled)) == expected


def test_bare_hosts_have_plds_but_numbers_and_words_do_not(tmp_path):
    path = tmp_path / "g.csv"
    path.write_text("WWW.a.nl,a.nl\na.nl,x.b.co.uk\nwww.a.nl,b.co.uk:8080\n")
    assert arcs_of(load_graph(path, "pld")) == {("a.nl", "b.co.uk"): 2}
    path.write_text("http://a.nl/,mailto:x@b.nl\nhttp://a.nl/,ftp://u@c.nl:21/\n")
    assert load_graph(path, "host").labels.to_pylist() == ["a.nl", "c.nl"]
    for text in ("1,2\n", "cat,dog\n"):
        path.write_text(text)
        with pytest.raises(ArchiverError, match="no hosts"):
            load_graph(path, "host")


def test_crawled_pages_without_links_are_nodes(tmp_path):
    collection = Collection.create(tmp_path / "c")
    assert run("rank", tmp_path / "c")["nodes"] == run("rank", tmp_path / "c", "--level", "pld")["nodes"] == 0
    entries = [("a.nl/", "text/html", "1"), ("b.nl/", "warc/revisit", "1"), ("c.nl/logo", "image/png", "2")]
    same = {"status": "200", "filename": "x.warc.gz"}
    collection.indexes.joinpath("x.cdxj").write_text(
        "".join(
            f"k 20200101000000 {json.dumps(dict(same, url=f'http://{url}', mime=mime, digest=digest))}\n"
            for url, mime, digest in entries
        )
    )
    embeds = [("http://d.nl/", "http://e.nl/s", "stylesheet"), ("http://e.nl/s", "http://c.nl/logo", "image")]
    write(collection.links / "x.parquet", embeds)
    for level, form in (("page", "http://{}.nl/"), ("host", "{}.nl")):
        graph = load_graph(tmp_path / "c", level, uncrawled=False, linkless=True)
        assert (sorted(graph.labels.to_pylist()), graph.arcs) == ([form.format(c) for c in "abd"], 0)


@pytest.mark.parametrize("level", ["page", "pld"])
def test_an_empty_edge_list_is_ranked_and_exported(tmp_path, level):
    (path := tmp_path / "g.csv").write_text("source,target\n")
    assert run("rank", path, "--by", "hits", "--level", level)["ranking"] == []
    for suffix in export.FORMATS:
        assert run("export", path, "--out", tmp_path / f"out{suffix}", "--level", level)["nodes"] == 0
    assert not nx.read_gexf(tmp_path / "out.gexf")


def test_a_graph_too_large_is_refused(tmp_path):
    arcs = [(n, n + 1) for n in range(1000)]
    (text := tmp_path / "g.txt").write_text("".join(f"{s} {t}\n" for s, t in arcs))
    with pytest.raises(ArchiverError, match="too large for memory: 1,000 links"):
        load_graph(write(tmp_path / "g.parquet", arcs), memory=memory.needed_bytes(0, 999, 0))
    with pytest.raises(ArchiverError, match=r"1,001 nodes and 1,000 links .* --memory allows"):
        load_graph(text, memory=memory.needed_bytes(0, 1000, 0))
    assert load_graph(text, memory=memory.needed_bytes(1001, 1000, 20_000)).arcs == 1000


def test_the_limit_of_an_enclosing_cgroup_counts(tmp_path, monkeypatch):
    files = {
        "self/cgroup": "0::/jobs/one",
        "jobs/one/memory.max": "max",
        "jobs/memory.max": "5000",
        "jobs/memory.current": "3000",
        "jobs/memory.stat": "anon 2500\ninactive_file 500",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(memory, "PROC", tmp_path)
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    assert memory.Budget.of() == (2500, "its cgroup leaves")


def test_ranks_agree_with_networkx(tmp_path, links):
    path, reference = write(tmp_path / "g.parquet", links), nx.DiGraph(links)
    hubs, authorities = nx.hits(reference)
    for by, key, expected in [
        ("pagerank", "ranking", nx.pagerank(reference, tol=1e-12)),
        ("hits", "ranking", authorities),
        ("hits", "hubs", hubs),
    ]:
        rows = run("rank", path, "--by", by, "--top", 5)[key]
        assert [row["node"] for row in rows] == sorted(expected, key=expected.get, reverse=True)[:5]
        assert [row["score"] for row in rows] == pytest.approx(
            [expected[row["node"]] for row in rows], abs=1e-6
        )
    rows = run("rank", path, "--by", "indegree", "--csv", tmp_path, "--html", tmp_path / "r.html")["ranking"]
    assert [(r["node"], r["score"]) for r in rows] == sorted(reference.in_degree, key=lambda d: (-d[1], d[0]))
    assert rows[0]["node"] in (tmp_path / "ranking.csv").read_text().splitlines()[1]


@pytest.mark.parametrize("level", ["page", "host"])
@pytest.mark.parametrize("suffix", export.FORMATS)
def test_exports_read_back(tmp_path, links, suffix, level, monkeypatch):
    monkeypatch.setattr(export, "BATCH_ROWS", 7)
    path, out = write(tmp_path / "g.parquet", [(*link, "a") for link in links]), tmp_path / f"out{suffix}"
    graph = load_graph(path, level)
    run("export", path, "--out", out, "--level", level, "--nodes", tmp_path / "nodes.parquet")
    if suffix in export.TABLES:
        assert arcs_of(load_graph(out)).keys() == arcs_of(graph).keys()
        nodes = pq.read_table(tmp_path / "nodes.parquet").to_pylist()
    else:
        read = (nx.read_gexf if suffix == ".gexf" else nx.read_graphml)(out)
        label, nodes = read.nodes(data="label"), list(read.nodes.values())
        assert {(label[s], label[t]): w for s, t, w in read.edges(data="weight", default=1)} == arcs_of(graph)
    assert [node["crawled"] for node in nodes] == graph.crawled.tolist()
    expected = nx.pagerank(nx.DiGraph(list(arcs_of(graph))), tol=1e-12)
    assert {node["label"]: node["pagerank"] for node in nodes} == pytest.approx(expected, abs=1e-6)


def test_labels_stay_text(tmp_path):
    path = write(tmp_path / "g.parquet", [('<b a="1">&\né', "=1+1"), ("#tag", "bell\x07")])
    for suffix, read in ((".gexf", nx.read_gexf), (".graphml", nx.read_graphml)):
        run("export", path, "--out", tmp_path / f"out{suffix}")
        labels = {label for _, label in read(tmp_path / f"out{suffix}").nodes(data="label")}
        assert labels == {'<b a="1">&\né', "=1+1", "#tag", "bell\ufffd"}
    run("export", path, "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().endswith('"<b a=""1"">& é","\'=1+1"\n"\'#tag","bell "\n')


def test_the_input_is_never_overwritten(tmp_path, links):
    path = write(tmp_path / "g.parquet", links)
    before = path.read_bytes()
    for source, out in ((path, path), (tmp_path, path), (tmp_path, tmp_path / "new.parquet")):
        with pytest.raises(ArchiverError, match="the input"):
            run("export", source, "--out", out)
    assert path.read_bytes() == before
