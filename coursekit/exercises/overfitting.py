"""Exercises of 09_overfitting. The two on validation data are in `overfitting_validation`."""

from collections.abc import Callable, Iterator

import numpy as np

from coursekit.arrays import Array
from coursekit.exercises.exercise import Case, Exercise, Mistake
from coursekit.exercises.overfitting_validation import EARLY_STOP, choice_exercise
from coursekit.models import curve_network, linear, polynomial
from coursekit.models.activations import sigmoid


def _bumps(rng: np.random.Generator) -> Iterator[Case]:
    yield np.array([0.1, 0.45, 0.9]), 0.3, 0.7, 2.0, 10.0
    for count, k in [(6, 4.0), (9, 25.0), (20, 12.0)]:
        left, width = rng.uniform([-0.6, 0.3], [0.4, 0.9]).round(2).tolist()
        x = np.linspace(left - 0.5, left + width + 0.3, count).round(2)
        yield x, left, left + width, float(rng.choice([-1.5, 0.4, 3.0])), k


def _joining(join: Callable[[Array, Array, float], Array]) -> Callable[..., Array]:
    """A bump made in another way from its two rising steps and its height."""
    return lambda x, a, b, height, k: join(sigmoid(k * (x - a)), sigmoid(k * (x - b)), height)


BUMP = Exercise(
    id="overfitting.bump",
    title="A bump from two sigmoids",
    reference=curve_network.bump,
    inputs=_bumps,
    hints=(
        "Sketch a step that rises at `left`, and under it one that rises at `right`. "
        "Where do they differ, and by how much?",
        r"The bump is $h\,[\sigma(k(x - \text{left})) - \sigma(k(x - \text{right}))]$, "
        "where $h$ is the height.",
        "Compute `sigmoid(k * (x - left))` and the same for `right`. Subtract the second from the "
        "first, and multiply the whole difference by `height`.",
    ),
    mistakes=(
        Mistake(
            "upside-down",
            _joining(lambda first, second, height: height * (second - first)),
            "Your bump is upside down. Subtract the step at `right` from the step at `left`, and "
            "write each as σ(k (x − edge)), so that it rises.",
        ),
        Mistake(
            "added",
            _joining(lambda first, second, height: height * (first + second)),
            "Adding the steps makes a staircase. Subtract the second, to come back down.",
        ),
        Mistake(
            "on-a-plinth",
            _joining(lambda first, second, height: height * (first + 1 - second)),
            "A rising step plus a falling one is 1 outside the bump and 2 inside. Take away the 1.",
        ),
        Mistake(
            "multiplied",
            _joining(lambda first, second, height: height * first * (1 - second)),
            "A product of two steps looks like a bump, but an output unit can only weight its "
            "inputs and add them. Use the difference of two rising steps.",
        ),
        Mistake(
            "one-step",
            _joining(lambda first, second, height: height * first),
            "That goes up and stays up. Subtract a second step, at `right`.",
        ),
        Mistake(
            "no-height",
            _joining(lambda first, second, height: first - second),
            "Your bump always has height 1. Multiply it by `height`.",
        ),
        Mistake(
            "height-on-one-step",
            _joining(lambda first, second, height: height * first - second),
            "Only the first step is multiplied by `height`. Put brackets round the difference.",
        ),
        Mistake(
            "edge-not-scaled",
            lambda x, a, b, height, k: height * (sigmoid(k * x - a) - sigmoid(k * x - b)),
            "`k * x - left` puts the step at left/k. Write `k * (x - left)`.",
        ),
        Mistake(
            "edge-sign",
            lambda x, a, b, height, k: curve_network.bump(x, -a, -b, height, k),
            "`x + left` puts the step at −left. It should be halfway up where `x - left` is 0.",
        ),
        Mistake(
            "no-steepness",
            lambda x, a, b, height, k: curve_network.bump(x, a, b, height, 1),
            "The steepness is missing. Multiply by `k` inside each sigmoid.",
        ),
        Mistake(
            "box",
            lambda x, a, b, height, k: height * ((a < x) & (x < b)),
            "That is a box with vertical sides. Build it from two sigmoids of steepness `k`.",
        ),
    ),
)


def _samples(rng: np.random.Generator) -> Iterator[Case]:
    # Low orders on a wide range, so that every sound way of solving gives the same weights.
    sizes = [(4, 1, 0.0), (5, 2, 0.5), (9, 3, 0.0), (12, 4, 0.1), (3, 3, 2.0), (6, 0, 0.3)]
    for count, order, decay in sizes:
        x = rng.permutation(np.linspace(-1, 1.5, count) + rng.uniform(-0.1, 0.1, count)).round(2)
        yield x, rng.normal(0.8, 1, count).round(2), order, decay


def _adding(term: Callable[[Array, float], Array | float]) -> Callable[..., Array]:
    """A fit that adds something else to XᵀX, made from the identity matrix and the decay."""

    def fit(x: Array, t: Array, order: int, decay: float) -> Array:
        X = polynomial.powers(x, order)
        return np.linalg.solve(X.T @ X + term(np.eye(order + 1), decay), X.T @ t)

    return fit


def _on_powers(exponents: Callable[[int], Array]) -> Callable[..., Array]:
    def fit(x: Array, t: Array, order: int, decay: float) -> Array:
        X = x[:, None] ** exponents(order)
        return np.linalg.solve(X.T @ X + decay * np.eye(X.shape[1]), X.T @ t)

    return fit


_NO_DECAY = "The decay has no effect on your weights. Add `decay` times the identity to XᵀX."

FIT_POLYNOMIAL = Exercise(
    id="overfitting.fit_polynomial",
    title="Fit a polynomial",
    reference=polynomial.fit,
    inputs=_samples,
    kit=(linear.least_squares,),
    tolerance=1e-3,
    hints=(
        "First build `X`, with one row for each point and `order + 1` columns: the powers of x "
        "from 0 up.",
        r"Then solve $(X^\top X + \lambda I)\,\mathbf{w} = X^\top\mathbf{t}$.",
        "`x[:, None] ** np.arange(order + 1)` makes `X`, `np.eye(order + 1)` is $I$, and "
        "`np.linalg.solve(A, b)` solves `A @ w = b`.",
    ),
    mistakes=(
        Mistake(
            "highest-first",
            lambda x, t, order, decay: polynomial.fit(x, t, order, decay)[::-1],
            "Your weights run from the highest power down, as `np.vander` orders them unless "
            "told `increasing=True`. Put w₀ first.",
        ),
        Mistake(
            "polyfit",
            lambda x, t, order, decay: polynomial.fit(x, t, order)[::-1],
            "Like `np.polyfit`, you put the highest power first and leave out the decay. Build X "
            "from the power 0 up, and solve the equation in the text.",
        ),
        Mistake(
            "power-short",
            _on_powers(np.arange),
            "The highest power is missing. Order M has M + 1 weights, for the powers 0 to M.",
        ),
        Mistake(
            "no-bias",
            _on_powers(lambda order: np.arange(1, order + 1)),
            "The column of ones is missing. Start the powers from 0.",
        ),
        Mistake("no-decay", lambda x, t, order, decay: polynomial.fit(x, t, order), _NO_DECAY),
        Mistake("no-decay", _adding(lambda eye, decay: 0), _NO_DECAY),
        Mistake(
            "decay-everywhere",
            _adding(lambda eye, decay: decay),
            "You add `decay` to every entry of XᵀX. It belongs on the diagonal: use `np.eye`.",
        ),
        Mistake(
            "decay-subtracted",
            _adding(lambda eye, decay: -decay * eye),
            "You subtract the decay, which rewards large weights. Add it.",
        ),
        Mistake(
            "decay-halved",
            _adding(lambda eye, decay: decay / 2 * eye),
            "You add λ/2. The ½ in the penalty cancels when it is differentiated, so add λ.",
        ),
        Mistake(
            "decay-doubled",
            _adding(lambda eye, decay: 2 * decay * eye),
            "You add 2λ. The 2 from the square cancels the ½ in the penalty, so add λ.",
        ),
        Mistake(
            "bias-spared",
            _adding(lambda eye, decay: decay * eye * (np.arange(len(eye)) > 0)),
            "You leave w₀ out of the penalty, as many libraries do. Here it counts too.",
        ),
        Mistake(
            "identity-size",
            lambda x, t, order, decay: _adding(lambda *_: np.eye(len(x)))(x, t, order, decay),
            "Your identity matrix has a row for each point. It must match XᵀX: `order + 1` rows.",
        ),
        Mistake(
            "outputs",
            lambda x, t, order, decay: (
                polynomial.powers(x, order) @ polynomial.fit(x, t, order, decay)
            ),
            "Those are the fitted values at x. Return the weights.",
        ),
    ),
)

EXERCISES = (BUMP, FIT_POLYNOMIAL, EARLY_STOP, choice_exercise(FIT_POLYNOMIAL))
