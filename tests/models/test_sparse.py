from itertools import islice

import numpy as np
import pytest
from sklearn.decomposition import sparse_encode
from sklearn.linear_model import orthogonal_mp

from coursekit.models import sparse


def problem(seed, atoms=12, size=8, signals=5):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(signals, size)), sparse.unit_rows(rng.normal(size=(atoms, size)))


def ista(V, D, lam):
    B, eta = np.zeros((len(V), len(D))), sparse.safe_step(D)
    while True:
        B = sparse.ista_step(B, V, D, lam, eta)
        yield B


def test_soft_threshold_shrinks_both_signs_and_zeroes_the_middle():
    z = np.array([-3, -1, -0.5, 0, 0.5, 1, 2.5])
    assert sparse.soft_threshold(z, 1).tolist() == [-2, 0, 0, 0, 0, 0, 1.5]


def test_unit_rows_leaves_a_zero_row_alone():
    assert sparse.unit_rows(np.array([[3.0, 4], [0, 0]])).tolist() == [[0.6, 0.8], [0, 0]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("solver", [ista, sparse.fista])
def test_codes_agree_with_scikit_learns_lasso(solver, seed):
    V, D = problem(seed)
    codes = next(islice(solver(V, D, 0.3), 4000, None))
    assert codes == pytest.approx(sparse_encode(V, D, algorithm="lasso_lars", alpha=0.3), abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_ista_never_raises_the_objective(seed):
    V, D = problem(seed)
    errors = [sparse.objective(B, V, D, 0.3) for B in islice(ista(V, D, 0.3), 50)]
    assert np.all(np.diff(errors, axis=0) <= 1e-12)


def test_encode_takes_one_signal_or_a_batch_and_keeps_float32():
    V, D = (array.astype(np.float32) for array in problem(0))
    codes = sparse.encode(V, D, 0.3)
    assert codes.dtype == np.float32
    assert sparse.encode(V[2], D, 0.3) == pytest.approx(codes[2], abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_matching_pursuit_is_scikit_learns_orthogonal_kind_on_orthogonal_atoms(seed):
    V, D = problem(seed)
    D = np.linalg.qr(D.T)[0].T
    expected = orthogonal_mp(D.T, V[0], n_nonzero_coefs=4)
    assert sparse.matching_pursuit(V[0], D, 4) == pytest.approx(expected)


def test_matching_pursuit_rebuilds_any_signal_from_an_overcomplete_dictionary():
    V, D = problem(0)
    assert sparse.matching_pursuit(V[0], D, 1000) @ D == pytest.approx(V[0], abs=1e-6)


def test_dictionary_step_follows_the_finite_difference_gradient():
    V, D = problem(0)
    B = sparse.encode(V, D, 0.3)
    slope = np.zeros_like(D)
    for index in np.ndindex(D.shape):
        nudge = np.zeros_like(D)
        nudge[index] = 1e-6
        rise = sparse.objective(B, V, D + nudge, 0.3) - sparse.objective(B, V, D - nudge, 0.3)
        slope[index] = rise.sum() / 2e-6
    expected = sparse.unit_rows(D - 0.1 * slope)
    assert sparse.dictionary_step(D, B, V, 0.1) == pytest.approx(expected, abs=1e-7)


def test_refitting_lowers_the_error_and_keeps_an_unused_atom():
    V, D = problem(0, signals=40)
    B = sparse.encode(V, D, 0.3)
    B[:, 3] = 0
    refitted = sparse.refit_atoms(D, B.T @ B, B.T @ V)
    assert sparse.objective(B, V, refitted, 0).sum() < sparse.objective(B, V, D, 0).sum()
    assert np.array_equal(refitted[3], D[3])


@pytest.mark.parametrize("seed", range(3))
def test_learning_recovers_the_atoms_that_made_the_data(seed):
    rng = np.random.default_rng(seed)
    planted = sparse.unit_rows(rng.normal(size=(24, 20)))
    V = (rng.normal(size=(4000, 24)) * (rng.random((4000, 24)) < 0.1)) @ planted
    first, *_, last = sparse.learn_dictionary(V, 24, 0.2, rng)
    assert np.abs(planted @ first.T).max() < 0.9
    assert np.mean(np.abs(planted @ last.T).max(axis=1) > 0.98) > 0.85
