"""Exercises of 04_delta_rule. The two on running an epoch are in `delta_epochs`."""

from collections.abc import Iterator

import numpy as np

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.exercises.delta_epochs import DELTA_EPOCH, MINIBATCH_EPOCH
from coursekit.exercises.exercise import Case, Exercise, Fault, Mistake
from coursekit.models import delta, linear

_EPOCHS, _GOAL = 10, 0.5
_K = np.arange(_EPOCHS)


def _judge_schedule(etas: Array) -> Fault | None:
    iris = datasets.iris_pair(features=datasets.iris().features)
    X, t = linear.with_bias(linear.standardise(iris.X)), 2.0 * iris.t - 1

    def excess(schedule: Array) -> float:
        return float(delta.scheduled_excess(X, t, schedule, np.random.default_rng(0))[-1])

    if etas.min() < 0:
        return Fault("negative")
    reached = excess(etas)
    if reached <= _GOAL:
        return None
    figures = f"E ends {reached:.3g}% above its least." if reached < 1e6 else "E blows up."
    if etas.max() > 0.15 and not reached < 2 * excess(np.minimum(etas, 0.1)):
        return Fault("too-large", figures)
    if np.ptp(etas) == 0:
        return Fault("constant", figures)
    if etas[-1] > etas[0]:
        return Fault("rising", figures)
    calmer = excess(etas * np.minimum(1, 0.7 ** (_K - 6.0)))
    return Fault("ends-high" if calmer < reached else "freezes", figures)


SCHEDULE = Exercise(
    id="delta.schedule",
    title="Beat the noise floor",
    reference=0.06 * 0.7**_K,
    judge=_judge_schedule,
    hints=(
        "The early epochs have to cover the distance, and the last ones have to be quiet. "
        "Find a pair of settings that does both in the lab, and start from there.",
        r"Try $\eta_k = \eta_0\, r^k$ for $k = 0, \dots, 9$. The valley is flatter than the lab's, "
        "so the step sizes need to add up to about 0.15, with the last well below 0.01.",
        "`first * factor ** np.arange(10)` makes such a schedule. Try a `first` between 0.05 and "
        "0.1, and a `factor` between 0.5 and 0.7.",
    ),
    mistakes=(
        Mistake("negative", 0.05 - 0.01 * _K, "A step size below zero walks uphill."),
        Mistake(
            "too-large",
            0.9**_K,
            "The largest steps overshoot on single flowers, and throw the weights far away. "
            "Start lower.",
        ),
        Mistake(
            "constant",
            np.full(_EPOCHS, 0.01),
            "A constant η is either too slow to arrive or too noisy once there. Let it shrink.",
        ),
        Mistake(
            "rising",
            0.005 * (_K + 1),
            "Your steps grow, so the noise is loudest at the end. Put the large steps first.",
        ),
        Mistake(
            "ends-high",
            0.05 * 0.9**_K,
            "The last steps are still large, so the run ends on their noise floor. End lower.",
        ),
        Mistake(
            "freezes",
            0.05 * 0.2**_K,
            "The steps are too small too soon, so the weights freeze before they reach the bottom. "
            "Start higher, or shrink more slowly.",
        ),
    ),
)


def _layers(rng: np.random.Generator) -> Iterator[Case]:
    for examples, features, outputs in [(4, 2, 2), (7, 1, 3), (5, 2, 3), (12, 4, 1), (3, 4, 2)]:
        X = linear.with_bias(rng.normal(0.7, 1.3, (examples, features)).round(1))
        W, T = rng.normal(size=(outputs, features + 1)), rng.normal(size=(examples, outputs))
        yield W.round(1), X, T.round(1)


_OUTPUTS = "`W` is (K, M), one unit a row, so the outputs are `X @ W.T`, of shape (N, K) like `T`."
_PRODUCT = "The misses are (N, K) and `X` is (N, M). To sum over N, transpose the misses first."

LAYER_GRADIENT = Exercise(
    id="delta.layer_gradient",
    title="The gradient for many outputs",
    reference=delta.layer_gradient,
    inputs=_layers,
    kit=(linear.gradient,),
    hints=(
        "Row $k$ of the result is the gradient of lesson 3 for unit $k$: weights `W[k]`, targets "
        "`T[:, k]`. A loop over $k$ is fine.",
        r"With outputs $Y = XW^\top$, all the rows at once are $(Y - T)^\top X$.",
        "Compute the misses `X @ W.T - T`, transpose them, and multiply by `X`. "
        "The shapes go (K, N) @ (N, M) → (K, M).",
    ),
    mistakes=(
        Mistake(
            "transposed",
            lambda W, X, T: delta.layer_gradient(W, X, T).T,
            "You have one column for each unit, as `X.T @ misses` gives. `W` has one row for each "
            "unit, and its gradient must match: transpose.",
        ),
        Mistake(
            "reshaped",
            lambda W, X, T: delta.layer_gradient(W, X, T).T.reshape(W.shape),
            "The right numbers are in the wrong places. `reshape` keeps their order; to turn "
            "columns into rows, use `.T`.",
        ),
        Mistake(
            "downhill",
            lambda W, X, T: -delta.layer_gradient(W, X, T),
            "You used t − y, as in the delta rule's step. The gradient points uphill, with y − t.",
        ),
        Mistake(
            "averaged",
            lambda W, X, T: delta.layer_gradient(W, X, T) / len(X),
            "You averaged over the examples. E is a sum.",
        ),
        Mistake(
            "averaged",
            lambda W, X, T: delta.layer_gradient(W, X, T) / T.size,
            "You averaged over the examples and outputs. E is a sum over both.",
        ),
        Mistake(
            "doubled",
            lambda W, X, T: 2 * delta.layer_gradient(W, X, T),
            "Your gradient is twice too large. The 2 from the square cancels the ½ in E.",
        ),
        Mistake("outputs-shape", lambda W, X, T: (X @ W - T).T @ X, _OUTPUTS),
        Mistake("outputs-shape", lambda W, X, T: X.T @ (X @ W - T), _OUTPUTS),
        Mistake("outputs-shape", lambda W, X, T: (W @ X - T).T @ X, _OUTPUTS),
        Mistake("outputs-shape", lambda W, X, T: (W @ X.T - T) @ X, _OUTPUTS),
        Mistake("product-shape", lambda W, X, T: (X @ W.T - T) @ X, _PRODUCT),
        Mistake("product-shape", lambda W, X, T: (X @ W.T - T) * X, _PRODUCT),
        Mistake(
            "no-input",
            lambda W, X, T: (X @ W.T - T).sum(axis=0),
            "You added up the misses, but each must first be multiplied by its example's inputs.",
        ),
        Mistake(
            "units-mixed",
            lambda W, X, T: delta.layer_gradient(W, X, T).sum(axis=0),
            "You added the units' gradients together. Each has its own row, from its own miss.",
        ),
        Mistake(
            "last-example",
            lambda W, X, T: delta.layer_gradient(W, X[-1:], T[-1:]),
            "Only the last example counts in your result. In the loop, add with `+=`.",
        ),
    ),
)

EXERCISES = (DELTA_EPOCH, SCHEDULE, MINIBATCH_EPOCH, LAYER_GRADIENT)
