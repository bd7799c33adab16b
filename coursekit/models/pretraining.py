"""Putting features that were learned without labels to work on a few labelled examples."""

from collections.abc import Iterator, Mapping, Sequence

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


def readout_errors(
    layers_by_name: Mapping[str, hierarchy.Layer | None],
    pool: tuple[Array, Array],
    test: tuple[Array, Array],
    counts: Sequence[int],
    draws: int = 5,
) -> Iterator[tuple[str, Array]]:
    """Each layer's test errors, (counts, draws), with so many labelled pictures of each class.

    `pool` and `test` are pictures and labels. `None` stands for the bare pixels. Every layer is
    given the same draws from the pool.
    """
    for name, layer in layers_by_name.items():
        X, X_test = (
            pooled_features(layer, pictures) if layer else pictures.reshape(len(pictures), -1)
            for pictures in (pool[0], test[0])
        )
        errors = np.zeros((len(counts), draws))
        for size, draw in np.ndindex(errors.shape):
            chosen = choose_labelled(pool[1], counts[size], np.random.default_rng(draw))
            guesses = linear_readout(X[chosen], pool[1][chosen], X_test)
            errors[size, draw] = np.mean(guesses != test[1])
        yield name, errors
