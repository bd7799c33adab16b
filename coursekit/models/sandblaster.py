"""Sandblaster (Dean et al. 2012): L-BFGS, on a gradient that the workers sum between them.

The paper's coordinator leaves even its vector arithmetic to the shards. Here SciPy does it.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from coursekit.arrays import Array
from coursekit.models.network import Network

if TYPE_CHECKING:
    from distributed import Client


def pooled(means: Array, counts: Array) -> Array:
    """The mean over all examples, from each portion's mean (one a row) and number of examples."""
    return counts @ means / counts.sum()


def loss_and_gradient(network: Network, w: Array, data: tuple[Array, Array]) -> tuple[float, Array]:
    """The mean cross-entropy at the weights w, and its gradient."""
    network = network.copy()
    network.parameters[:] = w
    return network.backpropagate(*data), network.gradients


def objective(
    client: "Client", network: Network, X: Array, labels: Array, portions: int = 4
) -> Callable[[Array], tuple[float, Array]]:
    """`loss_and_gradient` on all the data, as a function of w. The data travels only once."""
    if len(X) != len(labels):
        raise ValueError(f"There are {len(X)} examples but {len(labels)} labels.")
    if not 1 <= portions <= len(X):
        raise ValueError(f"portions must be from 1 to {len(X)}, but is {portions}.")
    parts = list(zip(np.array_split(X, portions), np.array_split(labels, portions), strict=True))
    counts = np.array([len(part) for part, _ in parts])
    held = client.scatter(parts, hash=False)

    def evaluate(w: Array) -> tuple[float, Array]:
        tasks = [client.submit(loss_and_gradient, network, w, part, pure=False) for part in held]
        losses, gradients = zip(*client.gather(tasks), strict=True)
        return float(pooled(np.array(losses), counts)), pooled(np.array(gradients), counts)

    return evaluate
