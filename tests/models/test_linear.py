import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import StandardScaler

from coursekit import datasets
from coursekit.models import linear
from coursekit.worlds import curves

IRIS = datasets.iris_pair()
RAW, SCALED = linear.with_bias(IRIS.X), linear.with_bias(linear.standardise(IRIS.X))


def problem(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=4), linear.with_bias(rng.normal(1, 2, (17, 3))), rng.normal(size=17)


def test_least_squares_on_iris():
    w = linear.least_squares(RAW, IRIS.t)
    np.testing.assert_allclose(w, [-1.58154371, 0.19764057, 0.66343621], atol=1e-8)
    assert linear.error(w, RAW, IRIS.t) == pytest.approx(3.5030380, abs=1e-7)
    assert [np.sum((RAW @ w > level) != IRIS.t) for level in (0.5, 0)] == [6, 38]


@pytest.mark.parametrize(
    ("X", "steepest", "edge", "condition"),
    [(RAW, 2864.795, 0.06981, 1290.6), (SCALED, 182.335, 1.0969, 10.32)],
    ids=["raw", "standardised"],
)
def test_the_edge_on_iris(X, steepest, edge, condition):
    assert 2 / linear.stability_limit(X) == pytest.approx(steepest, abs=1e-3)
    assert 100 * linear.stability_limit(X) == pytest.approx(edge, rel=1e-4)
    assert np.linalg.cond(X.T @ X) == pytest.approx(condition, rel=3e-4)


@pytest.mark.parametrize(
    ("order", "published"), [(0, [0.19]), (1, [0.82, -1.27]), (3, [0.31, 7.99, -25.43, 17.37])]
)
def test_least_squares_gives_bishops_table(order, published):
    """Pattern Recognition and Machine Learning (2006), table 1.1."""
    x, t = curves.textbook_points()
    w = linear.least_squares(np.vander(x, order + 1, increasing=True), t)
    np.testing.assert_allclose(w, published, atol=0.005)


@pytest.mark.parametrize("seed", range(3))
def test_least_squares_and_standardising_agree_with_scikit_learn(seed):
    _, X, t = problem(seed)
    peer = LinearRegression().fit(X[:, 1:], t)
    np.testing.assert_allclose(linear.least_squares(X, t), [peer.intercept_, *peer.coef_])
    scaled = StandardScaler().fit_transform(X[:, 1:])
    np.testing.assert_allclose(linear.standardise(X[:, 1:]), scaled)


def test_a_repeated_column_shares_its_weight():
    _, X, t = problem(0)
    once, twice = linear.least_squares(X, t), linear.least_squares(np.c_[X, X[:, -1]], t)
    np.testing.assert_allclose(twice, [*once[:-1], once[-1] / 2, once[-1] / 2])


@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_is_the_slope_of_the_error(seed):
    w, X, t = problem(seed)
    slopes = approx_fprime(w, linear.error, 1e-7, X, t)
    np.testing.assert_allclose(linear.gradient(w, X, t), slopes, atol=1e-4)
    np.testing.assert_allclose(linear.gradient(linear.least_squares(X, t), X, t), 0, atol=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_descent_converges_just_below_the_edge_and_diverges_just_above(seed):
    w, X, t = problem(seed)
    below, above = (
        linear.descent_path(w, X, t, share * linear.stability_limit(X), 1500)[-1]
        for share in (0.99, 1.01)
    )
    np.testing.assert_allclose(below, linear.least_squares(X, t), atol=1e-6)
    assert np.abs(above).max() > 1e6


@pytest.mark.parametrize("share", [0.1, 0.5, 0.95])
def test_the_predicted_number_of_steps_is_the_number_taken(share):
    _, X, t = problem(0)
    eta, least = share * linear.stability_limit(X), linear.error(linear.least_squares(X, t), X, t)
    errors = [linear.error(w, X, t) for w in linear.descent_path(np.zeros(4), X, t, eta, 500)]
    assert linear.steps_to_converge(X, t, eta) == np.argmax(np.array(errors) <= 1.01 * least)
