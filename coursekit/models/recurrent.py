"""A small recurrent net that reads a sequence and predicts its next value.

    h₀ = 0,   hₖ = tanh(u xₖ + W hₖ₋₁ + b) for k = 1 … T,   y = v·h_T + c

The hidden units' outputs at one step are among their inputs at the next. `X` is (N, T): one
sequence a row, oldest value first. Time is k, because t is the target. `unroll`, `deltas` and
`shared_gradient` also take a single sequence, as in the lesson: leave out the axis N.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from coursekit.arrays import Array
from coursekit.models.linear import least_squares, with_bias


class Net(NamedTuple):
    """The weights of H hidden units, or a gradient, which has the same shapes."""

    u: Array  # (H,) from the input
    W: Array  # (H, H) from the previous state
    b: Array  # (H,) hidden biases
    v: Array  # (H,) to the output
    c: Array  # () output bias


def random_net(hidden: int, rng: np.random.Generator, gain: float = 0.5) -> Net:
    """W is `gain` times a random orthogonal matrix, so it scales every vector by `gain`."""
    orthogonal = np.linalg.qr(rng.normal(size=(hidden, hidden)))[0]
    u, v = rng.normal(0, 0.3, size=(2, hidden))
    return Net(u, gain * orthogonal, np.zeros(hidden), v, np.zeros(()))


def unroll(X: Array, u: Array, W: Array, b: Array) -> Array:
    """h₀ … h_T for each sequence, (T + 1, N, H)."""
    h = [np.zeros((*X.shape[:-1], len(b)))]
    for x in X.T:
        h.append(np.tanh(np.multiply.outer(x, u) + h[-1] @ W.T + b))
    return np.array(h)


def predict(net: Net, X: Array) -> Array:
    """y = v·h_T + c, for each sequence."""
    return unroll(X, net.u, net.W, net.b)[-1] @ net.v + net.c


def error(net: Net, X: Array, t: Array) -> float:
    """E = ½ Σ (y − t)²."""
    return 0.5 * float(np.sum((predict(net, X) - t) ** 2))


def deltas(h: Array, W: Array, v: Array, miss: Array | float) -> Array:
    """δ₁ … δ_T, (T, N, H): δ_T = (1 − h_T²) v (t − y), and δₖ = (1 − hₖ²) Wᵀδₖ₊₁ before it."""
    delta = np.empty_like(h[1:])
    from_later = np.multiply.outer(miss, v)
    for k in reversed(range(len(delta))):
        delta[k] = (1 - h[k + 1] ** 2) * from_later
        from_later = delta[k] @ W
    return delta


def shared_gradient(h: Array, delta: Array) -> Array:
    """Every step uses the same W, so ∂E/∂W = −Σ δₖ hₖ₋₁ᵀ, over all steps and sequences."""
    return -delta.reshape(-1, h.shape[-1]).T @ h[:-1].reshape(-1, h.shape[-1])


def gradient(net: Net, X: Array, t: Array) -> Net:
    """Backpropagation through time."""
    h = unroll(X, net.u, net.W, net.b)
    miss = t - (h[-1] @ net.v + net.c)
    delta = deltas(h, net.W, net.v, miss)
    return Net(
        u=-np.tensordot(X.T, delta, axes=2),
        W=shared_gradient(h, delta),
        b=-delta.sum(axis=(0, 1)),
        v=-miss @ h[-1],
        c=-miss.sum(),
    )


def gradient_by_lag(net: Net, X: Array, deltas: Callable[..., Array] = deltas) -> Array:
    """The length of δ at 0 … T − 1 steps before the end, for a miss of 1.

    Of several sequences it gives the geometric mean, which one explosion cannot swamp.
    """
    states = unroll(X, net.u, net.W, net.b).swapaxes(0, 1)
    delta = np.array([deltas(h, net.W, net.v, 1.0) for h in states])
    with np.errstate(divide="ignore"):  # a saturated net passes back exactly nothing
        return np.exp(np.log(np.linalg.norm(delta[:, ::-1], axis=2)).mean(axis=0))


def clip(g: Array, limit: float) -> Array:
    """Shorten the vector g to `limit` if it is longer, keeping its direction."""
    length = np.linalg.norm(g)
    return g * limit / length if length > limit else g.copy()


def train(
    net: Net,
    X: Array,
    t: Array,
    eta: float,
    epochs: int,
    momentum: float = 0.9,
    decay: float = 0.0,
    limit: float = np.inf,
    clip: Callable[[Array, float], Array] = clip,
) -> Iterator[Net]:
    """The net before and after each epoch of Δw ← αΔw − η (clip(∂E/∂w) + λw)."""
    w = np.concatenate(net, axis=None)
    change, ends = np.zeros_like(w), np.cumsum([part.size for part in net])[:-1]
    yield net
    for _ in range(epochs):
        g = np.concatenate(gradient(net, X, t), axis=None)
        change = momentum * change - eta * ((clip(g, limit) if limit < np.inf else g) + decay * w)
        w = w + change
        net = Net(
            *(new.reshape(old.shape) for new, old in zip(np.split(w, ends), net, strict=True))
        )
        yield net


def recall_task(count: int, length: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Sequences that open with their target, −1 or +1, and go on with noise."""
    X = rng.normal(0, 0.5, (count, length))
    X[:, 0] = rng.choice([-1, 1], count)
    return X, X[:, 0].copy()


def noisy_problem(gain: float) -> tuple[Net, Array]:
    """A fixed net of 32 units at this gain, and 20 sequences of 101 loud random inputs."""
    net = random_net(32, np.random.default_rng(0), gain)
    return net, np.random.default_rng(1).normal(0, 3, (20, 101))


def windows(series: Array, length: int) -> tuple[Array, Array]:
    """Every run of `length` values, and the value after it: t is series[length:]."""
    if not 0 < length < len(series):
        raise ValueError(f"length must be from 1 to {len(series) - 1}, but is {length}")
    runs = np.lib.stride_tricks.sliding_window_view(series, length + 1)
    return runs[:, :-1].copy(), runs[:, -1].copy()


def persistence(X: Array) -> Array:
    """The forecast that the next value equals the last."""
    return X[:, -1].copy()


def autoregression(X: Array, t: Array) -> Callable[[Array], Array]:
    """The AR(T) forecaster: a linear unit on the whole window, fitted by least squares."""
    w = least_squares(with_bias(X), t)
    return lambda X_new: with_bias(X_new) @ w


def run_on(forecaster: Callable[[Array], Array], X: Array, steps: int) -> Array:
    """Forecasts 1 … `steps` ahead, (N, steps): each output joins the window as the next input."""
    length = X.shape[1]
    for _ in range(steps):
        X = np.column_stack([X, forecaster(X[:, -length:])])
    return X[:, length:]


def rmse(y: Array, t: Array) -> float:
    """√mean (y − t)²."""
    return float(np.sqrt(np.mean((y - t) ** 2)))
