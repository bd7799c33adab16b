from itertools import islice

import numpy as np
import pytest
from numpy.random import default_rng
from numpy.testing import assert_allclose, assert_array_equal

from coursekit.worlds import road
from coursekit.worlds.road import Car

STRAIGHT = road.random_road(default_rng(0), 200, bends=0)
WINDING = road.random_road(default_rng(1), 300)


def view(car, on=STRAIGHT):
    return road.camera(on, car, default_rng(0), noise=0)


def asphalt(row):
    return np.flatnonzero(row < 0.35)


def test_a_straight_road_is_symmetric_and_narrows_towards_the_horizon():
    image = view(Car())
    assert image.shape == (30, 32) and image.min() >= 0 and image.max() <= 1
    assert_allclose(image, image[:, ::-1], atol=1e-9)
    widths = [np.ptp(asphalt(image[row])) for row in (10, 16, 22, 28)]
    assert widths == sorted(set(widths))


@pytest.mark.parametrize("car", [Car(offset=0.8), Car(angle=0.1)])
def test_moving_or_turning_right_puts_the_road_to_the_left(car):
    assert asphalt(view(car)[12]).mean() < 14
    assert road.teacher(STRAIGHT, car) < 0
    mirrored = Car(offset=-car.offset, angle=-car.angle)
    assert_allclose(view(car), view(mirrored)[:, ::-1], atol=1e-9)


def test_the_camera_copes_with_a_car_that_faces_away_from_the_road():
    assert np.isfinite(view(Car(50, 1.9, 2.5), WINDING)).all()


@pytest.mark.parametrize("steering", [-1.0, 0.4, 5.0])
def test_fixed_steering_drives_a_circle_on_the_map_whatever_the_road_does(steering):
    wheels = min(steering, 1.0)
    car, radius = Car(along=60, wheels=wheels), road.TIGHTEST_TURN / wheels
    place, heading = road.pose(WINDING, car)
    middle = place + 1j * radius * np.exp(1j * heading)
    for _ in range(10):
        car = road.advance(WINDING, car, steering, speed=20)
        assert abs(road.pose(WINDING, car)[0] - middle) == pytest.approx(abs(radius), abs=0.02)


def test_corrected_steering_follows_a_circle_through_the_aim_point():
    for d, shift, turn in default_rng(0).uniform(-1, 1, (20, 3)) * (1.5, 1.2, 0.1):
        radius = road.TIGHTEST_TURN / road.corrected_steering(d, shift, turn)
        middle = (shift + radius * np.cos(turn), -radius * np.sin(turn))
        assert np.hypot(d - middle[0], road.LOOK_AHEAD - middle[1]) == pytest.approx(abs(radius))


def test_the_teacher_stays_within_a_hand_of_the_centre():
    frames = list(road.drive(WINDING, None, default_rng(0), gusts=0))
    assert frames[-1].car.along >= WINDING.length
    assert max(abs(frame.car.offset) for frame in frames) < 0.2


def test_the_steering_decides_the_next_image():
    left, right = (list(road.drive(STRAIGHT, lambda _, s=s: s, default_rng(0))) for s in (-1, 1))
    assert_array_equal(left[0].image, right[0].image)
    assert np.abs(left[3].image - right[3].image).max() > 0.3
    assert left[-1].car.offset < -road.HALF_WIDTH and right[-1].car.offset > road.HALF_WIDTH


def test_distance_is_the_length_only_for_a_finish():
    assert road.distance(WINDING, None, default_rng(0), gusts=0.6) == 300
    assert 10 < road.distance(WINDING, lambda _: 0.0, default_rng(0)) < 100


def test_a_drive_that_could_never_end_is_refused():
    with pytest.raises(ValueError, match="speed"):
        road.distance(WINDING, None, default_rng(0), speed=0)
    with pytest.raises(ValueError, match="steering is nan"):
        road.distance(WINDING, lambda _: np.nan, default_rng(0))


def test_examples_steer_towards_the_road_they_show():
    images, steering = road.examples(default_rng(0), 100, shift=1.25, turn=0.1)
    middles = [asphalt(image[12]).mean() for image in images]
    assert np.corrcoef(middles, steering)[0, 1] > 0.95


def test_the_wind_is_as_strong_as_it_is_told():
    assert np.std(list(islice(road.wind(default_rng(0), 2), 20_000))) == pytest.approx(2, rel=0.05)


def test_a_turn_in_degrees_is_refused():
    with pytest.raises(ValueError, match="radians"):
        road.views(default_rng(0), 10, turn=6)
