from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import correlate
from scipy.special import expit

from coursekit import datasets
from coursekit.models import hierarchy, rbm

PLAN = hierarchy.Plan(units=4, field=3, stride=2, activity=0.1, eta=0.1, decay=0.01, epochs=3)


def test_a_layer_is_a_strided_correlation_and_a_sigmoid():
    rng = np.random.default_rng(0)
    machine = rbm.RBM(rng.normal(size=(4, 18)), np.zeros(18), rng.normal(size=4))
    maps = rng.normal(size=(101, 9, 7, 2))
    net = correlate(maps, machine.W[1].reshape(1, 3, 3, 2), "valid")[:, ::2, ::2, 0]
    assert hierarchy.Layer(machine, PLAN).up(maps)[..., 1] == pytest.approx(
        expit(net + machine.b[1])
    )


def test_a_feature_is_drawn_as_the_lower_features_at_their_places():
    rng = np.random.default_rng(0)
    lower = hierarchy.Layer(rbm.RBM(rng.normal(size=(4, 9)), None, None), replace(PLAN, stride=3))
    W = np.zeros((4, 3, 3, 4))
    W[0, 0, 2, 1] = 2
    upper = hierarchy.Layer(rbm.RBM(W.reshape(4, -1), None, None), PLAN)
    expected = np.zeros((9, 9))
    expected[:3, 6:] = 2 * lower.machine.W[1].reshape(3, 3)
    assert hierarchy.draw_features([lower, upper])[0] == pytest.approx(expected)


def test_greedy_training_freezes_the_layers_below_and_keeps_its_constraints():
    rng = np.random.default_rng(0)
    pictures = rng.normal(size=(200, 11, 11))
    plans = PLAN, replace(PLAN, excitatory=True)
    stages = list(hierarchy.learn_stack(pictures, rng, plans))
    assert [len(stack) for stack in stages] == [1] * 4 + [2] * 4
    lower, upper = stages[-1]
    assert lower is stages[3][0]
    assert lower.machine.W.min() < 0 <= upper.machine.W.min()
    assert lower.up(pictures[..., None]).mean(axis=(0, 1, 2)) == pytest.approx(0.1, abs=0.02)


def test_a_shifted_face_is_cut_out_at_the_same_place():
    photographs = datasets.faces()[0][::10]
    shifted = np.roll(photographs[:1], (2, -3), axis=(1, 2))
    faces = hierarchy.prepare_faces(np.vstack([photographs, shifted]))
    assert np.corrcoef(faces[0].ravel(), faces[len(photographs)].ravel())[0, 1] > 0.95
