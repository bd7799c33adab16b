import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime, linprog
from scipy.special import expit, ndtr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from coursekit import datasets
from coursekit.models import logistic
from coursekit.models.linear import with_bias

# Bliss's beetles (1935), as in Dobson, An Introduction to Generalized Linear Models.
DOSE = np.array([1.6907, 1.7242, 1.7552, 1.7842, 1.8113, 1.8369, 1.861, 1.8839])
EXPOSED = np.array([59, 60, 62, 56, 63, 59, 62, 60])
KILLED = np.array([6, 13, 18, 28, 52, 53, 61, 60])
IRIS = datasets.iris_pair()
FITS = pytest.mark.parametrize("fit", [logistic.fit, logistic.fit_probit])


@pytest.mark.parametrize(
    ("fit", "curve", "weights", "deviance", "slack"),
    [
        (logistic.fit, expit, [-60.717455, 34.270326], 11.232231, 1e-5),
        (logistic.fit_probit, ndtr, [-34.935, 19.728], 10.12, 1e-3),
    ],
)
def test_the_published_fits_to_the_beetles(fit, curve, weights, deviance, slack):
    t = np.concatenate([np.arange(n) < k for k, n in zip(KILLED, EXPOSED, strict=True)])
    w = fit(with_bias(np.repeat(DOSE, EXPOSED)), t)
    assert_allclose(w, weights, atol=slack, rtol=0)
    p = curve(with_bias(DOSE) @ w)
    assert logistic.deviance(KILLED, EXPOSED, p) == pytest.approx(deviance, abs=slack)


def test_the_weights_on_iris():
    w = logistic.fit(with_bias(IRIS.X).tolist(), IRIS.t.tolist())
    assert_allclose(w, [-45.27234, 5.75453, 10.44670], atol=1e-5)


@pytest.mark.filterwarnings("ignore:Setting penalty")
@pytest.mark.parametrize("load", [datasets.heart, datasets.nhanes])
def test_agrees_with_scikit_learn(load):
    data = load()
    peer = LogisticRegression(C=1e15, solver="newton-cholesky", tol=1e-12).fit(data.X, data.t)
    X = with_bias(data.X)
    w = logistic.fit(X, data.t)
    assert_allclose(w, np.append(peer.intercept_, peer.coef_), atol=1e-6)
    loss = log_loss(data.t, peer.predict_proba(data.X), normalize=False)
    assert logistic.error(w, X, data.t) == pytest.approx(loss)


def test_the_gradient_agrees_with_finite_differences():
    X, w = with_bias(IRIS.X), np.array([-1.0, 0.4, -0.3])
    slopes = approx_fprime(w, logistic.error, 1e-7, X, IRIS.t)
    assert_allclose(logistic.gradient(w, X, IRIS.t), slopes, rtol=1e-4)


@FITS
def test_units_and_offsets_do_not_matter(fit):
    X, odd = with_bias(IRIS.X), with_bias(IRIS.X * [1e9, 1e-9] + [1e13, 0])
    assert_allclose(odd @ fit(odd, IRIS.t), X @ fit(X, IRIS.t), atol=1e-6)


def test_no_effect_gives_zero_weights():
    assert_allclose(logistic.fit(with_bias(np.array([0, 0, 1, 1])), [0, 1, 0, 1]), 0, atol=1e-12)


@pytest.mark.slow
@FITS
def test_refuses_just_the_data_that_a_linear_programme_can_separate(fit):
    """Whole-number features put examples on the boundary itself, the case that is easy to miss."""
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(120):
        X = with_bias(rng.normal(0, 1.5, (rng.integers(8, 30), 2)).round(rng.choice([0, 3])))
        t = np.append([0, 1], rng.random(len(X) - 2) < expit(X[2:] @ [0, 3, -2]))
        signed = X * (2 * t - 1)[:, None]
        gain = -linprog(-signed.sum(axis=0), -signed, np.zeros(len(X)), bounds=(-1, 1)).fun
        verdicts.append(gain > 1e-7)
        if verdicts[-1]:
            with pytest.raises(ValueError, match="separable"):
                fit(X, t)
        else:
            assert np.isfinite(fit(X, t)).all()
    assert 15 < sum(verdicts) < 105


@FITS
@pytest.mark.parametrize(
    ("X", "t", "cause"),
    [
        ([[1, 0], [1, 1], [1, 2], [1, 3]], [0, 0, 1, 1], "separable"),
        ([[1, 0], [1, 0], [1, 1], [1, 1]], [0, 1, 1, 1], "separable"),
        ([[1, 0], [1, 1]], [-1, 1], "0 or 1, but t holds -1"),
        ([[1, 0], [1, 1]], [0, np.nan], "t holds nan"),
        ([[1, 0], [1, 1]], [1, 1], "Both classes"),
        ([[1, 0], [1, np.nan]], [0, 1], "row 1"),
        ([[1, 0], [1, 1]], [[0], [1]], r"\(2, 2\) and \(2, 1\)"),
        ([1, 2], [0, 1], r"must be \(N, M\)"),
        (np.empty((0, 2)), [], "not empty"),
        ([[1, 0], [1, 1]], ["no", "yes"], "numbers"),
        ([[1, 2], [1, 2], [1, 2]], [0, 1, 0], "combination"),
        ([[1, 0], [1, 0], [1, 0]], [0, 1, 0], "combination"),
    ],
)
def test_bad_input_is_refused_with_its_cause(fit, X, t, cause):
    with pytest.raises(ValueError, match=cause):
        fit(X, t)
