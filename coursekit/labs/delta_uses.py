"""Figures of 04_delta_rule on what it learns: a boundary, and several outputs at once."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.labs.controls import Notches
from coursekit.labs.delta import petals
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.models import delta, linear, perceptron
from coursekit.plots.boundaries import draw_boundary, draw_classes
from coursekit.plots.picture import picture
from coursekit.plots.style import GREY, INK, RED, WIDTH, legend_below, stamp


def race(rng: np.random.Generator, eta: float = 0.002, epochs: int = 60) -> dict[str, Array]:
    """Each rule's weights after every epoch, given the same flowers in the same orders."""
    X, t = petals()
    jumping, settling = [np.zeros(3)], [np.zeros(3)]
    for _ in range(epochs):
        order, w = rng.permutation(len(t)), jumping[-1]
        for row in order:
            w = perceptron.update(w, X[row], t[row], eta)
        jumping.append(w)
        settling.append(delta.delta_epoch(settling[-1], X[order], t[order], eta))
    return {"perceptron rule": np.array(jumping[1:]), "delta rule": np.array(settling[1:])}


@picture
def perceptron_against_delta(figure: Figure) -> str:
    """Both rules on two species that no line separates."""
    (X, t), ranges = petals(), []
    figure.set_size_inches(WIDTH, 3.4)
    *planes, curve = figure.subplots(1, 3)
    runs = race(np.random.default_rng(0)).items()
    for plane, (name, history), colour, dashes in zip(
        planes, runs, (INK, RED), ("--", "-"), strict=True
    ):
        draw_classes(plane, X[:, 1:], t, ["versicolor", "virginica"], 4)
        for w in history[-20:]:
            draw_boundary(plane, w, color=colour, linewidth=0.7, alpha=0.6)
        plane.set(
            xlabel="petal length (standardised)", title=f"{name.capitalize()}, last 20 epochs"
        )
        wrong = perceptron.mistakes(history, X, t)
        curve.plot(np.arange(len(wrong)) + 1, wrong, dashes, color=colour, lw=1.3, label=name)
        fewest, most = wrong[-20:].min(), wrong[-20:].max()
        ranges.append(f"the {name} gets {fewest}{f' to {most}' * int(most > fewest)} wrong")
    planes[0].set_ylabel("petal width (standardised)")
    curve.set(xlabel="epoch", ylabel="flowers wrong, of 100", title="Mistakes", ylim=(0, None))
    legend_below(figure)
    return (
        "The perceptron's boundaries fan out in many directions; the delta rule's lie on top of "
        f"each other. Over the last 20 epochs, {' and '.join(ranges)}."
    )


@lab
def linear_layer(layer_gradient: Callable[..., Array] | None = None) -> Lab:
    """Two linear units learn to give a flower's petal measurements from its sepal's."""
    rule, iris = Rule("layer_gradient", layer_gradient, delta.layer_gradient), datasets.iris()
    X = linear.with_bias(linear.standardise(iris.select("sepal length", "sepal width").X))
    T = iris.select("petal length", "petal width").X

    def compute(steps: int) -> Array:
        return linear.descent_path(np.zeros((2, 3)), X, T, 0.001, steps, rule)[-1]

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(7.6, 3.5)
        panels = figure.subplots(1, 2)
        for axes, name, top in zip(panels, ("length", "width"), (8, 3), strict=True):
            axes.axline((0, 0), slope=1, color=GREY, linestyle="--", linewidth=1, label="y = t")
            draw_classes(axes, np.full((3, 2), np.nan), np.arange(3), iris.classes)
            axes.set(xlim=(0, top), ylim=(-0.15 * top, top), title=f"Petal {name}")
            axes.set(xlabel="target t (cm)", ylabel="output y (cm)")
        legend_below(figure)

        def draw(W: Array) -> None:
            for axes, t, y in zip(panels, T.T, W @ X.T, strict=True):
                draw_classes(axes, np.c_[t, y], iris.t, iris.classes)
                if not np.abs(y).max() < 20:
                    stamp(axes, "outputs off the map")

        return draw

    def describe(W: Array) -> str:
        least = linear.error(linear.least_squares(X, T), X, T)
        rows = " and ".join(f"({', '.join(f'{w:.3g}' for w in row)})" for row in W)
        return f"The rows of W are {rows}. E = {linear.error(W.T, X, T):.4g} (least: {least:.4g})."

    controls = [Notches("steps", "steps", 3, (0, 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100))]
    shows = "Output against target for petal length and for petal width, on all 150 flowers."
    return Lab(shows, controls, compute, stage, describe, [rule])
