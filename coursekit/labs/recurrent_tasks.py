"""Labs of 16_recurrent_networks that put the net to work: recalling a bit, and forecasting."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.labs.controls import Slider, Toggle
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.models import recurrent
from coursekit.plots.style import BLUE, GREY, INK, RED, WIDTH, legend_below, line_style
from coursekit.progress import progress

_SEEDS, _EPOCHS, _EVERY, _EXAMPLES, _LIMIT, _LEARNED = 6, 120, 5, 64, 30.0, 95
_WINDOW, _AHEAD, _LAST_FITTED = 9, 22, 1920


@dataclass(frozen=True)
class Recall:
    """One net's training: per cent right on fresh sequences, and each gradient's length."""

    example: Array
    right: Array
    lengths: Array

    @property
    def learned(self) -> bool:
        return bool(self.right[-1] >= _LEARNED)


def learn_to_recall(
    seed: int, length: int, gain: float, clip: Callable[[Array, float], Array] | None
) -> Recall:
    rng, lengths = np.random.default_rng(seed), []
    (X, t), (X_new, t_new) = (recurrent.recall_task(n, length, rng) for n in (_EXAMPLES, 200))

    def watch(g: Array, limit: float) -> Array:
        lengths.append(np.linalg.norm(g))
        return clip(g, limit) if clip else g

    start = recurrent.random_net(12, rng, gain)
    nets = list(recurrent.train(start, X, t, 0.03 / len(X), _EPOCHS, limit=_LIMIT, clip=watch))
    right = [np.mean(np.sign(recurrent.predict(net, X_new)) == t_new) for net in nets[::_EVERY]]
    return Recall(X[0], 100 * np.array(right), np.array(lengths))


@lab
def first_input_recall(clip: Callable[..., Array] | None = None) -> Lab:
    """Six nets learn to repeat their first input after a stretch of noise."""
    rule = Rule("clip", clip, recurrent.clip)

    def train(length: int, gain: float, clipping: bool) -> list[Recall]:
        seeds = progress(range(_SEEDS), "Training")
        return [learn_to_recall(seed, length, gain, rule if clipping else None) for seed in seeds]

    def stage(figure: Figure) -> Draw:
        example, right, lengths = figure.subplots(1, 3, width_ratios=[1, 1.3, 1.3])
        example.set(xlim=(-1, 41), ylim=(-1.7, 1.7), xlabel="step", ylabel="x", title="A sequence")
        example.axhline(0, color=GREY, linewidth=0.8)
        right.set(xlim=(0, _EPOCHS), ylim=(0, 103), xlabel="epoch", ylabel="right sign (%)")
        right.set_title("On 200 fresh sequences")
        right.plot([], [], color=BLUE, label=f"ends at {_LEARNED}% or more")
        right.plot([], [], "--", color=RED, label="does not")
        lengths.set(xlim=(0, _EPOCHS), yscale="log", ylim=(0.01, 1e6), xlabel="epoch")
        lengths.set_title("Gradient's length, before clipping")
        lengths.axhline(_LIMIT, color=INK, linestyle=":", label=f"the limit, {_LIMIT:g}", zorder=3)
        legend_below(figure)

        def draw(runs: list[Recall]) -> None:
            x = runs[0].example
            example.vlines(np.arange(2, len(x) + 1), 0, x[1:], color=GREY, linewidth=2.5)
            example.vlines(1, 0, x[0], color=INK, linewidth=4)
            example.text(0, 1.4 * x[0], "the one to recall", va="center", fontsize=9)
            for run in runs:
                style = {"color": BLUE} if run.learned else {"color": RED, "linestyle": "--"}
                right.plot(_EVERY * np.arange(len(run.right)), run.right, linewidth=1.2, **style)
                lengths.plot(run.lengths, linewidth=0.8, **style)

        return draw

    def describe(runs: list[Recall]) -> str:
        return (
            f"{sum(run.learned for run in runs)} of {len(runs)} nets learned to recall the first "
            f"of {len(runs[0].example)} inputs; guessing scores 50%. The longest gradient had "
            f"length {np.max([run.lengths for run in runs]):,.0f}."
        )

    controls = [
        Slider("length", "sequence length", 5, 5, 40, step=5),
        Slider("gain", "starting gain", 0.3, 0.1, 3.0, step=0.1),
        Toggle("clipping", "clip the gradient", True),
    ]
    shows = "One input sequence, then six nets' accuracy and gradient length at each epoch."
    return Lab(shows, controls, lambda trained: trained, stage, describe, [rule], train)


@dataclass(frozen=True)
class _Outlook:
    """`seen` and `truth` are sunspot numbers before and after the end of `year`."""

    year: int
    seen: Array
    truth: Array
    forecasts: dict[str, Array]


@lab
def sunspot_outlook(net: recurrent.Net, unroll: Callable[..., Array] | None = None) -> Lab:
    """Forecasts fed back as inputs. `net` reads nine years of sunspots, in hundreds."""
    rule = Rule("unroll", unroll, recurrent.unroll)
    years, counts = datasets.sunspots()
    X, t = recurrent.windows(counts / 100, _WINDOW)
    past = years[_WINDOW:] <= _LAST_FITTED
    rivals = {
        "AR(9)": recurrent.autoregression(X[past], t[past]),
        "persistence": recurrent.persistence,
    }

    def own(X: Array) -> Array:
        return np.array([rule(x, net.u, net.W, net.b)[-1] @ net.v + net.c for x in X])

    def compute(year: int) -> _Outlook:
        end = year + 1 - years[0]
        seen = counts[end - _WINDOW : end]
        forecasts = {
            name: 100 * recurrent.run_on(forecaster, seen[None] / 100, _AHEAD)[0]
            for name, forecaster in ({"recurrent net": own} | rivals).items()
        }
        return _Outlook(year, seen, counts[end : end + _AHEAD], forecasts)

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.6)
        one, overall = figure.subplots(1, 2, width_ratios=[1.7, 1])
        one.set(xlim=(-_WINDOW + 0.5, _AHEAD + 0.5), ylim=(-20, 220), title="From the chosen year")
        one.set(xlabel="years ahead", ylabel="sunspot number")
        one.axvspan(-_WINDOW, 0.5, color="#eeeeee")
        one.text(-_WINDOW + 1, 205, "given")
        one.plot([], [], "o", color=INK, markersize=4, label="observed")
        ahead, truth = np.arange(1, _AHEAD + 1), t[~past]
        forecasters = {"recurrent net": partial(recurrent.predict, net)} | rivals
        for index, (name, forecaster) in enumerate(forecasters.items()):
            Y = recurrent.run_on(forecaster, X[~past], _AHEAD)
            errors = [recurrent.rmse(Y[: len(Y) - k, k], truth[k:]) for k in range(_AHEAD)]
            overall.plot(ahead, 100 * np.array(errors), label=name, **line_style(index))
        overall.set(xlim=(0, _AHEAD), ylim=(0, None), xticks=[1, 5, 11, 16, 22], ylabel="RMSE")
        overall.set(xlabel="years ahead", title=f"From every year since {_LAST_FITTED}")
        legend_below(figure)

        def draw(outlook: _Outlook) -> None:
            observed = np.append(outlook.seen, outlook.truth)
            steps = np.arange(1 - _WINDOW, _AHEAD + 1)
            one.plot(steps, observed, "o-", color=INK, markersize=4, linewidth=0.6)
            for index, forecast in enumerate(outlook.forecasts.values()):
                one.plot(ahead, forecast, **line_style(index))

        return draw

    def describe(outlook: _Outlook) -> str:
        errors = "; ".join(
            f"{name} {recurrent.rmse(forecast, outlook.truth):.1f}"
            for name, forecast in outlook.forecasts.items()
        )
        return f"RMSE over {outlook.year + 1} to {outlook.year + _AHEAD}: {errors}."

    controls = [
        Slider("year", "last year given", _LAST_FITTED, _LAST_FITTED, int(years[-1]) - _AHEAD)
    ]
    shows = "Three forecasts of the next 22 years beside what happened, and error by years ahead."
    return Lab(shows, controls, compute, stage, describe, [rule])
