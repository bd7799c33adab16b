"""Fifty toys, put together from blocks, balls and rods: five categories of ten instances.

x points forwards, y to the toy's left and z up. Every toy is its own mirror image in y.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coursekit.arrays import Array

INSTANCES = 10
Vary = Callable[[float, float], float]  # draws a measurement between two limits


@dataclass(frozen=True)
class Part:
    """A unit block, ball or rod (along its first axis), whose axes are stretched to these rows."""

    solid: str
    centre: Array
    axes: Array


def _part(solid: str, centre: ArrayLike, half_sizes: ArrayLike) -> Part:
    return Part(solid, np.array(centre, float), np.diag(np.array(half_sizes, float)))


def _block(back: float, front: float, half_width: float, bottom: float, top: float) -> Part:
    centre = (back + front) / 2, 0, (bottom + top) / 2
    return _part("block", centre, [(front - back) / 2, half_width, (top - bottom) / 2])


def _rod(start: ArrayLike, end: ArrayLike, radius: float) -> Part:
    along = np.subtract(end, start) / 2
    across = np.linalg.svd(along[None])[2][1:]
    return Part("rod", np.add(start, along), np.vstack([along, radius * across]))


def _plate(root: ArrayLike, reach: ArrayLike, chord: float) -> Part:
    """A wing or fin, `chord` from front to back."""
    along = np.divide(reach, 2)
    thin = np.cross(along, [1, 0, 0])
    axes = np.array([[chord / 2, 0, 0], along, 0.035 * thin / np.linalg.norm(thin)])
    return Part("block", root + along, axes)


def _both_sides(*parts: Part) -> list[Part]:
    flip = np.array([1, -1, 1])
    return [*parts, *(Part(p.solid, p.centre * flip, p.axes * flip) for p in parts)]


def _wheels(places: list[float], half_width: float, radius: float) -> list[Part]:
    inner, outer = half_width - 0.1, half_width + 0.08
    return _both_sides(*(_rod([x, inner, 0], [x, outer, 0], radius) for x in places))


def _animal(vary: Vary, style: int) -> list[Part]:
    length, girth, legs, head = vary(0.5, 0.75), vary(0.2, 0.4), vary(0.5, 0.9), vary(0.14, 0.22)
    neck, rise, thick = vary(0.25, 0.8), vary(0.3, 1.2), vary(0.06, 0.12)
    shoulder = np.array([0.75 * length, 0, 0.05])
    skull = shoulder + neck * np.array([np.cos(rise), 0, np.sin(rise)])
    parts = [
        _part("ball", [0, 0, 0], [length, 0.9 * girth, girth]),
        _rod(shoulder, skull, 0.6 * head),
        _part("ball", skull + [0.1, 0, 0], [1.6 * head, head, head]),
        _rod([-0.9 * length, 0, 0.05], [-length - 0.3, 0, vary(-0.4, 0.4)], 0.04),
    ]
    for x in (0.6 * length, -0.6 * length):
        parts += _both_sides(_rod([x, 0.5 * girth, 0], [x * vary(1, 1.4), girth, -legs], thick))
    if style == 0:  # horns
        parts += _both_sides(_rod(skull, skull + [-0.05, 0.25, 0.35], 0.04))
    if style == 1:  # a hump
        parts.append(_part("ball", [0, 0, 0.8 * girth], [0.25, 0.18, 0.25]))
    return parts


def _human(vary: Vary, style: int) -> list[Part]:
    legs, trunk, broad, head = vary(0.7, 1), vary(0.6, 0.8), vary(0.2, 0.32), vary(0.15, 0.21)
    lift, forwards, thick = vary(0.3, 2.3), vary(0, 0.9), vary(0.08, 0.12)
    shoulder = np.array([0, 0.7 * broad, 0.8 * trunk])
    arm = [np.sin(lift) * np.sin(forwards), np.sin(lift) * np.cos(forwards), -np.cos(lift)]
    parts = [
        _part("ball", [0, 0, trunk / 2], [vary(0.15, 0.26), broad, 0.62 * trunk]),
        _part("ball", [0, 0, 1.1 * trunk + 0.8 * head], [head] * 3),
        *_both_sides(
            _rod([0, 0.45 * broad, 0.15], [0, vary(0.15, 0.45), -legs], thick),
            _rod(shoulder, shoulder + 0.7 * np.array(arm), 0.75 * thick),
        ),
    ]
    if style == 0:  # a hat
        brim = 1.1 * trunk + 1.3 * head
        parts.append(_rod([0, 0, brim], [0, 0, brim + 0.05], 1.5 * head))
    if style == 1:  # a rucksack
        parts.append(_block(-0.4, -0.1, 0.18, 0.3 * trunk, 0.9 * trunk))
    return parts


def _plane(vary: Vary, style: int) -> list[Part]:
    body, span, sweep, chord = vary(0.12, 0.22), vary(0.65, 1.15), vary(0, 0.65), vary(0.25, 0.5)
    root = np.array([vary(0.1, 0.4), 0, 0])
    wing = np.array([-sweep * (style != 0), span, vary(0, 0.15)])
    parts = [
        _part("ball", [0, 0, 0], [1, body, body]),
        _plate([-0.75, 0, 0], [-0.15, 0, vary(0.3, 0.5)], 0.25),
        *_both_sides(
            _plate(root, wing, chord), _plate([-0.78, 0, 0], [-0.1, vary(0.25, 0.45), 0], 0.2)
        ),
    ]
    if style == 0:  # a biplane
        parts += _both_sides(_plate(root + [0, 0, 0.32], wing, chord))
    if style == 1:  # engines
        engine = root + 0.45 * wing - [0, 0, 0.08]
        parts += _both_sides(_rod(engine, engine + [0.4, 0, 0], 0.09))
    return parts


def _truck(vary: Vary, style: int) -> list[Part]:
    width, cab, roof, wheel = vary(0.3, 0.42), vary(0.4, 0.55), vary(0.6, 0.8), vary(0.17, 0.23)
    back, nose, load = -vary(0.85, 1.3), vary(0, 0.3), vary(0.75, 1.05)
    end = 1 - nose - cab - 0.12
    parts = [
        _block(back, 1, 0.9 * width, 0, 0.18),
        _block(1 - nose - cab, 1 - nose, width, 0.1, roof),
        _block(0.6, 1, 0.85 * width, 0.1, 0.55 * roof),
        *_wheels([0.68, back + 0.25, back + 0.3 + 2 * wheel], width, wheel),
    ]
    if style == 0:  # a tanker
        return [*parts, _rod([back, 0, 0.2 + width], [end, 0, 0.2 + width], width)]
    return [*parts, _block(back, end, width + 0.03, 0.18, 0.5 * load if style == 1 else load)]


def _car(vary: Vary, style: int) -> list[Part]:
    width, waist, roof, wheel = vary(0.34, 0.56), vary(0.24, 0.42), vary(0.2, 0.42), vary(0.17, 0.3)
    front, back, axle = vary(0.1, 0.55), -vary(0.35, 0.75), vary(0.5, 0.72)
    parts = [_block(-1, 1, width, 0, waist), *_wheels([axle, -axle], width, wheel)]
    cabin = _block(back, front, 0.85 * width, waist, waist + roof)
    if style == 0:  # sloping windows: the cabin leant forwards, and leant backwards
        for lean in np.array([[0.12, 0, 0], [-0.12, 0, 0]]):
            parts.append(Part("block", cabin.centre - lean, cabin.axes + np.outer([0, 0, 1], lean)))
        return parts
    if style == 1:  # a rounded roof
        arch = [[0, 0.85 * width, 0], [0.25 + (front - back) / 2, 0, 0], [0, 0, min(roof, waist)]]
        return [*parts, Part("rod", np.array([cabin.centre[0] / 2, 0, waist]), np.array(arch))]
    return [*parts, cabin]


_MAKERS = {"animal": _animal, "human": _human, "plane": _plane, "truck": _truck, "car": _car}
CATEGORIES = tuple(_MAKERS)


def parts_of(category: int, instance: int) -> list[Part]:
    """Always the same toy. Instances differ in their proportions, and come in three styles."""
    if not (0 <= category < len(CATEGORIES) and 0 <= instance < INSTANCES):
        raise ValueError(
            f"Categories run from 0 to {len(CATEGORIES) - 1} and instances from 0 to "
            f"{INSTANCES - 1}; got category {category}, instance {instance}."
        )
    rng = np.random.default_rng([category, instance])
    return _MAKERS[CATEGORIES[category]](rng.uniform, instance % 3)
