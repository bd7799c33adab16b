"""Labs of 11_alvinn in which the car stands still. The drives are in `alvinn_drive`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coursekit.arrays import Array
from coursekit.labs import alvinn_panels as panels
from coursekit.labs.controls import Player, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.markup import counted
from coursekit.models import backprop, steering
from coursekit.plots.picture import picture
from coursekit.plots.style import BLUE, GREY, INK, ORANGE, RED, SKY, WIDTH, legend_below, stamp
from coursekit.plots.tiles import draw_image
from coursekit.worlds import road
from coursekit.worlds.road import Car

_FORK = -0.6  # the steering that would take the other branch
_EPOCHS = 20


@lab
def steering_hill(
    encode: Callable[..., Array] | None = None, decode: Callable[..., float] | None = None
) -> Lab:
    """A steering as a hill, a second hill as at a fork, and two ways to read them."""
    rules = Rule("encode", encode, steering.encode), Rule("decode", decode, steering.decode)

    def compute(u: float, fork: float) -> tuple[float, Array, float, float]:
        y = np.maximum(rules[0](u), fork * rules[0](_FORK))
        return u, y, rules[1](y), y @ steering.DIRECTIONS / y.sum()

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.1)
        axes = figure.subplots()
        panels.set_up_hill(axes, "The 30 outputs")
        decoded = axes.axvline(0, color=ORANGE, linewidth=3, label="decode", animated=True)
        mean = axes.axvline(0, color=INK, linestyle="--", label="centre of mass of all 30")
        mean.set_animated(True)
        legend_below(figure)

        def draw(result: tuple[float, Array, float, float]) -> None:
            _, y, read, averaged = result
            panels.draw_hill(axes, y)
            decoded.set(xdata=[read, read], zorder=3)
            mean.set(xdata=[averaged, averaged], zorder=4)
            if not abs(read) <= 1:
                stamp(axes, "decode is not between −1 and 1")

        return draw

    def describe(result: tuple[float, Array, float, float]) -> str:
        u, y, read, averaged = result
        top = int(y.argmax())
        return (
            f"Steering {u:+.2f} went in, and `decode` gives {read:+.3f}. The highest output is "
            f"number {top}, which stands for {steering.DIRECTIONS[top]:+.3f}. "
            f"The centre of mass of all 30 is {averaged:+.3f}."
        )

    controls = [
        Slider("u", "steering u", 0.5, -1.0, 1.0, step=0.01),
        Slider("fork", "second hill", 0.0, 0.0, 0.95, step=0.05),
    ]
    shows = "Thirty outputs as bars that form a hill, with lines at two readings of the steering."
    return Lab(shows, controls, compute, stage, describe, rules)


@lab
def road_weights() -> Lab:
    """Each hidden unit's 960 incoming weights as an image, below its 30 outgoing weights."""
    images, targets = panels.kit_examples(panels.GOOD_DRIVING)
    networks = list(steering.training(images, targets, np.random.default_rng(0), _EPOCHS))
    errors = [backprop.error(net, images.reshape(len(images), -1), targets) for net in networks]
    largest = np.abs(networks[-1][1][:, 1:]).max()

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.9)
        above, below = figure.subplots(2, 4, height_ratios=[1, 2], sharey="row")
        for unit, (outgoing, incoming) in enumerate(zip(above, below, strict=True), 1):
            outgoing.set(xlim=(-1.05, 1.05), ylim=(-1.1 * largest, 1.1 * largest))
            outgoing.set_xticks([-0.85, 0, 0.85], ["left", "straight", "right"])
            outgoing.set_title(f"Hidden unit {unit}")
            outgoing.axhline(0, color=INK, linewidth=0.6)
            incoming.set(xlim=(-0.5, 31.5), ylim=(29.5, -0.5), xticks=[], yticks=[])
        above[0].set_ylabel("weights to\nthe outputs")
        below[0].set_ylabel("weights from the pixels\n(white +, black −)")

        def draw(epoch: int) -> None:
            W, W_out = (layer[:, 1:] for layer in networks[epoch])
            for outgoing, incoming, w, w_out in zip(above, below, W, W_out.T, strict=True):
                colours = np.where(w_out > 0, BLUE, RED)
                outgoing.vlines(steering.DIRECTIONS, 0, w_out, colors=colours, linewidth=3.5)
                image = 0.5 + 0.5 * w.reshape(road.RETINA) / np.abs(w).max()
                draw_image(incoming, image, aspect="auto")

        return draw

    def describe(epoch: int) -> str:
        return f"After {counted(epoch, 'epoch')}, E = {errors[epoch]:,.1f}."

    controls = [Player("epoch", "epoch", 0, 0, _EPOCHS, milliseconds=400)]
    shows = "Four images of incoming weights, each below a bar chart of the unit's outgoing ones."
    return Lab(shows, controls, lambda epoch: epoch, stage, describe)


@picture
def aim_geometry(figure: Figure) -> str:
    """The aim point as the teacher sees it, and as a displaced car does. Not to scale."""
    figure.set_size_inches(7.6, 3.3)
    left, right = figure.subplots(1, 2)
    target, shift, facing = 6.5 + 10j, 2.0, 1j * np.exp(-0.2j)

    def line(
        axes: Axes, start: complex, end: complex, name: str, gap: complex, **style: Any
    ) -> None:
        style.setdefault("color", INK)
        axes.plot([start.real, end.real], [start.imag, end.imag], **style)
        middle = (start + end) / 2 + gap
        axes.text(middle.real, middle.imag, name, ha="center", va="center", fontsize=11)

    for axes, title in [(left, "The teacher"), (right, "The displaced car")]:
        axes.set(xlim=(-2, 11), ylim=(-1.6, 12), aspect="equal", title=title)
        axes.set_axis_off()
        axes.plot(target.real, target.imag, "*", color=ORANGE, mec=INK, markersize=16, zorder=3)
        axes.text(target.real + 0.7, target.imag, "aim point", va="center")
    line(left, 0j, 10j, "$L$", -0.6)
    line(left, 10j, target, "$d$", 0.7j, color=BLUE)
    left.plot(0, 0, marker=(3, 0, 0), color=SKY, mec=INK, markersize=16)
    abreast = shift + facing * ((target - shift) / facing).real
    line(right, 0j, shift, "shift", -1j - 0.3)
    line(right, shift, shift + 10j, "", 0, color=GREY, linestyle=":")
    line(right, shift, abreast, "", 0)
    line(right, abreast, target, "$d'$", 0.8j, color=BLUE)
    line(right, shift, target, "$D$", 0.9, linestyle="--")
    bow = shift + 7j * np.exp(-1j * np.linspace(0, 0.2, 8))
    right.plot(bow.real, bow.imag, color=INK, linewidth=1)
    right.text(shift - 0.3, 7, "turn", ha="right", va="center", fontsize=11)
    right.plot(0, 0, marker=(3, 0, 0), color="white", mec=GREY, markersize=16)
    right.plot(shift, 0, marker=(3, 0, -11.5), color=SKY, mec=INK, markersize=16)
    return (
        "Seen from above, the aim point is L ahead of the teacher and d to the right. From a car "
        "shifted and turned to the right, it is a smaller d′ to the right, at a distance D."
    )


@lab
def shifted_view(corrected_steering: Callable[..., float] | None = None) -> Lab:
    """One frame of the teacher's drive from a displaced car, and the steering to label it with."""
    rule = Rule("corrected_steering", corrected_steering, road.corrected_steering)
    heading = 0.016 * np.arange(120.0)  # a steady bend to the right
    course = road.Road((np.exp(1j * heading) - 1) / 0.016j, heading, 50)
    teacher = Car(along=20)
    d = road.aim(course, teacher)

    def compute(shift: float, turn: float) -> tuple[Car, float]:
        return teacher._replace(offset=shift, angle=turn), rule(d, shift, turn)

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.9)
        camera, above = figure.subplots(1, 2)
        panels.set_up_camera(camera)
        panels.set_up_map(above, side=8, behind=2.5, ahead=12.5)
        star = {"markersize": 15, "color": "white", "markeredgecolor": INK, "zorder": 4}
        above.plot(d, road.LOOK_AHEAD, "*", label="the teacher's aim point", animated=True, **star)
        above.plot([], [], color=ORANGE, linewidth=2.2, label="where the corrected steering leads")
        legend_below(figure)

        def draw(result: tuple[Car, float]) -> None:
            car, u = result
            draw_image(camera, road.camera(course, car, np.random.default_rng(0)))
            panels.draw_map(above, course, car, u, reach=12)

        return draw

    def describe(result: tuple[Car, float]) -> str:
        before, after = map(panels.in_words, (road.teacher(course, teacher), result[1]))
        return f"With d = {d:.2f} m the teacher steered {before}. This view is labelled {after}."

    controls = [
        Slider("shift", "shift (m)", 0.0, -2.0, 2.0, step=0.1),
        Slider("turn", "turn (radians)", 0.0, -0.3, 0.3, step=0.01),
    ]
    shows = "The camera's view from a displaced car, and a map of its arc towards the aim point."
    return Lab(shows, controls, compute, stage, describe, [rule])
