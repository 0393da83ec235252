"""`archiver graph export`."""

from pathlib import Path
from typing import Annotated

import typer

from archiver.cli.destinations import check_outputs
from archiver.cli.graph.options import Level, Memory, Source, Uncrawled, load
from archiver.cli.output import AsJson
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
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Write the graph as GraphML or GEXF for Gephi, or as an edge list in Parquet or CSV."""
    from archiver.analysis.graphs.export import TABLES, export_graph, export_nodes, format_of

    check_outputs([source], out, nodes)
    format_of(out)
    if nodes:
        format_of(nodes, TABLES)
    graph = load(source, level, uncrawled, memory)
    export_graph(graph, out)
    if nodes:
        export_nodes(graph, nodes)
    files = [str(path) for path in (out, nodes) if path]
    if as_json:
        print_json({"level": level, "nodes": graph.nodes, "arcs": graph.arcs, "files": files})
    else:
        print(
            printable(f"{counted(graph.nodes, 'node')} and {counted(graph.arcs, 'arc')}: {', '.join(files)}")
        )
