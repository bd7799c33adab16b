"""Smaller images, for lessons in which the network's size is not the point."""

import numpy as np

from coursekit.arrays import Array


def shrink(images: Array, block: int) -> Array:
    """uint8 images as float32 rows from 0 to 1, each block × block square averaged to one pixel."""
    corners = [images[:, i::block, j::block] for i in range(block) for j in range(block)]
    total = sum(corner.astype(np.uint16) for corner in corners)
    return np.reshape(total, (len(images), -1)) / np.float32(255 * block**2)
