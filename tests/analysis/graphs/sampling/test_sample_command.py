import csv

import pytest

from archiver.analysis.graphs.sampling.bias import MEASURES, judge
from archiver.errors import ArchiverError
from support.command import invoke, result_in

# a.nl is a cycle of three with one more arc back. It is entered from in.be, and leads on to a chain in b.org.
A, A1, A2, IN = "http://a.nl/", "http://a.nl/1", "http://a.nl/2", "http://in.be/"
B, B1, B2, B3 = (f"http://b.org/{page}" for page in ("", 1, 2, 3))
ARCS = [(A, A1), (A1, A2), (A2, A), (A1, A), (IN, A), (A2, B), (B, B1), (B1, B2), (B2, B3)]


def edge_list(folder, arcs):
    path = folder / "edges.tsv"
    path.write_text("".join(f"{source}\t{target}\n" for source, target in arcs))
    return path


def run(*arguments):
    return invoke("graph", "sample", *arguments).stdout


def document(*arguments):
    return result_in(run(*arguments, "--json"))


def rows(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))[1:]


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    return edge_list(tmp_path_factory.mktemp("web"), ARCS)


@pytest.fixture(scope="module")
def study(web):
    folder = web.parent
    files = ["--csv", folder / "csv", "--html", folder / "report.html", "--nodes", folder / "nodes"]
    return document(web, "--size", "37.5,62.5%,100", "--repeats", 2, *files)


def pick(values, *keys):
    return [values[key] for key in keys]


def test_the_whole_graphs_figures(study):
    values = study["whole"]["values"]
    assert pick(values, "average_degree", "reciprocity") == [9 / 8, 2 / 9]
    assert pick(values, "core", "in", "out") == [3 / 8, 1 / 8, 4 / 8]
    assert pick(values, "entry_points", "exit_points", "bridges") == [1 / 3, 1 / 3, 0]
    assert pick(values, "out_depth", "out_level_4", "out_level_5") == [4, 1 / 4, 0]


def test_a_samples_figures_and_errors(study):
    """BFS at five nodes has the three home pages, a.nl/1 and b.org/1."""
    sample = next(one for one in study["samples"] if pick(one, "method", "size") == ["bfs", 62.5])
    assert pick(sample, "nodes", "arcs") == [5, 4]
    assert pick(sample["values"], "reciprocity", "core", "in", "disconnected") == [0.5, 0.4, 0.2, 0.4]
    errors = pick(sample["errors"], "average_degree", "reciprocity", "bowtie", "in_levels", "out_levels")
    assert errors == pytest.approx([9 / 8 - 4 / 5, 1 / 2 - 2 / 9, 0.5, 0, None])


def test_vertical_samples_are_the_largest_suffixes(study):
    found = [pick(one, "suffix", "size", "arcs") for one in study["vertical"]]
    assert found == [["org", 50, 3], ["nl", 37.5, 4], ["be", 12.5, 0]]


def test_overlaps_are_those_of_the_nodes_written(web, study):
    def written(method, size, repeat):
        return {node for (node,) in rows(web.parent / "nodes" / f"{method}-{size:g}-{repeat}.csv")}

    assert written("bfs", 37.5, 1) == {A, B, IN}
    assert len(study["overlaps"]) == 30
    for one in study["overlaps"]:
        shared = [set.intersection(*(written(m, one["size"], n) for m in one["methods"])) for n in (1, 2)]
        assert one["nodes"] == pytest.approx(sum(map(len, shared)) / 2 / (8 * one["size"] / 100))
    assert {one["cores"] for one in study["overlaps"] if one["size"] == 100} == {1}


def test_a_sample_of_everything_has_no_error(study):
    verdict = study["bias"]["by_size"][-1]
    assert {error for one in verdict["measures"].values() for error in one["errors"].values()} == {0, None}
    assert verdict["least_biased"] == study["methods"]


def test_the_files_hold_the_papers_tables_and_plots(web, study):
    page, tables = (web.parent / "report.html").read_text(), web.parent / "csv"
    for number in range(1, 11):
        assert f"Table {number}. " in page
        assert list(tables.glob(f"table-{number}-*.csv"))
    assert ["BFS", "0.625", "0.5"] in rows(tables / "table-3-reciprocity.csv")
    assert rows(tables / "table-7-bowtie.csv")[0] == ["CORE", "3", "0.375"]
    assert ["BFS", "0.625", "0.8"] in rows(tables / "figure-1-degree.csv")
    assert ["BFS", "0.625", "0.4"] in rows(tables / "figure-4-core.csv")


def test_the_least_error_wins_and_an_undefined_one_comes_last():
    def sample(method, degree, reciprocity):
        errors = dict.fromkeys(MEASURES) | {"average_degree": degree, "reciprocity": reciprocity}
        return {"method": method, "errors": errors}

    verdict = judge(
        [sample("bfs", 1, 0), sample("bfs", 3, None), sample("opic", 2, 0.5), sample("sites", 4, 0.25)]
    )
    best = {name: one["least_biased"] for name, one in verdict["measures"].items() if one["least_biased"]}
    assert best == {"average_degree": ["bfs", "opic"], "reciprocity": ["sites"]}
    assert verdict["mean_ranks"] == {"bfs": 2.25, "opic": 1.75, "sites": 2}
    assert verdict["least_biased"] == ["opic"]


def test_a_graph_without_urls_says_what_is_left_out_and_fills_its_samples(tmp_path):
    path = edge_list(tmp_path, [(n, n + 1) for n in range(0, 100, 2)])
    result = document(path, "--method", "sites,bfs", "--suffix", "nl")
    assert result["left_out"] == dict.fromkeys(["sites", "vertical"], "the graph has no URLs")
    assert result["starts"] == {"kind": "random nodes", "count": 1}
    assert [one["nodes"] for one in result["samples"]] == [10, 20, 50, 80, 90]
    assert result["samples"][0]["unreached"] in (8, 9)
    assert "by sites left out: the graph has no URLs" in run(path, "--size", 50)
    with pytest.raises(ArchiverError, match="cannot sample by sites"):
        run(path, "--method", "sites")


def test_hosts_have_suffixes_but_no_sites(web):
    result = document(web, "--level", "host", "--size", 50, "--suffix", ".NL,fr")
    assert result["left_out"] == {"sites": "its nodes are not pages", "vertical": "no host ends in .fr"}
    assert [pick(one, "suffix", "nodes") for one in result["vertical"]] == [["nl", 1]]


def test_a_sample_depends_on_the_seed_and_not_on_the_other_methods(web):
    def walks(methods, seed):
        samples = document(web, "--method", methods, "--size", "30,60", "--seed", seed)["samples"]
        return [one for one in samples if one["method"] == "walk"]

    assert walks("walk", 1) == walks("uniform,opic,walk", 1) != walks("walk", 2)


@pytest.mark.parametrize(
    "option",
    ["--size=0", "--size=101", "--size=nan", "--size=", "--method=dfs", "--suffix=../x", "--suffix=."],
)
def test_a_bad_option_is_named(web, option):
    with pytest.raises(ArchiverError, match=f"^{option.partition('=')[0]}: "):
        run(web, option)


def test_the_whole_graph_heads_a_table_and_so_is_on_its_first_page(study, web):
    rows = (web.parent / "csv" / "samples.csv").read_text().splitlines()
    assert rows[1].startswith(f'"Whole graph",1.0,{study["nodes"]}')
