"""`archiver simulate`: from a graph and the names of orders to their scores."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from archiver.analysis.arguments import comma_separated, number_or_nan, parse_percentage
from archiver.analysis.captures.period import Period
from archiver.analysis.loading import load_period
from archiver.analysis.orders.plot import PERCENTAGES, draw
from archiver.analysis.orders.scoring import Measure, Threshold
from archiver.analysis.orders.simulation import RANDOM, OrderSimulation, policy_for
from archiver.analysis.orders.starts import choose_starts
from archiver.analysis.plotting import check_plot
from archiver.errors import ArchiverError


def compare_orders(
    path: Path,
    period: Period,
    orders: Sequence[str],
    against: Measure,
    at: str,
    threshold: str,
    start: Sequence[str],
    random_seed: int,
    plot: Path | None,
    show_step: Callable[[str], None],
) -> tuple[dict[str, Any], Callable[[Path], None]]:
    """Takes the command's options, and returns its JSON and a function that draws the plot."""
    names = filter(None, comma_separated([*orders, RANDOM]))
    policies = {name: policy_for(name, random_seed) for name in dict.fromkeys(names)}
    stops, target = sorted({parse_percentage(text, "--at") for text in at.split(",")}), _threshold(threshold)
    if plot:
        check_plot(plot)
    graph, span, warnings = load_period(path, period)
    starts = choose_starts(graph, path, start)
    simulation, curves = OrderSimulation(graph, starts.nodes, against, target), {}
    for name in policies:
        simulation.check(name)
    for name in list(policies):
        show_step(f"Replaying {name}")
        curves[name] = simulation.run(policies.pop(name), [*stops, *(PERCENTAGES if plot else ())])
    scorer = simulation.scorer
    document = {
        "period": span,
        "warnings": warnings,
        "nodes": graph.nodes,
        "arcs": graph.arcs,
        "pages": int(graph.crawled.sum()),
        "start": {"nodes": graph.labels.take(starts.nodes).to_pylist(), "reason": starts.reason},
        "reachable": scorer.pages,
        "against": against,
        "hot": {"pages": scorer.hot, "least_importance": scorer.least_hot},
        "orders": {name: [curve[stop]._asdict() for stop in stops] for name, curve in curves.items()},
    }
    scores = {name: curve.values() for name, curve in curves.items()}
    return document, lambda file: draw(file, path.resolve().name, simulation, scores)


def _threshold(text: str) -> Threshold:
    if text.endswith("%"):
        return Threshold(parse_percentage(text, "--threshold"), is_percentage=True)
    if not number_or_nan(text) >= 0:
        raise ArchiverError(f"--threshold: {text!r} is neither an importance like 10 nor a share like 1%")
    return Threshold(float(text))
