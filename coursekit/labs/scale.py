"""The labs of 15_training_at_scale that replay staleness in one process."""

from collections.abc import Callable
from functools import cache
from itertools import islice

import numpy as np
from matplotlib.figure import Figure

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.labs.controls import Notches, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.models import downpour, network, stale
from coursekit.models.shrinking import shrink
from coursekit.plots.style import GREEN, GREY, INK, RED, WIDTH, legend_below, line_style, stamp

_BOWL_STEPS, _MOST_STALE = 80, 16
_PUSHES, _SCORED_EVERY, _MOST_REPLICAS, _PUSHES_DRAWN = 100, 10, 16, 40
_ETAS = (0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 1.0)


@lab
def stale_bowl(stale_path: Callable[..., Array] | None = None) -> Lab:
    """Descent on E = ½ w² from w = 1, with old slopes."""
    rule = Rule("stale_path", stale_path, stale.bowl_path)

    def compute(staleness: int, eta: float) -> tuple[int, float, Array]:
        return staleness, eta, rule(1.0, 1.0, eta, staleness, _BOWL_STEPS)

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.1)
        trace, chart = figure.subplots(1, 2, width_ratios=[3, 2])
        trace.set(xlim=(0, _BOWL_STEPS), ylim=(-2, 2), xlabel="step", ylabel="w")
        trace.set_title("Distance from the bottom")
        trace.axhline(0, color=GREY, linewidth=1, linestyle=":")
        lags = np.arange(_MOST_STALE + 1)
        chart.set(xlim=(0, _MOST_STALE), ylim=(0, 2.1), xlabel="staleness τ", ylabel="step size η")
        chart.set(title="The edge", xticks=lags[::4])
        chart.fill_between(lags, stale.edge(lags), color=GREEN, alpha=0.18, linewidth=0)
        chart.plot(lags, stale.edge(lags), ".-", color=INK, linewidth=1)
        chart.text(0.3, 0.06, "converges", fontsize=9)
        chart.text(9, 1.75, "diverges", fontsize=9)

        def draw(result: tuple[int, float, Array]) -> None:
            staleness, eta, path = result
            trace.plot(np.clip(path, -1e3, 1e3), ".-", color=RED, markersize=4, linewidth=1.2)
            chart.plot(staleness, eta, "D", color=RED, markeredgecolor=INK, clip_on=False)
            if not np.isfinite(path).all():
                stamp(trace, "not a number")

        return draw

    def describe(result: tuple[int, float, Array]) -> str:
        staleness, eta, path = result
        edge = float(stale.edge(staleness))
        if np.isclose(eta, edge):
            verdict = "swings for ever"
        else:
            verdict = "converges" if eta < edge else "diverges"
        return (
            f"At staleness {staleness} the edge is {edge:.3g}, so descent with η = {eta:g} "
            f"{verdict}. In the last 20 steps, this path's |w| reaches {abs(path[-20:]).max():.2g}."
        )

    controls = [
        Slider("staleness", "staleness τ", 0, 0, _MOST_STALE),
        Slider("eta", "step size η", 0.5, 0.02, 2.0, step=0.02),
    ]
    shows = "The weight after each step, and a chart of the step sizes that each staleness allows."
    return Lab(shows, controls, compute, stage, describe, [rule])


@lab
def stale_replicas(adagrad_step: stale.Update | None = None, seed: int = 0) -> Lab:
    """Replicas in strict rotation train a 49-32-10 net on small digits, by two server rules."""
    rule = Rule("adagrad_step", adagrad_step, stale.adagrad_step)
    images, labels = datasets.mnist()
    X, X_held, held = shrink(images[:3200], 4), shrink(images[-400:], 4), labels[-400:]
    batches = list(islice(downpour.batches(X, labels[:3200], 32, seed), _PUSHES))
    start = network.mlp([49, 32, 10], np.random.default_rng(seed))
    scored = start.copy()

    def accuracies(eta: float, replicas: int, update: stale.Update) -> Array:
        path = [start.parameters, *stale.replay(start, batches, eta, replicas, update)]
        percent = []
        for w in path[::_SCORED_EVERY]:
            scored.parameters[:] = w
            right = np.mean(scored.forward(X_held).argmax(axis=1) == held)
            percent.append(100 * right if np.isfinite(scored.parameters).all() else np.nan)
        return np.array(percent)

    @cache
    def plainly(eta: float, replicas: int) -> Array:
        return accuracies(eta, replicas, stale.plain_step)

    def compute(replicas: int, plain_eta: float, adagrad_eta: float) -> tuple[int, Array, Array]:
        return replicas, plainly(plain_eta, replicas), accuracies(adagrad_eta, replicas, rule)

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.5)
        turns, curves = figure.subplots(1, 2)
        turns.set(xlim=(0, _PUSHES_DRAWN), ylim=(_MOST_REPLICAS, -1), ylabel="replica")
        turns.set(xlabel="updates made by the server", title="Each line: from a fetch to its push")
        curves.set(xlim=(0, _PUSHES), ylim=(0, 100), xlabel="updates made by the server")
        curves.set(ylabel="held-out digits right (%)", title="Learning")
        turns.plot([], [], ">", color=INK, markersize=4, label="a push")
        for index, name in enumerate(["plain steps", "Adagrad"]):
            curves.plot([], [], label=name, **line_style(index))
        legend_below(figure)
        pushes = np.arange(1, _PUSHES_DRAWN + 1)

        def draw(result: tuple[int, Array, Array]) -> None:
            replicas, *runs = result
            by = (pushes - 1) % replicas
            turns.hlines(by, np.maximum(pushes - replicas, 0), pushes, color=GREY, linewidth=1)
            turns.plot(pushes, by, ">", color=INK, markersize=4)
            for index, run in enumerate(runs):
                curves.plot(_SCORED_EVERY * np.arange(len(run)), run, **line_style(index))
            if np.isnan(runs).any():
                stamp(curves, "weights are not numbers", y=0.93)

        return draw

    def describe(result: tuple[int, Array, Array]) -> str:
        replicas, *runs = result
        plain, adagrad = ("NaN weights" if np.isnan(r[-1]) else f"{r[-1]:.0f}% right" for r in runs)
        return (
            f"The staleness is {replicas - 1}. After {_PUSHES} updates, plain steps give {plain}, "
            f"and Adagrad {adagrad}. Guessing gives 10%."
        )

    controls = [
        Slider("replicas", "replicas", 1, 1, _MOST_REPLICAS),
        Notches("plain_eta", "plain η", 0.4, _ETAS),
        Notches("adagrad_eta", "Adagrad η", 0.04, _ETAS),
    ]
    shows = "The replicas' turns at the server, and accuracy under plain steps and under Adagrad."
    return Lab(shows, controls, compute, stage, describe, [rule])
