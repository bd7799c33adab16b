"""The last exercise of 11_alvinn: a network is graded by letting it drive."""

from collections.abc import Callable
from functools import partial

import numpy as np

from coursekit.arrays import Array
from coursekit.exercises.exercise import Exercise, Fault, Mistake
from coursekit.models import steering
from coursekit.models.backprop import Network
from coursekit.worlds import road

_ROADS, _LENGTH, _BENDS = 5, 500, 4.0
_Driver = Callable[[Array], float]


def _trained(
    shift: float,
    turn: float,
    label: Callable[..., float] = road.corrected_steering,
    count: int = 400,
    epochs: int = 15,
) -> Network:
    rng = np.random.default_rng(0)
    images, places = road.views(rng, count, shift, turn)
    targets = steering.encode(np.array([label(*place) for place in places]))
    return steering.train(images, targets, rng, epochs)


def _distances(driver: _Driver) -> list[int]:
    generators = (np.random.default_rng([number, 2]) for number in range(_ROADS))
    return [
        road.distance(road.random_road(rng, _LENGTH, _BENDS), driver, rng) for rng in generators
    ]


def _answers(driver: _Driver, shift: float, turn: float) -> tuple[Array, Array]:
    """The driver's steering and the right one, on views displaced up to this far."""
    images, right = road.examples(np.random.default_rng([0, 3]), 120, shift, turn)
    return np.array([driver(image) for image in images]), right


def _cause(driver: _Driver) -> str:
    """Why a driver fails, read from how it answers small and large displacements."""
    near, right_near = _answers(driver, 0.5, 0.05)
    far, right_far = _answers(driver, 2.0, 0.3)
    gain, reach = np.polyfit(right_near, near, 1)[0], np.ptp(far) / 2
    if reach < 0.03:
        return "untrained"
    if np.polyfit(right_far, far, 1)[0] < -0.2:
        return "steers-away"
    if reach < 0.33:
        return "uncorrected" if gain < 0.68 else "good-driving-only"
    if np.abs(near - right_near).mean() > 0.06:
        return "imprecise"
    return "too-narrow" if reach < 0.7 else "imprecise"


def _judge(network: Network) -> Fault | None:
    W, W_out = network
    if W.shape[1] != 1 + np.prod(road.RETINA) or W_out.shape != (steering.OUTPUTS, 1 + len(W)):
        shapes = f"Yours are {W.shape} and {W_out.shape}."
        return Fault("not-a-driver", shapes)
    driver = steering.driver([W, W_out])
    try:
        distances = _distances(driver)
        if min(distances) == _LENGTH:
            return None
        return Fault(_cause(driver), f"Metres driven, of {_LENGTH} on each road: {distances}.")
    except ValueError:  # every output is zero, so there is no centre of mass
        return Fault("untrained")


def driver_exercise(builds_on: tuple[Exercise, ...]) -> Exercise:
    return Exercise(
        id="alvinn.my_driver",
        title="A driver for mountain roads",
        reference=partial(_trained, 2.0, 0.3, count=1000, epochs=20),
        judge=_judge,
        any_size=True,
        builds_on=builds_on,
        points=2,
        seconds=20,
        hints=(
            "Watch the drive lab fail at curvature 4. How hard does the teacher want to steer "
            "just then, and was any training target that far out?",
            "A bend of curvature 4 needs $u \\approx 0.5$ just to follow it, and more to recover "
            "in it. Each 0.1 of `turn` adds about 0.24 to the largest target, and so does each "
            "metre of `shift`.",
            "Get `images, places` from `road.views` with a shift of about 2 and a turn of about "
            "0.3. Make `targets = [encode(corrected_steering(*row)) for row in places]`, and "
            "pass both to `steering.train` with a random generator.",
        ),
        mistakes=(
            Mistake(
                "not-a-driver",
                lambda: [np.zeros((4, 960)), np.zeros((30, 4))],
                "With H hidden units, the two matrices have shapes (H, 961) and (30, H + 1), "
                "biases first, as `steering.train` returns them.",
            ),
            Mistake(
                "a-function",
                lambda: steering.driver(_trained(0.0, 0.0, count=10, epochs=0)),
                "That is a function. Give the network itself, the list of two matrices that "
                "`steering.train` returns, and the check will make a driver of it.",
            ),
            Mistake(
                "untrained",
                partial(_trained, 2.0, 0.3, count=10, epochs=0),
                "Your network steers the same whatever it sees. Has it been trained, and does "
                "each image have its own target, in the same order?",
            ),
            Mistake(
                "good-driving-only",
                partial(_trained, 0.0, 0.0),
                "Your network follows gentle bends but never steers hard, like one that has seen "
                "only good driving. Train it on views with a `shift` and a `turn`.",
            ),
            Mistake(
                "uncorrected",
                partial(_trained, 2.0, 0.3, lambda d, *_: road.corrected_steering(d, 0, 0)),
                "Your network hardly reacts to being out of place. That happens when displaced "
                "views keep the teacher's own steering: correct it for each row's shift and turn.",
            ),
            Mistake(
                "steers-away",
                partial(_trained, 2.0, 0.3, lambda d, s, t: road.corrected_steering(d, -s, -t)),
                "When the car is out of place, your network steers further away. Its targets "
                "have a wrong sign or order: each row of `places` is (d, shift, turn).",
            ),
            Mistake(
                "too-narrow",
                partial(_trained, 0.6, 0.1),
                "Your network corrects small errors, but never steers hard enough for these "
                "bends, because no training target did. Displace the views further.",
            ),
            Mistake(
                "imprecise",
                partial(_trained, 6.0, 1.2, count=100, epochs=10),
                "Your network can steer hard, but misjudges ordinary views. Give it more examples "
                "or epochs, keep the road in sight in most views, and check their targets.",
            ),
        ),
    )
