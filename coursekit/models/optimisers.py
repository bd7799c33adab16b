"""Rules that turn a gradient into a step. `step` changes the flat vector `w` in place."""

import math

import numpy as np

from coursekit.arrays import Array


class SGD:
    """w ← w − η g."""

    def __init__(self, w: Array) -> None:
        self.w = w

    def step(self, g: Array, eta: float) -> None:
        self.w -= eta * g


class Adam:
    """w ← w − η m̂ / (√v̂ + ε) (Kingma and Ba 2015).

    m and v are running means of g and g². They start at zero, so after k steps they are too
    small, which m̂ = m / (1 − β₁ᵏ) and v̂ = v / (1 − β₂ᵏ) put right.
    """

    beta1, beta2, epsilon = 0.9, 0.999, 1e-8

    def __init__(self, w: Array) -> None:
        self.w, self.m, self.v, self.k = w, np.zeros_like(w), np.zeros_like(w), 0

    def step(self, g: Array, eta: float) -> None:
        self.k += 1
        self.m *= self.beta1
        self.m += (1 - self.beta1) * g
        self.v *= self.beta2
        self.v += (1 - self.beta2) * g * g
        if self.k % 64 == 0:
            # An idle unit's means decay into subnormal numbers, on which a CPU is very slow.
            self.m[np.abs(self.m) < 1e-25] = 0
            self.v[self.v < 1e-30] = 0
        root = math.sqrt(1 - self.beta2**self.k)  # both corrections are applied to scalars
        change = self.m / (np.sqrt(self.v) + self.epsilon * root)
        change *= eta * root / (1 - self.beta1**self.k)
        self.w -= change


def constant(done: float) -> float:
    """The share of η to use when the fraction `done` of training has passed: all of it."""
    return 1.0


def cosine(done: float) -> float:
    """A share of η that falls smoothly from 1 to 0."""
    return 0.5 + 0.5 * math.cos(math.pi * done)
