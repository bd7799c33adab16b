"""The perceptron: y = +1 if w·x > 0, and −1 otherwise. `X` has the dummy 1 first; t is ±1."""

from collections.abc import Callable, Iterator

import numpy as np

from coursekit.arrays import Array

Update = Callable[[Array, Array, float, float], Array]

# Each gate's outputs on these four inputs, with −1 for false and +1 for true.
GATE_INPUTS = np.array([[1.0, -1, -1], [1, -1, 1], [1, 1, -1], [1, 1, 1]])
GATES = {
    "AND": (-1, -1, -1, 1),
    "OR": (-1, 1, 1, 1),
    "NAND": (1, 1, 1, -1),
    "NOR": (1, -1, -1, -1),
}


def predict(w: Array, X: Array) -> Array:
    """+1 where w·x > 0 and −1 elsewhere, on the boundary too."""
    return np.where(X @ w > 0, 1, -1)


def update(w: Array, x: Array, target: float, eta: float) -> Array:
    """w + η (t − y) x, for one example."""
    return w + eta * (target - (1 if w @ x > 0 else -1)) * x


def corrections(
    w: Array, X: Array, t: Array, eta: float, max_epochs: int, update: Update = update
) -> Iterator[tuple[int, Array]]:
    """Visit the examples in order. At each change, yield the example's row and the new weights.

    It ends after an epoch without a change, or after `max_epochs`.
    """
    for _ in range(max_epochs):
        settled = True
        for row, (x, target) in enumerate(zip(X, t, strict=True)):
            new = update(w, x, target, eta)
            if (new != w).any():
                w, settled = new, False
                yield row, w
        if settled:
            return


def train(X: Array, t: Array, eta: float, max_epochs: int, update: Update = update) -> Array:
    """The last weights of a run from zero."""
    start = np.zeros(X.shape[1])
    return [start, *(w for _, w in corrections(start, X, t, eta, max_epochs, update))][-1]


def mistakes(history: Array, X: Array, t: Array) -> Array:
    """How many examples each row of weights gets wrong."""
    return np.sum(np.where(history @ X.T > 0, 1, -1) != t, axis=-1)


def pocket(history: Array, X: Array, t: Array) -> Array:
    """The first row of weights that makes the fewest mistakes."""
    return history[np.argmin(mistakes(history, X, t))]


def update_bound(w: Array, X: Array, t: Array) -> float:
    """(R/γ)², the most updates that a run from zero can make, given any w that separates."""
    margin = np.min(t * (X @ w)) / np.linalg.norm(w)
    if not margin > 0:
        raise ValueError("These weights do not separate the classes, so they give no bound.")
    return float((np.linalg.norm(X, axis=1).max() / margin) ** 2)
