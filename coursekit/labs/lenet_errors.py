"""Labs and figures of 12_lenet: where the networks go wrong."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.labs.controls import Choice, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.stage import Draw
from coursekit.models import lenet
from coursekit.models.distortions import warp
from coursekit.models.network import Network
from coursekit.plots.picture import picture
from coursekit.plots.style import COLOURS, GREY, MARKERS, WIDTH, legend_below, line_style
from coursekit.plots.tiles import draw_image, image_panel, mosaic
from coursekit.progress import progress

_DIGITS, _LEVELS, _COLUMNS = 1000, 7, 15
_CHANGES = {  # the amount for each level of strength, and its unit
    "shift": (1, "pixels to the right"),
    "rotation": (10, "degrees anticlockwise"),
    "noise": (25, "grey levels of noise (standard deviation)"),
}


@picture
def misread_digits(figure: Figure) -> str:
    """Every test digit that the shipped network gets wrong."""
    images, labels = datasets.mnist("test")
    network, tenths = lenet.pretrained(), np.split(images, 10)
    guesses = np.concatenate([network.predict(tenth) for tenth in progress(tenths, "Reading")])
    wrong = np.flatnonzero(guesses != labels)
    rows = -(-len(wrong) // _COLUMNS)
    sheet = np.ones((42 * rows, 30 * _COLUMNS))
    figure.set_size_inches(WIDTH, 0.82 * rows + 0.35)
    axes = figure.subplots()
    image_panel(axes, sheet.shape, f"All {len(wrong)} mistakes, as label → the network's answer")
    for place, index in enumerate(wrong):
        top, left = 42 * (place // _COLUMNS), 30 * (place % _COLUMNS)
        sheet[top : top + 28, left : left + 28] = images[index] / 255
        caption = f"{labels[index]}→{guesses[index]}"
        axes.text(left + 13.5, top + 29, caption, ha="center", va="top")
    draw_image(axes, sheet)
    return f"The {len(wrong)} test digits that the shipped network misreads, with its answers."


def _changed(images: Array, change: str, amount: float) -> Array:
    if change == "noise":
        noise = np.random.default_rng(0).normal(0, amount, images.shape)
        return np.clip(images + noise, 0, 255).astype(np.uint8)
    return warp(images, right=amount) if change == "shift" else warp(images, degrees=amount)


@dataclass(frozen=True)
class _Trial:
    amount: int
    unit: str
    samples: Array
    errors: dict[str, float]  # per cent, by network


@lab
def distorted_digits(live: Mapping[str, Network] | None = None) -> Lab:
    """Error on shifted, turned and noisy test digits, for these networks and the shipped one."""
    networks = {f"{name}, live": network.copy() for name, network in (live or {}).items()}
    networks["LeNet, shipped"] = lenet.pretrained()
    images, labels = (array[:_DIGITS].copy() for array in datasets.mnist("test"))

    def trial(change: str, level: int) -> _Trial:
        step, unit = _CHANGES[change]
        changed = _changed(images, change, step * level)
        errors = {name: 100 * net.error_rate(changed, labels) for name, net in networks.items()}
        return _Trial(step * level, unit, changed[:16].copy(), errors)

    wanted = [(change, level) for change in _CHANGES for level in range(_LEVELS)]
    trials = {key: trial(*key) for key in progress(wanted, "Scoring")}

    def compute(change: str, strength: int) -> _Trial:
        return trials[change, strength]

    def stage(figure: Figure, change: str) -> Draw:
        samples, curves = figure.subplots(1, 2, width_ratios=[1, 2])
        image_panel(samples, (115, 115), "What the networks see")
        series = [trials[change, level] for level in range(_LEVELS)]
        for index, name in enumerate(networks):
            points = np.array([(each.amount, each.errors[name]) for each in series])
            marker = MARKERS[index % len(MARKERS)]
            curves.plot(*points.T, label=name, marker=marker, markersize=4, **line_style(index))
        curves.set(xlabel=series[0].unit, ylabel="digits misread (%)", ylim=(-3, 100))
        curves.set_title(f"Error on the first {_DIGITS:,} test digits")
        legend_below(figure)

        def draw(shown: _Trial) -> None:
            draw_image(samples, mosaic(shown.samples, 4))
            curves.axvline(shown.amount, color=GREY, linewidth=1)
            for error, marker, colour in zip(shown.errors.values(), MARKERS, COLOURS, strict=False):
                curves.plot(shown.amount, error, marker, color=colour, markersize=9)

        return draw

    def describe(shown: _Trial) -> str:
        errors = "; ".join(f"{name}: {error:.1f}%" for name, error in shown.errors.items())
        return f"Error at {shown.amount} {shown.unit}. {errors}."

    controls = [
        Choice("change", "change", "shift", list(_CHANGES)),
        Slider("strength", "strength", 2, 0, _LEVELS - 1),
    ]
    shows = "Sixteen distorted digits, and each network's error as the distortion grows."
    return Lab(shows, controls, compute, stage, describe)
