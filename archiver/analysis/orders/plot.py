"""Both scores of each order, over the whole crawl."""

import itertools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from archiver.analysis.orders.scoring import MEASURE_NAMES
from archiver.analysis.orders.simulation import RANDOM, OrderScore, OrderSimulation
from archiver.analysis.plotting import COLOURS, GREY, saved_figure
from archiver.terminal import counted

PERCENTAGES = tuple(step / 2 for step in range(1, 201))


def draw(
    path: Path, name: str, simulation: OrderSimulation, curves: Mapping[str, Iterable[OrderScore]]
) -> None:
    scorer, measure = simulation.scorer, MEASURE_NAMES[simulation.against]
    title = f"Orders on {name} ({counted(scorer.pages, 'page')}), against {measure}"
    with saved_figure(path, title, 11) as figure:
        left, right = figure.subplots(1, 2)
        looks = itertools.cycle(itertools.product(("-", "-."), COLOURS))
        for order, scores in curves.items():
            dashes, colour = ("--", GREY) if order == RANDOM else next(looks)
            pages, stop, threshold = zip(*(score[1:] for score in scores), strict=True)
            shares = [count / scorer.pages for count in pages]
            left.plot(shares, stop, dashes, color=colour, label=order, clip_on=False)
            right.plot(shares, threshold, dashes, color=colour, clip_on=False)
        _label(left, "Crawl and stop", "Share of the best K pages, after K fetches")
        _label(right, "Crawl and stop with threshold", f"Share of the {counted(scorer.hot, 'hot page')}")
        figure.legend(loc="outside lower center", ncols=min(len(curves), 7), frameon=False)


def _label(axes: Any, title: str, measured: str) -> None:
    axes.set(title=title, xlabel="Share of the pages fetched", ylabel=measured, xlim=(0, 1), ylim=(0, 1))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:.0%}")
