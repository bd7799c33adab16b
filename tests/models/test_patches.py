import numpy as np
import pytest
from sklearn.feature_extraction.image import extract_patches_2d, reconstruct_from_patches_2d

from coursekit.models import patches


def test_windows_are_scikit_learns_patches():
    image = np.random.default_rng(0).normal(size=(7, 9, 2))
    found = patches.windows(image[None], (3, 4)).reshape(-1, 3, 4, 2)
    assert np.array_equal(found, extract_patches_2d(image, (3, 4)))


def test_overlap_add_averages_to_scikit_learns_picture():
    pieces = np.random.default_rng(0).normal(size=(1, 5, 6, 3, 4))
    average = patches.overlap_add(pieces, 1) / patches.overlap_add(np.ones_like(pieces), 1)
    expected = reconstruct_from_patches_2d(pieces.reshape(-1, 3, 4), (7, 9))
    assert average[0] == pytest.approx(expected)


def test_overlap_add_is_the_transpose_of_windows_at_a_stride():
    rng = np.random.default_rng(0)
    images = rng.normal(size=(2, 9, 10, 3))
    view = patches.windows(images, (3, 4), 2)
    pieces = rng.normal(size=view.shape)
    assert np.sum(view * pieces) == pytest.approx(np.sum(images * patches.overlap_add(pieces, 2)))


def test_sample_reaches_every_place():
    images = np.arange(2 * 4 * 5).reshape(2, 4, 5)
    drawn = patches.sample(images, (2, 3), 500, np.random.default_rng(0))
    assert np.array_equal(np.unique(drawn, axis=0), patches.windows(images, (2, 3)).reshape(-1, 6))


def test_whitening_scales_each_wave_by_the_published_filter():
    f = np.array([0.125, 0.25, 0.375])
    waves = np.cos(2 * np.pi * f[:, None] * np.arange(65))
    white = patches.whiten(np.tile(5 + waves.sum(axis=0), (20, 1)))
    gains = np.linalg.lstsq(waves.T, white[10])[0]
    expected = f * np.exp(-((f / 0.4) ** 4))
    assert gains / gains[0] == pytest.approx(expected / expected[0], rel=0.02)
    assert white.std() == pytest.approx(1, abs=1e-4)
