"""Restricted Boltzmann machines, and the deep belief net that is a stack of them.

E(v, h) = −a·v − b·h − h·Wv and p(v, h) = e^(−E) / Z. `W` is (hidden, visible), and a batch `V`
has one example a row.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from coursekit.arrays import Array
from coursekit.models.activations import sigmoid


@dataclass(frozen=True)
class RBM:
    """With `gaussian`, visible units are real numbers of variance 1, and E gains ½ ‖v‖²."""

    W: Array
    a: Array  # visible biases
    b: Array  # hidden biases
    gaussian: bool = False

    def up(self, V: Array) -> Array:
        """p(h = 1 | v) = σ(b + Wv)."""
        return hidden_probabilities(self.W, self.b, V)

    def down(self, H: Array) -> Array:
        """The mean of v given h: σ(a + Wᵀh), or a + Wᵀh for Gaussian units."""
        net = H @ self.W + self.a
        return net if self.gaussian else sigmoid(net)

    def gibbs_step(self, V: Array, rng: np.random.Generator) -> Array:
        """Draw h given v, and then a new v given h."""
        return self.draw_visible(flip(self.up(V), rng), rng)

    def draw_visible(self, H: Array, rng: np.random.Generator) -> Array:
        mean = self.down(H)
        if self.gaussian:
            return mean + rng.standard_normal(mean.shape, np.float32)
        return flip(mean, rng)

    def free_energy(self, V: Array) -> Array:
        """F(v) = −a·v − Σ log(1 + e^(b + Wv)), so that p(v) = e^(−F) / Z."""
        F = -V @ self.a - np.logaddexp(0, V @ self.W.T + self.b).sum(axis=-1)
        return F + 0.5 * np.sum(V**2, axis=-1) if self.gaussian else F


def flip(p: Array, rng: np.random.Generator) -> Array:
    """1 with probability p, otherwise 0."""
    return (rng.random(p.shape, np.float32) < p).astype(p.dtype)


def hidden_probabilities(W: Array, b: Array, V: Array) -> Array:
    """p(h = 1 | v) = σ(b + Wv), for each row of V."""
    return sigmoid(V @ W.T + b)


def gibbs_step(W: Array, a: Array, b: Array, V: Array, U_hidden: Array, U_visible: Array) -> Array:
    """`RBM.gibbs_step` with its luck given: a unit is on if its number in U is below its p."""
    H = U_hidden < hidden_probabilities(W, b, V)
    return (U_visible < sigmoid(H @ W + a)).astype(float)


def contrastive_step(
    W: Array, a: Array, b: Array, data: Array, fantasy: Array, eta: float
) -> tuple[Array, Array, Array]:
    """The next W, a and b: the plain form of the step that `train` takes."""
    P, Q = hidden_probabilities(W, b, data), hidden_probabilities(W, b, fantasy)
    return (
        W + eta * (P.T @ data - Q.T @ fantasy) / len(data),
        a + eta * (data - fantasy).mean(axis=0),
        b + eta * (P - Q).mean(axis=0),
    )


def untrained(
    V: Array, hidden: int, rng: np.random.Generator, gaussian: bool = False, scale: float = 0.01
) -> RBM:
    """Small random weights, and visible biases that give each unit its mean in the data V."""
    W = scale * rng.standard_normal((hidden, V.shape[1]), np.float32)
    a = V.mean(axis=0, dtype=np.float32)
    if not gaussian:
        a = np.clip(a, 0.001, 0.999)
        a = np.log(a / (1 - a))
    return RBM(W, a, np.zeros(hidden, np.float32), gaussian)


def train(
    rbm: RBM,
    V: Array,
    rng: np.random.Generator,
    etas: Sequence[float] | Array,
    batch_size: int = 64,
    k: int = 1,
    persistent: bool = False,
) -> Iterator[RBM]:
    """Contrastive divergence, one epoch for each step size in `etas`; yields the machine after it.

    ΔW = η (⟨h vᵀ⟩ over the data − ⟨h vᵀ⟩ over fantasies). The fantasies are k Gibbs steps from the
    data or, if `persistent`, from the fantasies of the batch before (Tieleman 2008).
    """
    V = V.astype(rbm.W.dtype, copy=False)
    H_fantasy = None
    for eta in etas:
        W, a, b = rbm.W.copy(), rbm.a.copy(), rbm.b.copy()
        rbm = replace(rbm, W=W, a=a, b=b)
        for batch in _batches(len(V), batch_size, rng):
            data = V[batch]
            H_data = rbm.up(data)
            if H_fantasy is None or not persistent:
                H_fantasy = H_data
            for _ in range(k):
                fantasy = rbm.draw_visible(flip(H_fantasy, rng), rng)
                H_fantasy = rbm.up(fantasy)
            # Both averages in one product, scaled while the matrices are still small.
            weight = np.repeat(
                np.array([eta / len(data), -eta / len(fantasy)], W.dtype), [len(data), len(fantasy)]
            )
            both_V, both_H = np.vstack([data, fantasy]), np.vstack([H_data, H_fantasy])
            W += (both_H.T * weight) @ both_V
            a += weight @ both_V
            b += weight @ both_H
        yield rbm


def train_sparse(
    rbm: RBM,
    V: Array,
    rng: np.random.Generator,
    etas: Sequence[float] | Array,
    activity: float,
    decay: float,
    excitatory: bool = False,
) -> Iterator[RBM]:
    """CD-1 with weight decay, and biases that keep each hidden unit on `activity` of the time.

    Units are measured from their means (Montavon & Müller 2012). Otherwise every hidden unit
    would start by learning the average input. A fantasy is the mean of v given h.
    With `excitatory`, no weight may fall below zero.
    """
    mean = V.mean(axis=0)
    for eta in map(float, etas):
        for batch in _batches(len(V), 64, rng):
            data = V[batch]
            H_data = rbm.up(data)
            fantasy = rbm.down(flip(H_data, rng))
            H_fantasy = rbm.up(fantasy)
            both_V = np.vstack([data, fantasy]) - mean
            both_H = np.vstack([H_data - activity, activity - H_fantasy]) * (eta / len(data))
            dW = both_H.T @ both_V - eta * decay * rbm.W
            if excitatory:
                dW = np.maximum(dW, -rbm.W)
            da = eta * (data - fantasy).mean(axis=0) - activity * dW.sum(axis=0)
            db = activity - H_data.mean(axis=0) - dW @ mean
            rbm = replace(rbm, W=rbm.W + dW, a=rbm.a + da, b=rbm.b + db)
        yield rbm


def _batches(count: int, size: int, rng: np.random.Generator) -> list[Array]:
    return np.split(rng.permutation(count), range(size, count, size))


def all_states(units: int) -> Array:
    """Every pattern of 0s and 1s, in counting order."""
    if units > 20:
        raise ValueError(f"{units} units have 2^{units} states; at most 20 can be enumerated.")
    return (np.arange(2**units)[:, None] >> np.arange(units)[::-1] & 1).astype(float)


def log_probability(rbm: RBM, V: Array) -> Array:
    """The exact log p(v) = −F(v) − log Z, by summing over every visible state."""
    if rbm.gaussian:
        raise ValueError("Only binary visible units can be enumerated.")
    log_Z = np.logaddexp.reduce(-rbm.free_energy(all_states(len(rbm.a))))
    return -rbm.free_energy(V) - log_Z


def bars_and_stripes(side: int = 3) -> Array:
    """Every square picture whose rows, or whose columns, are each all on or all off."""
    lines = all_states(side)
    pictures = np.vstack([np.repeat(lines, side, axis=1), np.tile(lines, side)])
    return np.unique(pictures, axis=0)


def dream(stack: Sequence[RBM], top: Array, rng: np.random.Generator) -> Iterator[Array]:
    """A deep belief net's pictures, without end: Gibbs steps in the top RBM, each passed down.

    `top` is where the chains start, as states of the top machine's visible units.
    """
    while True:
        V = top
        for depth, rbm in reversed(list(enumerate(stack[:-1]))):
            V = rbm.draw_visible(V, rng) if depth else rbm.down(V)
        yield V
        top = stack[-1].gibbs_step(top, rng)
