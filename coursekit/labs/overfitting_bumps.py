"""Figures of 09_overfitting on what networks can represent: bumps and towers."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure

from coursekit.arrays import Array
from coursekit.labs.controls import Notches, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.models import curve_network
from coursekit.models.activations import sigmoid
from coursekit.plots.picture import picture
from coursekit.plots.style import BLUE, INK, RED, WIDTH, legend_below


def _hills(x: Array) -> Array:
    return np.sin(2 * np.pi * x) + 0.5 * np.sin(7 * np.pi * x) * np.sin(np.pi * x)


@lab
def sum_of_bumps(bump: Callable[..., Array] | None = None) -> Lab:
    """Bumps of equal width, each as high as the curve at its middle."""
    rule, x = Rule("bump", bump, curve_network.bump), np.linspace(0, 1, 600)

    def compute(bumps: int, k: int) -> Array:
        spans = pairwise(np.linspace(0, 1, bumps + 1))
        return np.array([rule(x, a, b, float(_hills((a + b) / 2)), k) for a, b in spans])

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.2)
        parts, whole = figure.subplots(1, 2, sharey=True)
        parts.set(xlim=(0, 1), ylim=(-1.6, 1.6), xlabel="x", ylabel="y", title="The bumps")
        whole.set(xlim=(0, 1), xlabel="x", title="Their sum")
        parts.plot([], [], color=BLUE, linewidth=1, label="one bump")
        whole.plot([], [], color=RED, label="the network's output")
        for axes in (parts, whole):
            axes.plot(x, _hills(x), "--", color=INK, linewidth=1, label="the curve to match")
        legend_below(figure)

        def draw(bumps: Array) -> None:
            # One line with gaps draws far faster than forty lines.
            gapped = np.pad(bumps, ((0, 0), (0, 1)), constant_values=np.nan)
            parts.plot(np.tile(np.r_[x, 1], len(bumps)), gapped.ravel(), color=BLUE, linewidth=1)
            whole.plot(x, bumps.sum(axis=0), color=RED)

        return draw

    def describe(bumps: Array) -> str:
        gap = np.abs(bumps.sum(axis=0) - _hills(x)).max()
        return f"With {2 * len(bumps)} hidden units, the largest gap to the curve is {gap:.2f}."

    controls = [
        Slider("bumps", "bumps", 5, 1, 40),
        Notches("k", "steepness k", 200, (10, 20, 50, 100, 200, 500, 1000)),
    ]
    shows = "Bumps side by side under a wavy curve, and their sum against that curve."
    return Lab(shows, controls, compute, stage, describe, [rule])


@picture
def tower_from_sigmoids(figure: Figure) -> str:
    """How a second hidden layer makes a bump in two dimensions."""
    figure.set_size_inches(WIDTH, 2.6)
    x1, x2 = np.meshgrid(*[np.linspace(0, 1, 150)] * 2)
    across, up = (curve_network.bump(x, 0.35, 0.65, 1, 60) for x in (x1, x2))
    stages = {
        "One unit: a step": sigmoid(60 * (x1 - 0.35)),
        "Two units: a ridge": across,
        "Four units: a cross": across + up,
        "One more layer: a tower": sigmoid(20 * (across + up - 1.5)),
    }
    panels = figure.subplots(1, 4, sharey=True)
    for axes, (title, height) in zip(panels, stages.items(), strict=True):
        image = axes.imshow(height, cmap="Blues", vmin=0, vmax=2, extent=(0, 1, 0, 1))
        axes.set(title=title, xlabel="x₁", xticks=[0, 1], yticks=[0, 1])
    panels[0].set_ylabel("x₂")
    figure.colorbar(image, ax=panels, label="height", ticks=[0, 1, 2], shrink=0.7)
    return (
        "Four maps of height over a square: a step, a ridge, two ridges that cross at height 2, "
        "and a square tower that is left where they crossed."
    )
