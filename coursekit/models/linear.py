"""One linear unit, y = w·x, trained on squared error. `X` has the dummy 1 first."""

from collections.abc import Callable

import numpy as np

from coursekit.arrays import Array


def with_bias(features: Array) -> Array:
    """Put a column of ones before the features, so that w[0] is the bias."""
    return np.column_stack([np.ones(len(features)), features])


def standardise(features: Array) -> Array:
    """Give each column mean 0 and standard deviation 1."""
    return (features - features.mean(axis=0)) / features.std(axis=0)


def error(w: Array, X: Array, t: Array) -> float:
    """E = ½ Σ (w·x − t)²."""
    return 0.5 * float(np.sum((X @ w - t) ** 2))


def gradient(w: Array, X: Array, t: Array) -> Array:
    """∂E/∂w = Xᵀ(Xw − t)."""
    return X.T @ (X @ w - t)


def descent_path(
    w: Array,
    X: Array,
    t: Array,
    eta: float,
    steps: int,
    gradient: Callable[[Array, Array, Array], Array] = gradient,
) -> Array:
    """The weights before the first and after every step of w ← w − η ∂E/∂w, one a row."""
    path = [w]
    for _ in range(steps):
        path.append(path[-1] - eta * gradient(path[-1], X, t))
    return np.array(path)


def least_squares(X: Array, t: Array) -> Array:
    """The weights of least E, which solve XᵀX w = Xᵀt."""
    return np.linalg.lstsq(X, t, rcond=None)[0]


def stability_limit(X: Array) -> float:
    """2 / λmax(XᵀX): descent converges for every smaller positive η."""
    return 2 / float(np.linalg.eigvalsh(X.T @ X)[-1])
