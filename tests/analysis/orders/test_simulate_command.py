import sys

import pytest

from archiver.errors import ArchiverError
from support.command import answered

# Backlinks: 4 has three, 5 has two, and 1, 2 and 3 have one. Nothing links to 9.
EDGES = "1 2\n1 3\n1 4\n2 4\n3 4\n4 5\n5 1\n9 5\n"


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, edges=EDGES):
        (tmp_path / "edges.txt").write_text(edges)
        return answered("simulate", "edges.txt", *arguments)

    return run


def test_scores_by_hand(simulate):
    """After three pages, bfs has 1, 2, 3 and backlinks has 1, 2, 4. The best are 4, 5 and any other."""
    options = ["--order", "bfs,backlinks", "--against", "backlinks", "--at", "60,100", "--threshold", "1"]
    result = simulate(*options, "--json")
    assert (result["nodes"], result["arcs"], result["reachable"], result["hot"]["pages"]) == (6, 8, 5, 2)
    assert list(result["orders"]) == ["bfs", "backlinks", "random"]
    assert result["orders"]["bfs"] == [
        {"at": 60, "pages": 3, "crawl_and_stop": 1 / 3, "with_threshold": 0},
        {"at": 100, "pages": 5, "crawl_and_stop": 1, "with_threshold": 1},
    ]
    table = [line.split() for line in simulate(*options).splitlines()]
    assert ["backlinks", "66.7%", "100.0%", "50.0%", "100.0%"] in table
    assert ["Reach:", "5", "pages,", "83.3%", "of", "the", "graph"] in table


@pytest.mark.parametrize(
    ("edges", "options", "start", "reachable"),
    [
        ("0 1\n0 2\n2 3\n3 2\n", [], [0], 4),
        ("0 1\n2 3\n3 2\n3 1\n", [], [2], 3),
        (EDGES, ["--start", "9,4", "--start", "9"], [9, 4], 6),
        ("http://a.nl/ http://b.nl/\n", ["--start", "http://B.nl"], ["http://b.nl/"], 1),
    ],
)
def test_where_it_starts(simulate, edges, options, start, reachable):
    result = simulate(*options, "--json", edges=edges)
    assert (result["start"]["nodes"], result["reachable"]) == (start, reachable)


def test_sums_and_dotted_paths(simulate):
    own = "archiver.policies.traversal.BreadthFirst"
    orders = simulate("--order", f"bfs,{own}", "--order", "bfs+0*opic", "--json")["orders"]
    assert orders["bfs"] == orders[own] == orders["bfs+0*opic"]


def test_the_plot_names_each_order_and_changes_no_score(simulate, tmp_path):
    assert simulate("--plot", "orders.svg") == simulate()
    drawn = (tmp_path / "orders.svg").read_text()
    assert all(name in drawn for name in ("bfs", "opic", "random", "Crawl and stop with threshold"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--order", "opik"], "did you mean opic"),
        (["--order", "opic+0.1*location"], "this graph has numbers"),
        (["--at", "0"], "not a percentage"),
        (["--at", "10,half"], "'half'"),
        (["--threshold", "nan"], "neither"),
        (["--threshold", "200%"], "not a percentage"),
        (["--start", "77"], "no such node"),
        (["--plot", "orders.doc"], ".png"),
        (["--plot", "absent/orders.png"], "no folder"),
    ],
)
def test_bad_options(simulate, options, cause):
    with pytest.raises(ArchiverError, match=cause):
        simulate(*options)


@pytest.mark.parametrize("module", ["scipy.sparse.csgraph", "matplotlib"])
def test_a_missing_extra_is_named(simulate, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ArchiverError, match=rf"needs {module.split('.')[0]}: .*pip install '.\[analysis\]'"):
        simulate("--plot", "orders.png")
