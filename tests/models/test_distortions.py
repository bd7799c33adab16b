import numpy as np
from scipy import ndimage

from coursekit.models.distortions import distort, warp

IMAGES = np.random.default_rng(0).integers(0, 256, (3, 9, 12), dtype=np.uint8)
ZERO_OUTSIDE = {"order": 1, "mode": "grid-constant", "output": float}


def test_no_change_is_exact():
    assert np.array_equal(warp(IMAGES), IMAGES)


def test_shifts_agree_with_scipy():
    expected = ndimage.shift(IMAGES, (0, -1.25, 3), **ZERO_OUTSIDE)
    np.testing.assert_allclose(warp(IMAGES, right=3, down=-1.25), expected, atol=0.51)


def test_each_image_turns_by_its_own_angle_as_in_scipy():
    angles = [30, -75, 180]
    for image, angle, turned in zip(IMAGES, angles, warp(IMAGES, degrees=angles), strict=True):
        expected = ndimage.rotate(image, angle, reshape=False, **ZERO_OUTSIDE)
        np.testing.assert_allclose(turned, expected, atol=0.51)


def test_distortion_keeps_the_ink_near_the_centre_and_differs_between_images():
    images = np.zeros((50, 28, 28), np.uint8)
    images[:, 9:19, 12:16] = 255
    distorted = distort(images, np.random.default_rng(1))
    centres = np.array([ndimage.center_of_mass(image) for image in distorted])
    assert np.abs(centres - 13.5).max() < 5
    assert centres.std(axis=0).min() > 0.8
