from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose

from coursekit.models import downpour, network, optimisers, stale
from coursekit.models.shrinking import shrink


def problem():
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(40, 5)), rng.integers(3, size=40)
    return network.mlp([5, 4, 3], rng), X, labels


@pytest.mark.parametrize("staleness", [0, 1, 2, 5, 20])
def test_the_edge_is_where_a_root_leaves_the_unit_circle(staleness):
    def largest_root(step):
        polynomial = np.polyadd([1, -1, *[0] * staleness], [step])
        return np.abs(np.roots(polynomial)).max()

    edge = stale.edge(staleness)
    assert largest_root(0.999 * edge) < 1 < largest_root(1.001 * edge)
    under, over = (stale.bowl_path(1, 2, f * edge / 2, staleness, 3000) for f in (0.9, 1.02))
    assert np.abs(under[-100:]).max() < 0.1 and np.abs(over[-100:]).max() > 2


def test_adagrad_by_hand():
    w, G = stale.adagrad_step(np.ones(3), np.array([16.0, 0, 0]), np.array([3.0, -7, 0]), 0.5)
    assert_allclose([w, G], [[0.7, 1.5, 1], [25, 49, 0]])


def test_a_replay_with_one_replica_is_plain_descent():
    net, X, labels = problem()
    *_, w = stale.replay(
        net, islice(downpour.batches(X, labels, 8, 3), 10), 0.1, 1, stale.plain_step
    )
    options = {"epochs": 2, "eta": 0.1, "batch_size": 8, "optimiser": optimisers.SGD}
    *_, last = network.train(net, X, labels, np.random.default_rng(3), **options)
    assert_allclose(w, last.network.parameters, atol=1e-6)


def test_three_replicas_push_gradients_that_are_two_updates_old():
    net, X, labels = problem()
    path = [net.parameters.copy(), *stale.replay(net, [(X, labels)] * 8, 0.5, 3, stale.plain_step)]
    for k in range(8):
        net.parameters[:] = path[max(k - 2, 0)]
        net.backpropagate(X, labels)
        assert_allclose(path[k + 1], path[k] - 0.5 * net.gradients, atol=1e-6)


@pytest.mark.parametrize("block", [2, 4])
def test_shrinking_averages_blocks(block):
    images = np.random.default_rng(0).integers(256, size=(3, 28, 28), dtype=np.uint8)
    means = images.reshape(3, 28 // block, block, -1, block).mean(axis=(2, 4))
    assert_allclose(shrink(images, block), means.reshape(3, -1) / 255, rtol=1e-6)
