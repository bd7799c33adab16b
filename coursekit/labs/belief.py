"""Labs of 14_deep_belief_networks on machines so small that every state can be listed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from coursekit.arrays import Array
from coursekit.labs.controls import Notches, Player, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.models import rbm
from coursekit.plots.picture import picture
from coursekit.plots.style import BLUE, GREY, INK, ORANGE, RED, SKY, WIDTH, legend_below, stamp
from coursekit.plots.tiles import draw_image, image_panel

_CHAINS, _TOP = 2000, 0.5
_WEIGHTS = np.array([[1.0, 1.2, -0.9, 0.2], [0.8, 0.3, -1.1, -0.7], [-0.4, 0.9, -0.3, 0.8]])
_UPDATES, _EVERY = 1500, 25
_OFF_GAP_ON = ListedColormap(["#cfe3f0", "white", INK])


@picture
def machine_diagram(figure: Figure) -> str:
    """A restricted Boltzmann machine as two rows of units."""
    figure.set_size_inches(6.4, 1.8)
    axes = figure.subplots()
    axes.set(xlim=(-2.6, 4.2), ylim=(-0.3, 1.3))
    axes.set_axis_off()
    visible, hidden = np.arange(4), np.arange(3) + 0.5
    for below in visible:
        for above in hidden:
            axes.plot([below, above], [0, 1], color=GREY, linewidth=1)
    for height, places, name, colour in [(0, visible, "v", SKY), (1, hidden, "h", ORANGE)]:
        axes.plot(places, np.full(len(places), height), "o", markersize=28, color=colour)
        for index, place in enumerate(places):
            axes.text(place, height, f"${name}_{index + 1}$", ha="center", va="center")
    for level, words in [(0, "visible, biases a"), (0.5, "weights W"), (1, "hidden, biases b")]:
        axes.text(-2.5, level, words, va="center")
    return "Four visible units, each joined to all three hidden units. No link runs within a row."


@lab
def settling_chains(gibbs_step: Callable[..., Array] | None = None) -> Lab:
    """Where many Gibbs chains are after some steps, beside the exact distribution."""
    rule = Rule("gibbs_step", gibbs_step, rbm.gibbs_step)
    states = rbm.all_states(4)

    def compute(steps: int, strength: float) -> tuple[Array, Array]:
        W, rng = strength * _WEIGHTS, np.random.default_rng(0)
        a, b = 0.2 - W.sum(axis=0) / 2, -W.sum(axis=1) / 2
        V = np.zeros((_CHAINS, 4))
        for _ in range(steps):
            V = rule(W, a, b, V, rng.random((_CHAINS, 3)), rng.random((_CHAINS, 4)))
        binary = np.isin(V, (0, 1)).all(axis=1)
        found = np.bincount((V[binary] @ [8, 4, 2, 1]).astype(int), minlength=16) / _CHAINS
        return np.exp(rbm.log_probability(rbm.RBM(W, a, b), states)), found

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.1)
        axes = figure.subplots()
        axes.set(xlim=(-0.6, 15.6), ylim=(0, _TOP), xlabel="visible state v", ylabel="probability")
        axes.set_xticks(range(16), [f"{state:04b}" for state in range(16)])
        axes.fill_between([], [], color=SKY, label="exact")
        axes.plot([], [], "D", color=INK, label=f"share of {_CHAINS:,} chains")
        legend_below(figure)

        def draw(result: tuple[Array, Array]) -> None:
            axes.vlines(range(16), 0, result[0], color=SKY, linewidth=26)
            axes.plot(result[1].clip(max=0.98 * _TOP), "D", color=INK, markersize=5, clip_on=False)
            for state in np.flatnonzero(result[1] > _TOP):
                axes.text(state + 0.15, 0.95 * _TOP, f"↑ {result[1][state]:.2f}")

        return draw

    def describe(result: tuple[Array, Array]) -> str:
        exact, found = result
        if found.sum() < 0.999:
            return "Some chains are in no state at all. A step must return only 0s and 1s."
        astray = np.abs(exact - found).sum() / 2
        verdict = "That is about what luck allows." if astray < 0.05 else "They have not settled."
        return f"{astray:.0%} of the chains would have to move to match the bars. {verdict}"

    controls = [
        Notches("steps", "Gibbs steps", 1, (0, 1, 2, 3, 5, 10, 20, 50)),
        Slider("strength", "weight scale", 2.0, 0.0, 8.0, step=0.5),
    ]
    shows = "Bars for the exact probability of 16 states, and dots for the share of chains in each."
    return Lab(shows, controls, compute, stage, describe, [rule])


def _little_pictures(V: Array, columns: int) -> Array:
    """3 × 3 pictures in a grid: 0 is off, 1 is on, and ½ is the gap between them."""
    framed = np.pad(V.reshape(-1, 3, 3), ((0, 0), (0, 1), (0, 1)), constant_values=0.5)
    return framed.reshape(-1, columns, 4, 4).swapaxes(1, 2).reshape(-1, 4 * columns)[:-1, :-1]


@dataclass(frozen=True)
class _Stripes:
    """Every picture's probability now, and the data's log-likelihood all through training."""

    p: Array
    likelihoods: Array
    now: int


@lab
def learning_stripes(contrastive_step: Callable[..., Any] | None = None) -> Lab:
    """Contrastive divergence on bars and stripes, scored by the exact likelihood."""
    rule = Rule("contrastive_step", contrastive_step, rbm.contrastive_step)
    states, patterns = rbm.all_states(9), rbm.bars_and_stripes()
    in_data = (states[:, None] == patterns).all(axis=2).any(axis=1)
    luck = np.random.default_rng(0).permutation(np.arange(0.5, 35) / 35)

    def train(hidden: int) -> Array:
        rng, data = np.random.default_rng(0), np.tile(patterns, (4, 1))
        machine, history = rbm.untrained(data, hidden, rng, scale=0.3), []
        for update, eta in enumerate(np.linspace(1, 0.05, _UPDATES + 1)):
            if update % _EVERY == 0:
                history.append(rbm.log_probability(machine, states))
            fantasy = machine.gibbs_step(data, rng)
            machine = rbm.RBM(*rule(machine.W, machine.a, machine.b, data, fantasy, eta))
        return np.array(history)

    def compute(trained: Array, update: int) -> _Stripes:
        now = update // _EVERY
        return _Stripes(np.exp(trained[now]), trained[:, in_data].mean(axis=1), now)

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.9)
        panels = figure.subplot_mosaic("DC;SC", height_ratios=[7, 19], width_ratios=[1, 1.15])
        samples, curve = panels["S"], panels["C"]
        image_panel(panels["D"], (7, 27), "The data")
        draw_image(panels["D"], _little_pictures(patterns, 7), cmap=_OFF_GAP_ON)
        image_panel(samples, (19, 27), "Samples (crossed if not in the data)")
        curve.set(xlim=(-30, _UPDATES + 30), ylim=(-9, -2), xlabel="update")
        curve.set(ylabel="mean log p(v) of the data", title="Exact log-likelihood")
        for count, words in [(14, "the best possible"), (512, "tossing nine coins")]:
            curve.axhline(-np.log(count), color=GREY, linestyle="--", linewidth=1)
            curve.text(_UPDATES, 0.1 - np.log(count), words, ha="right", fontsize=9)

        def draw(run: _Stripes) -> None:
            shown = np.clip(run.likelihoods[: run.now + 1], -99, 0)
            curve.plot(_EVERY * np.arange(len(shown)), shown, color=BLUE)
            curve.plot(_EVERY * run.now, shown[run.now], "o", color=RED, markeredgecolor=INK)
            if not shown[run.now] > -9:
                stamp(curve, "off the chart")
            if np.isfinite(run.p).all():
                drawn = np.searchsorted(np.cumsum(run.p), luck).clip(max=511)
                draw_image(samples, _little_pictures(states[drawn], 7), cmap=_OFF_GAP_ON)
                rows, columns = np.divmod(np.flatnonzero(~in_data[drawn]), 7)
                samples.plot(4 * columns + 1, 4 * rows + 1, "x", color=RED, markeredgewidth=2)

        return draw

    def describe(run: _Stripes) -> str:
        if not np.isfinite(run.p).all():
            return "The weights are no longer numbers, so there is nothing to sample."
        return (
            f"After {_EVERY * run.now:,} updates, the 14 pictures hold {run.p[in_data].sum():.0%} "
            f"of the probability. The log-likelihood is {run.likelihoods[run.now]:.2f}."
        )

    controls = [
        Notches("hidden", "hidden units", 16, (2, 4, 8, 16)),
        Player("update", "update", 0, 0, _UPDATES, step=_EVERY),
    ]
    shows = "Fourteen striped pictures, samples from the machine, and its log-likelihood over time."
    return Lab(shows, controls, compute, stage, describe, [rule], train)
