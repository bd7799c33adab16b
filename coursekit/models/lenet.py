"""LeNet-5's layers for 28×28 digits, the two simpler models it is compared with, and its weights.

The sizes are those of LeCun et al. (1998). Unlike that network, this one has ReLU for tanh,
max-pooling for trainable averaging, every C3 map connected to every S2 map, and softmax outputs.
"""

from pathlib import Path

import numpy as np

from coursekit.arrays import Array
from coursekit.models.layers import Convolution, Dense, Flatten, Layer, MaxPool, ReLU
from coursekit.models.network import Network, mlp

WEIGHTS = Path(__file__).with_name("lenet_weights.npz")  # made by scripts/train_lenet.py
WEIGHTS_VERSION = 1


class Digits(Layer):
    """Grey levels from 0 to 255 in, one channel of numbers from 0 to 1 out."""

    def forward(self, x: Array) -> Array:
        if x.shape[1:] != (28, 28):
            raise ValueError(
                f"Expected images of shape (N, 28, 28), but each one has shape {x.shape[1:]}. "
                "For a single image, pass image[None]."
            )
        if x.dtype != np.uint8 and (x.dtype.kind not in "iu" or x.min() < 0 or x.max() > 255):
            raise ValueError(
                "Expected whole grey levels from 0 (paper) to 255 (ink). "
                "For values from 0 to 1, pass (255 * images).astype(np.uint8)."
            )
        return x[:, None].astype(np.float32) / 255


def untrained(rng: np.random.Generator) -> Network:
    """Pooling comes before ReLU: the result is the same, and ReLU has a quarter of the work."""
    c1_s2 = [Convolution(1, 6, 5, rng, padding=2), MaxPool(), ReLU()]  # 6@28×28, 6@14×14
    c3_s4 = [Convolution(6, 16, 5, rng), MaxPool(), ReLU()]  # 16@10×10, 16@5×5
    c5_f6 = [Dense(400, 120, rng), ReLU(), Dense(120, 84, rng), ReLU()]
    return Network([Digits(), *c1_s2, *c3_s4, Flatten(), *c5_f6, Dense(84, 10, rng)])


def fully_connected(hidden: list[int], rng: np.random.Generator) -> Network:
    """An MLP for the same images, or with no hidden layers a linear model."""
    return Network([Digits(), Flatten(), *mlp([784, *hidden, 10], rng).layers])


def pretrained() -> Network:
    """The shipped network. Its `predict` takes uint8 images (N, 28, 28) and returns digits."""
    network = untrained(np.random.default_rng(0))
    with np.load(WEIGHTS) as stored:
        if stored["version"] != WEIGHTS_VERSION:
            raise ValueError(f"{WEIGHTS} has version {stored['version']}, not {WEIGHTS_VERSION}.")
        network.parameters[:] = stored["parameters"]
    return network
