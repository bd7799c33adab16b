"""Descent on stale gradients, replayed in one process, so that every run is the same."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from coursekit.arrays import Array
from coursekit.models.network import Network

# (w, G, g, eta) to the new (w, G): what a parameter server does with a gradient.
Update = Callable[[Array, Array, Array, float], tuple[Array, Array]]


def plain_step(w: Array, G: Array, g: Array, eta: float) -> tuple[Array, Array]:
    """w ← w − η g."""
    return w - eta * g, G


def adagrad_step(w: Array, G: Array, g: Array, eta: float) -> tuple[Array, Array]:
    """G ← G + g², then w ← w − η g / (√G + 10⁻⁸) (Duchi, Hazan and Singer 2011)."""
    G = G + g * g
    return w - eta * g / (np.sqrt(G) + 1e-8), G


def bowl_path(start: float, curvature: float, eta: float, staleness: int, steps: int) -> Array:
    """w₀ … w_steps on E = ½ λ w², when each slope is that of `staleness` steps ago, or of w₀."""
    path = [start]
    for k in range(steps):
        path.append(path[k] - eta * curvature * path[max(k - staleness, 0)])
    return np.array(path)


def edge(staleness: Array | int) -> Array:
    """The ηλ above which `bowl_path` diverges: 2 sin(π / (4τ + 2)) (Levin and May 1976)."""
    return 2 * np.sin(np.pi / (4 * np.asarray(staleness) + 2))


def replay(
    network: Network,
    batches: Iterable[tuple[Array, Array]],
    eta: float,
    replicas: int,
    update: Update,
) -> Iterator[Array]:
    """The server's weights after each push, when replicas take turns to push and then fetch.

    The others all push while one works, so every gradient is `replicas` − 1 updates old.
    """
    network = network.copy()
    w, G = network.parameters.copy(), np.zeros_like(network.parameters)
    fetched = deque([w] * replicas)
    for X, labels in batches:
        network.parameters[:] = fetched.popleft()
        network.backpropagate(X, labels)
        w, G = update(w, G, network.gradients, eta)
        fetched.append(w)
        yield w
