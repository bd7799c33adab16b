"""Cascade-correlation (Fahlman & Lebiere, 1990): a net that grows one frozen unit at a time.

`X` has the dummy 1 first and targets are ±1. Every unit is a tanh that sees the inputs and all
earlier units. The paper trains by Quickprop; this trains by Rprop, which needs less tuning.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from coursekit.arrays import Array


class Net(NamedTuple):
    hidden: tuple[Array, ...]  # unit j has M + j weights
    w: Array  # the output's weights: the inputs, then the hidden units


def two_spirals(between: bool = False) -> tuple[Array, Array]:
    """Lang and Witbrock's 194 points, (194, 2), and their classes: three turns, radius 6.5.

    With `between`, the 192 points halfway along each arm from one of those to the next.
    """
    i = np.arange(96) + 0.5 if between else np.arange(97)
    angle, radius = i * np.pi / 16, 6.5 * (104 - i) / 104
    arm = np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])
    return np.vstack([arm, -arm]), np.repeat([1.0, -1.0], len(i))


def features(hidden: tuple[Array, ...], X: Array) -> Array:
    """All that the output sees: the columns of X, then one column for each hidden unit."""
    M = X.shape[1]
    Z = np.empty((len(X), M + len(hidden)), order="F")
    Z[:, :M] = X
    for j, w in enumerate(hidden, start=M):
        Z[:, j] = np.tanh(Z[:, :j] @ w)
    return Z


def predict(net: Net, X: Array) -> Array:
    """y = tanh(w·z), whose sign is the class."""
    return np.tanh(features(net.hidden, X) @ net.w)


def mistakes(net: Net, X: Array, t: Array) -> int:
    """How many examples get the wrong sign."""
    return int(np.sum(predict(net, X) * t <= 0))


def output_gradient(w: Array, Z: Array, t: Array, flat_spot: float = 0.1) -> Array:
    """∂E/∂w = Zᵀ[(y − t)(1 − y²)], the slope raised by `flat_spot` so that it never dies."""
    y = np.tanh(Z @ w)
    return Z.T @ ((y - t) * (1 - y**2 + flat_spot))


def scores(V: Array, residual: Array) -> Array:
    """S = |Σ (v − v̄)(e − ē)| for each candidate's outputs v, a row of V; e = y − t."""
    return np.abs(V @ (residual - residual.mean()))


def score_gradient(W: Array, Z: Array, residual: Array) -> Array:
    """∂S/∂w = ± Σ (e − ē)(1 − v²) z, with the sign of the candidate's covariance."""
    V, centred = np.tanh(W @ Z.T), residual - residual.mean()
    return np.sign(V @ centred)[:, None] * (((1 - V**2) * centred) @ Z)


def rprop(gradient: Callable[[Array], Array], w: Array, steps: int) -> Array:
    """Descend by the gradient's sign; a weight's step grows while that holds, else halves."""
    size, previous = np.full(w.shape, 0.05), np.zeros(w.shape)
    for _ in range(steps):
        sign = np.sign(gradient(w))
        held, flipped = sign * previous > 0, sign * previous < 0
        size = np.minimum(size * np.where(held, 1.2, np.where(flipped, 0.5, 1.0)), 0.5)
        previous = np.where(flipped, 0.0, sign)
        w = w - size * previous
    return w


def train_output(w: Array, Z: Array, t: Array, steps: int) -> Array:
    """Fit the output's weights alone: one layer, so nothing is propagated back."""
    return rprop(lambda w: output_gradient(w, Z, t), w, steps)


def best_candidate(
    Z: Array,
    residual: Array,
    rng: np.random.Generator,
    candidates: int,
    steps: int,
    scores: Callable[..., Array],
) -> Array:
    """Let a pool of random units each climb S, and return the weights of the highest."""
    pool = rng.uniform(-1, 1, size=(candidates, Z.shape[1]))
    pool = rprop(lambda W: -score_gradient(W, Z, residual), pool, steps)
    return pool[np.argmax(scores(np.tanh(pool @ Z.T), residual))]


def grow(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    candidates: int = 8,
    max_units: int = 30,
    steps: int = 300,
    scores: Callable[..., Array] = scores,
) -> Iterator[Net]:
    """The net with 0, 1, 2 … hidden units, until it makes no mistake or has `max_units`."""
    if not np.isin(t, (-1, 1)).all():
        raise ValueError(f"targets must be −1 or +1, but include {np.setdiff1d(t, (-1, 1))[0]}")
    net, Z = Net((), train_output(np.zeros(X.shape[1]), X, t, steps)), X
    yield net
    while mistakes(net, X, t) and len(net.hidden) < max_units:
        unit = best_candidate(Z, predict(net, X) - t, rng, candidates, steps, scores)
        hidden = (*net.hidden, unit)
        Z = features(hidden, X)
        net = Net(hidden, train_output(np.append(net.w, 0.0), Z, t, steps))
        yield net
