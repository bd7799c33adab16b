"""Small grey images: one on a panel, many as a mosaic, or a titled row of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coursekit.arrays import Array
from coursekit.plots.picture import picture
from coursekit.plots.style import WIDTH


def mosaic(stack: Array, columns: int, signed: bool = False) -> Array:
    """Images (N, H, W) as one image in [0, 1] with white gaps, each stretched to its own range.

    With `signed`, zero is mid-grey, as weights need. One image draws far faster than N panels.
    """
    stack = np.nan_to_num(np.asarray(stack, dtype=float), posinf=0, neginf=0)
    high = (np.abs(stack) if signed else stack).max(axis=(1, 2), keepdims=True)
    low = -high if signed else stack.min(axis=(1, 2), keepdims=True)
    stack = (stack - (low + high) / 2) / np.maximum(high - low, 1e-12) + 0.5
    count, height, width = stack.shape
    rows = -(-count // columns)
    framed = np.pad(stack, ((0, rows * columns - count), (0, 1), (0, 1)), constant_values=1.0)
    grid = framed.reshape(rows, columns, height + 1, width + 1).swapaxes(1, 2)
    return grid.reshape(rows * (height + 1), -1)[:-1, :-1]


def image_panel(axes: Axes, shape: Sequence[int], title: str = "") -> None:
    """Make the panel a bare frame for an image of this shape, with square pixels."""
    axes.set(xlim=(-0.5, shape[1] - 0.5), ylim=(shape[0] - 0.5, -0.5), aspect="equal", title=title)
    axes.set_axis_off()


def draw_image(axes: Axes, image: Array, **style: Any) -> None:
    """Grey from 0 (black) to 1 (white), unless `style` says otherwise."""
    # Colouring the few pixels before enlarging them is the faster order.
    style = {"cmap": "gray", "vmin": 0, "vmax": 1, "interpolation_stage": "rgba", **style}
    axes.imshow(image, **style)


@picture
def images(
    figure: Figure, stack: Sequence[Array] | Array, titles: Sequence[str] = (), *, description: str
) -> str:
    """Images side by side, each stretched to its own range."""
    height, width = np.shape(stack[0])[:2]
    side = min(3.0, WIDTH / len(stack))
    figure.set_size_inches(side * len(stack), side * height / width + 0.35)
    for index, axes in enumerate(figure.subplots(1, len(stack), squeeze=False)[0]):
        image_panel(axes, np.shape(stack[index]), str(titles[index]) if len(titles) else "")
        draw_image(axes, stack[index], vmin=None, vmax=None)
    return description
