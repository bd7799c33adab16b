"""Model parallelism: one layer whose units are divided among workers."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from coursekit.arrays import Array
from coursekit.models import cluster

if TYPE_CHECKING:
    from distributed import Client


class Part:
    """Some units of a linear layer: their rows of W, (units, inputs)."""

    def __init__(self, W: Array) -> None:
        self.W = W

    def forward(self, X: Array) -> Array:
        self.X = X
        return X @ self.W.T

    def backward(self, D: Array) -> Array:
        """Given ∂E/∂S for these units, keep ∂E/∂W, and return their share of ∂E/∂X."""
        self.dW = D.T @ self.X
        return D @ self.W

    def gradient(self) -> Array:
        return self.dW


def _columns_of(D: Array, parts: Sequence[Array]) -> list[Array]:
    """D cut into one block of columns for each part, as wide as the part has rows."""
    return np.split(D, np.cumsum([len(W) for W in parts])[:-1], axis=1)


class SplitLayer:
    """Works as one `Part` with all of W would. The weights stay on the workers."""

    def __init__(self, client: "Client", W: Array, parts: int) -> None:
        if not 1 <= parts <= len(W):
            raise ValueError(f"parts must be from 1 to the {len(W)} units, but is {parts}.")
        self.rows = np.array_split(np.arange(len(W)), parts)
        self.parts: list[Any] = []  # Dask actors, whose methods return futures
        for rows, host in zip(self.rows, cluster.addresses(client, parts), strict=True):
            held = client.scatter(W[rows], workers=host, hash=False)
            self.parts.append(client.submit(Part, held, actor=True, workers=host).result())

    # Every call is made before any result is awaited, so the workers compute side by side.
    def forward(self, X: Array) -> Array:
        calls = [part.forward(X) for part in self.parts]
        return np.hstack([call.result() for call in calls])

    def backward(self, D: Array) -> Array:
        blocks = zip(self.parts, _columns_of(D, self.rows), strict=True)
        calls = [part.backward(block) for part, block in blocks]
        return np.sum([call.result() for call in calls], axis=0)

    def gradient(self) -> Array:
        calls = [part.gradient() for part in self.parts]
        return np.vstack([call.result() for call in calls])


def seconds(client: "Client", width: int, parts: int, batch_size: int = 128) -> tuple[float, float]:
    """A square layer's time forward and back: whole in this process, and split. Best of three."""
    from threadpoolctl import threadpool_limits

    rng = np.random.default_rng(0)
    W, X = (rng.random((rows, width), dtype=np.float32) for rows in (width, batch_size))

    def lap(layer: Part | SplitLayer) -> float:
        began = time.perf_counter()
        layer.backward(layer.forward(X))
        return time.perf_counter() - began

    split = SplitLayer(client, W, parts)
    with threadpool_limits(1):  # one core, as each worker has
        return min(lap(Part(W)) for _ in range(3)), min(lap(split) for _ in range(3))
