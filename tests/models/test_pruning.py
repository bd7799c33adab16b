from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from sklearn.datasets import load_digits

from coursekit.models import pruning
from coursekit.models.linear import with_bias

ETA = 0.2 / 1200


def problem():
    rng = np.random.default_rng(0)
    net = pruning.random_net(4, 5, 3, rng)
    return net._replace(w=7 * net.w), with_bias(rng.normal(size=(8, 3))), rng.normal(size=(8, 3))


@cache
def digits():
    images, labels = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(labels))
    X, T = with_bias(images[order] / 16), np.eye(10)[labels[order]]
    return X[:1200], T[:1200], X[1200:], T[1200:]


@cache
def trained(seed):
    start = pruning.random_net(65, 20, 10, np.random.default_rng(seed))
    *_, net = pruning.train(start, *digits()[:2], ETA, epochs=600)
    return net


def test_the_gradient_matches_finite_differences():
    net, X, T = problem()
    slope = approx_fprime(net.w, lambda w: pruning.error(net._replace(w=w), X, T))
    assert_allclose(pruning.gradient(net, X, T), slope, atol=1e-5)


def test_the_hessian_diagonal_matches_second_differences():
    net, X, T = problem()
    nudges = 1e-4 * np.eye(len(net.w))
    up, down = (
        np.array([pruning.error(net._replace(w=w), X, T) for w in moved])
        for moved in (net.w + nudges, net.w - nudges)
    )
    curvature = (up + down - 2 * pruning.error(net, X, T)) / 1e-8
    assert_allclose(pruning.hessian_diagonal(net, X, T), curvature, atol=1e-4)


def test_the_gauss_newton_diagonal_sums_the_squared_jacobian():
    net, X, _ = problem()
    jacobian = approx_fprime(net.w, lambda w: pruning.forward(net._replace(w=w), X)[1].ravel())
    assert_allclose(pruning.hessian_diagonal(net, X), np.sum(jacobian**2, axis=0), atol=1e-5)


def test_at_a_minimum_saliency_is_the_rise_in_error_when_a_small_weight_goes():
    net, X, _ = problem()
    net = net._replace(w=net.w / 100)
    T = pruning.forward(net, X)[1]
    rises = [pruning.error(net._replace(w=w), X, T) for w in net.w - np.diag(net.w)]
    assert_allclose(pruning.saliency(net, X), rises, rtol=0.01)


def test_pruning_takes_the_lowest_and_counts_what_was_gone_already():
    net, *_ = problem()
    once = pruning.prune(net, np.arange(38), 10 / 38)
    twice = pruning.prune(once, -np.arange(38), 15 / 38)
    assert_array_equal(np.flatnonzero(twice.kept), np.arange(10, 33))
    assert_array_equal(twice.w, net.w * twice.kept)
    assert net.kept.all() and net.w.all()


def test_removed_weights_stay_zero_until_they_are_regrown():
    net, X, T = problem()
    *_, net = pruning.train(pruning.prune(net, np.arange(38), 10 / 38), X, T, 0.001, 5)
    assert_array_equal(np.flatnonzero(net.w == 0), np.arange(10))
    *_, net = pruning.train(pruning.regrow(net, np.arange(38), 3), X, T, 0.001, 5)
    assert_array_equal(np.flatnonzero(net.w == 0), np.arange(7))


def test_impossible_amounts_are_refused():
    net, *_ = problem()
    with pytest.raises(ValueError, match="from 0 to 1"):
        pruning.prune(net, net.w, 50)
    with pytest.raises(ValueError, match="the 0 removed"):
        pruning.regrow(net, net.w, 1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_with_half_the_weights_gone_saliency_beats_magnitude_which_beats_chance(seed):
    net, (X, _, *test) = trained(seed), digits()
    scores = pruning.rankings(net, X, np.random.default_rng(seed))
    damage, magnitude, chance = (
        pruning.accuracy_curve(net, each, [0.5], *test)[0] for each in scores.values()
    )
    assert pruning.accuracy(net, *test) > 0.96
    assert damage > magnitude > 0.9 > 0.5 > chance


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_retraining_lets_four_fifths_go_and_regrowing_lowers_the_error_further(seed):
    net, (X, T, *test) = trained(seed), digits()
    assert pruning.accuracy_curve(net, pruning.saliency(net, X), [0.8], *test)[0] < 0.7
    *_, net = pruning.prune_and_retrain(net, X, T, [0.5, 0.7, 0.8], ETA, epochs=100)
    assert net.kept.mean() == pytest.approx(0.2)
    assert pruning.accuracy(net, *test) > 0.92
    regrown = pruning.regrow(net, np.abs(pruning.gradient(net, X, T)), 150)
    *_, regrown = pruning.train(regrown, X, T, ETA, epochs=100)
    *_, left_alone = pruning.train(net, X, T, ETA, epochs=100)
    assert pruning.error(regrown, X, T) < pruning.error(left_alone, X, T)
