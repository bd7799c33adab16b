"""What 12_lenet says, on the lesson's own run and on two more seeds."""

from functools import cache

import numpy as np
import pytest

from coursekit import check, labs
from coursekit.labs.engine import Lab
from coursekit.models import lenet
from coursekit.models.distortions import warp
from coursekit.models.network import cross_entropy, softmax, train
from coursekit.models.optimisers import Adam, cosine

seeds = pytest.mark.parametrize("seed", [0, 1, 2])


@pytest.fixture(scope="module")
def lesson(solved):
    return solved("12_lenet")[0]


@pytest.fixture(scope="module")
def race(lesson):
    """The linear model, the MLP and LeNet, trained as in the lesson. Seed 0 is its own run."""

    @cache
    def run(seed):
        if seed == 0:
            return list(lesson["live"].values())
        rng, X, t = np.random.default_rng(seed), lesson["X"], lesson["t"]
        networks = [*(lenet.fully_connected(h, rng) for h in ([], [78])), lenet.untrained(rng)]
        runs = (train(n, X, t, rng, epochs=1, eta=0.005, schedule=cosine) for n in networks)
        return [next(run).network for run in runs]

    return run


@pytest.fixture(scope="module")
def digits(lesson):
    return tuple(array[:1000] for array in lesson["test"])


def test_an_mlp_learns_shuffled_pixels_just_as_well(lesson):
    images, labels, order = lesson["X"][:640], lesson["t"][:640], lesson["order"]
    network = lenet.fully_connected([20], np.random.default_rng(0))
    twin = network.copy()
    twin.weighted[0].W[:] = network.weighted[0].W[:, order]
    shuffled = images.reshape(-1, 784)[:, order].reshape(images.shape)
    plain, speckled = (
        next(train(n, X, labels, np.random.default_rng(1), epochs=1, eta=0.005)).loss
        for n, X in [(network, images), (twin, shuffled)]
    )
    assert speckled == pytest.approx(plain, rel=1e-3)


BAR, STROKE = np.s_[7:11, 11:16], np.s_[14:24, 8:20]  # of the 7 that the labs open on


def test_the_left_edge_misses_the_bar_and_the_map_moves_with_the_digit():
    lab = labs.sliding_filter()
    left, top = (np.abs(lab.result(kernel=kernel).map) for kernel in ("left edge", "top edge"))
    assert left.size == 676
    assert left[BAR].mean() < 0.2 * top[BAR].mean()
    assert np.array_equal(lab.result(shift=3).map[:, 3:], lab.result().map[:, :-3])


@pytest.mark.parametrize(
    "kernel",
    [[[-1, -1, -1], [-1, 0.2, 0.2], [-1, 0.2, 0.2]], [[0, -2, 0], [-2, 0.6, 0], [0, 0, 0]]],
)
def test_other_corner_detectors_pass(kernel):
    assert check("lenet.corner_filter", kernel).status == "passed"


def test_the_slope_of_cross_entropy_is_y_minus_t():
    scores = np.array([[2.0, -1, 0.5]])
    slope = cross_entropy(scores, np.array([1]))[1]
    np.testing.assert_allclose(slope, softmax(scores) - [0, 1, 0])


def test_the_lessons_adam_is_the_kits_and_first_moves_each_weight_by_eta(lesson):
    w, m, v, kit = np.zeros(3), 0, 0, Adam(np.zeros(3))
    for k in range(1, 41):
        g = np.array([1000, (-1) ** k, -0.001])
        before, (w, m, v) = w, lesson["adam_step"](w, g, m, v, k, 0.005)
        kit.step(g, 0.005)
        if k == 1:
            np.testing.assert_allclose(w, -0.005 * np.sign(g), rtol=1e-4)
    np.testing.assert_allclose(w, kit.w)
    assert abs(w - before)[1] < 0.1 * abs(w - before)[0]


@seeds
def test_lenet_makes_about_half_the_mistakes_of_an_mlp_of_its_size(race, lesson, seed):
    _, mlp, convolutional = race(seed)
    assert mlp.parameters.size == pytest.approx(convolutional.parameters.size, rel=0.01)
    errors = [network.error_rate(*lesson["validation"]) for network in race(seed)]
    assert errors[0] > errors[1] and errors[2] < 0.65 * errors[1]


def test_the_sixth_map_finds_the_bar_and_the_fourth_the_stroke():
    c1 = np.maximum(labs.digit_maps().result().maps[0], 0)
    assert c1[5][BAR].max() > 3 * c1[5][STROKE].max()
    assert c1[3][STROKE].max() > 3 * c1[3][BAR].max()


def test_four_pixels_in_the_image_are_one_in_s4():
    lab = labs.digit_maps()
    still, moved = (lab.result(shift=shift).maps[3] for shift in (0, 4))
    np.testing.assert_allclose(moved[..., 2:], still[..., 1:-1], atol=1e-4)


def test_the_inside_lab_computes_the_networks_own_output(digits):
    expected = lenet.pretrained().probabilities(digits[0][18:19])[0]
    np.testing.assert_allclose(labs.digit_maps().result(digit=18).y, expected, atol=1e-4)


@seeds
def test_where_the_live_networks_break(race, digits, seed):
    images, labels = digits
    near, far, turned = (
        [network.error_rate(warp(images, **how), labels) for network in race(seed)]
        for how in ({"right": 2}, {"right": 6}, {"degrees": 60})
    )
    assert min(near[:2]) > 0.24 and max(near[:2]) < 0.45 and near[2] < 0.13
    assert min(far) > 0.6 and min(turned) > 0.5


@seeds
def test_in_heavy_noise_the_shipped_network_is_far_worse_than_the_live_one(race, digits, seed):
    images, labels = digits
    noise = np.random.default_rng(seed).normal(0, 100, images.shape)
    noisy = np.clip(images + noise, 0, 255).astype(np.uint8)
    shipped, live = (n.error_rate(noisy, labels) for n in (lenet.pretrained(), race(seed)[2]))
    assert shipped > 0.5 and shipped > 1.5 * live


def test_where_the_shipped_network_breaks(solved):
    lab = [item for item in solved("12_lenet")[1] if isinstance(item, Lab)][-1]

    def error(change, strength):
        return lab.result(change=change, strength=strength).errors["LeNet, shipped"]

    assert error("shift", 6) < 15
    assert error("rotation", 2) < 2.5 and error("rotation", 3) > 4 and error("rotation", 6) > 50
