"""The Ising model: a Markov random field of ±1 pixels that like to agree with their neighbours.

    E(x) = −J Σ xᵢxⱼ − Σ hᵢxᵢ,   P(x) ∝ exp(−E(x))

The first sum counts each pair of neighbours once. The temperature is 1/J. The field h is one
number or one for each pixel. Pixels on the edge have fewer neighbours.
"""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from coursekit.arrays import Array
from coursekit.models.activations import sigmoid

CRITICAL_J = float(np.log(1 + np.sqrt(2)) / 2)
MAX_ENUMERATED = 16  # pixels; each one doubles the work


def neighbour_sum(x: Array) -> Array:
    """Σ xⱼ over the pixels above, below, left and right of each pixel."""
    padded = np.zeros((x.shape[0] + 2, x.shape[1] + 2), x.dtype)
    padded[1:-1, 1:-1] = x
    return padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]


def energy(x: Array, J: float, h: Array | float = 0.0) -> float:
    """E = −J Σ xᵢxⱼ − Σ hᵢxᵢ. The neighbour sums meet each pair twice, hence the half."""
    return -float(np.sum(x * (J / 2 * neighbour_sum(x) + h)))


def probability_up(x: Array, J: float, h: Array | float = 0.0) -> Array:
    """P(xᵢ = +1 | all the others) = σ(2 (J Σ xⱼ + hᵢ)): each pixel is a sigmoid unit."""
    return sigmoid(2 * (J * neighbour_sum(x) + h))


Conditional = Callable[[Array, float, Array | float], Array]  # as `probability_up`


def _sweeps(x: Array, redraw: Callable[[Array], Array], sweeps: int) -> Iterator[Array]:
    """No two squares of one colour on a chessboard are neighbours, so a colour moves at once."""
    if x.ndim != 2 or not np.isin(x, (-1, 1)).all():
        raise ValueError("the grid must be two-dimensional and hold only −1 and +1")
    black = np.indices(x.shape).sum(axis=0) % 2 == 0
    yield x
    for _ in range(sweeps):
        for colour in (black, ~black):
            x = np.where(colour, redraw(x), x)
        yield x


def gibbs(
    x: Array,
    J: float,
    h: Array | float,
    sweeps: int,
    rng: np.random.Generator,
    conditional: Conditional = probability_up,
) -> Iterator[Array]:
    """The grid before and after each sweep, which draws every pixel given its neighbours."""
    return _sweeps(x, lambda x: np.where(rng.random(x.shape) < conditional(x, J, h), 1, -1), sweeps)


def icm(
    x: Array, J: float, h: Array | float, sweeps: int, conditional: Conditional = probability_up
) -> Iterator[Array]:
    """Iterated conditional modes: as `gibbs`, but a pixel takes its likelier value; ties stay."""

    def likelier(x: Array) -> Array:
        p = conditional(x, J, h)
        return np.where(p == 0.5, x, np.where(p > 0.5, 1, -1))

    return _sweeps(x, likelier, sweeps)


def exact_distribution(
    shape: tuple[int, int], J: float, h: Array | float = 0.0
) -> tuple[Array, Array]:
    """Every grid of this shape, (2ⁿ, rows, columns), and its probability exp(−E) / Z."""
    pixels = shape[0] * shape[1]
    if pixels > MAX_ENUMERATED:
        raise ValueError(f"enumeration takes at most {MAX_ENUMERATED} pixels, not {pixels}")
    grids = np.array(list(product((-1, 1), repeat=pixels))).reshape(-1, *shape)
    E = np.array([energy(x, J, h) for x in grids])
    weight = np.exp(E.min() - E)
    return grids, weight / weight.sum()


def onsager(J: float) -> float:
    """The mean pixel of an endless grid with no field: (1 − sinh(2J)⁻⁴)^⅛, or 0 if J is small."""
    return float((1 - np.sinh(2 * J) ** -4) ** (1 / 8)) if J > CRITICAL_J else 0.0


def add_noise(image: Array, flip: float, rng: np.random.Generator) -> Array:
    """Flip each pixel with probability `flip`."""
    return np.where(rng.random(image.shape) < flip, -image, image)


def evidence_field(noisy: Array, flip: float) -> Array:
    """hᵢ = ½ ln((1 − flip) / flip) yᵢ, which makes P(x) the posterior given the noisy image y."""
    if not 0 < flip < 1:
        raise ValueError(f"flip must lie strictly between 0 and 1, but is {flip}")
    return 0.5 * np.log((1 - flip) / flip) * noisy


def vote(samples: Array) -> Array:
    """Each pixel's commonest value among the samples; the last sample breaks ties."""
    total = np.sum(samples, axis=0)
    return np.where(total == 0, samples[-1], np.sign(total))
