"""One look for every figure: a colour-blind-safe palette, always with a second cue."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from coursekit.student_code import turn

# Okabe and Ito's palette, then three of Paul Tol's for the ten vowels and digits.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PURPLE, SKY, INK, GREY = "#cc79a7", "#56b4e9", "#222222", "#8a8a8a"
COLOURS = (BLUE, ORANGE, GREEN, PURPLE, RED, SKY, INK, "#999933", "#882255", "#332288")
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*", "<", ">")
DASHES = ("-", "--", ":", "-.")

WIDTH = 9.0  # inches at 100 dots each: a notebook's width in a window of 1280 pixels

_SETTINGS: Any = {
    "font.size": 10,
    "axes.titlesize": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.facecolor": "white",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "lines.linewidth": 1.8,
    "image.interpolation": "nearest",
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw in the course's style, leaving the student's own matplotlib settings as they are."""
    with turn, matplotlib.rc_context(_SETTINGS):
        yield


def new_figure() -> Figure:
    """A figure that pyplot never hears of, so it is neither shown twice nor kept alive."""
    figure = Figure(figsize=(WIDTH, 3.4), dpi=100, layout="constrained", facecolor="white")
    FigureCanvasAgg(figure)
    return figure


def line_style(index: int) -> dict[str, Any]:
    """The colour and dash of the `index`-th curve."""
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)]}


def legend_below(figure: Figure, columns: int = 6) -> None:
    """One legend under all panels, clear of anything that moves. Repeated labels count once."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)


def stamp(axes: Axes, text: str, x: float = 0.5, y: float = 0.5) -> None:
    """A short boxed remark on a panel, such as "off the map"."""
    box = {"facecolor": "white", "edgecolor": RED, "alpha": 0.92, "boxstyle": "round"}
    axes.text(x, y, text, transform=axes.transAxes, ha="center", va="center", bbox=box, zorder=9)
