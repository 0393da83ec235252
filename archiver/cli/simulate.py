"""`archiver simulate`: how well each order would have crawled a known graph."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from archiver.analysis.arguments import comma_separated, number_or_nan, parse_percentage
from archiver.cli.output import AsJson, PlotFile, print_lines, spinner
from archiver.errors import ArchiverError
from archiver.terminal import counted, print_json

if TYPE_CHECKING:
    from archiver.analysis.orders.scoring import Threshold

SCORES = {"crawl_and_stop": "crawl and stop", "with_threshold": "with threshold"}


def simulate(
    path: Annotated[
        Path, typer.Argument(metavar="GRAPH", help="A collection, link records, or an edge list.")
    ],
    order: Annotated[
        list[str],
        typer.Option(metavar="ORDERS", help="As for a crawl, with commas between them; random is added."),
    ] = ["bfs,backlinks,opic,pagerank"],  # noqa: B006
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
    plot: PlotFile = None,
    as_json: AsJson = False,
) -> None:
    """Replay crawl orders on a link graph, and score how early each finds the important pages."""
    from archiver.analysis.loading import load_graph
    from archiver.analysis.orders.plot import PERCENTAGES, draw
    from archiver.analysis.orders.simulation import RANDOM, Simulation, policy_for
    from archiver.analysis.orders.starts import choose_starts
    from archiver.analysis.plotting import check_plot

    names = filter(None, comma_separated([*order, RANDOM]))
    policies = {name: policy_for(name, random_seed) for name in dict.fromkeys(names)}
    stops, target = sorted({parse_percentage(text, "--at") for text in at.split(",")}), _threshold(threshold)
    if plot:
        check_plot(plot)
    with spinner("Reading the graph") as show_step:
        graph = load_graph(path)
        starts = choose_starts(graph, path, start or ())
        simulation, curves = Simulation(graph, starts.nodes, against, target), {}
        for name in policies:
            simulation.check(name)
        for name in list(policies):
            show_step(f"Replaying {name}")
            curves[name] = simulation.run(policies.pop(name), [*stops, *(PERCENTAGES if plot else ())])
    yardstick = simulation.yardstick
    result: dict[str, Any] = {
        "nodes": graph.nodes,
        "arcs": graph.arcs,
        "pages": int(graph.crawled.sum()),
        "start": {"nodes": graph.labels.take(starts.nodes).to_pylist(), "reason": starts.reason},
        "reachable": yardstick.pages,
        "against": against,
        "hot": {"pages": yardstick.hot, "least_importance": yardstick.least_hot},
        "orders": {name: [curve[stop]._asdict() for stop in stops] for name, curve in curves.items()},
    }
    if as_json:
        print_json(result)
    else:
        print_lines([*_setting(result), "", *_table(result["orders"])])
    if plot:
        draw(plot, path.resolve().name, simulation, {name: curve.values() for name, curve in curves.items()})


def _threshold(text: str) -> "Threshold":
    from archiver.analysis.orders.scoring import Threshold

    if text.endswith("%"):
        return Threshold(parse_percentage(text, "--threshold"), is_percentage=True)
    if not number_or_nan(text) >= 0:
        raise ArchiverError(f"--threshold: {text!r} is neither an importance like 10 nor a share like 1%")
    return Threshold(float(text))


def _setting(result: Mapping[str, Any]) -> Iterator[str]:
    from archiver.analysis.orders.scoring import MEASURE_NAMES

    pages, starts, hot = result["pages"], result["start"]["nodes"], result["hot"]
    uncrawled = (
        f", and {counted(n, 'target')} that were not crawled" if (n := result["nodes"] - pages) else ""
    )
    yield f"Graph: {counted(pages, 'page')}, {counted(result['arcs'], 'link')}{uncrawled}"
    more = f" and {len(starts) - 1:,} more" if starts[1:] else ""
    yield f"Start: {starts[0]}{more} ({result['start']['reason']})"
    yield f"Reach: {counted(result['reachable'], 'page')}, {result['reachable'] / pages:.1%} of the graph"
    measure = MEASURE_NAMES[result["against"]]
    yield f"Hot:   the best {counted(hot['pages'], 'page')} by {measure}, from {hot['least_importance']:g} up"


def _table(orders: Mapping[str, list[dict[str, float]]]) -> Iterator[str]:
    stops = "".join(f"{score['at']:g}%".rjust(8) for score in next(iter(orders.values())))
    rows = [("", *SCORES.values()), ("stopped at", stops, stops)]
    rows += [
        (name, *("".join(f"{score[key]:8.1%}" for score in scores) for key in SCORES))
        for name, scores in orders.items()
    ]
    first, width = max(len(row[0]) for row in rows), max(len(row[1]) for row in rows)
    return (f"{name:<{first}}  {left:>{width}}    {right:>{width}}" for name, left, right in rows)
