"""Stereo pictures of toys on a turntable: a rendered stand-in for NORB (LeCun et al. 2004).

As there, all toys have one colour and are scaled to one size, so only shape tells them apart.
Unlike NORB's photographs, these have no shadows, gloss or perspective.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from coursekit.arrays import Array
from coursekit.progress import progress
from coursekit.worlds.toy_shapes import CATEGORIES, Part, parts_of

SIZE = 32
ELEVATIONS = (15, 55)  # the lowest and highest camera in `collection`, in degrees
LIGHTS = {  # towards the lamp (right, up, towards the cameras), and its strength
    "front": (0, 0.5, 1, 1.0),
    "dim": (0, 0.5, 1, 0.5),
    "left": (-1, 0.4, 0.5, 0.85),
    "right": (1, 0.4, 0.5, 0.85),
    "above": (0, 1, 0.2, 0.7),
    "below": (0, -0.4, 1, 0.7),
}
_EYE = math.radians(5)  # each camera stands this far to its side
_BACKDROP, _AMBIENT, _DIFFUSE = 245, 25, 165  # grey levels under a lamp of strength 1


def _dots(part: Part, spacing: float) -> tuple[Array, Array]:
    """Points all over a part, and its normals there: a grid on a cube, pressed into shape."""
    counts = np.ceil(2 * np.linalg.norm(part.axes, axis=1) / spacing).astype(int) + 1
    shell = np.ones(counts, bool)
    shell[1:-1, 1:-1, 1:-1] = False
    points = 2 * np.argwhere(shell) / (counts - 1) - 1
    normals = np.trunc(points)
    if part.solid == "ball":
        points = normals = points / np.linalg.norm(points, axis=1, keepdims=True)
    elif part.solid == "rod":
        across = points[:, 1:]
        across *= (np.abs(across).max(axis=1) / np.maximum(np.hypot(*across.T), 1e-9))[:, None]
        normals = np.where(normals[:, :1] == 0, points * [0, 1, 1], normals * [1, 0, 0])
    normals = normals @ np.linalg.inv(part.axes).T
    return part.centre + points @ part.axes, normals / np.linalg.norm(normals, axis=1)[:, None]


@lru_cache(maxsize=64)
def _surface(category: int, instance: int, size: int) -> tuple[Array, Array]:
    """Points (3, P) within the unit ball, too close for a pixel to fall between, and normals."""
    parts = parts_of(category, instance)
    outline = np.vstack([_dots(part, 0.1)[0] for part in parts])
    middle = (outline.min(axis=0) + outline.max(axis=0)) / 2 * [1, 0, 1]
    radius = 1.03 * np.linalg.norm(outline - middle, axis=1).max()
    spacing = 0.68 * radius / size  # under 1/√2 of a pixel of `_render`'s canvas
    points, normals = map(np.vstack, zip(*(_dots(part, spacing) for part in parts), strict=True))
    return ((points - middle) / radius).T.astype(np.float32, "C"), normals.T.astype(np.float32, "C")


def _cameras(azimuth: Array, elevation: Array) -> Array:
    """For each pose, the rows are the directions right, up and towards the viewer."""
    a, e = np.radians(azimuth), np.radians(elevation)
    right = np.stack([-np.sin(a), np.cos(a), 0 * a], axis=1)
    towards = np.stack([np.cos(a) * np.cos(e), np.sin(a) * np.cos(e), np.sin(e)], axis=1)
    return np.stack([right, np.cross(towards, right), towards], axis=1)


def photograph(
    category: int,
    instance: int,
    azimuth: ArrayLike,
    elevation: ArrayLike,
    light: ArrayLike = "front",
    size: int = SIZE,
) -> Array:
    """Stereo pairs, uint8 (N, 2, size, size), the left camera's picture first.

    Angles are in degrees; at azimuth 0 the toy faces you. Give one setting, or one for each pair.
    """
    azimuth, elevation, light = np.broadcast_arrays(np.ravel(azimuth), elevation, light)
    if unknown := set(light.tolist()) - set(LIGHTS):
        raise ValueError(f"The lights are {list(LIGHTS)}; got {unknown.pop()!r}.")
    surface = _surface(category, instance, size)
    pairs = np.empty((len(light), 2, size, size), np.uint8)
    for pair, camera, name in zip(pairs, _cameras(azimuth, elevation), light, strict=True):
        *lamp, strength = LIGHTS[name]
        ray = lamp @ camera / np.linalg.norm(lamp)
        pair[:] = strength * _render(*surface, camera, ray, size) + 0.5
    return pairs


def _render(points: Array, normals: Array, camera: Array, ray: Array, size: int) -> Array:
    """Each pixel takes the grey of the nearest point that falls in it."""
    side = 2 * size  # drawn at twice the size and then averaged, for smooth edges
    grey = (_AMBIENT + _DIFFUSE * np.maximum(ray.astype(np.float32) @ normals, 0)).astype(np.int32)
    right, up, towards = camera.astype(np.float32) @ points
    row_starts = ((1 - up) * (side / 2)).astype(np.int32) * side
    # With nearness in the high bits and grey in the low byte, one maximum settles both.
    marks = ((towards + 2) * 4096).astype(np.int32) << 8 | grey
    canvas = np.full((2, side * side), _BACKDROP, np.int32)
    for eye, sideways in zip(canvas, (_EYE, -_EYE), strict=True):
        across = right * math.cos(sideways) + towards * math.sin(sideways)
        np.maximum.at(eye, row_starts + ((1 + across) * (side / 2)).astype(np.int32), marks)
    fine = (canvas & 255).reshape(2, side, side)
    return (fine[:, ::2, ::2] + fine[:, ::2, 1::2] + fine[:, 1::2, ::2] + fine[:, 1::2, 1::2]) / 4


def collection(
    instances: Iterable[int], views: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """`views` pairs of these instances of each category, posed and lit at random, and labels."""
    toys = list(product(range(len(CATEGORIES)), instances))
    pairs = [
        photograph(
            *toy,
            rng.uniform(0, 360, views),
            rng.uniform(*ELEVATIONS, views),
            rng.choice(list(LIGHTS), views),
        )
        for toy in progress(toys, "Photographing toys")
    ]
    return np.concatenate(pairs), np.repeat([category for category, _ in toys], views)
