"""The net that lesson 17 prunes: 24 hidden units that read scikit-learn's 8 × 8 digits."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from coursekit.arrays import Array
from coursekit.models import pruning
from coursekit.models.linear import with_bias

ETA = 1e-4
_TRAINING = 1000  # of the 1,797


@cache
def _shuffled() -> tuple[Array, Array]:
    from sklearn.datasets import load_digits

    pixels, labels = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(labels))
    return with_bias(pixels[order] / 16), np.eye(10)[labels[order]]


def training_set() -> tuple[Array, Array]:
    """X, with the dummy 1 and 64 pixels from 0 to 1, and one-hot targets T."""
    X, T = _shuffled()
    return X[:_TRAINING].copy(), T[:_TRAINING].copy()


def held_out_set() -> tuple[Array, Array]:
    """The other 797 digits. They come from the same writers."""
    X, T = _shuffled()
    return X[_TRAINING:].copy(), T[_TRAINING:].copy()


@cache
def trained(seed: int = 0) -> pruning.Net:
    """The full net after 1,000 epochs. It is shared, so its arrays are read-only."""
    start = pruning.random_net(65, 24, 10, np.random.default_rng(seed))
    net = pruning.train(start, *training_set(), ETA, 1000)
    net.w.flags.writeable = net.kept.flags.writeable = False
    return net


def prune_in_rounds(net: pruning.Net, fractions: Iterable[float]) -> pruning.Net:
    """Prune by saliency until each fraction in turn is gone, retraining for 100 epochs after."""
    X, T = training_set()
    for fraction in fractions:
        net = pruning.prune(net, pruning.saliency(net, X), fraction)
        net = pruning.train(net, X, T, ETA, 100)
    return net
