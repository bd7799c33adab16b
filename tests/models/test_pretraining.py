import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

from coursekit.models import hierarchy, pretraining, rbm


def test_the_readout_is_scikit_learns_ridge_classifier_at_any_scale():
    rng = np.random.default_rng(0)
    X, X_new = rng.normal(2, 1, (20, 30)), rng.normal(2, 1, (200, 30))
    labels = rng.choice([1, 4, 7], 20)
    expected = RidgeClassifier(alpha=0.3 * X.var(axis=0).sum()).fit(X, labels).predict(X_new)
    for scale in 1, 0.001:
        assert np.array_equal(
            pretraining.linear_readout(scale * X, labels, scale * X_new), expected
        )


def test_every_class_gets_as_many_different_labelled_examples():
    labels = np.repeat([2, 0, 1], [5, 50, 9])
    chosen = pretraining.choose_labelled(labels, 5, np.random.default_rng(0))
    assert np.bincount(labels[np.unique(chosen)]).tolist() == [5, 5, 5]


def test_pooled_features_are_the_largest_response_in_each_block():
    rng = np.random.default_rng(0)
    pictures = rng.random((103, 16, 16))
    layer = next(hierarchy.learn_layer(pictures[..., None], hierarchy.DIGIT_PLAN, rng))
    pooled = pretraining.pooled_features(layer, pictures).reshape(103, 2, 2, -1)
    assert pooled[:, 0, 1] == pytest.approx(layer.up(pictures[..., None])[:, :3, 2:].max((1, 2)))


def test_an_unrolled_stack_computes_the_stacks_hidden_probabilities():
    rng = np.random.default_rng(0)
    first = rbm.RBM(rng.normal(size=(4, 6)), np.zeros(6), rng.normal(size=4))
    second = rbm.RBM(rng.normal(size=(5, 4)), np.zeros(4), rng.normal(size=5))
    V = rng.random((7, 6))
    *_, hidden, scores = pretraining.unroll([first, second], 3, rng).activations(V)
    assert hidden == pytest.approx(second.up(first.up(V)), abs=1e-6)
    assert scores.shape == (7, 3)
