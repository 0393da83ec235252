"""Where a plot's ticks and points go. The page's template draws them as SVG."""

import math
from dataclasses import dataclass

from archiver.report.figures import shown
from archiver.report.model import Axis, Plot

WIDTH, HEIGHT = 480, 290
LEFT, RIGHT, TOP, BOTTOM = 66, 456, 12, 244
TICKS = 5
STEPS = (1, 2, 5, 10)
CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400)


class Scale:
    def __init__(self, axis: Axis, values: list[float], start: int, end: int) -> None:
        self.axis, self.start, self.end = axis, start, end
        if axis.log:
            low, high = math.floor(math.log10(min(values))), math.ceil(math.log10(max(values)))
            step = float(max(1, math.ceil((high - low) / TICKS)))
            self.low, self.high = float(low), float(max(high, low + 1))
        else:
            least, most = min(0, *values), max(0, *values)
            step = self._step((most - least) or 1)
            self.low = math.floor(least / step) * step
            self.high = max(math.ceil(most / step - 1e-9) * step, self.low + step)
        marks = [self.low + n * step for n in range(math.floor((self.high - self.low) / step + 1e-9) + 1)]
        ticks = [10**mark for mark in marks] if axis.log else [round(mark / step) * step for mark in marks]
        self.ticks = [(self.place(tick), self._label(tick)) for tick in ticks]

    def place(self, value: float) -> float:
        along = (math.log10(value) if self.axis.log else value) - self.low
        return round(self.start + along / (self.high - self.low) * (self.end - self.start), 1)

    def _step(self, span: float) -> float:
        least = span / TICKS
        if self.axis.format == "duration" and least <= CLOCK_STEPS[-1]:
            return next(step for step in CLOCK_STEPS if step >= least)
        unit = 10.0 ** math.floor(math.log10(least))
        step = next(unit * factor for factor in STEPS if unit * factor >= least * (1 - 1e-9))
        return max(step, 1) if self.axis.format in ("count", "bytes") else step

    def _label(self, value: float) -> str:
        if self.axis.format in ("bytes", "duration"):
            return shown(value, self.axis.format)
        if self.axis.format == "share":
            return f"{value * 100:g}%"
        for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
            if abs(value) >= unit:
                return f"{value / unit:g}{suffix}"
        return f"{value:g}"


@dataclass(frozen=True)
class PlotFrame:
    x: Scale
    y: Scale
    points: list[list[tuple[float, float]]]  # of each series


def lay_out(plot: Plot) -> PlotFrame | None:
    """None when there is nothing to draw."""
    series = [[(x, y) for x, y in one.points if _fits(x, plot.x) and _fits(y, plot.y)] for one in plot.series]
    if not any(series):
        return None
    across = Scale(plot.x, [x for points in series for x, _ in points], LEFT, RIGHT)
    up = Scale(plot.y, [y for points in series for _, y in points], BOTTOM, TOP)
    return PlotFrame(
        across, up, [_apart([(across.place(x), up.place(y)) for x, y in points]) for points in series]
    )


def _fits(value: float | None, axis: Axis) -> bool:
    return value is not None and math.isfinite(value) and (value > 0 or not axis.log)


def _apart(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """One point a pixel, so that the page's size does not follow the data's."""
    return list({(round(x), round(y)): (x, y) for x, y in points}.values())
