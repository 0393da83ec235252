import json
from collections import Counter
from statistics import StatisticsError, correlation, mean

import networkx as nx
import numpy as np
import pytest

from archiver.analysis.graphs.centrality import hits, pagerank
from archiver.analysis.graphs.stats import measure
from archiver.analysis.graphs.stats_report import stats_report
from archiver.errors import ArchiverError
from archiver.report.html import render
from support.graphs import numbered


def random_pair(seed):
    """From no nodes to 59, and from no arcs to three a node. Every fourth graph has no cycle."""
    random, nodes = np.random.default_rng(seed), seed % 60
    arcs = random.integers(max(nodes, 1), size=(int(nodes * random.choice([0, 1, 1.5, 2, 3])), 2)).tolist()
    if seed % 4 == 3:
        order = random.permutation(nodes)
        arcs = [(source, target) for source, target in arcs if order[source] < order[target]]
    reference = nx.empty_graph(nodes, nx.DiGraph)
    reference.add_edges_from(arcs)
    return numbered(nodes, arcs), reference


@pytest.fixture(scope="module")
def cases():
    return [(graph, reference, measure(graph)) for graph, reference in map(random_pair, range(120))]


def layers(reference, starts):
    return list(nx.bfs_layers(reference, list(starts)))[1:]


def reached(reference, starts):
    return set().union(*layers(reference, starts))


def core_of(reference):
    return min(nx.strongly_connected_components(reference), key=lambda c: (-len(c), min(c)), default=set())


def pearson(first, second):
    try:
        return pytest.approx(correlation(first, second), abs=1e-5)
    except StatisticsError:
        return None


def test_the_bowtie_and_its_levels_agree_with_networkx(cases):
    for _, forward, stats in cases:
        backward, core = forward.reverse(), core_of(forward)
        ins, outs = reached(backward, core), reached(forward, core)
        rest = set(forward) - core - ins - outs
        from_in, to_out = reached(forward, ins) & rest, reached(backward, outs) & rest
        parts = [core, ins, outs, from_in ^ to_out, from_in & to_out, rest - from_in - to_out]
        names = ["core", "in", "out", "tendrils", "tubes", "disconnected"]
        assert stats["bowtie"] == dict(zip(names, map(len, parts), strict=True))
        assert sum(stats["bowtie"].values()) == stats["nodes"] == len(forward)
        assert stats["levels"]["in"] == list(map(len, layers(backward, core)))
        assert stats["levels"]["out"] == list(map(len, layers(forward, core)))
    assert all(any(stats["bowtie"][name] for *_, stats in cases) for name in names)


def test_the_extended_bowtie_agrees_with_networkx(cases):
    for _, reference, stats in cases:
        core = core_of(reference)
        entries = {node for node in core if set(reference.pred[node]) - core}
        exits = {node for node in core if set(reference.succ[node]) - core}
        sides = [(set(reference.pred[n]) & core - {n}, set(reference.succ[n]) & core - {n}) for n in core]
        returns = [before == after for before, after in sides if len(before) == len(after) == 1]
        expected = {
            "entry_points": len(entries),
            "exit_points": len(exits),
            "bridges": len(entries & exits),
            "connectors": returns.count(False),
            "petals": returns.count(True),
        }
        assert stats["extended_bowtie"] == expected
    assert all(any(stats["extended_bowtie"][name] for *_, stats in cases) for name in expected)


def test_components_agree_with_networkx(cases):
    for _, reference, stats in cases:
        for kind in ("strong", "weak"):
            sizes = sorted(map(len, getattr(nx, f"{kind}ly_connected_components")(reference)))
            assert stats["components"][kind] == {
                "count": len(sizes),
                "largest": sizes[::-1][:10],
                "sizes": [list(pair) for pair in Counter(sizes).items()],
            }


def test_degrees_and_reciprocity_agree_with_networkx(cases):
    for _, reference, stats in cases:
        views = {"in": reference.in_degree, "out": reference.out_degree, "total": reference.degree}
        for kind, view in views.items():
            degrees, found = [degree for _, degree in view], stats["degrees"][kind]
            assert (found["max"], found["zero"]) == (max(degrees, default=None), degrees.count(0))
            assert found["at_least"] == [[k, sum(d >= k for d in degrees)] for k in sorted({*degrees} - {0})]
        plain = nx.DiGraph([(source, target) for source, target in reference.edges if source != target])
        expected = pytest.approx(nx.overall_reciprocity(plain)) if plain.edges else None
        assert stats["reciprocity"]["without_self_loops"]["share"] == expected
        mutual = sum(reference.has_edge(target, source) for source, target in reference.edges)
        assert stats["reciprocity"]["with_self_loops"]["reciprocated"] == mutual
        assert (stats["arcs"], stats["self_loops"]) == (reference.size(), nx.number_of_selfloops(reference))


def test_assortativity_is_against_the_mean_degree_of_a_nodes_targets(cases):
    for _, reference, stats in cases:
        linking = [node for node in reference if reference.succ[node]]
        for kind, degree in {"in": reference.in_degree, "out": reference.out_degree}.items():
            means = [mean(degree[target] for target in reference.succ[node]) for node in linking]
            assert stats["assortativity"][kind] == pearson([degree[node] for node in linking], means)


def test_pagerank_by_blocks_is_the_same(cases, monkeypatch):
    expected = [pagerank(graph)[0] for graph, _, _ in cases]
    monkeypatch.setattr("archiver.analysis.graphs.centrality.CACHED_NODES", 0)
    monkeypatch.setattr("archiver.analysis.graphs.centrality.BLOCK_BITS", 2)
    for (graph, _, _), scores in zip(cases, expected, strict=True):
        assert pagerank(graph)[0] == pytest.approx(scores, abs=1e-9)


def test_pagerank_and_its_correlations_agree_with_networkx(cases):
    for graph, reference, stats in cases:
        expected = list(nx.pagerank(reference, tol=1e-12, max_iter=1000).values())
        assert pagerank(graph)[0].tolist() == pytest.approx(expected, abs=1e-8)
        assert stats["pagerank"]["residual"] < 1e-9
        ins, outs = [d for _, d in reference.in_degree], [d for _, d in reference.out_degree]
        ranks = [round(rank * len(expected), 9) for rank in expected]
        assert stats["correlations"] == {
            "in_out": pearson(ins, outs),
            "in_pagerank": pearson(ins, ranks),
            "out_pagerank": pearson(outs, ranks),
        }


@pytest.mark.parametrize("damping", [-0.1, 1, float("nan")])
def test_a_damping_factor_that_cannot_converge_is_refused(damping):
    with pytest.raises(ArchiverError, match="damping"):
        pagerank(numbered(2, [(0, 1)]), damping)


@pytest.mark.parametrize("seed", range(5))
def test_hits_agrees_with_networkx(seed):
    reference = nx.gnp_random_graph(40, 0.15, seed, directed=True)
    for found, expected in zip(hits(numbered(40, list(reference.edges))), nx.hits(reference), strict=True):
        assert found.tolist() == pytest.approx(list(expected.values()), abs=1e-7)


def test_hits_without_arcs_is_zero():
    assert [scores.tolist() for scores in hits(numbered(2, []))] == [[0, 0], [0, 0]]


def test_measuring_keeps_the_order_of_arcs(cases):
    for seed, (graph, *_) in enumerate(cases):
        assert graph.targets.tolist() == random_pair(seed)[0].targets.tolist()


def test_every_result_is_strict_json_and_makes_a_report(cases):
    for *_, stats in cases:
        assert json.loads(json.dumps(stats, allow_nan=False)) == stats
        assert stats_report(stats).sections[0].blocks[0].rows[0] == ("Nodes", stats["nodes"])
    for *_, stats in cases[:4]:
        assert ("Disconnected" in render(stats_report(stats))) == bool(stats["nodes"])


def test_a_long_path_has_a_level_for_each_node_and_a_short_report():
    nodes = 50_000
    stats = measure(numbered(nodes, np.column_stack([np.arange(nodes - 1), np.arange(1, nodes)])))
    assert stats["levels"] == {"in": [], "out": [1] * (nodes - 1)}
    page = render(stats_report(stats))
    assert "No two nodes reach each other" in page
    assert "49,979" in page
    assert len(page) < 100_000
