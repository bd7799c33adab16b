"""Online backpropagation from many starting weights at once, to see how much luck matters.

The rule is that of `backprop.train`. Each matrix gains a leading axis with one entry a run, so
forty small networks take little longer than one.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from coursekit.arrays import Array
from coursekit.models.activations import sigmoid
from coursekit.models.backprop import Network, output_deltas
from coursekit.models.linear import with_bias


def stack(networks: Sequence[Network]) -> Network:
    """Networks of one shape, as matrices (runs, units, 1 + inputs)."""
    return [np.array(layer) for layer in zip(*networks, strict=True)]


def predict(runs: Network, X: Array) -> Array:
    """Every run's outputs, (runs, examples, outputs)."""
    for W in runs:
        X = sigmoid(W[:, None, :, 0] + X @ W[:, :, 1:].swapaxes(1, 2))
    return X


def train(
    runs: Network, X: Array, T: Array, eta: float, epochs: int, momentum: float = 0.0
) -> Iterator[Network]:
    """Yield two-layer networks after each epoch, with the examples in the order given."""
    W, V = runs
    W_change, V_change = np.zeros_like(W), np.zeros_like(V)
    inputs, hidden = with_bias(X), np.ones((len(V), 1, V.shape[2]))
    for _ in range(epochs):
        for x, t in zip(inputs, T, strict=True):
            h = hidden[:, 0, 1:] = sigmoid(W @ x)
            delta_out = output_deltas(sigmoid((V * hidden).sum(axis=2)), t)[:, :, None]
            delta_hidden = h * (1 - h) * (V[:, :, 1:] * delta_out).sum(axis=1)
            W_change = momentum * W_change + delta_hidden[:, :, None] * (eta * x)
            V_change = momentum * V_change + eta * delta_out * hidden
            W, V = W + W_change, V + V_change
        yield [W, V]
