"""Labs of 10_sparse_coding on digits, where the dictionary is given and the code is sought."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from coursekit.arrays import Array
from coursekit.labs.controls import Choice, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.models import dictionaries, sparse
from coursekit.plots.picture import picture
from coursekit.plots.style import BLUE, GREY, INK, RED, WIDTH, stamp
from coursekit.plots.tiles import draw_image, image_panel, mosaic

_DIGIT = (28, 28)
_TERMS, _GAP = 8, 8
_FISTA_STEPS = 60
_LAM = Slider("lam", "price λ", 0.01, 0.01, 10, step=0.05, log=True)


@dataclass(frozen=True)
class _Code:
    v: Array
    b: Array
    D: Array

    @property
    def rebuilt(self) -> Array:
        return self.b @ self.D

    @property
    def used(self) -> int:
        return int(np.count_nonzero(self.b))

    @property
    def missed(self) -> float:
        return sparse.share_missed(self.v, self.rebuilt)


def _describe(code: _Code) -> str:
    if not code.missed <= 1 + 1e-9:
        return (
            "The sum is further from the digit than a blank picture is, or is no longer a number. "
            "A right rule never does that, so check yours."
        )
    return (
        f"Atoms in use: {code.used} of {len(code.b)}. Their sum misses {code.missed:.0%} "
        "of the digit."
    )


def _one_of_each_digit() -> Array:
    V, labels = dictionaries.held_out_digits()
    return V[[np.flatnonzero(labels == digit)[1] for digit in range(10)]]


@picture
def stroke_atoms(figure: Figure) -> str:
    """Some of the digits' dictionary."""
    figure.set_size_inches(WIDTH, 2.2)
    axes, tiles = (
        figure.subplots(),
        mosaic(dictionaries.strokes()[:42].reshape(-1, *_DIGIT), 14, True),
    )
    image_panel(
        axes, tiles.shape, "42 of the 200 atoms (white is positive, grey zero, black negative)"
    )
    draw_image(axes, tiles)
    return "Forty-two atoms. Most look like a pen stroke, a loop or the ghost of a digit."


@lab
def digit_sum(matching_pursuit: Callable[..., Array] | None = None) -> Lab:
    """A digit drawn as the sum that matching pursuit finds."""
    rule = Rule("matching_pursuit", matching_pursuit, sparse.matching_pursuit)
    digits = _one_of_each_digit()
    choices = {
        "strokes": dictionaries.strokes(),
        "single pixels": np.eye(784),
        "noise": sparse.unit_rows(np.random.default_rng(0).normal(size=(200, 784))),
    }

    def compute(steps: int, digit: int, atoms: str) -> _Code:
        return _Code(digits[digit], rule(digits[digit], choices[atoms], steps), choices[atoms])

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.7)
        panels = figure.subplot_mosaic(".VSR.;TTTTT", height_ratios=[1.4, 1])
        for key, title in zip("VSR", ["The digit", "The sum", "The residual"], strict=True):
            image_panel(panels[key], _DIGIT, title)
        terms, pitch = panels["T"], 28 + _GAP
        image_panel(terms, (28, _TERMS * pitch + _GAP), "The sum's largest terms")
        terms.set_ylim(27.5, -9)  # room above each atom for its amount

        def draw(code: _Code) -> None:
            draw_image(panels["V"], code.v.reshape(_DIGIT))
            draw_image(panels["S"], code.rebuilt.reshape(_DIGIT))
            draw_image(panels["R"], (code.v - code.rebuilt).reshape(_DIGIT), vmin=-1)
            strip = np.ones((28, _TERMS * pitch))
            for place, i in enumerate(np.argsort(-np.abs(code.b))[: min(code.used, _TERMS)]):
                left = place * pitch + _GAP // 2
                strip[:, left : left + 28] = mosaic(code.D[i].reshape(1, *_DIGIT), 1, signed=True)
                sign = "−" if code.b[i] < 0 else "+"
                terms.text(left + 14, -3, f"{sign} {abs(code.b[i]):.2g} ×", ha="center")
            draw_image(terms, strip)
            if code.used > _TERMS:
                terms.text(_TERMS * pitch - 2, 15, "+ …")

        return draw

    controls = [
        Slider("steps", "steps", 1, 1, 30),
        Slider("digit", "digit", 3, 0, 9),
        Choice("atoms", "atoms", "strokes", list(choices)),
    ]
    shows = "A digit, a weighted sum of atoms, what the sum leaves over, and its largest terms."
    return Lab(shows, controls, compute, stage, _describe, [rule])


@lab
def price_of_atoms(ista_step: Callable[..., Array] | None = None) -> Lab:
    """One digit's code under the L1 objective, for any λ."""
    rule = Rule("ista_step", ista_step, sparse.ista_step)
    v, D = _one_of_each_digit()[3], dictionaries.strokes()
    eta = sparse.safe_step(D)

    def compute(lam: float) -> _Code:
        b = ahead = np.zeros(len(D))
        for k in range(1, _FISTA_STEPS + 1):
            previous, b = b, rule(ahead, v, D, lam, eta)
            ahead = b + (k - 1) / (k + 2) * (b - previous)
        return _Code(v, b, D)

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.2)
        panels = figure.subplot_mosaic("VBT;SBT", width_ratios=[1, 2.4, 2.1])
        image_panel(panels["V"], _DIGIT, "The digit")
        draw_image(panels["V"], v.reshape(_DIGIT))
        image_panel(panels["S"], _DIGIT, "The sum")
        bars, trade = panels["B"], panels["T"]
        bars.set(xlim=(-2, 201), ylim=(-1.5, 3.5), xlabel="atom i", ylabel="bᵢ", title="The code")
        bars.axhline(0, color=GREY, linewidth=0.6)
        codes = [_Code(v, sparse.encode(v, D, lam, _FISTA_STEPS), D) for lam in _LAM.spread(31)]
        trade.plot([c.used for c in codes], [100 * c.missed for c in codes], color=GREY)
        trade.set(xlim=(-6, 206), ylim=(0, 104), xlabel="atoms in use", ylabel="missed (%)")
        trade.set_title("The trade, for every λ")

        def draw(code: _Code) -> None:
            draw_image(panels["S"], code.rebuilt.reshape(_DIGIT))
            bars.vlines(np.arange(len(D)), 0, np.clip(code.b, -9, 9), color=BLUE, linewidth=1.4)
            if code.missed <= 1 + 1e-9:
                trade.plot(code.used, 100 * code.missed, "o", color=RED, markeredgecolor=INK)
            else:
                stamp(trade, "off the chart")

        return draw

    shows = "A digit and its rebuilt copy, the code as bars, and error against atoms in use."
    return Lab(shows, [_LAM], compute, stage, _describe, [rule])
