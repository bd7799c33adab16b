"""Labs and figures of 07_calibration: from scores to probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.labs.controls import Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.models import calibration, linear
from coursekit.models.activations import sigmoid
from coursekit.plots.boundaries import draw_boundary, draw_classes, draw_regions, plane_grid
from coursekit.plots.picture import picture
from coursekit.plots.style import COLOURS, GREY, INK, RED, WIDTH, legend_below, line_style, stamp


@picture
def score_bells(
    figure: Figure, scores: Array, labels: Array, names: Sequence[str], xlabel: str
) -> str:
    """Each class's scores under its fitted bell, and the probability that the bells imply."""
    figure.set_size_inches(WIDTH, 3.2)
    spread, curve = figure.subplots(1, 2, sharex=True)
    bells = calibration.bells(scores, labels)
    edges = np.linspace(scores.min(), scores.max(), 17)
    grid = np.linspace(edges[0], edges[-1], 200)
    for label, mean in enumerate([bells.mu_neg, bells.mu_pos]):
        spread.hist(scores[labels == label], edges, density=True, color=COLOURS[label], alpha=0.3)
        height = np.exp(-((grid - mean) ** 2) / (2 * bells.s2)) / np.sqrt(2 * np.pi * bells.s2)
        spread.plot(grid, height, label=names[label], **line_style(label))
        spread.annotate(
            ("μ⁻", "μ⁺")[label], (mean, height.max()), (-4, 4), textcoords="offset points"
        )
    spread.margins(y=0.12)
    spread.set(xlabel=xlabel, ylabel="density", title="Two bells of one width")
    p, middle = sigmoid(bells.log_odds(grid)), (bells.mu_pos + bells.mu_neg) / 2
    curve.plot(grid, p, color=RED)
    for axes in (spread, curve):
        axes.axvline(middle, color=GREY, linestyle=":", label="where the bells cross")
    curve.set(xlabel=xlabel, ylabel=f"P({names[1]})", ylim=(-0.03, 1.03), title="What they imply")
    legend_below(figure)
    return (
        f"Overlapping histograms of {xlabel}, with means {bells.mu_neg:.3g} for {names[0]} and "
        f"{bells.mu_pos:.3g} for {names[1]}. The probability of {names[1]} runs in an S from "
        f"{p[0]:.2f} to {p[-1]:.2f}, through one half at {middle:.2f}."
    )


@dataclass(frozen=True)
class _Calibrated:
    """`line` has a normal of length 1, so line·x is the score."""

    line: Array
    scores: Array
    before: Array
    after: Array


@lab
def calibrated_plane(calibrate: Callable[..., Array] | None = None) -> Lab:
    """Iris under σ(d) and under the calibrated probability, for a line that you move."""
    rule = Rule("calibrate", calibrate, calibration.calibrate)
    iris = datasets.iris_pair()
    w = linear.least_squares(linear.with_bias(iris.X), 2.0 * iris.t - 1)

    def compute(turn: int, slide: float) -> _Calibrated:
        angle = np.arctan2(w[2], w[1]) + np.radians(turn)
        normal = np.array([np.cos(angle), np.sin(angle)])
        line = np.append(-normal @ iris.X.mean(axis=0) - slide, normal)
        scores = linear.with_bias(iris.X) @ line
        return _Calibrated(line, scores, sigmoid(scores), rule(scores, iris.t))

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.5)
        before, after, fan = figure.subplots(1, 3)
        for axes, title in [(before, "Before: σ(d)"), (after, "After: calibrated")]:
            draw_classes(axes, iris.X, iris.t, iris.classes, size=4.5, animated=True)
            axes.set(xlim=(2.8, 7.1), ylim=(0.4, 2.9), title=title)
            axes.set(xlabel="petal length (cm)", ylabel="petal width (cm)")
        before.plot([], [], color=INK, label="the line, d = 0")
        before.plot([], [], "--", color=RED, label="calibrated P = ½")
        fan.set(xlim=(-0.15, 1.15), ylim=(-0.05, 1.05), ylabel="P(virginica)", title="Each flower")
        fan.set_xticks([0, 1], ["before", "after"])
        fan.axhline(0.5, color=GREY, linestyle=":", linewidth=1)
        legend_below(figure)
        cells = linear.with_bias(plane_grid(before, 70))

        def draw(run: _Calibrated) -> None:
            # The rule answers only for the flowers, so the plane between them is filled in.
            order, d = np.argsort(run.scores), cells @ run.line
            scores, p = run.scores[order], run.after[order]
            draw_regions(before, sigmoid(d), 0.32)
            draw_regions(after, np.interp(d, scores, p), 0.32)
            draw_boundary(before, run.line)
            draw_boundary(after, run.line, linewidth=1)
            for i in np.flatnonzero((p[:-1] - 0.5) * (p[1:] - 0.5) < 0)[:1]:
                half = scores[i] + (0.5 - p[i]) / (p[i + 1] - p[i]) * (scores[i + 1] - scores[i])
                draw_boundary(after, run.line, half, color=RED, linestyle="--", linewidth=2.2)
            _draw_fan(fan, run, iris.t)

        return draw

    def describe(run: _Calibrated) -> str:
        if not are_probabilities(run.after):
            return NOT_PROBABILITIES
        sure = [np.sum(np.abs(p - 0.5) > 0.4) for p in (run.before, run.after)]
        wrong = [np.sum((p > 0.5) != iris.t) for p in (run.before, run.after)]
        return (
            f"Flowers called with more than 90% confidence: {sure[0]} before, {sure[1]} after. "
            f"On the wrong side of ½: {wrong[0]} before, {wrong[1]} after."
        )

    controls = [
        Slider("turn", "turn (degrees)", 0, 0, 180, step=5),
        Slider("slide", "slide (cm)", 0.0, -1.0, 1.0, step=0.05),
    ]
    shows = "The petal plane tinted by probability before and after, and how far each flower moves."
    return Lab(shows, controls, compute, stage, describe, [rule])


NOT_PROBABILITIES = (
    "Your `calibrate` gives values that are NaN or outside 0 to 1. Does it end with the sigmoid?"
)


def are_probabilities(p: Array) -> bool:
    return bool(np.all((p >= 0) & (p <= 1)))


def _draw_fan(axes: Axes, run: _Calibrated, labels: Array) -> None:
    # The two classes stand a little apart, so that neither hides the other.
    ends = [
        np.column_stack([x + 0.08 * labels - 0.04, np.clip(p, -1, 2)])
        for x, p in enumerate([run.before, run.after])
    ]
    colours = [COLOURS[label] for label in labels]
    threads = list(np.stack(ends, axis=1))
    axes.add_collection(LineCollection(threads, colors=colours, linewidths=0.6, alpha=0.6), False)
    draw_classes(axes, np.vstack(ends), np.tile(labels, 2), ["", ""], size=4.5)
    if not are_probabilities(run.after):
        stamp(axes, "not probabilities")
