import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

from coursekit.models import threshold


def test_a_unit_is_off_at_exactly_zero():
    assert threshold.step(np.array([-1.0, 0.0, 1e-9])).tolist() == [0, 0, 1]


def test_a_collapsed_pair_of_layers_gives_the_same_outputs():
    rng = np.random.default_rng(0)
    W, V, X = rng.normal(size=(4, 3)), rng.normal(size=(3, 5)), rng.normal(size=(7, 2))
    in_turn = [V @ [1, *(W @ [1, *x])] for x in X]
    assert_allclose(threshold.net_inputs(threshold.collapse(W, V), X), in_turn)


@pytest.mark.parametrize("inputs", [1, 2, 3])
def test_every_truth_table_gets_a_network_that_computes_it(inputs):
    X = threshold.all_rows(inputs)
    for t in threshold.all_rows(len(X)):
        W, V = threshold.table_network(X, t)
        assert len(W) == t.sum()
        assert_array_equal(threshold.predict(W, V, X), t)


def test_the_separating_line_is_a_hard_margin_support_vector_machines():
    rng, t, found = np.random.default_rng(0), np.array([0, 0, 0, 1, 1]), []
    for _ in range(30):
        points = rng.normal(size=(5, 2)) + t[:, None]
        line = threshold.separating_line(points, t)
        machine = SVC(kernel="linear", C=1e4, tol=1e-6).fit(points, t)
        found.append(line is not None)
        assert found[-1] == (machine.score(points, t) == 1)
        if line is not None:
            w = np.append(machine.intercept_, machine.coef_) / np.linalg.norm(machine.coef_)
            assert_allclose(line, w, atol=1e-3)
    assert any(found) and not all(found)


@pytest.mark.parametrize(
    "points", [threshold.all_rows(2), np.ones((4, 2)), np.array([[0, 0], [1, 1], [1, 1], [2, 2]])]
)
def test_crossed_coincident_and_collinear_classes_have_no_line(points):
    assert threshold.separating_line(points, np.array([0, 1, 1, 0])) is None
