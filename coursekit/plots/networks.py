"""A small layered network, drawn from left to right with its weights."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path

from coursekit.arrays import Array
from coursekit.plots.style import BLUE, GREY, INK, RED

_LABEL_HEIGHT, _LETTER_WIDTH = 11, 6.3  # in points
_PATCH = MarkerStyle(Path([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)], closed=True))


def signed(value: float, spec: str = "g") -> str:
    """A number with a true minus sign, and none before zero."""
    return format(value, f"z{spec}").replace("-", "−")


class Diagram:
    """One column of units a layer, under a box for the dummy 1 where another layer follows.

    `sizes` counts the inputs, then each layer's units. A network is a list of matrices, each
    (units, 1 + inputs) with the biases first. Making a diagram only lays it out, so a lab can
    draw some parts on its backdrop and others in each frame.
    """

    def __init__(
        self, axes: Axes, sizes: Sequence[int], diameter: float = 28, margin: float = 0.15
    ) -> None:
        self.axes, self._diameter = axes, diameter
        tallest = max(sizes)
        self.places = [
            np.column_stack([np.full(size, layer), (size - 1) / 2 - np.arange(size)])
            for layer, size in enumerate(sizes)
        ]
        self._dummies = np.array([(layer, tallest / 2 + 0.3) for layer in range(len(sizes) - 1)])
        axes.set_xlim(-margin, len(sizes) - 1 + margin)
        axes.set_ylim(-tallest / 2 - 0.05, tallest / 2 + 0.6)
        axes.set_axis_off()

    def _ends(self) -> Iterator[tuple[Array, Array]]:
        """Both ends of every wire, in the order of the network's weights."""
        for layer, dummy in enumerate(self._dummies):
            for unit in self.places[layer + 1]:
                for source in (dummy, *self.places[layer]):
                    yield source, unit

    def draw_wires(self, network: Sequence[Array], thickest: float = 2.0) -> None:
        """Solid blue if positive, dashed red if negative; widest from a weight of `thickest`."""
        weights = np.nan_to_num(np.concatenate([np.ravel(W) for W in network]))
        dashes: list[Any] = ["--" if w < 0 else "-" for w in weights]
        wires = LineCollection(
            [np.array(ends) for ends in self._ends()],
            colors=[BLUE if w > 0 else RED if w < 0 else GREY for w in weights],
            linestyles=dashes,
            linewidths=0.6 + 2.2 * np.minimum(np.abs(weights) / thickest, 1),
            zorder=1,
        )
        self.axes.add_collection(wires, autolim=False)

    def label_wires(self, labels: Sequence[str], along: float = 0.24) -> None:
        """One label a weight, matrix by matrix and row by row."""
        spots = np.array([source + along * (unit - source) for source, unit in self._ends()])
        # One white marker behind them all is far quicker than a box round each.
        stretch = _LETTER_WIDTH * max(map(len, labels)) / _LABEL_HEIGHT
        marker = _PATCH.scaled(stretch, 1)
        self.axes.plot(*spots.T, ls="", marker=marker, ms=_LABEL_HEIGHT, color="white", zorder=2)
        for (x, y), label in zip(spots, labels, strict=True):
            self.axes.text(x, y, label, ha="center", va="center_baseline", fontsize=9)

    def label_weights(self, network: Sequence[Array], spec: str = "g", along: float = 0.24) -> None:
        self.label_wires([signed(w, spec) for W in network for w in np.ravel(W)], along)

    def draw_units(self, labels: Sequence[str], animated: bool = False) -> None:
        """Labels go layer by layer, from the top. `animated` keeps them above moving wires."""
        style: dict[str, Any] = {"linestyle": "", "markeredgecolor": INK, "animated": animated}
        style |= {"zorder": 4, "clip_on": False}
        units, size = np.concatenate(self.places), self._diameter
        self.axes.plot(*units.T, marker="o", markersize=size, color="white", **style)
        self.axes.plot(*self._dummies.T, marker="s", markersize=16, color="#e8e8e8", **style)
        self.axes.plot(*self._dummies.T, marker="$1$", markersize=7, mew=0, color=INK, **style)
        for (x, y), label in zip(units, labels, strict=True):
            self.axes.text(x, y, label, ha="center", va="center", zorder=5, animated=animated)

    def note(self, layer: int, unit: int, text: str, side: str, **style: Any) -> None:
        """Words "left" of a unit, "right" of it or "below" it."""
        reach = self._diameter / 2 + 4
        offset, ha, va = {
            "left": ((-reach, 0), "right", "center"),
            "right": ((reach, 0), "left", "center"),
            "below": ((0, -reach), "center", "top"),
        }[side]
        place = tuple(self.places[layer][unit])
        self.axes.annotate(text, place, offset, textcoords="offset points", ha=ha, va=va, **style)

    def add_legend_entries(self) -> None:
        self.axes.plot([], [], color=BLUE, label="positive weight")
        self.axes.plot([], [], color=RED, linestyle="--", label="negative weight")
