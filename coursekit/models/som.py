"""Kohonen's self-organizing map: a sheet of units, each a point in the space of the data.

`W` is (rows, columns, M), and `X` is (N, M) with no dummy input. A chain is a sheet of one row.
"""

from collections.abc import Callable, Iterator

import numpy as np

from coursekit.arrays import Array


def random_map(rows: int, columns: int, X: Array, rng: np.random.Generator) -> Array:
    """Start each unit on a random example, so that the sheet begins crumpled."""
    return X[rng.integers(len(X), size=(rows, columns))].astype(float)


def best_matching_unit(W: Array, x: Array) -> tuple[int, int]:
    """The row and column of the unit whose weights are nearest to x."""
    return divmod(int(((W - x) ** 2).sum(axis=2).argmin()), W.shape[1])


def neighbourhood(shape: tuple[int, ...], winner: tuple[int, int], sigma: float) -> Array:
    """h = exp(−d² / 2σ²), d being each unit's distance from the winner on the sheet."""
    down, across = np.arange(shape[0]) - winner[0], np.arange(shape[1]) - winner[1]
    return np.exp((down[:, None] ** 2 + across**2) / (-2 * sigma**2))


def update(W: Array, x: Array, eta: float, sigma: float) -> Array:
    """w ← w + η h (x − w), for every unit."""
    h = neighbourhood(W.shape[:2], best_matching_unit(W, x), sigma)
    return W + eta * h[:, :, None] * (x - W)


def schedule(start: float, end: float, steps: int) -> Array:
    """start · (end / start)^(k / (steps − 1)): the same factor at every step k."""
    if start <= 0 or end <= 0:
        raise ValueError(f"a schedule must stay above 0, but runs from {start} to {end}")
    return np.geomspace(start, end, steps)


def train(
    W: Array,
    X: Array,
    steps: int,
    rng: np.random.Generator,
    eta: tuple[float, float] = (0.5, 0.02),
    sigma: tuple[float, float] = (3.0, 0.5),
    every: int = 100,
    update: Callable[[Array, Array, float, float], Array] = update,
) -> Iterator[tuple[int, Array]]:
    """(step, W) at the start, every so often, and at the end. η and σ are (first, last)."""
    etas, sigmas = schedule(*eta, steps), schedule(*sigma, steps)
    yield 0, W
    for k in range(steps):
        if k % len(X) == 0:
            shuffled = rng.permutation(X)
        W = update(W, shuffled[k % len(X)], etas[k], sigmas[k])
        if (k + 1) % every == 0 or k + 1 == steps:
            yield k + 1, W


def distances(W: Array, X: Array) -> Array:
    """‖x − w‖ from each example to each unit, (N, rows · columns)."""
    from scipy.spatial.distance import cdist

    return cdist(X, W.reshape(-1, W.shape[2]))


def winners(W: Array, X: Array) -> Array:
    """The row and column of each example's best-matching unit, (N, 2)."""
    return np.column_stack(np.divmod(distances(W, X).argmin(axis=1), W.shape[1]))


def quantisation_error(W: Array, X: Array) -> float:
    """The mean distance from an example to its best-matching unit."""
    return float(distances(W, X).min(axis=1).mean())


def topographic_error(W: Array, X: Array) -> float:
    """The share of examples whose two nearest units do not touch, even at a corner."""
    nearest_two = np.argpartition(distances(W, X), 1, axis=1)[:, :2]
    rows, columns = np.divmod(nearest_two, W.shape[1])
    return float(np.mean((np.ptp(rows, axis=1) > 1) | (np.ptp(columns, axis=1) > 1)))


def u_matrix(W: Array) -> Array:
    """Each unit's mean distance, in the data's space, to the units above, below and beside it."""
    padded = np.pad(W, ((1, 1), (1, 1), (0, 0)), constant_values=np.nan)
    beside = np.array([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]])
    return np.nanmean(np.linalg.norm(beside - W, axis=3), axis=0)
