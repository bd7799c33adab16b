"""Labs and figures of 06_logistic_regression: the sigmoid, and fitting one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtr

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.labs.controls import Choice, Notches, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.markup import counted
from coursekit.models import activations, linear, logistic
from coursekit.plots.boundaries import draw_boundary, draw_classes, draw_regions, plane_grid
from coursekit.plots.picture import picture
from coursekit.plots.style import BLUE, GREY, INK, RED, WIDTH, legend_below, line_style, stamp

_S = np.linspace(-5, 5, 401)
_PAIRS = {"overlapping": ("versicolor", "virginica"), "separable": ("setosa", "versicolor")}
_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
_FAR = 1e6  # beyond every panel, yet small enough to draw a line to


@lab
def steepness(sigmoid: Callable[..., Array] | None = None) -> Lab:
    """σ(ks) and its slope, beside the probit curve Φ and the threshold."""
    rule = Rule("sigmoid", sigmoid, activations.sigmoid)

    def compute(k: float) -> tuple[Array, Array]:
        y = rule(k * _S)
        return y, np.gradient(y, _S)

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.2)
        curve, slope = figure.subplots(1, 2)
        curve.plot([], [], color=RED, label="sigmoid σ(ks)")
        curve.plot(_S, ndtr(_S), "--", color=BLUE, label="probit Φ(s)", animated=True, zorder=3)
        curve.plot([-5, 0, 0, 5], [0, 0, 1, 1], ":", color=GREY, label="threshold")
        curve.set(xlim=(-5, 5), ylim=(-0.05, 1.05), xlabel="s", ylabel="output", title="The curve")
        slope.plot(_S, np.gradient(ndtr(_S), _S), "--", color=BLUE, animated=True, zorder=3)
        slope.set(xlim=(-5, 5), ylim=(-0.05, 1.55), xlabel="s", ylabel="slope", title="Its slope")
        legend_below(figure)

        def draw(result: tuple[Array, Array]) -> None:
            for axes, values in zip((curve, slope), result, strict=True):
                axes.plot(_S, np.clip(values, -_FAR, _FAR), color=RED, linewidth=2.4)

        return draw

    def describe(result: tuple[Array, Array]) -> str:
        y, slopes = result
        gap = np.abs(y - ndtr(_S)).max()
        return f"The slope at 0 is {slopes[len(_S) // 2]:.2f}. The widest gap from Φ is {gap:.4f}."

    controls = [Slider("k", "steepness k", 1.0, 0.1, 6.0, step=0.1)]
    shows = "The sigmoid beside the probit curve and a threshold, and the slopes of the two curves."
    return Lab(shows, controls, compute, stage, describe, [rule])


@dataclass(frozen=True)
class _Run:
    """`least` is None where no weights are best."""

    errors: Array
    lengths: Array
    w: Array
    wrong: int
    least: float | None


@lab
def likelihood_descent(gradient: Callable[..., Array] | None = None) -> Lab:
    """Batch descent on the cross-entropy, for two species that overlap or two that do not."""
    rule = Rule("gradient", gradient, logistic.gradient)
    flowers = {classes: datasets.iris_pair(*pair) for classes, pair in _PAIRS.items()}
    inputs = {name: linear.with_bias(linear.standardise(f.X)) for name, f in flowers.items()}
    overlapping = inputs["overlapping"], flowers["overlapping"].t
    best = logistic.fit(*overlapping)
    least = {"overlapping": logistic.error(best, *overlapping)}

    def compute(eta: float, steps: int, classes: str) -> _Run:
        X, t = inputs[classes], flowers[classes].t.astype(float)
        path = linear.descent_path(np.zeros(3), X, t, eta, steps, rule)
        margins = path @ X.T * (2 * t - 1)
        errors, wrong = np.logaddexp(0, -margins).sum(axis=1), int(np.sum(margins[-1] <= 0))
        return _Run(errors, np.linalg.norm(path, axis=1), path[-1], wrong, least.get(classes))

    def stage(figure: Figure, classes: str) -> Draw:
        figure.set_size_inches(WIDTH, 3.4)
        plane, error, length = figure.subplots(1, 3)
        iris = flowers[classes]
        draw_classes(plane, inputs[classes][:, 1:], iris.t, iris.classes, 4.5, animated=True)
        plane.set(xlim=(-2.7, 2.7), ylim=(-2.3, 2.3), title="Output y, as a tint")
        plane.set(xlabel="petal length (standardised)", ylabel="petal width (standardised)")
        plane.plot([], [], color=RED, label="descent")
        for axes in (error, length):
            axes.set_xscale("symlog", linthresh=1, linscale=0.4)
            axes.set_xticks([0, 1, 10, 100, 500], ["0", "1", "10", "100", "500"])
            axes.set(xlim=(0, 700), xlabel="step")
        error.set(ylim=(-2, 75), ylabel="E", title="Cross-entropy")
        length.set(ylim=(-0.3, 10), ylabel="‖w‖", title="Length of the weights")
        if classes in least:
            error.axhline(least[classes], color=INK, linestyle="--", linewidth=1, label="best fit")
            length.axhline(float(np.linalg.norm(best)), color=INK, linestyle="--", linewidth=1)
        legend_below(figure)
        cells = linear.with_bias(plane_grid(plane, 70))

        def draw(run: _Run) -> None:
            draw_regions(plane, activations.sigmoid(cells @ run.w))
            if not draw_boundary(plane, run.w, color=RED, linewidth=2.2):
                stamp(plane, "no boundary in view", y=0.92)
            for axes, values in [(error, run.errors), (length, run.lengths)]:
                axes.plot(np.minimum(values, _FAR), color=RED)
                axes.plot(len(values) - 1, values[-1], "o", color=RED, markeredgecolor=INK)
                if not values[-1] <= axes.get_ylim()[1]:
                    stamp(axes, "off the top" if np.isfinite(values[-1]) else "not a number")

        return draw

    controls = [
        Notches("steps", "steps", 2, _STEPS),
        Notches("eta", "step size η", 0.03, (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)),
        Choice("classes", "classes", "overlapping", list(_PAIRS)),
    ]
    shows = "Descent on two irises: the output over the plane, the error, and the weights' length."
    return Lab(shows, controls, compute, stage, _describe_run, [rule])


def _describe_run(run: _Run) -> str:
    steps, final = len(run.errors) - 1, run.errors[-1]
    after = f"After {counted(steps, 'step')}"
    if not final <= run.errors[0]:
        size = f"has grown to {final:.3g}" if np.isfinite(final) else "is no longer a number"
        return f"{after}, E {size}. If a smaller η does not help, check your gradient."
    state = f"E = {final:.3g} and ‖w‖ = {run.lengths[-1]:.2f}, with {run.wrong} on the wrong side"
    if run.least is None:
        return f"{after}, {state}."
    verdict = "has arrived, within 1%" if final <= 1.01 * run.least else "has not arrived"
    return f"{after}, {state}. The least E is {run.least:.3g}: descent {verdict}."


@picture
def fitted_shares(
    figure: Figure, x: Array, shares: Array, fits: Mapping[str, Array], xlabel: str, ylabel: str
) -> str:
    """Each group's observed share, and each named model's probability for it."""
    figure.set_size_inches(7.0, 3.0)
    axes = figure.subplots()
    for index, (name, p) in enumerate(fits.items()):
        axes.plot(x, p, label=name, **line_style(index))
    axes.plot(x, shares, "o", color=INK, label="observed")
    axes.set(xlabel=xlabel, ylabel=ylabel, ylim=(-0.03, 1.05))
    figure.legend(loc="outside right upper")
    gaps = " and ".join(f"{np.abs(p - shares).max():.2f} for {name}" for name, p in fits.items())
    return (
        f"The {ylabel} against {xlabel} runs from {shares[0]:.2f} to {shares[-1]:.2f}. "
        f"The largest gap between a point and a fitted curve is {gaps}."
    )
