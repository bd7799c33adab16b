import numpy as np
import pytest
from scipy import ndimage, stats
from scipy.spatial.distance import cdist
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier

from coursekit.models import recognisers

PAIRS = np.random.default_rng(0).integers(0, 256, (260, 2, 3, 4), np.uint8)
ROWS = PAIRS.reshape(len(PAIRS), -1).astype(float)


def test_distances_and_normalising_agree_with_scipy():
    assert recognisers.distances(PAIRS[0], PAIRS) == pytest.approx(cdist(ROWS[:1], ROWS)[0])
    normalised = recognisers.normalise(PAIRS).reshape(ROWS.shape)
    np.testing.assert_allclose(normalised, stats.zscore(ROWS, axis=1), atol=1e-5)


def test_nearest_neighbour_and_confusion_agree_with_scikit_learn():
    labels = np.arange(260) % 5
    guesses = recognisers.NearestNeighbour(PAIRS[:40], labels[:40]).predict(PAIRS)
    assert np.array_equal(
        guesses, KNeighborsClassifier(1).fit(ROWS[:40], labels[:40]).predict(ROWS)
    )
    assert np.array_equal(
        recognisers.confusion(labels, guesses, 5), confusion_matrix(labels, guesses)
    )


def test_jitter_moves_both_pictures_alike_and_keeps_the_backdrop():
    pairs = np.full((50, 2, 32, 32), 200, np.uint8)
    pairs[:, :, 13:19, 13:19] = 20
    moved = recognisers.jitter(pairs, np.random.default_rng(0))
    assert np.array_equal(moved[:, 0], moved[:, 1])
    assert np.all(moved[:, :, [0, -1]] == 200)
    shifts = np.array([ndimage.center_of_mass(200 - pair[0]) for pair in moved]) - 15.5
    assert 3.5 < np.abs(shifts).max() < 4.1
