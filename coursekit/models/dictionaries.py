"""The signals of the lesson on sparse coding, and the dictionaries learned from them.

The last photograph and the first hundred digits are held out: no dictionary learns from them.
"""

from functools import cache

import numpy as np

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.models import patches, sparse

PATCH = (12, 12)
EDGE_ATOMS = 160
_HELD_OUT = 100


def held_out_digits() -> tuple[Array, Array]:
    """A hundred digits, one a row with pixels from 0 to 1, and their labels."""
    images, labels = datasets.mnist("test")
    return images[:_HELD_OUT].reshape(-1, 784) / 255, labels[:_HELD_OUT]


def noisy_digits() -> tuple[Array, Array]:
    """The held-out digits with normal noise of deviation 0.4 on every pixel, and without it."""
    clean = held_out_digits()[0]
    return clean + np.random.default_rng(0).normal(0, 0.4, clean.shape), clean


def strokes() -> Array:
    """200 atoms learned from handwritten digits, (200, 784)."""
    return _strokes().astype(float)


@cache
def _strokes() -> Array:
    V = datasets.mnist("test")[0][_HELD_OUT:].reshape(-1, 784) / np.float32(255)
    *_, D = sparse.learn_dictionary(V, 200, 0.4, np.random.default_rng(0), batches=50)
    return D * np.sign(np.sum(D**3, axis=1, keepdims=True))  # either sign serves: take white ink


def photograph_patches(count: int, rng: np.random.Generator, held_out: bool = False) -> Array:
    """Patches of the whitened photographs, one a row."""
    return patches.sample(_whitened()[-1:] if held_out else _whitened()[:-1], PATCH, count, rng)


@cache
def _whitened() -> Array:
    return patches.whiten(datasets.photographs())


def edges() -> Array:
    """160 atoms learned from patches of whitened photographs, (160, 144)."""
    return _edges().copy()


@cache
def _edges() -> Array:
    rng = np.random.default_rng(0)
    *_, D = sparse.learn_dictionary(photograph_patches(30_000, rng), EDGE_ATOMS, 1.0, rng, 120)
    return D


def principal_components() -> Array:
    """The directions in which the same patches vary, from most to least, (144, 144)."""
    V = photograph_patches(30_000, np.random.default_rng(0))
    V = V - V.mean(axis=0)
    return np.linalg.eigh(V.T @ V)[1].T[::-1].copy()
