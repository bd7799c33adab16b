"""Layers of threshold units on inputs of 0 and 1.

A layer is a matrix (units, 1 + inputs) with the biases in column 0. Inputs come one example a
row, without the dummy 1.
"""

from itertools import product

import numpy as np

from coursekit.arrays import Array


def all_rows(inputs: int) -> Array:
    """The 2ᴹ rows of a truth table, counting in binary."""
    return np.array(list(product([0.0, 1.0], repeat=inputs)))


def step(s: Array) -> Array:
    """1 above zero, and otherwise 0."""
    return (s > 0).astype(float)


def net_inputs(W: Array, X: Array) -> Array:
    """s = W [1, x] for each row x: (examples, units)."""
    return W[:, 0] + X @ W[:, 1:].T


def predict(W: Array, V: Array, X: Array) -> Array:
    """The one output of hidden layer W and output layer V, for each row."""
    return step(net_inputs(V, step(net_inputs(W, X))))[:, 0]


def collapse(W: Array, V: Array) -> Array:
    """The one linear layer that does the work of linear layer W and then V."""
    U = V[:, 1:] @ W
    U[:, 0] += V[:, 0]
    return U


def table_network(X: Array, t: Array) -> tuple[Array, Array]:
    """A hidden unit to detect each row whose target is 1, and an output unit to OR them."""
    wanted = X[t == 1]
    W = np.column_stack([0.5 - wanted.sum(axis=1), 2 * wanted - 1])
    return W, np.array([[-0.5, *np.ones(len(W))]])


def separating_line(points: Array, t: Array) -> Array | None:
    """The weights of the line with most room between two classes in a plane, if there is one.

    That line is parallel or at right angles to the join of two of the points, so trying those
    directions is enough. Class 1 is on its positive side, and w·x is the distance from it.
    """
    joins = (points[:, None] - points).reshape(-1, 2)
    joins = joins[np.linalg.norm(joins, axis=1) > 1e-12]
    if not len(joins):
        return None
    directions = np.vstack([joins, joins[:, ::-1] * [1, -1]])
    directions = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    along = points @ directions.T
    low, high = along[t == 0].max(axis=0), along[t == 1].min(axis=0)
    best = np.argmax(high - low)
    if high[best] - low[best] < 1e-9:
        return None
    return np.array([-(low[best] + high[best]) / 2, *directions[best]])
