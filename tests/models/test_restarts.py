import numpy as np
import pytest
from numpy.testing import assert_allclose

from coursekit.models import backprop, restarts, threshold


@pytest.mark.parametrize("momentum", [0, 0.8])
def test_each_run_is_what_backpropagation_gives_alone(momentum):
    rng = np.random.default_rng(0)
    X, T = rng.normal(size=(5, 3)), rng.random((5, 2))
    starts = [backprop.random_network((3, 4, 2), rng, 1) for _ in range(3)]
    *_, runs = restarts.train(restarts.stack(starts), X, T, 0.4, 6, momentum)
    for start, outputs in zip(starts, restarts.predict(runs, X), strict=True):
        *_, alone = backprop.train(start, X, T, 0.4, 6, momentum=momentum)
        assert_allclose(outputs, backprop.predict(alone, X))


@pytest.mark.slow
def test_from_weights_within_one_xor_takes_about_a_thousand_epochs_and_fails_one_time_in_five():
    X, T, rng = threshold.all_rows(2), np.array([[0], [1], [1], [0]]), np.random.default_rng(0)
    starts = restarts.stack([backprop.random_network((2, 2, 1), rng, 1) for _ in range(200)])
    solved = np.array(
        [
            (np.abs(restarts.predict(runs, X) - T) < 0.5).all(axis=(1, 2))
            for epoch, runs in enumerate(restarts.train(starts, X, T, 0.5, 4000))
            if epoch % 50 == 49
        ]
    )
    assert 0.1 < 1 - solved[-1].mean() < 0.3
    assert 800 < 50 * solved.argmax(axis=0)[solved[-1]].mean() < 1400
