"""Labs of 06_logistic_regression on the stroke survey: counting in bins, and thresholds."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import logit

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.labs.controls import Choice, Notches, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.stage import Draw
from coursekit.models import linear, logistic
from coursekit.models.activations import sigmoid
from coursekit.plots.style import BLUE, GREY, INK, ORANGE, RED, WIDTH, legend_below

_AGES = np.arange(20.0, 81.0)
_FLOOR, _CEILING = -7.6, 0.5  # where infinite log-odds are drawn
_HIGHEST_SHARE = 0.4
_THRESHOLDS = np.arange(101) * 0.005


@dataclass(frozen=True)
class _Counts:
    """r of the n people in each bin had a stroke. `w` is None if the sample has no best fit."""

    ages: Array
    r: Array
    n: Array
    w: Array | None


@lab
def counts_in_bins() -> Lab:
    """Shares and log-odds of stroke in bins of age, for a random sample of the survey."""
    survey = datasets.nhanes().select("age")
    X, line = linear.with_bias(survey.X), linear.with_bias(_AGES)
    everyone = logistic.fit(X, survey.t)

    def compute(people: int, bins: int, sample: int) -> _Counts:
        rows = np.random.default_rng(sample).permutation(len(X))[:people]
        ages, t = X[rows, 1], survey.t[rows]
        index = ((ages - _AGES[0]) * bins // len(_AGES)).astype(int)
        n = np.bincount(index)
        r, summed_ages = (np.bincount(index, values)[n > 0] for values in (t, ages))
        try:
            w = logistic.fit(X[rows], t)
        except ValueError:
            w = None
        return _Counts(summed_ages / n[n > 0], r, n[n > 0], w)

    def stage(figure: Figure) -> Draw:
        shares, odds = figure.subplots(1, 2, sharex=True)
        shares.plot([], [], "o", color=BLUE, label="a bin")
        shares.plot([], [], "v", color=ORANGE, label="a bin with no stroke")
        shares.plot([], [], color=RED, label="fit to this sample")
        shares.plot(_AGES, sigmoid(line @ everyone), "--", color=INK, label="fit to all 4,920")
        shares.set(xlim=(18, 82), ylim=(-0.02, _HIGHEST_SHARE + 0.02), title="Share with a stroke")
        shares.set(xlabel="age (years)", ylabel="r / n")
        odds.plot(_AGES, line @ everyone, "--", color=INK)
        odds.set(ylim=(_FLOOR - 0.4, _CEILING + 0.4), title="Log-odds")
        odds.set(xlabel="age (years)", ylabel="ln(r / (n − r))")
        odds.set_yticks([_FLOOR, -6, -4, -2, 0], ["−∞", "−6", "−4", "−2", "0"])
        legend_below(figure)

        def draw(counts: _Counts) -> None:
            share = counts.r / counts.n
            _draw_bins(shares, counts, share, 0, _HIGHEST_SHARE)
            _draw_bins(odds, counts, logit(share), _FLOOR, _CEILING)
            if counts.w is not None:
                shares.plot(_AGES, sigmoid(line @ counts.w), color=RED)
                odds.plot(_AGES, line @ counts.w, color=RED)

        return draw

    def describe(counts: _Counts) -> str:
        seen = (
            f"{counts.r.sum():.0f} of {counts.n.sum():,} people had a stroke. "
            f"Bins with none: {np.sum(counts.r == 0)} of {len(counts.r)}."
        )
        if counts.w is None:
            return f"{seen} That is too few to fit a line."
        return f"{seen} The line rises by {counts.w[1]:.3f} a year (all 4,920: {everyone[1]:.3f})."

    controls = [
        Notches("people", "people", len(X), (50, 100, 200, 500, 1000, 2000, len(X))),
        Slider("bins", "bins", 12, 2, 30),
        Slider("sample", "which sample", 1, 1, 20),
    ]
    shows = "The share with a stroke in each bin of age, and its log-odds, with the fitted curves."
    return Lab(shows, controls, compute, stage, describe)


def _draw_bins(axes: Axes, counts: _Counts, values: Array, low: float, high: float) -> None:
    heights, empty, above = np.clip(values, low, high), counts.r == 0, values > high
    axes.plot(counts.ages[~empty & ~above], heights[~empty & ~above], "o", color=BLUE, zorder=3)
    axes.plot(counts.ages[above], heights[above], linestyle="", marker=r"$\uparrow$", color=BLUE)
    axes.plot(counts.ages[empty], heights[empty], "v", color=ORANGE, zorder=3)


class _Screening:
    """A model fitted to the survey's even rows, and its outputs for the odd ones."""

    def __init__(self, survey: datasets.Dataset) -> None:
        X = linear.with_bias(survey.X)
        y, t = sigmoid(X[1::2] @ logistic.fit(X[::2], survey.t[::2])), survey.t[1::2]
        self.ill, self.well = np.sort(y[t == 1]), np.sort(y[t == 0])
        found, false_alarms = self.flagged(np.append(0, np.unique(y)))
        self.roc = false_alarms / len(self.well), found / len(self.ill)
        self.area = -float(np.trapezoid(self.roc[1], self.roc[0]))

    def flagged(self, threshold: Array | float) -> list[Array]:
        """How many with a stroke, and how many without, have y above the threshold."""
        return [len(y) - np.searchsorted(y, threshold, "right") for y in (self.ill, self.well)]

    def cost(self, threshold: Array | float, miss_cost: float) -> Array:
        """As a multiple of the cost of flagging nobody."""
        found, false_alarms = self.flagged(threshold)
        return 1 - (found - false_alarms / miss_cost) / len(self.ill)


@lab
def stroke_threshold() -> Lab:
    """The confusion matrix, the ROC curve and the cost, on held-out people, for any threshold."""
    survey = datasets.nhanes()
    models = {"all six": _Screening(survey), "age alone": _Screening(survey.select("age"))}

    def compute(threshold: float, miss_cost: int, features: str) -> tuple[_Screening, float, int]:
        return models[features], threshold, miss_cost

    def stage(figure: Figure, features: str) -> Draw:
        figure.set_size_inches(WIDTH, 3.1)
        table, roc, cost = figure.subplots(1, 3)
        table.imshow(np.eye(2), cmap="Blues", vmin=-0.2, vmax=4, aspect="auto")
        table.set_xticks([0, 1], ["flagged", "not flagged"])
        table.set_yticks([0, 1], ["stroke", "no stroke"], rotation=90, va="center")
        table.set(xlabel="the model", ylabel="the truth", title="Confusion matrix")
        for cell, name in enumerate(["found", "missed", "false alarms", "cleared"]):
            table.text(cell % 2, cell // 2 + 0.25, name, ha="center")
        roc.plot([0, 1], [0, 1], ":", color=GREY)
        roc.text(0.55, 0.45, "guessing", color=GREY)
        roc.plot(*models[features].roc, color=BLUE)
        roc.set(xlabel="false-alarm rate", ylabel="share of strokes found")
        roc.set_title(f"ROC curve: area {models[features].area:.2f}")
        cost.axhline(1, color=GREY, linestyle=":")
        cost.set(xlim=(-0.015, 0.515), ylim=(0, 2), title="Total cost")
        cost.set(xlabel="threshold", ylabel="cost (flagging nobody = 1)")

        def draw(result: tuple[_Screening, float, int]) -> None:
            model, threshold, miss_cost = result
            found, alarms = model.flagged(threshold)
            counts = [found, len(model.ill) - found, alarms, len(model.well) - alarms]
            for cell, count in enumerate(counts):
                table.text(cell % 2, cell // 2, f"{count:,}", ha="center", fontsize=16)
            roc.plot(alarms / len(model.well), found / len(model.ill), "o", color=RED, markersize=9)
            cost.plot(_THRESHOLDS, model.cost(_THRESHOLDS, miss_cost), color=BLUE)
            now = model.cost(threshold, miss_cost)
            cost.plot(threshold, min(float(now), 1.95), "o^"[int(now > 2)], color=RED, markersize=9)

        return draw

    def describe(result: tuple[_Screening, float, int]) -> str:
        model, threshold, miss_cost = result
        found, alarms = model.flagged(threshold)
        missed = len(model.ill) - found
        accuracy = 1 - (missed + alarms) / (len(model.ill) + len(model.well))
        return (
            f"Accuracy {accuracy:.1%}. It finds {found} of {len(model.ill)} strokes, with "
            f"{alarms:,} false alarms. Total cost: {missed} × {miss_cost} + {alarms:,} = "
            f"{missed * miss_cost + alarms:,}."
        )

    controls = [
        Slider("threshold", "threshold", 0.5, 0.0, 0.5, step=0.005),
        Notches("miss_cost", "cost of a miss", 20, (1, 2, 5, 10, 20, 50, 100)),
        Choice("features", "features", "all six", list(models)),
    ]
    shows = "The confusion matrix at a threshold, its place on the ROC curve, and the total cost."
    return Lab(shows, controls, compute, stage, describe)
