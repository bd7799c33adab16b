import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import isotonic_regression
from sklearn.calibration import calibration_curve
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss

from coursekit import datasets
from coursekit.models import calibration, linear

RNG = np.random.default_rng(0)
LABELS = (RNG.random(300) < 0.3).astype(int)
SCORES, NEW = RNG.normal(1 + 2 * LABELS, 1 + LABELS), RNG.normal(2, 2, 20)


def test_calibrated_least_squares_is_linear_discriminant_analysis():
    iris = datasets.iris_pair()
    X = linear.with_bias(iris.X)
    p = calibration.calibrate(X @ linear.least_squares(X, iris.t), iris.t)
    peer = LinearDiscriminantAnalysis(solver="lsqr").fit(iris.X, iris.t)
    assert_allclose(p, peer.predict_proba(iris.X)[:, 1], atol=1e-10)
    assert calibration.brier(p, iris.t) == pytest.approx(0.0376, abs=5e-5)


@pytest.mark.parametrize(
    ("method", "peer"),
    [
        (calibration.with_prior, LinearDiscriminantAnalysis(solver="lsqr")),
        (calibration.platt, LogisticRegression(C=1e15, solver="newton-cholesky", tol=1e-12)),
    ],
)
def test_unequal_classes_agree_with_scikit_learn(method, peer):
    expected = peer.fit(SCORES[:, None], LABELS).predict_proba(NEW[:, None])[:, 1]
    assert_allclose(method(NEW, SCORES, LABELS), expected, atol=1e-8)


def test_isotonic_agrees_with_scipy_and_is_level_beyond_the_data():
    order = np.argsort(SCORES)
    expected = isotonic_regression(LABELS[order]).x
    assert_allclose(calibration.isotonic(SCORES[order], SCORES, LABELS), expected, atol=1e-12)
    assert_allclose(calibration.isotonic(np.array([-99, 99]), SCORES, LABELS), expected[[0, -1]])


def test_brier_and_reliability_agree_with_scikit_learn():
    p = np.append(calibration.calibrate(SCORES, LABELS)[:-2], [0, 1])
    assert calibration.brier(p, LABELS) == pytest.approx(brier_score_loss(LABELS, p))
    said, happened, counts = calibration.reliability(p, LABELS)
    assert_allclose([happened, said], calibration_curve(LABELS, p, n_bins=10))
    assert counts.sum() == len(p)


@pytest.mark.parametrize(
    ("scores", "labels", "cause"),
    [
        ([1, 2, 3], [0, 1], r"\(3,\) and \(2,\)"),
        ([1, 2, np.nan], [0, 1, 1], "NaN"),
        ([1, 2, 3], [-1, 1, 1], "0 and 1"),
        ([1, 2, 3], [1, 1, 1], "both there"),
        ([0.1, 0.7, 0.7, 0.7], [0, 1, 1, 1], "do not vary"),
    ],
)
def test_bad_input_is_refused_with_its_cause(scores, labels, cause):
    with pytest.raises(ValueError, match=cause):
        calibration.calibrate(scores, labels)
