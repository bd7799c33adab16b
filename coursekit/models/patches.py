"""Pictures prepared for feature learning: whitened, cut into patches, and put together again."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coursekit.arrays import Array


def whiten(images: Array, cutoff: float = 0.4) -> Array:
    """Filter by f · exp(−(f/f₀)⁴) and scale each picture to variance 1 (Olshausen & Field 1996).

    f and the cutoff f₀ are in cycles a pixel. The last two axes are the picture.
    """
    # Beside its mirror images a picture wraps round without a jump, which would become an edge.
    height, width = images.shape[-2:]
    margin = 8
    padding = [(0, 0)] * (images.ndim - 2) + [(margin, margin)] * 2
    padded = np.pad(images.astype(np.float32), padding, mode="reflect")
    shape = padded.shape[-2:]
    f = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])).astype(np.float32)
    white = np.fft.irfft2(np.fft.rfft2(padded) * f * np.exp(-((f / cutoff) ** 4)), shape)
    white = white[..., margin : margin + height, margin : margin + width]
    spread = white.std(axis=(-2, -1), keepdims=True)
    return white / np.where(spread > 0, spread, 1)


def windows(images: Array, size: tuple[int, int], stride: int = 1) -> Array:
    """A view (N, rows, columns, *size, ...) of the patches of images (N, height, width, ...)."""
    view = sliding_window_view(images, size, axis=(1, 2))  # type: ignore[call-overload]
    return np.moveaxis(view[:, ::stride, ::stride], (-2, -1), (3, 4))


def sample(images: Array, size: tuple[int, int], count: int, rng: np.random.Generator) -> Array:
    """`count` patches from random places, one a row."""
    view = windows(images, size)
    image, row, column = (rng.integers(n, size=count) for n in view.shape[:3])
    return view[image, row, column].reshape(count, -1)


def overlap_add(patches: Array, stride: int) -> Array:
    """Lay each patch back where `windows` took it from, adding where patches overlap."""
    n, rows, columns, height, width, *rest = patches.shape
    down, across = stride * (rows - 1) + 1, stride * (columns - 1) + 1
    images = np.zeros((n, down + height - 1, across + width - 1, *rest), patches.dtype)
    for i, j in np.ndindex(height, width):
        images[:, i : i + down : stride, j : j + across : stride] += patches[:, :, :, i, j]
    return images
