"""Exercises of 06_logistic_regression that fit the model."""

from collections.abc import Callable, Iterator

import numpy as np

from coursekit.arrays import Array
from coursekit.exercises.exercise import Case, Exercise, Mistake
from coursekit.exercises.logistic_judging import BEST_THRESHOLD, DEVIANCE, OLDER
from coursekit.models import linear, logistic
from coursekit.models.activations import sigmoid


def _sums(rng: np.random.Generator) -> Iterator[Case]:
    yield (np.array([-1.5, 0.0, 2.0]),)
    yield (np.array([-3, 0, 1, 2]),)
    yield (np.append(rng.normal(0, 3, 6).round(2), [-7.0, 8.0]),)
    yield (np.array([-1000.0, -40.0, -1.0, 0.5]),)
    yield (np.array([-2.0, 1.0, 40.0, 1000.0]),)


def _branch_on_array(s: Array) -> Array:
    return sigmoid(s) if s >= 0 else 1 - sigmoid(-s)


SIGMOID = Exercise(
    id="logistic.sigmoid",
    title="The sigmoid",
    reference=sigmoid,
    inputs=_sums,
    silent=True,
    hints=(
        "`np.exp` overflows above about 709, but is content with any negative number. How can you "
        "keep its argument from getting large?",
        r"With $z = e^{-|s|}$, which cannot overflow, $\sigma(s)$ is $1/(1 + z)$ for $s \ge 0$ and "
        r"$z/(1 + z)$ for $s < 0$.",
        "Compute `z = np.exp(-np.abs(s))`, and choose between the two fractions with "
        "`np.where(s >= 0, ..., ...)`. Another way: `np.clip` the input to ±500 first, where σ is "
        "as good as 0 or 1 already.",
    ),
    mistakes=(
        Mistake(
            "overflow",
            lambda s: 1 / (1 + np.exp(-s)),
            "The values are right, but at s = −1000 you ask for e¹⁰⁰⁰, and NumPy warns of an "
            "overflow. Keep the argument of `np.exp` from being large and positive.",
        ),
        Mistake(
            "both-branches",
            lambda s: np.where(s >= 0, 1 / (1 + np.exp(-s)), np.exp(s) / (1 + np.exp(s))),
            "The values are right, but `np.where` works out both formulas for every entry before "
            "it chooses, so each still overflows. Build both from `np.exp(-np.abs(s))`.",
        ),
        Mistake(
            "infinity-over-infinity",
            lambda s: np.exp(s) / (1 + np.exp(s)),
            "eˢ/(1 + eˢ) is safe for negative s, but at s = 1000 it is ∞/∞, which is NaN.",
        ),
        Mistake(
            "mirrored",
            lambda s: sigmoid(-s),
            "Your curve falls where it should rise. The exponent is −s.",
        ),
        Mistake(
            "sign-lost",
            lambda s: sigmoid(np.abs(s)),
            "Negative inputs get the same output as positive ones. After using |s|, treat s < 0 "
            "apart: σ(−s) = 1 − σ(s).",
        ),
        Mistake(
            "sign-lost",
            lambda s: sigmoid(-np.abs(s)),
            "Positive inputs get the same output as negative ones. Use z/(1 + z) only for s < 0.",
        ),
        Mistake(
            "brackets",
            lambda s: 1 / 1 + np.exp(-s),
            "`1 / 1 + np.exp(-s)` divides 1 by 1. Put brackets round the whole denominator.",
        ),
        Mistake(
            "minus",
            lambda s: 1 / (1 - np.exp(-s)),
            "Your denominator is 1 − e⁻ˢ, which is zero at s = 0. It should be 1 + e⁻ˢ.",
        ),
        Mistake(
            "tanh",
            np.tanh,
            "That is tanh, which runs from −1 to 1. The sigmoid is ½ + ½ tanh(s/2).",
        ),
        Mistake(
            "too-steep",
            lambda s: sigmoid(2 * s),
            "Your curve is twice too steep. If you are using tanh, halve its argument.",
        ),
        Mistake(
            "clipped-early",
            lambda s: sigmoid(np.clip(s, -5, 5)),
            "You clip at ±5, where the sigmoid is still moving. It is safe to go as far as ±500.",
        ),
        Mistake(
            "whole-numbers",
            lambda s: sigmoid(s).astype(s.dtype),
            "Whole-number inputs give zeros, because an array made like `s` holds only whole "
            "numbers too. Make it with `np.zeros(len(s))`.",
        ),
        Mistake(
            "if-on-array",
            _branch_on_array,
            "`s` is an array, and one `if` cannot decide for all its entries. Use `np.where`, or "
            "loop over them.",
        ),
    ),
)


def _problems(rng: np.random.Generator) -> Iterator[Case]:
    for examples, features in [(3, 1), (7, 2), (12, 4), (2, 3), (30, 2)]:
        X = linear.with_bias(rng.normal(0.4, 1.2, (examples, features)).round(2))
        t = rng.permutation(np.arange(examples) % 2).astype(float)
        yield rng.normal(0, 0.8, features + 1).round(2), X, t


def _pushing_by(miss: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    """A gradient with something else in the place of y − t."""
    return lambda w, X, t: X.T @ miss(sigmoid(X @ w), t)


GRADIENT = Exercise(
    id="logistic.gradient",
    title="The gradient",
    reference=logistic.gradient,
    inputs=_problems,
    builds_on=(SIGMOID,),
    hints=(
        "Compute all the outputs $y$ first. What has changed since lesson 3?",
        r"$\partial E/\partial \mathbf{w} = X^\top(\mathbf{y} - \mathbf{t})$, with "
        r"$\mathbf{y} = \sigma(X\mathbf{w})$.",
        "Take the `sigmoid` of `X @ w`, subtract `t`, and multiply by `X.T` from the left.",
    ),
    mistakes=(
        Mistake(
            "no-sigmoid",
            linear.gradient,
            "That is the linear unit's gradient. Here the output is y = σ(w·x).",
        ),
        Mistake(
            "extra-slope",
            _pushing_by(lambda y, t: (y - t) * y * (1 - y)),
            "You kept the sigmoid's slope y(1 − y), as squared error would. With cross-entropy it "
            "cancels, and leaves y − t.",
        ),
        Mistake(
            "slope-missing",
            _pushing_by(lambda y, t: (y - t) / (y * (1 - y))),
            "That uses ∂E/∂y alone. The chain rule also multiplies by the sigmoid's slope "
            "y(1 − y), which cancels your denominator.",
        ),
        Mistake(
            "likelihood",
            _pushing_by(lambda y, t: t - y),
            "With t − y you have the gradient of the log-likelihood. E is minus that: use y − t.",
        ),
        Mistake(
            "averaged",
            _pushing_by(lambda y, t: (y - t) / len(t)),
            "Your gradient is 1/N of the right one, so you averaged over the examples. E is a sum.",
        ),
        Mistake(
            "thresholded",
            _pushing_by(lambda y, t: (y > 0.5) - t),
            "You rounded the output to 0 or 1. Use the probability y itself.",
        ),
        Mistake(
            "sigmoid-of-miss",
            lambda w, X, t: X.T @ sigmoid(X @ w - t),
            "`t` is inside the sigmoid. Close the bracket first: y = σ(w·x), and then y − t.",
        ),
        Mistake(
            "sigmoid-of-inputs",
            lambda w, X, t: X.T @ (sigmoid(X) @ w - t),
            "You apply the sigmoid to the inputs. Apply it to the weighted sum, `X @ w`.",
        ),
        Mistake(
            "no-input",
            lambda w, X, t: np.sum(sigmoid(X @ w) - t),
            "You added up the misses y − t, but each must first be multiplied by its input x.",
        ),
        Mistake(
            "not-summed",
            lambda w, X, t: (sigmoid(X @ w) - t)[:, None] * X,
            "You have one row for each example. Add the rows up: `.sum(axis=0)`.",
        ),
        Mistake(
            "summed-over-weights",
            lambda w, X, t: np.sum(logistic.gradient(w, X, t)),
            "You added all the slopes into one number. Keep one for each weight.",
        ),
        Mistake(
            "no-transpose",
            lambda w, X, t: X @ (sigmoid(X @ w) - t),
            "`X` has a row for each example, and you need one for each weight. Use `X.T`.",
        ),
        Mistake(
            "returned-error",
            logistic.error,
            "That is E itself. The gradient is its slope: one number for each weight.",
        ),
    ),
)

EXERCISES = (SIGMOID, GRADIENT, OLDER, DEVIANCE, BEST_THRESHOLD)
