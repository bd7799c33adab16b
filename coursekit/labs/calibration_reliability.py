"""Labs and figures of 07_calibration: reliability diagrams."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coursekit.arrays import Array
from coursekit.labs.calibration import NOT_PROBABILITIES, are_probabilities
from coursekit.labs.controls import Choice, Notches, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.models import calibration
from coursekit.models.activations import sigmoid
from coursekit.plots.picture import picture
from coursekit.plots.style import GREEN, GREY, RED, WIDTH, legend_below, line_style, stamp

_LEARNED_FROM, _HELD_OUT = 2000, 20_000
_FEWEST_IN_BIN = 10
_WILD_WIDTH = 8
_GRID = np.linspace(-5, 5, 201)
_REMEDIES = {
    "with prior": calibration.with_prior,
    "Platt": calibration.platt,
    "isotonic": calibration.isotonic,
}


def _set_up_diagram(axes: Axes, title: str) -> None:
    axes.plot([0, 1], [0, 1], ":", color=GREY, label="the truth")
    axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), title=title)
    axes.set(xlabel="forecast P(+)", ylabel="share that were positive")


def _draw_diagram(axes: Axes, p: Array, labels: Array, **style: Any) -> str:
    """Returns the point furthest from the diagonal, in words."""
    said, happened, counts = calibration.reliability(p, labels)
    said, happened = said[counts >= _FEWEST_IN_BIN], happened[counts >= _FEWEST_IN_BIN]
    style = {"color": RED, "marker": "o", **style}
    axes.plot(said, happened, markersize=5, **style)
    if not said.size:
        return "too few forecasts to draw"
    worst = np.argmax(np.abs(said - happened))
    return f"forecasts near {said[worst]:.2f} came true {happened[worst]:.0%} of the time"


@picture
def reliability_diagrams(figure: Figure, forecasts: Mapping[str, Array], labels: Array) -> str:
    """One diagram for each named set of forecasts. Bins with fewer than ten are left out."""
    figure.set_size_inches(min(WIDTH, 3.0 * len(forecasts)), 2.5)
    panels, worst = figure.subplots(1, len(forecasts), sharey=True, squeeze=False)[0], []
    for axes, (name, p) in zip(panels, forecasts.items(), strict=True):
        _set_up_diagram(axes, name)
        axes.set_xticks([0, 0.5, 1])
        axes.label_outer()
        worst.append(f"{name}: {_draw_diagram(axes, np.asarray(p, dtype=float), labels)}")
    return f"Reliability diagrams. Furthest from the diagonal in each, {'; '.join(worst)}."


@dataclass(frozen=True)
class _Population:
    """Scores centred on −1 and +1. The share `wild` of each class is spread far more widely."""

    positives: float = 0.5
    width: float = 1.0
    wild: float = 0.0

    def sample(self, count: int, seed: int) -> tuple[Array, Array]:
        rng = np.random.default_rng(seed)
        labels = (np.arange(count) < round(self.positives * count)).astype(int)
        widths = np.where(labels, self.width, 1) * np.where(
            rng.random(count) < self.wild, _WILD_WIDTH, 1
        )
        return 2 * labels - 1 + widths * rng.standard_normal(count), labels

    def densities(self, d: Array) -> Array:
        """Prior times density, for the negatives and then the positives."""

        def bell(mean: float, width: float) -> Array:
            return np.exp(-0.5 * ((d - mean) / width) ** 2) / (width * np.sqrt(2 * np.pi))

        return np.array(
            [
                prior * ((1 - self.wild) * bell(mean, s) + self.wild * bell(mean, _WILD_WIDTH * s))
                for prior, mean, s in [(1 - self.positives, -1, 1), (self.positives, 1, self.width)]
            ]
        )

    def posterior(self, d: Array) -> Array:
        negative, positive = self.densities(d)
        return positive / (negative + positive)


@dataclass(frozen=True)
class _Trial:
    """By method: `curves` holds P(+) along the grid, and `forecasts` on the held-out scores."""

    population: _Population
    labels: Array
    curves: dict[str, Array]
    forecasts: dict[str, Array]
    least: float


@lab
def broken_assumptions(calibrate: Callable[..., Array] | None = None) -> Lab:
    """The formula on simulated scores that break its assumptions, judged on held-out ones."""
    rule = Rule("calibrate", calibrate, calibration.calibrate)

    def compute(positives: float, width: float, wild: float, remedy: str) -> _Trial:
        population = _Population(positives, width, wild)
        scores, labels = population.sample(_LEARNED_FROM, seed=0)
        new, new_labels = population.sample(_HELD_OUT, seed=1)
        asked, order = np.append(_GRID, new), np.argsort(scores)
        # The rule answers only for the scores it learns from, so the gaps are filled in.
        answers = {"the formula": np.interp(asked, scores[order], rule(scores, labels)[order])}
        if remedy in _REMEDIES:
            answers[remedy] = _REMEDIES[remedy](asked, scores, labels)
        curves = {name: p[: len(_GRID)] for name, p in answers.items()}
        forecasts = {name: p[len(_GRID) :] for name, p in answers.items()}
        least = calibration.brier(population.posterior(new), new_labels)
        return _Trial(population, new_labels, curves, forecasts, least)

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.4)
        spread, curve, diagram = figure.subplots(1, 3)
        spread.set(xlim=(-5, 5), ylim=(0, 1.05), yticks=[], title="Simulated scores")
        spread.set(xlabel="score d", ylabel="how common")
        curve.set(xlim=(-5, 5), ylim=(-0.04, 1.04), xlabel="score d", ylabel="P(+)")
        curve.set_title("Score to probability")
        _set_up_diagram(diagram, "Reliability, held out")
        styles: list[dict[str, Any]] = [
            {"color": RED, "linestyle": "-", "marker": "o"},
            {"color": GREEN, "linestyle": "-.", "marker": "s"},
        ]
        for index, name in enumerate(["negatives", "positives"]):
            spread.plot([], [], label=name, **line_style(index))
        for name, style in zip(["the formula", "the remedy"], styles, strict=True):
            diagram.plot([], [], label=name, markersize=5, **style)
        legend_below(figure)

        def draw(trial: _Trial) -> None:
            heights = trial.population.densities(_GRID)
            for index, height in enumerate(heights / heights.max()):
                spread.plot(_GRID, height, **line_style(index))
            curve.plot(_GRID, trial.population.posterior(_GRID), ":", color=GREY, linewidth=2.5)
            for (name, p), style in zip(trial.forecasts.items(), styles, strict=False):
                curve.plot(_GRID, trial.curves[name], markevery=25, markersize=5, **style)
                if are_probabilities(p):
                    _draw_diagram(diagram, p, trial.labels, **style)
                else:
                    stamp(diagram, "not probabilities")

        return draw

    def describe(trial: _Trial) -> str:
        if not are_probabilities(trial.forecasts["the formula"]):
            return NOT_PROBABILITIES
        scores = ", ".join(
            f"{name} {calibration.brier(p, trial.labels):.3f}"
            for name, p in trial.forecasts.items()
        )
        return f"Held-out Brier score: {scores}. The true probabilities score {trial.least:.3f}."

    controls = [
        Slider("positives", "share positive", 0.5, 0.05, 0.95, step=0.05),
        Notches("width", "positives' width", 1, (0.25, 0.35, 0.5, 0.7, 1, 1.5, 2, 3, 4)),
        Slider("wild", "share of outliers", 0.0, 0.0, 0.2, step=0.02),
        Choice("remedy", "remedy", "none", ["none", *_REMEDIES]),
    ]
    shows = "Two classes' scores, the curve from score to probability, and its reliability diagram."
    return Lab(shows, controls, compute, stage, describe, [rule])


@picture
def three_forecasters(figure: Figure) -> str:
    """The reliability diagrams of three forecasters, each with one fault to find."""
    figure.set_size_inches(WIDTH, 2.9)
    faults = {"A": (0.5, 0.35), "B": (0.85, 1.0), "C": (0.5, 3.0)}  # share positive, slope factor
    for axes, name in zip(figure.subplots(1, 3, sharey=True), faults, strict=True):
        positives, factor = faults[name]
        scores, labels = _Population(positives).sample(_HELD_OUT, seed=2)
        alpha = calibration.bells(scores, labels).log_odds(scores)
        _set_up_diagram(axes, name)
        axes.label_outer()
        _draw_diagram(axes, sigmoid(factor * alpha), labels)
    return (
        "Three reliability diagrams. A is below the diagonal on the left and above it on the "
        "right. B is above it throughout. C is above it on the left and below it on the right."
    )
