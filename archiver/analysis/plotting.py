"""The look and the frame of the figures that `--plot` draws."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from archiver.analysis.extras import require
from archiver.errors import ArchiverError
from archiver.files import output_file
from archiver.terminal import printable

FORMATS = (".png", ".svg", ".pdf")
# Okabe and Ito's colours, which colour-blind readers can tell apart
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
GREY = "#666666"
STYLE = {
    "font.size": 10,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#999999",
    "axes.grid": True,
    "grid.color": "#e8e8e8",
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlepad": 10,
}


def check_plot(path: Path) -> None:
    """Refuses before the simulation what would fail after it."""
    require("matplotlib")
    if path.suffix.lower() not in FORMATS:
        raise ArchiverError(f"--plot {path}: the name must end in one of {', '.join(FORMATS)}")
    if not path.parent.is_dir():
        raise ArchiverError(f"--plot {path}: there is no folder {path.parent}")


@contextmanager
def saved_figure(path: Path, title: str, width: float) -> Iterator[Any]:
    with require("matplotlib").rc_context(STYLE):
        figure = require("matplotlib.figure").Figure(figsize=(width, 5), layout="constrained")
        figure.get_layout_engine().set(w_pad=0.15, h_pad=0.1)
        figure.suptitle(printable(title), fontsize=13)
        yield figure
        with output_file(path) as file:
            figure.savefig(file.buffer, format=path.suffix[1:].lower(), dpi=150)
