"""Labs of 11_alvinn in which the car moves, steered by the student or by a network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from coursekit.arrays import Array
from coursekit.labs import alvinn_panels as panels
from coursekit.labs.alvinn_panels import GOOD_DRIVING, SHIFTED
from coursekit.labs.controls import Choice, Control, Player, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule, Unusable
from coursekit.labs.stage import Draw
from coursekit.models import backprop, steering
from coursekit.models.backprop import Network
from coursekit.plots.style import BLUE, GREY, INK, ORANGE, RED, WIDTH, legend_below, stamp
from coursekit.plots.tiles import draw_image
from coursekit.student_code import is_blank
from coursekit.worlds import road
from coursekit.worlds.road import Car, Road

_FRAMES = 200
_FASTEST = 160
_LENGTH = 900  # further than the fastest car gets in _FRAMES
_WHEEL_SPEED = 25
_CLOCK = Player("frame", "frame", 10, 0, _FRAMES, milliseconds=100)
_CONDITIONS = (
    Slider("speed", "speed (km/h)", int(road.SPEED), 30, _FASTEST, step=10),
    Slider("bends", "curvature", road.BENDS, 0.0, 6.0, step=0.5),
    Slider("noise", "camera noise", road.NOISE, 0.0, 0.99, step=0.03),
    Slider("gusts", "side wind (m/s)", road.GUSTS, 0.0, 2.0, step=0.1),
    Slider("route", "road number", 1, 1, 20),
)


@lab
def take_the_wheel() -> Lab:
    """Steer with a slider while the clock plays. Winding the clock back takes back the moves."""
    course = road.random_road(np.random.default_rng(3), 300, bends=4)
    cars = [Car()]

    def compute(frame: int, u: float) -> tuple[Car, float]:
        del cars[frame + 1 :]
        while len(cars) <= frame and cars[-1].on_road:
            cars.append(road.advance(course, cars[-1], u, _WHEEL_SPEED))
        return cars[-1], u

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.4)
        camera, above = figure.subplots(1, 2)
        panels.set_up_camera(camera)
        panels.set_up_map(above, side=14, behind=5, ahead=19)

        def draw(result: tuple[Car, float]) -> None:
            car, u = result
            draw_image(camera, road.camera(course, car, np.random.default_rng(len(cars))))
            panels.draw_map(above, course, car, u)
            if not car.on_road:
                stamp(camera, "off the road")

        return draw

    def describe(result: tuple[Car, float]) -> str:
        car, u = result
        if not car.on_road:
            return f"{panels.whereabouts(car)}\nDrag the frame back to try again."
        return (
            f"{panels.whereabouts(car)}\nYou steer {panels.in_words(u)}; "
            f"the teacher would steer {panels.in_words(road.teacher(course, car))}."
        )

    controls = [
        Player("frame", "frame", 0, 0, 400, milliseconds=140),
        Slider("u", "steering u", 0.0, -1.0, 1.0, step=0.05),
    ]
    shows = "The camera's view of a road, and a map of the car with the arc it is steering along."
    return Lab(shows, controls, compute, stage, describe)


@dataclass(frozen=True)
class _Moment:
    """A drive so far, and the network's outputs for its last image."""

    course: Road
    frames: Sequence[road.Frame]
    y: Array


class _Trip:
    """One drive, simulated only as far as it has been watched."""

    def __init__(
        self, network: Network, decode: Callable[..., float], bends: float, route: int, **rest: Any
    ) -> None:
        rng = np.random.default_rng([route, 1])  # never a training road's seed
        self._network, self._course = network, road.random_road(rng, _LENGTH, bends)
        self._driver = steering.driver(network, decode)
        self._coming = road.drive(self._course, self._steer, rng, **rest)
        self._frames: list[road.Frame] = []

    def _steer(self, image: Array) -> float:
        u = self._driver(image)
        if not np.isfinite(u):
            raise Unusable(
                f"At frame {len(self._frames)} the steering came out as {u}, so the car cannot "
                "go on. Run the checks above to see which function gives that."
            )
        return u

    def at(self, frame: int) -> _Moment:
        self._frames.extend(islice(self._coming, max(frame + 1 - len(self._frames), 0)))
        frames = self._frames[: frame + 1]
        y = backprop.predict(self._network, frames[-1].image.ravel())
        return _Moment(self._course, frames, y)


def _driving_lab(
    train: Callable[[], dict[str, Network]],
    controls: Sequence[Control],
    decode: Callable[..., float] = steering.decode,
    rules: Sequence[Rule] = (),
    remark: str = "",
) -> Lab:
    """`train` gives the networks by name. Conditions that have no control are the usual ones."""
    usual = {control.name: control.value for control in _CONDITIONS}
    latest: dict[tuple[Any, ...], _Trip] = {}

    def compute(trained: dict[str, Network], frame: int, **settings: Any) -> _Moment:
        key = tuple(settings.values())
        network = trained[settings.pop("trained_on", next(iter(trained)))]
        trip = latest.get(key) or _Trip(network, decode, **usual | settings)
        latest.clear()  # first, so that a trip which raises is not resumed
        moment = trip.at(frame)
        latest[key] = trip
        return moment

    def describe(moment: _Moment) -> str:
        car, _, u = moment.frames[-1]
        words = f"{remark} {panels.whereabouts(car)}".strip()
        if car.on_road:
            right = road.teacher(moment.course, car)
            words += (
                f"\nThe network steers {panels.in_words(u)}; "
                f"the teacher would steer {panels.in_words(right)}."
            )
        return words

    shows = "A network drives: its camera image, its 30 outputs, a map, and its place on the road."
    return Lab(shows, controls, compute, _stage, describe, rules, train)


def _stage(figure: Figure) -> Draw:
    figure.set_size_inches(WIDTH, 4.5)
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=[2.3, 1]).flat
    camera, hill, above = top.subplots(1, 3, width_ratios=[1.25, 1, 0.9])
    trace = bottom.subplots()
    panels.set_up_camera(camera)
    panels.set_up_hill(hill, "The network's 30 outputs")
    hill.set_xlabel("steering")
    panels.set_up_map(above, side=11, behind=6, ahead=20)
    trace.set(xlim=(0, _FRAMES), ylim=(-2.6, 2.6), xlabel="frame (ten a second)", ylabel="offset")
    trace.set_yticks([-road.HALF_WIDTH, 0, road.HALF_WIDTH], ["2 m left", "centre", "2 m right"])
    trace.axhspan(-road.HALF_WIDTH, road.HALF_WIDTH, color=GREY, alpha=0.2, linewidth=0)
    trace.axhline(0, color="white", linewidth=1)
    network = hill.axvline(0, color=ORANGE, linewidth=2.5, label="the network's steering")
    teacher = hill.axvline(0, color=INK, linestyle="--", label="what the teacher would do")
    for line in (network, teacher):
        line.set(animated=True, zorder=3)
    legend_below(figure)

    def draw(moment: _Moment) -> None:
        car, image, u = moment.frames[-1]
        draw_image(camera, image)
        panels.draw_hill(hill, moment.y)
        network.set_xdata([u, u])
        teacher.set_xdata([road.teacher(moment.course, car)] * 2)
        panels.draw_map(above, moment.course, car, u)
        offsets = [frame.car.offset for frame in moment.frames]
        trace.plot(offsets, color=BLUE)
        end = {"marker": "o", "color": BLUE} if car.on_road else {"marker": "X", "color": RED}
        trace.plot(len(offsets) - 1, np.clip(car.offset, -2.4, 2.4), clip_on=False, **end)
        if not car.on_road:
            stamp(camera, "off the road")

    return draw


def _trained(kind: str, encode: Callable[..., Array], label: Callable[..., float]) -> Network:
    images, places = panels.training_views(kind)
    targets = np.array([encode(label(*place)) for place in places.tolist()])
    return steering.train(images, targets, np.random.default_rng(0))


def _kits_driver() -> dict[str, Network]:
    return {SHIFTED: _trained(SHIFTED, steering.encode, road.corrected_steering)}


@lab
def first_drive(
    encode: Callable[..., Array] | None = None, decode: Callable[..., float] | None = None
) -> Lab:
    """A network that has seen only good driving, on roads that it has not seen."""
    rules = Rule("encode", encode, steering.encode), Rule("decode", decode, steering.decode)

    def train() -> dict[str, Network]:
        return {GOOD_DRIVING: _trained(GOOD_DRIVING, rules[0], road.corrected_steering)}

    return _driving_lab(train, [_CLOCK, *_CONDITIONS[-2:]], rules[1], rules)


@lab
def drive(
    encode: Callable[..., Array] | None = None,
    decode: Callable[..., float] | None = None,
    corrected_steering: Callable[..., float] | None = None,
) -> Lab:
    """Networks trained with and without displaced views, at any speed and in any weather."""
    rules = (
        Rule("encode", encode, steering.encode),
        Rule("decode", decode, steering.decode),
        Rule("corrected_steering", corrected_steering, road.corrected_steering),
    )
    kinds = [GOOD_DRIVING, SHIFTED]

    def train() -> dict[str, Network]:
        return {kind: _trained(kind, rules[0], rules[2]) for kind in kinds}

    controls = [_CLOCK, Choice("trained_on", "trained on", SHIFTED, kinds), *_CONDITIONS]
    return _driving_lab(train, controls, rules[1], rules)


@lab
def drive_your_network(network: Network | None = None) -> Lab:
    """The student's own trained network at the wheel."""
    controls = [_CLOCK, *_CONDITIONS]
    if network is None or is_blank(network):
        remark = "This is the kit's network. Once yours is trained, run this cell again."
        return _driving_lab(_kits_driver, controls, remark=remark)
    try:
        own = [np.array(W, dtype=float) for W in network]
        fits = backprop.predict(own, np.zeros(np.prod(road.RETINA))).shape == (steering.OUTPUTS,)
    except (TypeError, ValueError, IndexError):
        fits = False
    if not fits or not all(np.isfinite(W).all() for W in own):
        remark = "This is the kit's network, because yours cannot drive: its check says why."
        return _driving_lab(_kits_driver, controls, remark=remark)
    return _driving_lab(lambda: {"yours": own}, controls, remark="This is your network.")


@lab
def drive_preview() -> Lab:
    """The finished driver with nothing to set, for the course's first page."""
    return _driving_lab(_kits_driver, [_CLOCK])
