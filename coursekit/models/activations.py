"""The squashing function that most lessons share."""

import numpy as np
from numpy.typing import ArrayLike

from coursekit.arrays import Array


def sigmoid(s: ArrayLike) -> Array:
    """σ(s) = 1 / (1 + e⁻ˢ), written as ½ + ½ tanh(s/2), which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * np.asarray(s))
