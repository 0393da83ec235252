"""`archiver graph export`."""

from pathlib import Path
from typing import Annotated

import typer

from archiver.cli.destinations import check_outputs
from archiver.cli.graph.options import Level, Memory, Source, Uncrawled, about, load
from archiver.cli.output import AsJson, print_lines
from archiver.cli.period import Crawls, From, To
from archiver.terminal import counted, print_json, printable


def export(
    source: Source,
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FILE", help="A .graphml, .gexf, .parquet or .csv file.")
    ],
    nodes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the nodes, as .parquet or .csv.")
    ] = None,
    level: Level = "page",
    uncrawled: Uncrawled = True,
    since: From = None,
    until: To = None,
    crawls: Crawls = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Write the graph as GraphML or GEXF for Gephi, or as an edge list in Parquet or CSV."""
    from archiver.analysis.graphs.export import TABLES, export_graph, export_nodes, format_of

    check_outputs([source], out, nodes)
    format_of(out)
    if nodes:
        format_of(nodes, TABLES)
    loaded = load(source, level, uncrawled, memory, (since, until, crawls), dated=True)
    graph = loaded.graph
    export_graph(graph, out)
    if nodes:
        export_nodes(graph, nodes)
    files = [str(path) for path in (out, nodes) if path]
    if as_json:
        print_json(
            {"level": level, "nodes": graph.nodes, "arcs": graph.arcs, "files": files, **about(loaded)}
        )
    else:
        print(
            printable(f"{counted(graph.nodes, 'node')} and {counted(graph.arcs, 'arc')}: {', '.join(files)}")
        )
        print_lines(f"Warning: {text}." for text in loaded.warnings)
