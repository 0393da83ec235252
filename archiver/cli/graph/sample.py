"""`archiver graph sample`: how each way to sample a graph distorts its measures."""

from pathlib import Path
from typing import Annotated

import typer

from archiver.cli.destinations import check_outputs
from archiver.cli.graph.options import Level, Memory, Source, Uncrawled, about, load, with_period
from archiver.cli.output import AsJson, CsvFolder, HtmlFile, emit, spinner
from archiver.cli.period import Crawls, From, To

MAX_REPEATS = 1000


def sample(
    source: Source,
    method: Annotated[
        list[str] | None,
        typer.Option(
            "--method", "--methods", metavar="NAMES", help="Of uniform,sites,bfs,opic,walk; all by default."
        ),
    ] = None,
    size: Annotated[
        list[str] | None,
        typer.Option(
            "--size", "--sizes", metavar="PERCENTAGES", help="Of the nodes; 10,20,50,80,90 by default."
        ),
    ] = None,
    suffix: Annotated[
        list[str] | None,
        typer.Option(
            "--suffix",
            "--suffixes",
            metavar="SUFFIXES",
            help="Vertical samples, like nl,ac.uk; by default the three largest top-level domains.",
        ),
    ] = None,
    repeats: Annotated[
        int, typer.Option(metavar="N", min=1, max=MAX_REPEATS, help="Draw each sample this often.")
    ] = 1,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same output.")] = 0,
    nodes: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each sample's nodes as a CSV file.")
    ] = None,
    level: Level = "page",
    uncrawled: Uncrawled = True,
    since: From = None,
    until: To = None,
    crawls: Crawls = None,
    memory: Memory = None,
    as_json: AsJson = False,
    html: HtmlFile = None,
    csv: CsvFolder = None,
) -> None:
    """Sample a graph in several ways, and show which way distorts each measure least."""
    from archiver.analysis.graphs.sampling.plan import SamplingPlan
    from archiver.analysis.graphs.sampling.report import sampling_report
    from archiver.analysis.graphs.sampling.study import Study

    plan = SamplingPlan.parse(method or (), size or (), suffix or (), repeats, seed)
    earlier = [file for kind in (*plan.methods, "suffix") if nodes for file in nodes.glob(f"{kind}-*.csv")]
    check_outputs([source], html, *earlier, folder=csv)
    check_outputs([source], folder=nodes)
    with spinner("Reading the graph") as show_step:
        loaded = load(source, level, uncrawled, memory, (since, until, crawls))
        result = Study(loaded.graph, plan, level, nodes).run(show_step) | about(loaded)
    emit(
        result,
        with_period(sampling_report(result, source.resolve().name), loaded),
        as_json,
        html,
        csv,
        whole=True,
        inputs=[source],
    )
