from itertools import combinations

import numpy as np
import pytest
from scipy import ndimage

from coursekit.worlds import toys
from coursekit.worlds.toy_shapes import CATEGORIES, INSTANCES, Part

every_category = pytest.mark.parametrize("category", range(len(CATEGORIES)))


@pytest.fixture
def render(monkeypatch):
    """Photograph these parts in the place of a toy."""

    def photograph(parts, *pose):
        monkeypatch.setattr(toys, "parts_of", lambda *toy: parts)
        monkeypatch.setattr(toys, "_surface", toys._surface.__wrapped__)
        return toys.photograph(0, 0, *pose)[0].astype(float)

    return photograph


def test_a_ball_is_shaded_by_lamberts_law_without_holes(render):
    picture = render([Part("ball", np.zeros(3), np.eye(3))], 37, 21, "left").mean(axis=0)
    down, right = (np.indices((32, 32)) - 15.5) / 16 * 1.03
    inside = right**2 + down**2 < 0.8
    normals = np.stack([right, -down, np.sqrt(np.abs(1 - right**2 - down**2))], axis=-1)
    *lamp, strength = toys.LIGHTS["left"]
    expected = strength * (25 + 165 * np.maximum(normals @ lamp / np.linalg.norm(lamp), 0))
    assert np.abs(picture - expected)[inside].max() < 8  # a hole would add over 15


def test_near_parts_lie_further_right_in_the_left_picture(render):
    balls = [Part("ball", np.array([x, 0, -x / 2]), 0.2 * np.eye(3)) for x in (1, -1)]
    left, right = render(balls, 0, 0) < 235
    near, far = (
        ndimage.center_of_mass(left[half])[1] - ndimage.center_of_mass(right[half])[1]
        for half in (slice(16, 32), slice(16))
    )
    expected = 2 * np.sin(np.radians(5)) * 16 / (1.03 * (np.hypot(1, 0.5) + 0.2))
    assert (near, far) == pytest.approx((expected, -expected), abs=0.4)


@every_category
def test_instances_differ_in_outline_and_each_is_in_one_piece(category):
    outlines = [toys.photograph(category, i, 60, 30)[0, 0] < 235 for i in range(INSTANCES)]
    assert min(np.sum(a != b) for a, b in combinations(outlines, 2)) >= 10
    assert all(ndimage.label(outline, np.ones((3, 3)))[1] == 1 for outline in outlines)


def test_a_collection_is_seeded_and_labelled():
    (pairs, labels), (again, _), (other, _) = (
        toys.collection([7], 2, np.random.default_rng(seed)) for seed in (0, 0, 1)
    )
    assert (pairs.shape, pairs.dtype) == ((10, 2, 32, 32), np.uint8)
    assert labels.tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]
    assert np.array_equal(pairs, again) and not np.array_equal(pairs, other)


@pytest.mark.parametrize(
    ("scene", "cause"),
    [((5, 0, 0, 0), "category 5"), ((0, 10, 0, 0), "instance 10"), ((0, 0, 0, 0, "sun"), "'sun'")],
)
def test_what_does_not_exist_is_refused_by_name(scene, cause):
    with pytest.raises(ValueError, match=cause):
        toys.photograph(*scene)
