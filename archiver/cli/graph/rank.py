"""`archiver graph rank`."""

from typing import Annotated, Literal

import typer

from archiver.cli.destinations import check_outputs
from archiver.cli.graph.options import Level, Memory, Source, Uncrawled, load
from archiver.cli.output import AsJson, CsvFolder, HtmlFile, emit


def rank(
    source: Source,
    by: Annotated[
        Literal["pagerank", "hits", "indegree"], typer.Option(case_sensitive=False, help="The score.")
    ] = "pagerank",
    top: Annotated[int, typer.Option(metavar="N", min=1, max=1_000_000, help="How many to list.")] = 20,
    level: Level = "page",
    uncrawled: Uncrawled = True,
    memory: Memory = None,
    html: HtmlFile = None,
    csv: CsvFolder = None,
    as_json: AsJson = False,
) -> None:
    """List the best pages, hosts or PLDs by PageRank, HITS or in-degree."""
    from archiver.analysis.graphs import ranking

    check_outputs([source], html, folder=csv)
    graph = load(source, level, uncrawled, memory)
    result = {"level": level, **ranking.rank(graph, by, top)}
    report = ranking.ranking_report(result, level, source.resolve().name, graph.naming == "urls")
    emit(result, report, as_json, html, csv, whole=True, inputs=[source])
