"""Three ways to name the category of a stereo pair (2, 32, 32), and what they are fed."""

from typing import Any

import numpy as np

from coursekit.arrays import Array
from coursekit.models.distortions import warp
from coursekit.models.layers import Convolution, Dense, Flatten, MaxPool, ReLU
from coursekit.models.network import SCORING_BATCH, Network

CLASSES = 5


def distances(pair: Array, stored: Array) -> Array:
    """d[n] = √Σ (stored[n] − pair)², summed over both cameras' pixels."""
    gaps = np.subtract(stored, pair, dtype=np.float32).reshape(len(stored), -1)
    return np.sqrt(np.vecdot(gaps, gaps))


def normalise(pairs: Array) -> Array:
    """Each pair less its own mean, over its own standard deviation."""
    pairs, pixels = np.asarray(pairs, np.float32), (1, 2, 3)
    return (pairs - pairs.mean(pixels, keepdims=True)) / pairs.std(pixels, keepdims=True)


def mirror(pairs: Array) -> Array:
    """The pairs that the cameras would take of the scene's mirror image."""
    return pairs[:, ::-1, :, ::-1]


def move(pairs: Array, **how: Any) -> Array:
    """`warp` for uint8 pairs of a dark toy on a plain light backdrop. Both pictures move alike."""
    backdrop = pairs.max(axis=(1, 2, 3))[:, None, None]
    return np.stack([backdrop - warp(backdrop - eye, **how) for eye in pairs.swapaxes(0, 1)], 1)


def jitter(pairs: Array, rng: np.random.Generator) -> Array:
    """Each toy shifted by up to 4 pixels, tilted by up to 15° and scaled to 75% to 105%."""
    right, down, tilt, grow = rng.uniform(-1, 1, (4, len(pairs)))
    return move(pairs, right=4 * right, down=4 * down, degrees=15 * tilt, zoom=0.9 + 0.15 * grow)


class NearestNeighbour:
    """Keeps every example, and answers with the label of the closest."""

    def __init__(self, X: Array, labels: Array) -> None:
        self.rows, self.labels = np.array(X, np.float32).reshape(len(X), -1), np.array(labels)
        self._half_squares = np.vecdot(self.rows, self.rows) / 2

    def predict(self, X: Array) -> Array:
        # ‖x − r‖² = ‖x‖² − 2 (x·r − ‖r‖²/2), so one matrix product ranks all the rows r.
        batches = np.array_split(X.reshape(len(X), -1), len(X) // SCORING_BATCH + 1)
        closeness = (batch @ self.rows.T - self._half_squares for batch in batches)
        return self.labels[np.concatenate([each.argmax(axis=1) for each in closeness])]


def confusion(labels: Array, guesses: Array, classes: int) -> Array:
    """counts[i, j] is how many examples of class i were taken for class j."""
    return np.bincount(classes * labels + guesses, minlength=classes**2).reshape(classes, classes)


def linear(rng: np.random.Generator) -> Network:
    """One weight for each pixel and category, starting at zero."""
    network = Network([Flatten(), Dense(2 * 32 * 32, CLASSES, rng)])
    network.parameters[:] = 0
    return network


def convolutional(rng: np.random.Generator) -> Network:
    """LeNet's plan, with the two cameras as the first layer's two channels."""
    first = [Convolution(2, 8, 5, rng), MaxPool(), ReLU()]  # 8@28×28, 8@14×14
    second = [Convolution(8, 16, 5, rng), MaxPool(), ReLU()]  # 16@10×10, 16@5×5
    top = [Flatten(), Dense(400, 64, rng), ReLU(), Dense(64, CLASSES, rng)]
    return Network([*first, *second, *top])
