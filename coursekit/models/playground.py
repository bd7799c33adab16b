"""The playground's simulated data, and a training run that goes only as far as it is asked."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from coursekit.arrays import Array
from coursekit.models.layers import Dense, Layer, ReLU, Sigmoid
from coursekit.models.network import Network, cross_entropy, train
from coursekit.models.optimisers import SGD

SHAPES = ("blobs", "XOR", "rings", "moons", "spirals")
SHAPE_FEATURES = ("x1", "x2", "x1²", "x2²", "x1·x2")
MOST_EXAMPLES = 5000
MOST_STEPS = 4000
STRIDE = 20  # steps between looks at the network


def simulated(shape: str) -> tuple[Array, Array]:
    """300 points of two classes, always the same ones, with the columns of SHAPE_FEATURES."""
    rng = np.random.default_rng(0)
    t = np.arange(300) % 2
    side, along = 2 * t - 1, rng.random(300)
    turn = np.exp(2j * np.pi * along)
    quarter = 1j ** (t + 2 * rng.integers(2, size=300))
    z = {  # a point is the complex number x1 + i x2
        "blobs": side * (0.5 + 0.4j) + 0.2 * (rng.normal(size=300) + 1j * rng.normal(size=300)),
        "XOR": quarter * (0.1 + 0.1j + 0.9 * (along + 1j * rng.random(300))),
        "rings": turn * (0.15 + 0.55 * t + 0.3 * rng.random(300)),
        "moons": side * 0.7 * (np.exp(1j * np.pi * along) - 0.5 - 0.25j),
        "spirals": side * (0.1 + 0.9 * along**0.5) * np.exp(2.5j * np.pi * along**0.5),
    }[shape]
    x1, x2 = np.array([z.real, z.imag]) + 0.025 * rng.normal(size=(2, 300))
    return np.column_stack([x1, x2, x1**2, x2**2, x1 * x2]), t


class Tanh(Layer):
    """y = tanh(x), of slope 1 − y²."""

    def forward(self, x: Array) -> Array:
        self.saved = y = np.tanh(x)
        return y

    def backward(self, dy: Array) -> Array:
        return dy * (1 - self.saved**2)


ACTIVATIONS: dict[str, type[Layer]] = {"tanh": Tanh, "sigmoid": Sigmoid, "ReLU": ReLU}


class Split:
    """The complete rows, shuffled and jittered: two thirds to train on and a third to validate.

    `noise` is the jitter's standard deviation, as a share of each feature's own.
    """

    def __init__(self, X: Array, t: Array, noise: float, rng: np.random.Generator) -> None:
        complete = np.flatnonzero(~np.isnan(X).any(axis=1))
        if len(complete) < 6:
            raise ValueError(f"Only {len(complete)} rows have both features, and 6 are needed.")
        self.incomplete, self.complete = len(X) - len(complete), len(complete)
        rows = rng.permutation(complete)[:MOST_EXAMPLES]
        X, self.t = X[rows], t[rows]
        self.points = X + noise * X.std(axis=0) * rng.normal(size=X.shape)
        self.training, self.validation = np.split(np.arange(len(X)), [2 * len(X) // 3])

    def inputs(self, points: Array) -> Array:
        """(x − mean) / deviation, with both taken from the training examples alone."""
        known = self.points[self.training]
        return (points - known.mean(axis=0)) / np.where(np.ptp(known, axis=0), known.std(axis=0), 1)


@dataclass(frozen=True)
class Moment:
    """A run after `steps`. `errors` has a row for each look so far: E in training and validation.

    `wrong` is the share of training and of validation examples that are misclassified now.
    """

    steps: int
    network: Network
    errors: Array
    wrong: tuple[float, ...]


class Run:
    """Mini-batch descent on the cross-entropy. It remembers, so going back costs nothing."""

    def __init__(
        self,
        split: Split,
        sizes: list[int],
        activation: str,
        eta: float,
        batch: int,
        rng: np.random.Generator,
    ) -> None:
        self.split = split
        layers: list[Layer] = []
        for inputs, units in pairwise(sizes):
            layers += [Dense(inputs, units, rng), ACTIVATIONS[activation]()]
        self._start = Network(layers[:-1], np.float64)
        X = split.inputs(split.points)
        self._parts = [(X[rows], split.t[rows]) for rows in (split.training, split.validation)]
        self._snapshots = train(
            self._start,
            *self._parts[0],
            rng,
            epochs=MOST_STEPS,
            eta=eta,
            optimiser=SGD,
            batch_size=batch,
            every=STRIDE,
        )
        self._weights: list[Array] = []
        self._errors: list[list[float]] = []
        self._look_at(self._start.copy())

    def _look_at(self, network: Network) -> None:
        self._weights.append(network.parameters)
        self._errors.append([cross_entropy(network.forward(X), t)[0] for X, t in self._parts])

    def at(self, steps: int) -> Moment:
        """The run after `steps`, rounded down to a whole number of strides."""
        look = steps // STRIDE
        while len(self._weights) <= look:
            self._look_at(next(self._snapshots).network)
        network = self._start.copy()
        network.parameters[:] = self._weights[look]
        wrong = tuple(network.error_rate(X, t) for X, t in self._parts)
        return Moment(look * STRIDE, network, np.array(self._errors[: look + 1]), wrong)
