import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime

from coursekit.models import cascade
from coursekit.models.linear import least_squares, with_bias

POINTS, t = cascade.two_spirals()
X = with_bias(POINTS)


def test_the_spirals_are_the_published_ones():
    assert POINTS.shape == (194, 2)
    assert_allclose(POINTS[[0, 1, 96]], [[0, 6.5], [1.25589, 6.31381], [0, 0.5]], atol=1e-5)
    assert_array_equal(POINTS[t == 1], -POINTS[t == -1])


def test_the_score_is_a_covariance_and_its_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    W, Z, e = rng.normal(size=(6, 4)), rng.normal(size=(9, 4)), rng.normal(1, 1, size=9)
    covariances = np.array([np.cov(np.tanh(Z @ w), e, bias=True)[0, 1] for w in W])
    assert covariances.min() < 0 < covariances.max()
    assert_allclose(cascade.scores(np.tanh(W @ Z.T), e), 9 * np.abs(covariances))
    slopes = [approx_fprime(w, lambda w: cascade.scores(np.tanh(Z @ w), e)) for w in W]
    assert_allclose(cascade.score_gradient(W, Z, e), slopes, atol=1e-5)


def test_the_output_gradient_matches_finite_differences():
    w = np.array([0.3, -0.2, 0.1])
    slope = approx_fprime(w, lambda w: 0.5 * np.sum((np.tanh(X @ w) - t) ** 2))
    assert_allclose(cascade.output_gradient(w, X, t, flat_spot=0), slope, rtol=1e-5)


def test_rprop_finds_the_least_squares_weights():
    w = cascade.rprop(lambda w: X.T @ (X @ w - t), np.ones(3), 200)
    assert_allclose(w, least_squares(X, t), atol=1e-8)


@pytest.mark.parametrize("seed", range(5))
def test_all_194_points_are_classified(seed):
    *earlier, net = cascade.grow(X, t, np.random.default_rng(seed))
    seen = X
    for w in net.hidden:
        seen = np.column_stack([seen, np.tanh(seen @ w)])
    assert_array_equal(np.sign(seen @ net.w), t)
    assert len(net.hidden) <= 20
    assert all(cascade.mistakes(each, X, t) > 0 for each in earlier)


def test_units_come_one_at_a_time_and_stay_frozen():
    frozen = []
    for net in cascade.grow(X, t, np.random.default_rng(0), max_units=3, steps=30):
        frozen += [w.copy() for w in net.hidden[-1:]]
    assert [len(w) for w in frozen] == [3, 4, 5]
    assert_array_equal(np.concatenate(frozen), np.concatenate(net.hidden))


def test_targets_of_0_and_1_are_refused():
    with pytest.raises(ValueError, match="−1 or \\+1"):
        next(cascade.grow(X, (t + 1) / 2, np.random.default_rng(0)))
