"""Putting features that were learned without labels to work on a few labelled examples."""

from collections.abc import Sequence

import numpy as np

from coursekit.arrays import Array
from coursekit.models import hierarchy, layers, network, patches, rbm


def pooled_features(layer: hierarchy.Layer, pictures: Array) -> Array:
    """Each unit's strongest response in overlapping blocks of 3×3 places, one picture a row."""
    rows = []
    for piece in np.split(pictures, range(100, len(pictures), 100)):
        blocks = patches.windows(layer.up(piece[..., None]), (3, 3), stride=2)
        rows.append(blocks.max(axis=(3, 4)).reshape(len(piece), -1))
    return np.concatenate(rows)


def choose_labelled(labels: Array, each: int, rng: np.random.Generator) -> Array:
    """The indices of `each` examples of every class."""
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return np.concatenate([rng.choice(indices, each, replace=False) for indices in members])


def linear_readout(X: Array, labels: Array, X_new: Array) -> Array:
    """The classes that least squares with weight decay, fitted to one-hot targets, gives X_new.

    The decay is in proportion to the features' variance, so that their scale does not matter.
    """
    classes = np.unique(labels)
    targets = (labels[:, None] == classes).astype(float)
    mean = X.mean(axis=0)
    # With fewer examples than features, Xᵀ(XXᵀ + λI)⁻¹ is the cheap way to write (XᵀX + λI)⁻¹Xᵀ.
    overlaps = (X - mean) @ (X - mean).T
    decay = 0.3 * np.trace(overlaps) / len(X)
    shares = np.linalg.solve(overlaps + decay * np.eye(len(X)), targets - targets.mean(axis=0))
    scores = (X_new - mean) @ ((X - mean).T @ shares) + targets.mean(axis=0)
    return classes[scores.argmax(axis=1)]


def unroll(stack: Sequence[rbm.RBM], classes: int, rng: np.random.Generator) -> network.Network:
    """A sigmoid network that starts from the stack's upward weights, under a new output layer."""
    sizes = [len(stack[0].a), *(len(machine.b) for machine in stack), classes]
    classifier = network.mlp(sizes, rng, layers.Sigmoid)
    for layer, machine in zip(classifier.weighted[:-1], stack, strict=True):
        layer.W[:], layer.b[:] = machine.W, machine.b
    return classifier
