"""`archiver simulate`: how well each order would have crawled a known graph."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from archiver.cli.output import AsJson, PlotFile, print_lines, spinner
from archiver.cli.period import Crawls, From, To
from archiver.terminal import print_json


def simulate(
    path: Annotated[
        Path, typer.Argument(metavar="GRAPH", help="A collection, link records, or an edge list.")
    ],
    order: Annotated[
        list[str],
        typer.Option(metavar="ORDERS", help="As for a crawl, with commas between them; random is added."),
    ] = ["bfs,backlinks,opic,onepass,pagerank"],  # noqa: B006
    against: Annotated[
        Literal["pagerank", "backlinks"], typer.Option(help="What makes a page important.")
    ] = "pagerank",
    at: Annotated[
        str, typer.Option(metavar="PERCENTAGES", help="Where to stop, of the pages within reach.")
    ] = "10,20,50",
    threshold: Annotated[
        str, typer.Option(metavar="N|N%", help="Hot pages are above this importance, or this best share.")
    ] = "1%",
    start: Annotated[
        list[str] | None, typer.Option(metavar="NODE", help="Where to begin; may be repeated.")
    ] = None,
    random_seed: Annotated[int, typer.Option(metavar="N", help="For the random order.")] = 0,
    since: From = None,
    until: To = None,
    crawl: Crawls = None,
    plot: PlotFile = None,
    as_json: AsJson = False,
) -> None:
    """Replay crawl orders on a link graph, and score how early each finds the important pages."""
    from archiver.analysis.captures.period import Period
    from archiver.analysis.orders.comparison import compare_orders
    from archiver.analysis.orders.report import describe

    period = Period.parse(since, until, crawl or ())
    with spinner("Reading the graph") as show_step:
        result, draw = compare_orders(
            path, period, order, against, at, threshold, start or (), random_seed, plot, show_step
        )
    if as_json:
        print_json(result)
    else:
        print_lines(describe(result))
    if plot:
        draw(plot)
