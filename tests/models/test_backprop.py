import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from coursekit.models import backprop


def problem(sizes, examples=7):
    rng = np.random.default_rng(0)
    network = backprop.random_network(sizes, rng, scale=1.0)
    return network, rng.normal(size=(examples, sizes[0])), rng.random((examples, sizes[-1]))


def flat(network):
    return np.concatenate([W.ravel() for W in network])


def test_one_step_matches_mazurs_worked_example():
    """Matt Mazur, A Step by Step Backpropagation Example (2015), which leaves the biases alone."""
    network = [
        np.array([[0.35, 0.15, 0.2], [0.35, 0.25, 0.3]]),
        np.array([[0.6, 0.4, 0.45], [0.6, 0.5, 0.55]]),
    ]
    x, t = np.array([0.05, 0.1]), np.array([0.01, 0.99])
    assert backprop.error(network, x, t) == pytest.approx(0.298371109, abs=1e-8)
    W1, W2 = backprop.step(network, x, t, eta=0.5)
    assert_allclose(W1[:, 1:], [[0.149780716, 0.19956143], [0.24975114, 0.29950229]], atol=1e-8)
    assert_allclose(W2[:, 1:], [[0.35891648, 0.408666186], [0.51130127, 0.561370121]], atol=1e-8)
    W1[:, 0], W2[:, 0] = 0.35, 0.6
    assert backprop.error([W1, W2], x, t) == pytest.approx(0.291027924, abs=1e-6)


@pytest.mark.parametrize("sizes", [(3, 2), (3, 4, 2), (2, 5, 3, 4, 1)])
def test_downhill_is_minus_the_finite_difference_gradient(sizes):
    network, X, T = problem(sizes)
    for W, D in zip(network, backprop.downhill(network, X, T), strict=True):
        for index in np.ndindex(W.shape):
            W[index] += 1e-6
            above = backprop.error(network, X, T)
            W[index] -= 2e-6
            below = backprop.error(network, X, T)
            W[index] += 1e-6
            assert D[index] == pytest.approx((below - above) / 2e-6, abs=1e-7)


def test_an_online_epoch_is_one_step_an_example_and_changes_no_argument():
    network, X, T = problem((3, 4, 2))
    before = flat(network)
    (trained,) = backprop.train(network, X, T, eta=0.3, epochs=1)
    assert_array_equal(flat(network), before)
    for x, t in zip(X, T, strict=True):
        network = backprop.step(network, x, t, eta=0.3)
    assert_allclose(flat(trained), flat(network))


def test_momentum_repeats_a_share_of_the_last_change():
    network, X, T = problem((3, 4, 2))
    first, second = backprop.train(network, X, T, 0.3, 2, batch_size=len(X), momentum=0.9)
    plain = backprop.step(first, X, T, 0.3)
    assert_allclose(flat(second), flat(plain) + 0.9 * (flat(first) - flat(network)))


def test_shuffled_batches_use_every_example_once():
    network, X, T = problem((3, 4, 2))
    (trained,) = backprop.train(network, X, T, 1e-6, 1, np.random.default_rng(1), batch_size=3)
    moved = (flat(trained) - flat(network)) / 1e-6
    assert_allclose(moved, flat(backprop.downhill(network, X, T)), atol=1e-5)


def test_targets_of_a_single_output_may_be_a_vector():
    network, X, T = problem((3, 4, 1))
    assert backprop.error(network, X, T[:, 0]) == backprop.error(network, X, T)
    assert_array_equal(
        flat(backprop.step(network, X, T[:, 0], 0.1)), flat(backprop.step(network, X, T, 0.1))
    )


def test_unequal_numbers_of_examples_and_targets_are_refused():
    network, X, T = problem((3, 2))
    with pytest.raises(ValueError, match="7 examples, but T has 6"):
        next(backprop.train(network, X, T[1:], 0.1, 1))


def test_the_numerical_gradient_of_a_known_function():
    W = np.random.default_rng(0).normal(size=(2, 3))
    assert_allclose(backprop.numerical_gradient(lambda W: np.sin(W).sum(), W), np.cos(W), atol=1e-8)
