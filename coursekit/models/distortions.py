"""Moving, turning and bending uint8 images (N, height, width) whose background is 0."""

import numpy as np
from numpy.typing import ArrayLike

from coursekit.arrays import Array


def warp(
    images: Array,
    *,
    right: ArrayLike = 0,
    down: ArrayLike = 0,
    degrees: ArrayLike = 0,
    zoom: ArrayLike = 1,
    bend: Array | None = None,
) -> Array:
    """Zoom and turn anticlockwise about the centre, then shift; by one number, or one an image.

    `bend`, of shape (2, N, height, width), further moves the row and column each pixel is read at.
    """
    _, height, width = images.shape
    right, down, degrees, zoom = (
        np.asarray(value, np.float32).reshape(-1, 1, 1) for value in (right, down, degrees, zoom)
    )
    cos, sin = np.cos(np.radians(degrees)) / zoom, np.sin(np.radians(degrees)) / zoom
    y = np.arange(height, dtype=np.float32)[:, None] - (height - 1) / 2 - down
    x = np.arange(width, dtype=np.float32) - (width - 1) / 2 - right
    rows, columns = (height - 1) / 2 + cos * y + sin * x, (width - 1) / 2 + cos * x - sin * y
    if bend is not None:
        rows, columns = rows + bend[0], columns + bend[1]
    return _interpolate(images, rows, columns)


def _interpolate(images: Array, rows: Array, columns: Array) -> Array:
    """Blend the four pixels round each place. A whole batch at once, which SciPy does not offer."""
    N, height, width = images.shape
    framed = np.zeros((N, height + 3, width + 3), np.float32)
    framed[:, 1:-2, 1:-2] = images
    rows, columns = np.clip(rows + 1, 0, height + 1), np.clip(columns + 1, 0, width + 1)
    top, left = np.floor(rows), np.floor(columns)
    corner = (top * (width + 3) + left).astype(int) + framed[0].size * np.arange(N)[:, None, None]
    a, b, c, d = (framed.ravel()[step:].take(corner) for step in (0, 1, width + 3, width + 4))
    upper, lower = a + (columns - left) * (b - a), c + (columns - left) * (d - c)
    return (upper + (rows - top) * (lower - upper) + 0.5).astype(np.uint8)


def distort(images: Array, rng: np.random.Generator, elastic: float = 0.7) -> Array:
    """Each square image shifted by up to 2 pixels, turned by up to 12° and zoomed by up to 12%.

    It is also bent smoothly, by about `elastic` pixels, as a hand wobbles (Simard et al. 2003).
    """
    N, size, _ = images.shape
    right, down, turn, grow = rng.uniform(-1, 1, (4, N))
    bumps = np.exp(-((np.linspace(0, 4, size)[:, None] - np.arange(5)) ** 2))  # spread a 5×5 grid
    bumps = (bumps / np.linalg.norm(bumps, axis=1, keepdims=True)).astype(np.float32)
    bend = bumps @ (elastic * rng.standard_normal((2, N, 5, 5), np.float32)) @ bumps.T
    return warp(
        images, right=2 * right, down=2 * down, degrees=12 * turn, zoom=1 + 0.12 * grow, bend=bend
    )
