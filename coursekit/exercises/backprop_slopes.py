"""The exercise of 08_backpropagation on measuring slopes, where the nudge is the student's."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from coursekit.arrays import Array
from coursekit.exercises.exercise import Case, Exercise, Fault, Mistake
from coursekit.models import backprop
from coursekit.models.backprop import numerical_gradient

_Error = Callable[[Array], float]
_SIX_DIGITS = 1e-6


def _layer_error(X: Array, T: Array, W: Array) -> float:
    return backprop.error([np.asarray(W)], X, T)


def _errors(rng: np.random.Generator) -> Iterator[Case]:
    # Large inputs make the error curve sharply, so that a nudge of 0.001 fails on every seed.
    for units, inputs, spread in [(1, 1, 1), (2, 2, 1), (3, 1, 3), (2, 4, 10)]:
        X, T = rng.normal(0, spread, (6, inputs)), rng.integers(0, 2, (6, units))
        W = rng.uniform(-0.7, 0.7, (units, 1 + inputs)) / spread
        yield partial(_layer_error, X, T), W.round(3)


def _judge(slopes: Array, f: _Error, W: Array) -> Fault | None:
    right = numerical_gradient(f, W)
    gap = np.abs(slopes - right).max() / np.abs(right).max()
    if gap <= _SIX_DIGITS:
        return None
    if not slopes.any():
        return Fault("all-zero")
    if np.abs(slopes).max() < 1e-2 * np.abs(right).max():
        return Fault("not-divided")
    for factor, slip in [(2, "no-two"), (0.5, "half-way-back"), (-1, "downhill")]:
        if np.abs(slopes / factor - right).max() < 0.02 * np.abs(right).max():
            return Fault(slip)
    if gap < 0.02:
        return Fault("imprecise", f"They are off by about {gap:.0e} of the largest.")
    return Fault(None)


def _one_sided(f: _Error, W: Array, nudge: float) -> Array:
    nudges = nudge * np.eye(W.size).reshape(-1, *W.shape)
    return np.reshape([f(W + a) - f(W) for a in nudges], W.shape) / nudge


def _never_restored(f: _Error, W: Array, nudge: float) -> Array:
    moved, slopes = W.copy(), np.zeros(W.shape)
    for index in np.ndindex(W.shape):
        moved[index] += nudge
        above = f(moved)
        moved[index] -= 2 * nudge
        slopes[index] = (above - f(moved)) / (2 * nudge)
    return slopes


def _all_at_once(f: _Error, W: Array) -> float:
    return (f(W + 1e-6) - f(W - 1e-6)) / 2e-6


def _first_row(f: _Error, W: Array) -> Array:
    return numerical_gradient(f, W) * (np.arange(len(W)) == 0)[:, None]


_TOGETHER = "You nudge all the weights together. Nudge one entry at a time, and hold the rest."

NUMERICAL_GRADIENT = Exercise(
    id="backprop.numerical_gradient",
    title="Measure the slopes",
    reference=numerical_gradient,
    inputs=_errors,
    judge=_judge,
    tolerance=_SIX_DIGITS,
    hints=(
        "Each slope needs two calls of `f`, on matrices that differ from `W` in a single entry.",
        r"Curvature spoils the estimate by about $a^2$, and rounding by about $10^{-16}/a$. "
        r"Choose $a$ so that both are far below $10^{-6}$.",
        "Start from `np.zeros(W.shape)`. For each `index`, make two copies of `W`, add the nudge "
        "to that entry of one and subtract it in the other. Store the difference of their `f`, "
        "divided by twice the nudge.",
    ),
    mistakes=(
        *(
            Mistake(
                "nudge-too-large",
                partial(numerical_gradient, nudge=nudge),
                f"The method is right, but a nudge of {nudge:g} is too large for six digits: the "
                "error curves within it.",
            )
            for nudge in (1, 0.5, 0.1, 0.05, 0.01, 0.001)
        ),
        *(
            Mistake(
                "one-sided",
                partial(_one_sided, nudge=nudge),
                "You compare f(w + a) with f(w), which measures the slope a little to one side. "
                "Nudge both ways, and the curvature cancels.",
            )
            for nudge in (1e-2, 1e-3, 1e-4, 1e-5)
        ),
        *(
            Mistake(
                "never-restored",
                partial(_never_restored, nudge=nudge),
                "Each weight stays at w − a after its turn, so the later slopes are measured in "
                "the wrong place. Put it back, or make fresh copies for each entry.",
            )
            for nudge in (1e-4, 1e-5)
        ),
        Mistake(
            "imprecise",
            partial(numerical_gradient, nudge=3e-12),
            "Your slopes are close, but not to six digits. If your nudge is tiny, rounding has "
            "eaten the difference. If it is not, make it smaller, and nudge both ways.",
        ),
        Mistake(
            "all-zero",
            lambda f, W: np.zeros(W.shape),
            "Every slope is zero, or next to it. Does `f` see the same matrix twice? `up = W` "
            "makes no copy, and `W.copy()` does. If not, look at the nudge: `/ 2 * a` multiplies "
            "by it where `/ (2 * a)` divides, and one below 1e-16 is lost in rounding.",
        ),
        Mistake(
            "no-two",
            lambda f, W: 2 * numerical_gradient(f, W),
            "Your slopes are twice too large. From w − a to w + a is a distance of 2a.",
        ),
        Mistake(
            "half-way-back",
            lambda f, W: numerical_gradient(f, W) / 2,
            "Your slopes are half the size. After adding a, subtracting a only brings you back to "
            "w. The second point must be w − a.",
        ),
        Mistake(
            "downhill",
            lambda f, W: -numerical_gradient(f, W),
            "The sign is reversed. The slope is f(w + a) minus f(w − a); the minus belongs to δ.",
        ),
        Mistake(
            "not-divided",
            lambda f, W: 2e-6 * numerical_gradient(f, W),
            "Your slopes are tiny. Divide each difference by `(2 * a)`, with the brackets.",
        ),
        Mistake("all-at-once", _all_at_once, _TOGETHER),
        Mistake("all-at-once", lambda f, W: np.full(W.shape, _all_at_once(f, W)), _TOGETHER),
        Mistake(
            "first-row",
            _first_row,
            "Only the first row has its slopes. Is the `return` inside the outer loop?",
        ),
    ),
)
