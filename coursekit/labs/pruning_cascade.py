"""Labs and figures of 17_growing_and_pruning: growing."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coursekit.arrays import Array
from coursekit.labs.controls import Choice, Player, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.markup import counted
from coursekit.models import cascade
from coursekit.models.linear import with_bias
from coursekit.plots.boundaries import draw_classes, draw_regions, plane_grid
from coursekit.plots.picture import picture
from coursekit.plots.style import BLUE, GREY, INK, RED, WIDTH, legend_below, stamp
from coursekit.progress import progress

_MOST_UNITS = 24
_ARMS = ("t = −1", "t = +1")


def _set_up_plane(axes: Axes, title: str, animated: bool = False) -> None:
    axes.set(xlim=(-7, 7), ylim=(-7, 7), aspect="equal", xlabel="x₁", ylabel="x₂", title=title)
    axes.set(xticks=[-5, 0, 5], yticks=[-5, 0, 5])
    draw_classes(axes, *cascade.two_spirals(), _ARMS, size=4.5, animated=animated)


@picture
def spirals_and_cascade(figure: Figure) -> str:
    """The problem, and the wiring of a cascade with three hidden units."""
    figure.set_size_inches(WIDTH, 3.7)
    plane, wiring = figure.subplots(1, 2, width_ratios=[1, 1.5])
    _set_up_plane(plane, "Two spirals")
    wiring.set(xlim=(-0.6, 4.5), ylim=(-0.5, 6.6), title="A cascade of three hidden units")
    wiring.set_axis_off()
    for row, name in enumerate(["1", "x₁", "x₂"]):
        wiring.plot([0, 4], [row, row], color=GREY, linewidth=1)
        wiring.text(-0.1, row, name, ha="right", va="center")
    for column, name in enumerate(["v₁", "v₂", "v₃", "y"], start=1):
        row, hidden = column + 2, name != "y"
        wiring.plot([column, column, 4], [0, row, row], color=GREY, linewidth=1)
        marker, colour, label = ("s", BLUE, "frozen") if hidden else ("X", RED, "still trained")
        wiring.plot(
            [column] * row, range(row), marker, color=colour, ms=8, label=f"weight, {label}"
        )
        wiring.plot(column, row, "o", color="white", markeredgecolor=INK, markersize=25)
        wiring.text(column, row, name, ha="center", va="center")
    legend_below(figure)
    return (
        "Two spirals wind three times round each other. Beside them, a wiring diagram: each hidden "
        "unit reads the inputs and all earlier units through frozen weights, and the output reads "
        "everything."
    )


class _Growth(NamedTuple):
    nets: list[cascade.Net]
    wrong: Array  # a row for each net: mistakes on the training points, and between them
    candidates: int


@lab
def growing_cascade(scores: Callable[..., Array] | None = None) -> Lab:
    """Cascade-correlation on the two spirals, unit by unit."""
    rule = Rule("scores", scores, cascade.scores)
    sets = [(with_bias(points), t) for points, t in map(cascade.two_spirals, (False, True))]

    def train(candidates: int, seed: int) -> _Growth:
        rng = np.random.default_rng(seed)
        growing = cascade.grow(*sets[0], rng, candidates, _MOST_UNITS, scores=rule)
        nets = list(progress(growing, "adding units", _MOST_UNITS + 1))
        wrong = np.array([[cascade.mistakes(net, *each) for each in sets] for net in nets])
        return _Growth(nets, wrong, candidates)

    def compute(trained: _Growth, units: int) -> _Growth:
        return _Growth(trained.nets[: units + 1], trained.wrong[: units + 1], trained.candidates)

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.5)
        newest, whole, curve = figure.subplots(1, 3)
        _set_up_plane(newest, "The newest unit, v", animated=True)
        _set_up_plane(whole, "The network, y", animated=True)
        curve.set(xlim=(-0.5, _MOST_UNITS + 0.5), ylim=(-3, 110), title="Mistakes")
        curve.set(xlabel="hidden units", ylabel="points on the wrong side")
        curve.plot([], [], "o-", color=INK, markersize=3, label="194 training points")
        curve.plot([], [], "--", color=RED, label="192 points between them")
        legend_below(figure)
        grid = with_bias(plane_grid(whole, 110))

        def draw(growth: _Growth) -> None:
            net = growth.nets[-1]
            Z = cascade.features(net.hidden, grid)
            if net.hidden:
                draw_regions(newest, (Z[:, -1] + 1) / 2)
            else:
                stamp(newest, "no hidden unit yet")
            draw_regions(whole, Z @ net.w > 0)
            curve.plot(growth.wrong[:, 0], "o-", color=INK, markersize=3)
            curve.plot(growth.wrong[:, 1], "--", color=RED)

        return draw

    def describe(growth: _Growth) -> str:
        units, (wrong, between) = len(growth.nets) - 1, growth.wrong[-1]
        return (
            f"With {counted(units, 'hidden unit')} from pools of {growth.candidates}, "
            f"{194 - wrong} of the 194 training points are right, "
            f"and {192 - between} of the 192 between them."
            + " No mistake is left, so growth has stopped."
            * int(wrong == 0)
        )

    controls = [
        Player("units", "hidden units", 1, 0, _MOST_UNITS, milliseconds=600),
        Choice("candidates", "candidates", 8, [1, 8]),
        Slider("seed", "seed", 1, 1, 10),
    ]
    shows = "The newest hidden unit's output, the network's regions, and mistakes against units."
    return Lab(shows, controls, compute, stage, describe, [rule], train)
