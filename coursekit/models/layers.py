"""The layers of a deep network, each with its forward rule beside its backward rule.

Arrays hold one example a row: (N, inputs), or (N, channels, height, width) for images.
`forward(x)` returns y and saves what `backward` needs. `backward(dy)` takes ∂E/∂y and returns
∂E/∂x. A layer with weights also has `find_gradients(dy)`, which fills `dW` and `db`.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coursekit.arrays import Array
from coursekit.models.activations import sigmoid


class Layer:
    saved: Any = None

    def forward(self, x: Array) -> Array:
        raise NotImplementedError

    def backward(self, dy: Array) -> Array:
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        # A copy has no use for the last batch, which can be far larger than the weights.
        return {**vars(self), "saved": None}


class Weighted(Layer):
    """A layer that learns. Weights start with variance 2 / inputs (He et al. 2015), biases at 0."""

    def __init__(self, shape: tuple[int, ...], rng: np.random.Generator) -> None:
        self.W: Array = rng.normal(0, np.sqrt(2 / np.prod(shape[1:])), shape).astype(np.float32)
        self.b: Array = np.zeros(shape[0], np.float32)
        self.dW, self.db = np.zeros_like(self.W), np.zeros_like(self.b)

    def find_gradients(self, dy: Array) -> None:
        raise NotImplementedError


class Dense(Weighted):
    """y = W x + b for each example, with W of shape (units, inputs)."""

    def __init__(self, inputs: int, units: int, rng: np.random.Generator) -> None:
        super().__init__((units, inputs), rng)

    def forward(self, x: Array) -> Array:
        self.saved = x
        y = (self.W @ x.T).T  # x Wᵀ, with the examples side by side in memory, as in Convolution
        y += self.b
        return y

    def find_gradients(self, dy: Array) -> None:
        np.matmul(dy.T, self.saved, out=self.dW)
        np.matmul(dy.T, np.ones(len(dy), dy.dtype), out=self.db)  # a sum, but faster

    def backward(self, dy: Array) -> Array:
        return (self.W.T @ dy.T).T


class Convolution(Weighted):
    """y[f, i, j] = b[f] + Σ W[f, c, u, v] x[c, i + u, j + v], summed over c, u and v.

    Lay `size` copies of each image row under one another, each slid one pixel further left.
    One row of every feature map, for the whole batch, is then one matrix product: the filters
    times the band of copies that belongs to `size` neighbouring image rows.

    In memory the axes run (height, channels, width, N). With the examples side by side, every
    copy and comparison moves long runs of numbers. The layers that follow keep that order.
    """

    def __init__(
        self, channels: int, filters: int, size: int, rng: np.random.Generator, padding: int = 0
    ) -> None:
        super().__init__((filters, channels, size, size), rng)
        self.size, self.padding = size, padding

    def forward(self, x: Array) -> Array:
        self.saved = bands = _bands(_pad(_by_rows(x), self.padding), self.size)
        y = self._filter_matrix() @ bands
        y += self.b[:, None]
        return _by_examples(y.reshape(len(y), len(self.W), -1, len(x)))

    def find_gradients(self, dy: Array) -> None:
        filters, channels, size, _ = self.W.shape
        rows = _by_rows(dy).reshape(dy.shape[2], filters, -1)
        shared = (self.saved @ rows.mT).sum(axis=0).T  # a weight is used in every row
        self.dW[:] = shared.reshape(filters, size, channels, size).swapaxes(1, 2)
        self.db[:] = (rows @ np.ones(rows.shape[2], dy.dtype)).sum(axis=0)

    def backward(self, dy: Array) -> Array:
        N, filters, height, width = dy.shape
        channels, size, margin = self.W.shape[1], self.size, self.padding
        # Undo the forward steps in turn. Whatever was copied collects the sum over its copies.
        copies = np.zeros((height + size - 1, channels, size, width, N), dy.dtype)
        transposed = self._filter_matrix().T.reshape(size, -1, filters)  # small products are fast
        for i, row in enumerate(_by_rows(dy).reshape(height, filters, -1)):
            copies[i : i + size] += (transposed @ row).reshape(size, channels, size, width, N)
        dx = np.zeros((height + size - 1, channels, width + size - 1, N), dy.dtype)
        for v in range(size):
            dx[:, :, v : v + width] += copies[:, :, v]
        return _by_examples(dx[margin : -margin or None, :, margin : -margin or None])

    def _filter_matrix(self) -> Array:
        """One filter a row, its weights in the order of a band: (u, c, v)."""
        return self.W.swapaxes(1, 2).reshape(len(self.W), -1)


def _by_rows(x: Array) -> Array:
    """(N, channels, height, width) seen as (height, channels, width, N)."""
    return x.transpose(2, 1, 3, 0)


def _by_examples(rows: Array) -> Array:
    """The inverse of `_by_rows`."""
    return rows.transpose(3, 1, 0, 2)


def _pad(rows: Array, margin: int) -> Array:
    """A contiguous copy, with a frame of zeros round each image."""
    height, channels, width, N = rows.shape
    framed = np.zeros((height + 2 * margin, channels, width + 2 * margin, N), rows.dtype)
    framed[margin : margin + height, :, margin : margin + width] = rows
    return framed


def _bands(rows: Array, size: int) -> Array:
    """bands[i, (u, c, v), (j, n)] = rows[i + u, c, j + v, n]. Neighbouring bands share memory."""
    height, channels, width, N = rows.shape
    slid = sliding_window_view(rows, width - size + 1, axis=2).swapaxes(3, 4)
    copies = np.ascontiguousarray(slid).reshape(height * channels * size, -1)
    return sliding_window_view(copies, size * channels * size, axis=0)[:: channels * size].mT


class MaxPool(Layer):
    """Keep the largest of each 2×2 block. Its gradient goes to that winner alone, even in a tie."""

    def forward(self, x: Array) -> Array:
        if x.shape[2] % 2 or x.shape[3] % 2:
            raise ValueError(f"2×2 pooling needs an even height and width, not {x.shape[2:]}.")
        upper, lower = x[:, :, 0::2], x[:, :, 1::2]
        rows = np.maximum(upper, lower)
        left, right = rows[..., 0::2], rows[..., 1::2]
        self.saved = x, rows, upper >= lower, left >= right
        return np.maximum(left, right)

    def backward(self, dy: Array) -> Array:
        x, rows, upper_won, left_won = self.saved
        d_rows, dx = np.empty_like(rows), np.empty_like(x)
        np.multiply(dy, left_won, out=d_rows[..., 0::2])
        np.subtract(dy, d_rows[..., 0::2], out=d_rows[..., 1::2])
        np.multiply(d_rows, upper_won, out=dx[:, :, 0::2])
        np.subtract(d_rows, dx[:, :, 0::2], out=dx[:, :, 1::2])
        return dx


class ReLU(Layer):
    """y = max(x, 0), of slope 1 where x > 0 and 0 elsewhere."""

    def forward(self, x: Array) -> Array:
        self.saved = slope = (x > 0).astype(x.dtype)
        return x * slope

    def backward(self, dy: Array) -> Array:
        return dy * self.saved


class Sigmoid(Layer):
    """y = σ(x), of slope y (1 − y)."""

    def forward(self, x: Array) -> Array:
        self.saved = y = sigmoid(x)
        return y

    def backward(self, dy: Array) -> Array:
        return dy * self.saved * (1 - self.saved)


class Flatten(Layer):
    """All of an example's feature maps as one row."""

    def forward(self, x: Array) -> Array:
        self.saved = x
        return x.reshape(len(x), -1)

    def backward(self, dy: Array) -> Array:
        dx = np.empty_like(self.saved)  # in the memory order that x had
        dx[:] = dy.reshape(dx.shape)
        return dx
