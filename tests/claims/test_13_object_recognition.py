"""What 13_object_recognition says, on the lesson's own run and on two more seeds."""

from functools import cache

import numpy as np
import pytest

from coursekit import check, labs
from coursekit.models import recognisers
from coursekit.models.recognisers import NearestNeighbour, confusion, jitter, mirror, normalise
from coursekit.worlds import toys
from coursekit.worlds.toy_shapes import CATEGORIES

ANIMAL, HUMAN, PLANE, TRUCK, CAR = range(5)


@pytest.fixture(scope="module")
def lesson(solved):
    return solved("13_object_recognition")[0]


@pytest.fixture(scope="module")
def race(lesson):
    """For a seed: the three models, and jittered pairs of unseen toys. Seed 0 is the lesson's."""

    @cache
    def run(seed):
        if seed == 0:
            return lesson["models"], *lesson["jittered"]["unseen toys"]
        rng, t = np.random.default_rng(seed), lesson["t"]
        X = normalise(jitter(lesson["both"], rng))
        models = {
            "linear": lesson["trained"]("", recognisers.linear(rng), X, t, rng, 0.001),
            "nearest neighbour": NearestNeighbour(X, t),
            "convolutional": lesson["trained"](
                "", recognisers.convolutional(rng), X, t, rng, 0.003
            ),
        }
        pairs, truth = lesson["tests"]["unseen toys"]
        return models, jitter(pairs, rng), truth

    return run


def error(model, pairs, truth):
    return np.mean(model.predict(normalise(pairs)) != truth)


def test_the_planes_nose_and_tail_shift_opposite_ways_by_a_pixel_or_two():
    left, right = toys.photograph(PLANE, 0, 0, 30)[0] < 235
    top, *_, bottom = np.flatnonzero(left.any(axis=1))
    nose, tail = (
        np.nonzero(left[rows])[1].mean() - np.nonzero(right[rows])[1].mean()
        for rows in (slice(bottom - 1, None), slice(top + 2))
    )
    assert 1 <= nose <= 2.5 and 1 <= -tail <= 2.5


def test_a_small_turn_or_move_or_any_other_lamp_makes_the_car_nearer():
    lab = labs.pixel_distance()
    for settings in [{"turn": 20}, {"shift": 2}]:
        assert "The truck is nearer" in lab.frame(**settings).readout
    lamps = [{"light": light} for light in toys.LIGHTS if light != "front"]
    for settings in [{"turn": 30}, {"shift": 3}, *lamps]:
        result = lab.result(**settings)
        assert result.to_car < result.to_truck[result.turn // 10]


def test_normalising_cancels_only_the_dim_light():
    lab = labs.pixel_distance(normalise=normalise)

    def against_car(**settings):
        result = lab.result(**settings)
        return result.to_truck[result.turn // 10] / result.to_car

    assert against_car(light="dim", normalised=True) < 0.02
    assert 0.3 < against_car(light="left", normalised=True) < 0.6 * against_car(light="left")
    assert against_car(turn=30, normalised=True) == pytest.approx(against_car(turn=30), rel=0.1)


def test_nearest_neighbour_is_good_on_centred_toys_and_flattered_by_familiar_ones(lesson):
    familiar, unseen = (error(lesson["nearest"], *test) for test in lesson["tests"].values())
    assert np.bincount(lesson["labels"]).tolist() == [300] * 5
    assert familiar + 0.005 < unseen < 0.07


def test_on_centred_toys_the_network_is_no_better(lesson):
    rng, X, t = np.random.default_rng(1), normalise(lesson["pairs"]), lesson["labels"]
    network = lesson["trained"]("", recognisers.convolutional(rng), X, t, rng, 0.003)
    unseen = lesson["tests"]["unseen toys"]
    assert error(network, *unseen) > error(lesson["nearest"], *unseen) - 0.015


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_network_wins_on_unseen_jittered_toys(race, seed):
    models, pairs, truth = race(seed)
    linear, nearest, network = (error(model, pairs, truth) for model in models.values())
    assert 0.38 < linear < 0.53
    assert 0.19 < nearest < 0.31
    assert network < 0.65 * nearest


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_who_is_taken_for_whom(race, seed):
    models, pairs, truth = race(seed)
    *others, network = (confusion(truth, m.predict(normalise(pairs)), 5) for m in models.values())
    assert network.sum(axis=1).tolist() == [200] * 5
    mix_ups = np.triu(network + network.T, 1)
    assert mix_ups[TRUCK, CAR] == mix_ups.max()
    assert all(counts[PLANE, [TRUCK, CAR]].sum() > 40 for counts in others)


@cache
def circuits(elevation, shift):
    unseen = [(category, i) for category in range(len(CATEGORIES)) for i in range(5, 10)]
    pairs = np.concatenate([toys.photograph(*toy, range(20, 360, 60), elevation) for toy in unseen])
    return recognisers.move(pairs, right=shift, zoom=0.9), np.repeat(range(5), 30)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_invariance_ends_with_the_training_range(race, seed):
    *others, network = race(seed)[0].values()
    overhead, truth = circuits(90, 0)
    assert error(network, *circuits(30, 0)) < 0.2
    assert 0.35 < error(network, overhead, truth) < 0.7
    assert error(network, overhead[truth == HUMAN], HUMAN) > 0.5
    far = circuits(30, 10)
    assert 0.35 < error(network, *far) < min(error(model, *far) for model in others)


@pytest.mark.parametrize(
    ("azimuths", "diagnosis"),
    [
        ([25, 75, 125, 175], None),
        ([-20, 65, 250, 160], None),
        ([45, 135, 225, 315], "twins"),
        ([0, 60, 120, 180], "own-mirror"),
        ([26, 70, 115, 160], "gap"),
    ],
)
def test_any_four_azimuths_that_cover_the_circle_pass(azimuths, diagnosis):
    report = check("objects.azimuths", azimuths)
    assert (report.status == "passed", report.diagnosis) == (diagnosis is None, diagnosis)


@pytest.mark.parametrize("category", range(5))
def test_the_mirror_image_is_the_view_from_the_other_side_with_cameras_swapped(category):
    pair = toys.photograph(category, 3, 50, 30, "left").astype(float)
    other_side = toys.photograph(category, 3, 310, 30, "right")
    miss = np.abs(mirror(pair) - other_side).mean()
    assert miss < 0.2 * np.abs(pair[..., ::-1] - other_side).mean()
