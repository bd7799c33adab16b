"""A simulated road, a car on it, the camera on its roof, and a teacher who knows the way.

Lengths are in metres and angles in radians. Right is positive everywhere. Steering runs from
−1 (hard left) to +1 (hard right). A point on the ground is the complex number ahead + i·right,
so that turning by θ is multiplying by e^(iθ).
"""

import cmath
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from coursekit.arrays import Array

RETINA = (30, 32)
HALF_WIDTH = 2.0
LOOK_AHEAD = 10.0  # the teacher aims at the centre line this far ahead
TIGHTEST_TURN = 12.0  # the radius driven at steering ±1
FRAME_TIME = 0.1  # seconds from one camera image to the next
WHEEL_LAG = 0.3  # seconds that the wheels take to do 63% of a new command
BENDS = 2.0  # the sharpest curvature of an ordinary road, in radians per 100 m
SPEED = 70.0  # km/h, unless told otherwise
GUSTS = 0.6  # how fast a usual side wind pushes the car, in m/s
NOISE = 0.03  # the camera's usual noise, where black is 0 and white is 1

_SIGHT = 70  # metres of road that the camera can see
_SKY_ROWS, _FOCAL_LENGTH, _CAMERA_HEIGHT = 5, 28.0, 3.0
# Where each row below the horizon meets the ground, and the borders of its pixels there.
_DEPTH = _FOCAL_LENGTH * _CAMERA_HEIGHT / (np.arange(RETINA[0] - _SKY_ROWS) + 1.5)
_PIXEL = _DEPTH / _FOCAL_LENGTH
_BORDERS = np.outer(_PIXEL, np.arange(RETINA[1] + 1) - RETINA[1] / 2)
_SKY = np.linspace(0.8, 0.95, _SKY_ROWS)[:, None]
_ASPHALT, _GRASS, _PAINT = 0.2, 0.55, 1.0
# Brightness above the grass's, integrated across the road: a difference averages over a pixel.
_STRIPES = np.array([-HALF_WIDTH, 0.15 - HALF_WIDTH, HALF_WIDTH - 0.15, HALF_WIDTH])
_LIGHT = np.cumsum([0, *(np.diff(_STRIPES) * (np.array([_PAINT, _ASPHALT, _PAINT]) - _GRASS))])


@dataclass(frozen=True)
class Road:
    """The centre line and its heading at every metre, from the start to beyond the finish."""

    centre: Array
    heading: Array
    length: int


class Car(NamedTuple):
    """Metres `along` the road, `offset` from its centre, `angle` to it, and the wheels' state."""

    along: float = 0.0
    offset: float = 0.0
    angle: float = 0.0
    wheels: float = 0.0

    @property
    def on_road(self) -> bool:
        return abs(self.offset) <= HALF_WIDTH


class Frame(NamedTuple):
    """One turn of the loop: where the car is, what it sees, and what the driver does about it."""

    car: Car
    image: Array
    steering: float


def random_road(rng: np.random.Generator, length: int = 1000, bends: float = BENDS) -> Road:
    """A road that starts straight, then drifts to a new curvature within ±bends every 40 m."""
    metres = np.arange(length + 2 * _SIGHT)
    knots = np.arange(0, len(metres) + 40, 40)
    curvature = rng.uniform(-bends, bends, len(knots)) / 100
    curvature[0] = 0
    heading = np.cumsum(np.interp(metres, knots, curvature))
    strides = np.exp(0.5j * (heading[:-1] + heading[1:]))
    return Road(np.concatenate([[0], np.cumsum(strides)]), heading, length)


def pose(road: Road, car: Car) -> tuple[complex, float]:
    """The car's place and heading on the map."""
    metre, part = int(car.along), car.along % 1
    centre = (1 - part) * road.centre[metre] + part * road.centre[metre + 1]
    heading = (1 - part) * road.heading[metre] + part * road.heading[metre + 1]
    return centre + 1j * car.offset * cmath.exp(1j * heading), heading + car.angle


def _road_ahead(road: Road, car: Car) -> Array:
    """The centre line as seen from the car, up to where it bends back on itself."""
    place, heading = pose(road, car)
    metre = int(car.along)
    line = (road.centre[metre : metre + _SIGHT] - place) * cmath.exp(-1j * heading)
    return line[: max(2, line.real.argmax() + 1)]


def camera(road: Road, car: Car, rng: np.random.Generator, noise: float = NOISE) -> Array:
    """The 30 × 32 view in perspective: sky, grass, and asphalt with painted lines."""
    line = _road_ahead(road, car)
    centre = np.interp(_DEPTH, line.real, line.imag, right=1e3)
    # Each row cuts a bend at a slant, which makes the road look wider than it is.
    slant = np.interp(_DEPTH, line.real[1:], np.maximum(line.real[1:] - line.real[:-1], 0.3))
    across = (_BORDERS - centre[:, None]) * slant[:, None]
    along = (car.along + _DEPTH)[:, None]
    dashes = (_PAINT - _ASPHALT) * (along % 8 < 4)
    light = np.interp(across, _STRIPES, _LIGHT) + dashes * across.clip(-0.06, 0.06)
    image = rng.normal(0, noise, RETINA)
    image[:_SKY_ROWS] += _SKY
    image[_SKY_ROWS:] += (light[:, 1:] - light[:, :-1]) / (_PIXEL * slant)[:, None]
    image[_SKY_ROWS:] += _GRASS + 0.02 * np.sin(0.7 * along)
    return image.clip(0, 1)


def aim(road: Road, car: Car) -> float:
    """How far to the right the centre line lies, LOOK_AHEAD metres in front of the car."""
    line = _road_ahead(road, car)
    return float(np.interp(LOOK_AHEAD, line.real, line.imag))


def corrected_steering(d: float, shift: float, turn: float) -> float:
    """Steer from a shifted, turned car along the circle through the teacher's aim point.

    The point is d′ = (d − shift) cos(turn) − L sin(turn) to the right, at a distance D with
    D² = (d − shift)² + L², and that circle's curvature is 2 d′ / D².
    """
    sideways = (d - shift) * math.cos(turn) - LOOK_AHEAD * math.sin(turn)
    curvature = 2 * sideways / ((d - shift) ** 2 + LOOK_AHEAD**2)
    return max(-1.0, min(1.0, TIGHTEST_TURN * curvature))


def teacher(road: Road, car: Car) -> float:
    """Pure pursuit. Unlike a network, the teacher reads the map and needs no camera."""
    return corrected_steering(aim(road, car), 0.0, 0.0)


def advance(road: Road, car: Car, steering: float, speed: float, gust: float = 0.0) -> Car:
    """The car one frame later, at `speed` km/h, and blown sideways at `gust` m/s."""
    stride = speed / 3.6 * FRAME_TIME
    command = max(-1.0, min(1.0, steering))
    wheels = command + (car.wheels - command) * math.exp(-FRAME_TIME / WHEEL_LAG)
    metre = int(car.along + stride / 2)
    bend = float(road.heading[metre + 1] - road.heading[metre])
    progress = stride * math.cos(car.angle) / (1 - bend * car.offset)
    angle = car.angle + stride * wheels / TIGHTEST_TURN - bend * progress
    offset = car.offset + stride * math.sin((car.angle + angle) / 2) + gust * FRAME_TIME
    return Car(car.along + progress, offset, angle, wheels)


def wind(rng: np.random.Generator, gusts: float = GUSTS) -> Iterator[float]:
    """The sideways drift in each frame, in m/s: of deviation `gusts`, and new about each second."""
    gust = 0.0
    while True:
        gust = 0.9 * gust + math.sqrt(1 - 0.9**2) * gusts * rng.standard_normal()
        yield gust


def drive(
    road: Road,
    driver: Callable[[Array], float] | None,
    rng: np.random.Generator,
    speed: float = SPEED,
    noise: float = NOISE,
    gusts: float = GUSTS,
) -> Iterator[Frame]:
    """Look, steer, move, until the car finishes or leaves the road.

    `driver` turns an image into steering; None lets the teacher drive.
    """
    if speed <= 0:
        raise ValueError(f"The speed must be above 0 km/h, not {speed}.")
    car = Car()
    for gust in wind(rng, gusts):
        image = camera(road, car, rng, noise)
        steering = teacher(road, car) if driver is None else float(driver(image))
        if not math.isfinite(steering):
            raise ValueError(f"The steering is {steering}, not a number from −1 to +1.")
        yield Frame(car, image, steering)
        if not car.on_road or car.along >= road.length:
            return
        car = advance(road, car, steering, speed, gust)


def distance(
    road: Road, driver: Callable[[Array], float] | None, rng: np.random.Generator, **weather: float
) -> int:
    """The metres covered before leaving the road; `road.length` for a finish."""
    return max(
        min(int(frame.car.along), road.length)
        for frame in drive(road, driver, rng, **weather)
        if frame.car.on_road
    )


def views(
    rng: np.random.Generator, count: int, shift: float = 0.0, turn: float = 0.0
) -> tuple[Array, Array]:
    """An image for each frame of a drive by the teacher, and a row (d, shift, turn) for each.

    For each image the camera is moved by up to ±`shift` metres and ±`turn` radians.
    """
    if abs(turn) > math.pi / 2:
        raise ValueError(f"turn is in radians, and {turn} faces backwards. 0.1 is about 6°.")
    road = random_road(rng, length=2 * count + 20)
    car, images, places = Car(), [], []
    for _ in range(count):
        moved, turned = rng.uniform(-1, 1, 2) * (shift, turn)
        d = aim(road, car)
        view = car._replace(offset=car.offset + moved, angle=car.angle + turned)
        images.append(camera(road, view, rng))
        places.append((d, moved, turned))
        car = advance(road, car, corrected_steering(d, 0.0, 0.0), SPEED)
    return np.array(images), np.array(places)


def examples(
    rng: np.random.Generator, count: int, shift: float = 0.0, turn: float = 0.0
) -> tuple[Array, Array]:
    """The images of `views`, and the right steering for each."""
    images, places = views(rng, count, shift, turn)
    return images, np.array([corrected_steering(*place) for place in places])
