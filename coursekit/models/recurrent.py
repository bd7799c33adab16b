"""A small recurrent net that reads a sequence and predicts its next value.

    h₀ = 0,   hₖ = tanh(u xₖ + W hₖ₋₁ + b) for k = 1 … T,   y = v·h_T + c

The hidden units' outputs at one step are among their inputs at the next. `X` is (N, T): one
sequence a row, oldest value first. Time is k, because t is the target.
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


def states(net: Net, X: Array) -> Array:
    """The net unrolled: h₀ … h_T for each sequence, (T + 1, N, H)."""
    h = [np.zeros((len(X), len(net.b)))]
    for x in X.T:
        h.append(np.tanh(np.outer(x, net.u) + h[-1] @ net.W.T + net.b))
    return np.array(h)


def predict(net: Net, X: Array) -> Array:
    """y = v·h_T + c, for each sequence."""
    return states(net, X)[-1] @ net.v + net.c


def error(net: Net, X: Array, t: Array) -> float:
    """E = ½ Σ (y − t)²."""
    return 0.5 * float(np.sum((predict(net, X) - t) ** 2))


def deltas(net: Net, h: Array, delta_y: Array) -> Array:
    """δ₁ … δ_T, (T, N, H): δ_T = (1 − h_T²) v δ_y, and δₖ = (1 − hₖ²) Wᵀδₖ₊₁ before it."""
    delta = np.empty_like(h[1:])
    from_later = np.outer(delta_y, net.v)
    for k in reversed(range(len(delta))):
        delta[k] = (1 - h[k + 1] ** 2) * from_later
        from_later = delta[k] @ net.W
    return delta


def gradient(net: Net, X: Array, t: Array) -> Net:
    """Backpropagation through time. Every step shares the weights, so ∂E/∂W = Σₖ δₖ hₖ₋₁ᵀ."""
    h = states(net, X)
    delta_y = h[-1] @ net.v + net.c - t
    delta = deltas(net, h, delta_y)
    return Net(
        u=np.tensordot(X.T, delta, axes=2),
        W=np.tensordot(delta, h[:-1], axes=([0, 1], [0, 1])),
        b=delta.sum(axis=(0, 1)),
        v=delta_y @ h[-1],
        c=delta_y.sum(),
    )


def gradient_by_lag(net: Net, X: Array) -> Array:
    """The length of ∂y/∂s at lags 0 … T − 1, s being the hidden units' summed inputs.

    Of several sequences it gives the geometric mean, which one explosion cannot swamp.
    """
    delta = deltas(net, states(net, X), np.ones(len(X)))
    with np.errstate(divide="ignore"):  # a saturated net passes back exactly nothing
        return np.exp(np.log(np.linalg.norm(delta[::-1], axis=2)).mean(axis=1))


def clip(g: Net, limit: float) -> Net:
    """Shorten the whole gradient to `limit` if it is longer, keeping its direction."""
    length = np.sqrt(sum(np.sum(part**2) for part in g))
    return g if length <= limit else Net(*(part * limit / length for part in g))


def train(
    net: Net,
    X: Array,
    t: Array,
    eta: float,
    epochs: int,
    momentum: float = 0.9,
    decay: float = 0.0,
    limit: float = np.inf,
    gradient: Callable[[Net, Array, Array], Net] = gradient,
) -> Iterator[Net]:
    """The net before and after each epoch of Δw ← αΔw − η (clip(∂E/∂w) + λw)."""
    change = [np.zeros_like(w) for w in net]
    yield net
    for _ in range(epochs):
        slopes = clip(gradient(net, X, t), limit)
        change = [
            momentum * dw - eta * (g + decay * w)
            for dw, g, w in zip(change, slopes, net, strict=True)
        ]
        net = Net(*(w + dw for w, dw in zip(net, change, strict=True)))
        yield net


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


def run_ahead(forecaster: Callable[[Array], Array], X: Array, steps: int) -> Array:
    """Forecasts 1 … `steps` ahead, (N, steps), each output fed back as the next input."""
    y = np.empty((len(X), steps))
    for k in range(steps):
        y[:, k] = forecaster(X)
        X = np.column_stack([X[:, 1:], y[:, k]])
    return y


def rmse(y: Array, t: Array) -> float:
    """√mean (y − t)²."""
    return float(np.sqrt(np.mean((y - t) ** 2)))
