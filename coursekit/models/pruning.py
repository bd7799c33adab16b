"""Removing and regrowing the connections of a net with tanh hidden units and linear outputs.

`X` has the dummy 1 first and `T` is (N, K), one-hot. The weights, biases included, lie in one
flat vector, and so do gradients, curvatures and scores, so that any of them can be ranked.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from coursekit.arrays import Array
from coursekit.models.linear import with_bias


class Net(NamedTuple):
    w: Array  # W1, then W2, row by row; zero where removed
    kept: Array  # True where the connection exists
    sizes: tuple[int, int, int]  # M inputs (with the dummy), H hidden units, K outputs


def layers(flat: Array, sizes: tuple[int, int, int]) -> tuple[Array, Array]:
    """One value for each weight, laid out as W1, (H, M), and W2, (K, 1 + H); biases first."""
    M, H, K = sizes
    return flat[: H * M].reshape(H, M), flat[H * M :].reshape(K, 1 + H)


def random_net(inputs: int, hidden: int, outputs: int, rng: np.random.Generator) -> Net:
    """A fully connected net with small weights."""
    w = rng.normal(0, 0.1, size=hidden * inputs + outputs * (1 + hidden))
    return Net(w, np.ones(len(w), dtype=bool), (inputs, hidden, outputs))


def forward(net: Net, X: Array) -> tuple[Array, Array]:
    """The hidden outputs h = tanh(W1 x), and the outputs y = W2 (1, h)."""
    W1, W2 = layers(net.w, net.sizes)
    h = np.tanh(X @ W1.T)
    return h, with_bias(h) @ W2.T


def error(net: Net, X: Array, T: Array) -> float:
    """E = ½ Σ (y − t)²."""
    return 0.5 * float(np.sum((forward(net, X)[1] - T) ** 2))


def accuracy(net: Net, X: Array, T: Array) -> float:
    """The share of examples whose largest output is the right one."""
    return float(np.mean(forward(net, X)[1].argmax(axis=1) == T.argmax(axis=1)))


def gradient(net: Net, X: Array, T: Array) -> Array:
    """∂E/∂w by backpropagation, for removed connections too."""
    V = layers(net.w, net.sizes)[1][:, 1:]
    h, y = forward(net, X)
    delta = (1 - h**2) * ((T - y) @ V)
    return np.append(-delta.T @ X, (y - T).T @ with_bias(h))


def input_saliency(W: Array, V: Array, X: Array) -> Array:
    """The saliency of each weight in W, (H, M), under output weights V, (K, H), without biases."""
    slope = 1 - np.tanh(X @ W.T) ** 2
    curvature = (slope**2 * np.sum(V**2, axis=0)).T @ X**2
    return curvature * W**2 / 2


def saliency(net: Net, X: Array, input_saliency: Callable[..., Array] = input_saliency) -> Array:
    """Optimal Brain Damage: at a minimum, removing w alone raises E by about λ w² / 2.

    The curvature λ is Σ (∂y/∂w)², the Gauss-Newton form, which drops a term in y − t.
    """
    W1, W2 = layers(net.w, net.sizes)
    curvature = np.sum(with_bias(forward(net, X)[0]) ** 2, axis=0)
    return np.append(input_saliency(W1, W2[:, 1:], X), curvature * W2**2 / 2)


def remove_lowest(w: Array, scores: Array, count: int) -> Array:
    """A copy of w with zeros at the `count` lowest scores."""
    w = w.copy()
    w[np.argsort(scores, kind="stable")[:count]] = 0
    return w


def prune(net: Net, scores: Array, fraction: float) -> Net:
    """Remove the lowest-scoring connections until `fraction` of all there could be are gone."""
    if not 0 <= fraction <= 1:
        raise ValueError(f"fraction must be from 0 to 1, but is {fraction}")
    gone_first = np.where(net.kept, scores, -np.inf)
    kept = net.kept & remove_lowest(net.kept, gone_first, round(fraction * len(net.w)))
    return net._replace(w=np.where(kept, net.w, 0.0), kept=kept)


def regrow(net: Net, scores: Array, count: int) -> Net:
    """Restore the `count` highest-scoring removed connections, at weight 0; try |∂E/∂w|."""
    removed = np.flatnonzero(~net.kept)
    if not 0 <= count <= len(removed):
        raise ValueError(f"count must be from 0 to the {len(removed)} removed, but is {count}")
    kept = net.kept.copy()
    kept[removed[np.argsort(-scores[removed], kind="stable")[:count]]] = True
    return net._replace(kept=kept)


def train(net: Net, X: Array, T: Array, eta: float, epochs: int, momentum: float = 0.95) -> Net:
    """Batch descent with momentum, Δw ← αΔw − η ∂E/∂w. Removed weights stay 0."""
    change = np.zeros_like(net.w)
    for _ in range(epochs):
        change = momentum * change - eta * gradient(net, X, T) * net.kept
        net = net._replace(w=net.w + change)
    return net
