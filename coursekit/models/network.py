"""A classifier made of layers, its loss, and the loop that trains it."""

import math
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from coursekit.arrays import Array
from coursekit.models.layers import Dense, Layer, ReLU, Weighted
from coursekit.models.optimisers import SGD, Adam, constant

SCORING_BATCH = 100


def softmax(scores: Array) -> Array:
    """y_k = exp(s_k) / Σ exp(s_j) along each row, less its largest score so as not to overflow."""
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def cross_entropy(scores: Array, labels: Array) -> tuple[float, Array]:
    """E = mean of −log softmax(s)[label], and ∂E/∂s = (y − t) / N for one-hot t."""
    N = len(labels)
    right = np.arange(N), labels
    shifted = scores - scores.max(axis=1, keepdims=True)
    y = np.exp(shifted)
    total = y.sum(axis=1)
    loss = float((np.log(total) - shifted[right]).sum()) / N
    y /= N * total[:, None]
    y[right] -= 1 / N
    return loss, y


class Network:
    """Layers applied in turn; the last gives one score for each class.

    `parameters` and `gradients` are flat vectors, layer by layer and W before b. Each layer's
    `W`, `b`, `dW` and `db` are views of them, so change any of these in place:
    `network.parameters[:] = w`. Copies and pickles keep that link.
    """

    def __init__(self, layers: Sequence[Layer], dtype: Any = np.float32) -> None:
        self.layers = list(layers)
        self.weighted = [layer for layer in layers if isinstance(layer, Weighted)]
        arrays = [array for layer in self.weighted for array in (layer.W, layer.b)]
        self.parameters: Array = np.concatenate(arrays, axis=None, dtype=dtype)
        self.gradients: Array = np.zeros_like(self.parameters)
        for layer, values, slopes in zip(
            self.weighted,
            self.unflatten(self.parameters),
            self.unflatten(self.gradients),
            strict=True,
        ):
            (layer.W, layer.b), (layer.dW, layer.db) = values, slopes

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.layers, self.parameters.dtype)

    def copy(self) -> "Network":
        return deepcopy(self)

    def unflatten(self, flat: Array) -> list[tuple[Array, Array]]:
        """Views of a vector laid out like `parameters`: (W, b) for each layer with weights."""
        pairs = []
        for layer in self.weighted:
            W, b, flat = np.split(flat, [layer.W.size, layer.W.size + layer.b.size])
            pairs.append((W.reshape(layer.W.shape), b))
        return pairs

    def forward(self, X: Array) -> Array:
        """The scores of one batch. For a whole data set, use `scores`."""
        return self.activations(X)[-1]

    def activations(self, X: Array) -> list[Array]:
        """Every layer's output for one batch."""
        X = np.asarray(X)
        if X.dtype.kind == "f":
            X = X.astype(self.parameters.dtype, copy=False)
        outputs = [X]
        for layer in self.layers:
            outputs.append(layer.forward(outputs[-1]))
        return outputs[1:]

    def backward(self, dy: Array) -> None:
        """Fill `gradients`, given ∂E/∂scores for the batch that last went forward."""
        for layer in reversed(self.layers):
            if isinstance(layer, Weighted):
                layer.find_gradients(dy)
            if layer is self.weighted[0]:
                break  # nothing below it learns
            dy = layer.backward(dy)

    def backpropagate(self, X: Array, labels: Array) -> float:
        """Return the batch's mean cross-entropy, and leave its gradient in `gradients`."""
        loss, dy = cross_entropy(self.forward(X), labels)
        self.backward(dy)
        return loss

    def scores(self, X: Array) -> Array:
        """The scores of any number of examples, worked out a batch at a time."""
        return self._in_batches(self.forward, X)

    def probabilities(self, X: Array) -> Array:
        return self._in_batches(lambda batch: softmax(self.forward(batch)), X)

    def predict(self, X: Array) -> Array:
        """The class of highest score, for each example."""
        return self._in_batches(lambda batch: self.forward(batch).argmax(axis=1), X)

    def error_rate(self, X: Array, labels: Array) -> float:
        return float(np.mean(self.predict(X) != labels))

    def _in_batches(self, function: Callable[[Array], Array], X: Array) -> Array:
        if len(X) == 0:  # one blank example tells the shape of the answer
            return function(np.zeros_like(X, shape=(1, *np.shape(X)[1:])))[:0]
        starts = range(0, len(X), SCORING_BATCH)
        return np.concatenate([function(X[i : i + SCORING_BATCH]) for i in starts])


def mlp(sizes: Sequence[int], rng: np.random.Generator, activation: type[Layer] = ReLU) -> Network:
    """Fully connected layers, as in `mlp([784, 128, 10], rng)`. Two sizes give a linear model."""
    layers: list[Layer] = []
    for inputs, units in pairwise(sizes):
        layers += [Dense(inputs, units, rng), activation()]
    return Network(layers[:-1])


@dataclass(frozen=True)
class Snapshot:
    """A copy of the network after `step` updates, and the mean loss since the last snapshot."""

    step: int
    loss: float
    network: Network


def train(
    network: Network,
    X: Array,
    labels: Array,
    rng: np.random.Generator,
    *,
    epochs: int,
    eta: float,
    optimiser: Callable[[Array], SGD | Adam] = Adam,
    batch_size: int = 64,
    schedule: Callable[[float], float] = constant,
    augment: Callable[[Array, np.random.Generator], Array] | None = None,
    every: int | None = None,
) -> Iterator[Snapshot]:
    """Train a copy of `network` on shuffled mini-batches.

    Yields after each epoch (or `every` so many steps) and at the end. `augment` alters each batch.
    """
    if len(X) != len(labels):
        raise ValueError(f"There are {len(X)} examples but {len(labels)} labels.")
    network, X = network.copy(), np.ascontiguousarray(X)  # or `take` would copy it every time
    rule = optimiser(network.parameters)
    per_epoch = math.ceil(len(X) / batch_size)
    steps, step, losses = epochs * per_epoch, 0, []
    for _ in range(epochs):
        order = rng.permutation(len(X))
        for start in range(0, len(X), batch_size):
            chosen = order[start : start + batch_size]
            batch = X.take(chosen, axis=0)  # X[chosen], but faster
            if augment:
                batch = augment(batch, rng)
            loss, dy = cross_entropy(network.forward(batch), labels[chosen])
            size = float(eta * schedule(step / steps))
            if type(rule) is SGD:
                # Backpropagation is linear in dy, and dy has far fewer numbers to scale than g.
                network.backward(size * dy)
                network.parameters -= network.gradients
            else:
                network.backward(dy)
                rule.step(network.gradients, size)
            losses.append(loss)
            step += 1
            if step % (every or per_epoch) == 0 or step == steps:
                yield Snapshot(step, float(np.mean(losses)), network.copy())
                losses = []
