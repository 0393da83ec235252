"""`archiver graph rank`."""

from typing import Annotated, Literal

import typer

from archiver.cli.destinations import check_outputs
from archiver.cli.graph.options import Level, Memory, Source, Uncrawled, about, load, with_period
from archiver.cli.output import AsJson, CsvFolder, HtmlFile, emit
from archiver.cli.period import Crawls, From, To


def rank(
    source: Source,
    by: Annotated[
        Literal["pagerank", "hits", "indegree"], typer.Option(case_sensitive=False, help="The score.")
    ] = "pagerank",
    top: Annotated[int, typer.Option(metavar="N", min=1, max=1_000_000, help="How many to list.")] = 20,
    level: Level = "page",
    uncrawled: Uncrawled = True,
    since: From = None,
    until: To = None,
    crawls: Crawls = None,
    memory: Memory = None,
    html: HtmlFile = None,
    csv: CsvFolder = None,
    as_json: AsJson = False,
) -> None:
    """List the best pages, hosts or PLDs by PageRank, HITS or in-degree."""
    from archiver.analysis.graphs import ranking

    check_outputs([source], html, folder=csv)
    loaded = load(source, level, uncrawled, memory, (since, until, crawls))
    graph = loaded.graph
    result = {"level": level, **about(loaded), **ranking.rank(graph, by, top)}
    report = ranking.ranking_report(result, level, source.resolve().name, graph.naming == "urls")
    emit(result, with_period(report, loaded), as_json, html, csv, whole=True, inputs=[source])
