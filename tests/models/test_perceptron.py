import numpy as np
import pytest
from sklearn.linear_model import Perceptron

from coursekit.models import linear, perceptron


def separable(seed):
    rng = np.random.default_rng(seed)
    X, u = linear.with_bias(rng.normal(size=(60, 3))), rng.normal(size=4)
    X = X[np.abs(X @ u) > 0.1 * np.linalg.norm(u)]
    return X, np.sign(X @ u), u


def test_a_tie_gives_minus_one():
    X = linear.with_bias(np.array([1.0, 2.0, 3.0]))
    assert perceptron.predict(np.array([-2.0, 1.0]), X).tolist() == [-1, -1, 1]


def test_one_update_worked_by_hand():
    w, x = np.array([0.0, -0.5, 0.2]), np.array([1.0, 2.0, 1.0])
    np.testing.assert_allclose(perceptron.update(w, x, 1, 0.1), [0.2, -0.1, 0.4])
    np.testing.assert_array_equal(perceptron.update(w, x, -1, 0.1), [0.0, -0.5, 0.2])


@pytest.mark.parametrize("seed", range(3))
def test_training_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    X, t = linear.with_bias(rng.normal(size=(30, 3))), rng.choice([-1, 1], 30)
    t[0] = 1  # scikit-learn updates on every tie, and zero weights tie on the first example
    peer = Perceptron(eta0=0.2, fit_intercept=False, shuffle=False, max_iter=7, tol=None).fit(X, t)
    np.testing.assert_allclose(perceptron.train(X, t, 0.1, 7), peer.coef_[0], atol=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_it_separates_within_the_bound(seed):
    X, t, u = separable(seed)
    made = list(perceptron.corrections(np.zeros(4), X, t, 0.1, 10_000))
    assert len(made) <= perceptron.update_bound(u, X, t)
    assert (perceptron.predict(made[-1][1], X) == t).all()


def test_weights_that_do_not_separate_give_no_bound():
    X, t, u = separable(0)
    with pytest.raises(ValueError, match="do not separate"):
        perceptron.update_bound(-u, X, t)


@pytest.mark.parametrize("gate", perceptron.GATES)
def test_every_gate_is_learned(gate):
    X, t = perceptron.GATE_INPUTS, np.array(perceptron.GATES[gate])
    assert (perceptron.predict(perceptron.train(X, t, 0.1, 20), X) == t).all()


def test_the_pocket_holds_the_first_best_row():
    X, t = linear.with_bias(np.array([1.0, 2.0, 3.0])), np.array([-1, 1, 1])
    history = np.array([[0, 0], [-3, 2], [-6, 4], [1, 1]])
    assert perceptron.mistakes(history, X, t).tolist() == [2, 0, 0, 1]
    assert perceptron.pocket(history, X, t).tolist() == [-3, 2]
