"""The result of `stats.measure` as a report."""

from itertools import zip_longest
from typing import Any

import numpy as np

from archiver.analysis.graphs import tails
from archiver.analysis.graphs.drawing import bowtie_drawing
from archiver.report.figures import ratio, shown
from archiver.report.model import Axis, Block, Column, Note, Plot, Report, Section, Series, Table, Value

LEVELS_LISTED = 20
LAW_POINTS = 30
PARTS = {
    "core": ("CORE", "The largest strong component"),
    "in": ("IN", "Reaches the core"),
    "out": ("OUT", "Reached from the core"),
    "tendrils": ("Tendrils", "Either from IN or to OUT"),
    "tubes": ("Tubes", "From IN to OUT, past the core"),
    "disconnected": ("Disconnected", "All the rest"),
}
CORE_PARTS = {
    "entry_points": ("Entry points", "Linked from IN"),
    "exit_points": ("Exit points", "Link to OUT"),
    "bridges": ("Bridges", "Both entry and exit points"),
    "connectors": ("Connectors", "One core arc in, one out"),
    "petals": ("Petals", "The same, from and to one node"),
}
NODES = Axis("Nodes with at least this", "count", log=True)

Stats = dict[str, Any]


def stats_report(stats: Stats, subtitle: str = "") -> Report:
    sections = [_overview(stats)]
    if stats["nodes"]:
        sections += [_bowtie(stats), _distributions(stats), _neighbours(stats), _components(stats)]
    return Report("Graph statistics", sections, subtitle)


def _overview(stats: Stats) -> Section:
    degrees, components = stats["degrees"], stats["components"]
    counts = {
        "Nodes": stats["nodes"],
        "Arcs": stats["arcs"],
        "Self-loops": stats["self_loops"],
        "Without in-arcs": degrees["in"]["zero"],
        "Without out-arcs": degrees["out"]["zero"],
        "Strong components": components["strong"]["count"],
        "Weak components": components["weak"]["count"],
    }
    ranks = stats["pagerank"]
    run = {"Damping": ranks["damping"], "Iterations": ranks["iterations"], "Residual (L1)": ranks["residual"]}
    return Section(
        "Overview",
        [_figures_table("size", "Size", counts), _figures_table("pagerank_run", "Computing PageRank", run)],
    )


def _figures_table(name: str, title: str, figures: dict[str, Value], note: str = "") -> Table:
    return Table(name, title, [Column("Measure"), Column("Value", "number")], list(figures.items()), note)


def _bowtie(stats: Stats) -> Section:
    blocks: list[Block] = [
        bowtie_drawing(stats["bowtie"]),
        _parts("bowtie", "The six parts", PARTS, stats["bowtie"], stats["nodes"]),
        _parts(
            "extended_bowtie",
            "Inside the core",
            CORE_PARTS,
            stats["extended_bowtie"],
            stats["bowtie"]["core"],
        ),
        _levels(stats["levels"]),
    ]
    if stats["bowtie"]["core"] == 1:
        blocks.insert(
            0, Note("No two nodes reach each other, so the core is just the first node.", "warning")
        )
    elif (sizes := stats["components"]["strong"]["largest"])[1:2] == sizes[:1]:
        blocks.insert(
            0, Note("Several components are the largest. The core is the first of them.", "warning")
        )
    return Section("Bow-tie", blocks)


def _parts(
    name: str, title: str, parts: dict[str, tuple[str, str]], counts: dict[str, int], whole: int
) -> Table:
    columns = [Column("Part"), Column("Nodes", "count"), Column("Share", "share"), Column("Meaning")]
    rows = [(part, counts[key], counts[key] / whole, meaning) for key, (part, meaning) in parts.items()]
    return Table(name, title, columns, rows)


def _levels(levels: dict[str, list[int]]) -> Table:
    sides = [levels["in"], levels["out"]]
    listed = zip_longest(*(side[:LEVELS_LISTED] for side in sides), fillvalue=0)
    counts: dict[Value, tuple[int, ...]] = dict(enumerate(listed, 1))
    if max(map(len, sides)) > LEVELS_LISTED:
        counts["Deeper"] = tuple(sum(side[LEVELS_LISTED:]) for side in sides)
    all_in, all_out = map(sum, sides)
    columns = [
        Column("Level", "count"),
        Column("IN", "count"),
        Column("Share of IN", "share"),
        Column("OUT", "count"),
        Column("Share of OUT", "share"),
    ]
    rows = [
        [level, ins, ratio(ins, all_in), outs, ratio(outs, all_out)] for level, (ins, outs) in counts.items()
    ]
    note = f"A level is a distance from the core, in arcs. IN has {len(sides[0]):,}, OUT {len(sides[1]):,}."
    return Table("levels", "Levels of IN and OUT", columns, rows, note)


def _distributions(stats: Stats) -> Section:
    measures = {
        "In-degree": stats["degrees"]["in"],
        "Out-degree": stats["degrees"]["out"],
        "Total degree": stats["degrees"]["total"],
        "PageRank": stats["pagerank"],
    }
    summary = {"mean": "Mean", "median": "Median", "max": "Largest"}
    fit = {
        "exponent": "Exponent",
        "error": "Standard error",
        "cutoff": "Cut-off",
        "size": "Nodes in tail",
        "distance": "KS distance",
    }
    columns = [Column("Measure"), *(Column(title, "number") for title in (summary | fit).values())]
    rows = [
        [title, *(found[key] for key in summary), *((found["tail"] or {}).get(key) for key in fit)]
        for title, found in measures.items()
    ]
    note = (
        "Hill's estimator, from the cut-off with the least Kolmogorov-Smirnov (KS) distance. It needs "
        f"{tails.MIN_TAIL} nodes and {tails.MIN_DISTINCT} different values. A rejected fit is left out."
    )
    return Section(
        "Degrees and PageRank",
        [
            Table("distributions", "Distributions and their tails", columns, rows, note),
            *(
                Note(f"{title} has no exponent: {found['tail_rejected']}.")
                for title, found in measures.items()
                if found["tail_rejected"]
            ),
            *(_plot(title, found) for title, found in measures.items()),
        ],
    )


def _plot(title: str, found: Stats) -> Plot:
    series, note = [Series("Measured", found["at_least"], "dots")], ""
    if tail := found["tail"]:
        cutoff = tail["cutoff"]
        values = np.geomspace(cutoff, found["max"], LAW_POINTS).astype(type(cutoff))
        counts = tail["size"] * tails.law(values, cutoff, tail["exponent"])
        seen = counts >= 1  # below one node, the line would only stretch the axis
        points = list(zip(values[seen].tolist(), counts[seen].tolist(), strict=True))
        series.append(Series("Power law", points))
        note = f"Exponent {tail['exponent']:.2f}: {tail['size']:,} nodes, from {shown(cutoff, 'number')} up."
    name = title.lower().replace("-", "_").replace(" ", "_")
    return Plot(name, title, Axis(title, log=True), NODES, series, note)


def _neighbours(stats: Stats) -> Section:
    columns = [Column("Self-loops"), Column("Reciprocated", "count"), Column("Arcs", "count")]
    ways = {"Left out": "without_self_loops", "Counted": "with_self_loops"}
    rows = [
        [title, *(stats["reciprocity"][way][key] for key in ("reciprocated", "arcs", "share"))]
        for title, way in ways.items()
    ]
    correlations = {
        "In-degree assortativity": stats["assortativity"]["in"],
        "Out-degree assortativity": stats["assortativity"]["out"],
        "In-degree and out-degree": stats["correlations"]["in_out"],
        "In-degree and PageRank": stats["correlations"]["in_pagerank"],
        "Out-degree and PageRank": stats["correlations"]["out_pagerank"],
    }
    note = "Pearson's coefficients. Assortativity sets a node's degree against the mean of those it links to."
    return Section(
        "Reciprocity and correlations",
        [
            Table("reciprocity", "Reciprocity", [*columns, Column("Share", "share")], rows),
            _figures_table("correlations", "Correlations", correlations, note),
        ],
    )


def _components(stats: Stats) -> Section:
    kinds = {"Strong": stats["components"]["strong"], "Weak": stats["components"]["weak"]}
    columns = [Column(title, "count") for title in ("Rank", *kinds)]
    largest = zip_longest(*(found["largest"] for found in kinds.values()))
    rows = [[rank, *sizes] for rank, sizes in enumerate(largest, 1)]
    series = [Series(kind, found["sizes"], "dots") for kind, found in kinds.items()]
    axes = Axis("Nodes", "count", log=True), Axis("Components of this size", "count", log=True)
    return Section(
        "Components",
        [
            Table("largest_components", "Nodes in the largest components", columns, rows),
            Plot("component_sizes", "Sizes of components", *axes, series),
        ],
    )
