"""Labs and figures of 18_graphical_models: Markov random fields."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from coursekit.arrays import Array
from coursekit.labs.controls import Choice, Notches, Slider, Toggle
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.models import ising
from coursekit.plots.picture import picture
from coursekit.plots.style import BLUE, GREY, INK, RED, WIDTH, legend_below
from coursekit.plots.tiles import draw_image, image_panel
from coursekit.worlds import signs

_SIDE, _MARGIN, _PRIOR_SWEEPS = 56, 10, 160
_PICTURES = {"shapes": signs.shapes, "thin lines": signs.thin_lines}


class _Sample(NamedTuple):
    J: float
    grid: Array
    mean: float


@lab
def ising_prior(probability_up: Callable[..., Array] | None = None) -> Lab:
    """What the Ising model draws when it has seen nothing, beside Onsager's exact result."""
    rule = Rule("probability_up", probability_up, ising.probability_up)

    def compute(J: float) -> _Sample:
        white, rng = np.ones((_SIDE, _SIDE), dtype=int), np.random.default_rng(0)
        grids = list(ising.gibbs(white, J, 0.0, _PRIOR_SWEEPS, rng, rule))
        # Pixels near the edge have fewer neighbours, so only the middle is like an endless grid.
        middles = np.array(grids[_PRIOR_SWEEPS // 2 :])[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
        return _Sample(J, grids[-1], float(middles.mean()))

    def stage(figure: Figure, exact: bool) -> Draw:
        figure.set_size_inches(WIDTH, 3.3)
        sample, curve = figure.subplots(1, 2, width_ratios=[1, 1.5])
        image_panel(sample, (_SIDE, _SIDE), f"After {_PRIOR_SWEEPS} sweeps, from all white")
        if exact:
            couplings = np.linspace(0, 0.7, 701)
            means = [ising.onsager(J) for J in couplings]
            curve.plot(couplings, means, color=BLUE, label="Onsager, for an endless grid")
        curve.plot([], [], "o", color=RED, label="sampled, away from the edges")
        curve.set(xlim=(-0.02, 0.72), ylim=(-0.25, 1.05), xlabel="coupling J", ylabel="mean pixel")
        legend_below(figure)

        def draw(drawn: _Sample) -> None:
            draw_image(sample, drawn.grid, vmin=-1, vmax=1.25)
            curve.plot(drawn.J, drawn.mean, "o", color=RED, markersize=8, markeredgecolor=INK)

        return draw

    def describe(drawn: _Sample) -> str:
        return (
            f"At J = {drawn.J:.2f} the mean pixel over the last {_PRIOR_SWEEPS // 2} sweeps is "
            f"{drawn.mean:z.3f}. Onsager's value is {ising.onsager(drawn.J):.3f}."
        )

    controls = [
        Slider("J", "coupling J", 0.1, 0.0, 0.7, step=0.02),
        Toggle("exact", "Onsager's curve", False),
    ]
    shows = "A sampled grid of black and white pixels, and its mean pixel against the coupling."
    return Lab(shows, controls, compute, stage, describe, [rule])


class _Cleaned(NamedTuple):
    images: tuple[Array, ...]  # the original, the noisy copy, by ICM, by Gibbs sampling
    wrong: list[float]  # the share of wrong pixels in the last three


@lab
def clean_picture(probability_up: Callable[..., Array] | None = None) -> Lab:
    """Remove noise with an Ising prior, by ICM and by Gibbs sampling."""
    rule = Rule("probability_up", probability_up, ising.probability_up)

    def compute(J: float, flip: float, sweeps: int, original: str) -> _Cleaned:
        clean, rng = _PICTURES[original](), np.random.default_rng(1)
        noisy = ising.add_noise(clean, flip, rng)
        h = ising.evidence_field(noisy, flip)
        *_, by_icm = ising.icm(noisy, J, h, sweeps, rule)
        samples = list(ising.gibbs(noisy, J, h, sweeps, rng, rule))
        copies = noisy, by_icm, ising.vote(np.array(samples[sweeps // 2 + 1 :]))
        return _Cleaned((clean, *copies), [float(np.mean(copy != clean)) for copy in copies])

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 2.2)
        panels = figure.subplots(1, 4)
        for axes, title in zip(panels, ["Original", "Noisy", "ICM", "Gibbs vote"], strict=True):
            image_panel(axes, signs.SHAPE, title)

        def draw(cleaned: _Cleaned) -> None:
            for axes, image in zip(panels, cleaned.images, strict=True):
                draw_image(axes, image, vmin=-1, vmax=1.25)

        return draw

    def describe(cleaned: _Cleaned) -> str:
        return (
            "Wrong pixels: {:.1%} in the noisy copy, {:.1%} after ICM, {:.1%} after Gibbs.".format(
                *cleaned.wrong
            )
        )

    controls = [
        Slider("J", "coupling J", 0.2, 0.0, 1.5, step=0.05),
        Slider("flip", "noise f", 0.2, 0.1, 0.4, step=0.05),
        Notches("sweeps", "sweeps", 60, (1, 2, 4, 8, 15, 30, 60)),
        Choice("original", "original", "shapes", list(_PICTURES)),
    ]
    shows = "A black and white picture, a noisy copy, and that copy cleaned by ICM and by Gibbs."
    return Lab(shows, controls, compute, stage, describe, [rule])


@picture
def chessboard_as_layers(figure: Figure) -> str:
    """One graph drawn twice: as a 3 × 3 grid, and as two layers."""
    figure.set_size_inches(WIDTH, 2.3)
    panels, cells = figure.subplots(1, 2, width_ratios=[1, 2]), np.arange(9)
    on_grid = np.column_stack([cells % 3, 2 - cells // 3])
    in_layers = np.column_stack([cells, 2 * (cells % 2)])
    links = [[i, j] for i, j in combinations(cells, 2) if sum(abs(on_grid[i] - on_grid[j])) == 1]
    titles = "A 3 × 3 grid", "The same graph, with the two colours pulled apart"
    for axes, places, title in zip(panels, (on_grid, in_layers), titles, strict=True):
        axes.set(xlim=(-0.6, places[:, 0].max() + 0.6), ylim=(-0.35, 2.35), title=title)
        axes.set_axis_off()
        for link in links:
            axes.plot(*places[link].T, color=GREY, linewidth=1.2)
        for cell, (x, y) in enumerate(places):
            face, ink = ("white", INK) if cell % 2 else (INK, "white")
            axes.plot(x, y, "o", color=face, markeredgecolor=INK, markersize=22)
            axes.text(x, y, str(cell + 1), color=ink, ha="center", va="center")
    return (
        "Nine pixels coloured like a chessboard. Redrawn with the five dark ones below and the "
        "four light ones above, every link runs between the two layers."
    )
