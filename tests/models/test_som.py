"""Figures from MiniSom are those of version 2.3.6."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import pairwise_distances_argmin

from coursekit import datasets
from coursekit.models import som
from coursekit.models.linear import standardise


def problem():
    rng = np.random.default_rng(0)
    return rng.normal(size=(4, 6, 3)), rng.normal(size=(50, 3))


def test_the_winner_is_the_nearest_unit():
    W, X = problem()
    nearest = np.transpose(np.unravel_index(pairwise_distances_argmin(X, W.reshape(24, 3)), (4, 6)))
    assert_array_equal([som.best_matching_unit(W, x) for x in X], nearest)
    assert_array_equal(som.winners(W, X), nearest)


def test_both_errors_equal_minisoms_for_the_same_weights():
    assert som.quantisation_error(*problem()) == pytest.approx(0.8311041890458634)
    assert som.topographic_error(*problem()) == pytest.approx(0.74)


def test_one_update_equals_minisoms():
    W, X = problem()
    moved = som.update(W, X[0], eta=0.3, sigma=1.5)
    assert np.linalg.norm(moved - W) == pytest.approx(1.5556661236506992)
    assert som.quantisation_error(moved, X) == pytest.approx(0.8880460133857229)


def test_the_schedule_shrinks_by_a_constant_factor_and_cannot_reach_zero():
    assert_allclose(som.schedule(8, 1, 4), [8, 4, 2, 1])
    with pytest.raises(ValueError, match="above 0"):
        som.schedule(8, 0, 4)


def test_the_u_matrix_by_hand():
    W = np.array([[0.0, 1, 5], [2, 1, 9]])[:, :, None] * [0.6, 0.8]
    assert_allclose(som.u_matrix(W), [[1.5, 5 / 3, 4], [1.5, 3, 6]])


def test_snapshots_include_both_ends():
    W, X = problem()
    snapshots = dict(som.train(W, X, 250, np.random.default_rng(0)))
    assert list(snapshots) == [0, 100, 200, 250]
    assert_array_equal(snapshots[0], problem()[0])


@pytest.mark.parametrize("seed", range(3))
def test_a_chain_sorts_itself_along_a_line(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((200, 1))
    *_, (_, W) = som.train(som.random_map(1, 10, X, rng), X, 1000, rng)
    assert abs(np.sign(np.diff(W.ravel())).sum()) == 9


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "quantisation", "topographic"),
    [
        pytest.param({"sigma": (1.5, 0.2), "eta": (0.5, 0.05)}, 0.4161, 0.2399, id="its defaults"),
        pytest.param({}, 0.4971, 0.0405, id="its sigma=2"),
        pytest.param({"sigma": (3.0, 0.75)}, 0.5715, 0.0209, id="its sigma=3"),
    ],
)
def test_the_vowel_map_is_no_worse_than_minisoms(options, quantisation, topographic):
    """The limits are MiniSom's means over ten seeds, as benchmarks/som.py prints them."""
    X, maps = standardise(datasets.vowels().X), []
    for seed in range(20, 25):
        rng = np.random.default_rng(seed)
        *_, (_, W) = som.train(som.random_map(10, 10, X, rng), X, 10_000, rng, **options)
        maps.append(W)
    assert np.mean([som.quantisation_error(W, X) for W in maps]) <= quantisation
    assert np.mean([som.topographic_error(W, X) for W in maps]) <= topographic
