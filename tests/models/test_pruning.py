import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime

from coursekit.models import pruning
from coursekit.models.linear import with_bias


def problem():
    rng = np.random.default_rng(0)
    net = pruning.random_net(4, 5, 3, rng)
    return net._replace(w=7 * net.w), with_bias(rng.normal(size=(8, 3))), rng.normal(size=(8, 3))


def test_the_gradient_matches_finite_differences():
    net, X, T = problem()
    slope = approx_fprime(net.w, lambda w: pruning.error(net._replace(w=w), X, T))
    assert_allclose(pruning.gradient(net, X, T), slope, atol=1e-5)


def test_the_curvature_in_the_saliency_sums_the_squared_jacobian():
    net, X, _ = problem()
    jacobian = approx_fprime(net.w, lambda w: pruning.forward(net._replace(w=w), X)[1].ravel())
    assert_allclose(2 * pruning.saliency(net, X) / net.w**2, np.sum(jacobian**2, axis=0), atol=1e-5)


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
    net = pruning.train(pruning.prune(net, np.arange(38), 10 / 38), X, T, 0.001, 5)
    assert_array_equal(np.flatnonzero(net.w == 0), np.arange(10))
    net = pruning.train(pruning.regrow(net, np.arange(38), 3), X, T, 0.001, 5)
    assert_array_equal(np.flatnonzero(net.w == 0), np.arange(7))


def test_impossible_amounts_are_refused():
    net, *_ = problem()
    with pytest.raises(ValueError, match="from 0 to 1"):
        pruning.prune(net, net.w, 50)
    with pytest.raises(ValueError, match="the 0 removed"):
        pruning.regrow(net, net.w, 1)
