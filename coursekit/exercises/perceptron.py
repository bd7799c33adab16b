"""Exercises of 02_perceptron: the unit and its rule. The loop and the pocket are beside them."""

from collections.abc import Callable, Iterator

import numpy as np

from coursekit.arrays import Array
from coursekit.exercises.exercise import Case, Exercise, Fault, Mistake
from coursekit.exercises.perceptron_training import pocket_exercise, train_exercise
from coursekit.models import linear, perceptron


def _units(rng: np.random.Generator) -> Iterator[Case]:
    # Quarters are exact in binary, so these ties are ties however the sum is ordered.
    yield np.array([-1.0, 0.5]), linear.with_bias(np.array([1.0, 2.0, 2.5]))
    yield np.array([1.5, -1, 0.25]), linear.with_bias(np.array([[2, 2], [2, -1], [1, 0], [3, 4]]))
    for examples, features in [(9, 2), (2, 4), (40, 3)]:
        X = linear.with_bias(rng.integers(-12, 13, (examples, features)) / 4)
        yield rng.choice([-1.5, -1, -0.25, 0.5, 0.75, 1.25], features + 1), X


def _side(s: Array) -> Array:
    return np.where(s > 0, 1, -1)


_SIGN = "`np.sign` gives 0 when w·x is exactly 0. The perceptron has only two outputs: a tie is −1."
_TIE = "When w·x is exactly 0 you give +1. The rule is +1 only if w·x > 0, so a tie is −1."
_ORDER = "`X` is (N, M) and `w` is (M,), so the product that fits is `X @ w`, in that order."
_ONE_OUTPUT = (
    "You return one output, and each row needs its own. Did you add all the examples into one "
    "sum, `return` inside the loop, or keep only the loop's last result?"
)
_BIAS_TWICE = "`X` already starts with a column of ones, so `X @ w` includes the bias `w[0]`."

PREDICT = Exercise(
    id="perceptron.predict",
    title="The output",
    reference=perceptron.predict,
    inputs=_units,
    hints=(
        "First get every example's weighted sum, in one array. Then turn each into +1 or −1.",
        r"The sums are $X\mathbf{w}$. A sum above 0 gives +1; any other, 0 included, gives −1.",
        "`np.where(condition, a, b)` gives `a` wherever the condition holds and `b` elsewhere. "
        "Your condition is `X @ w > 0`.",
    ),
    mistakes=(
        Mistake("sign", lambda w, X: np.sign(X @ w), _SIGN),
        Mistake("tie", lambda w, X: -_side(-X @ w), _TIE),
        Mistake(
            "zero-one",
            lambda w, X: X @ w > 0,
            "You return 1 and 0, or True and False. The second output should be −1.",
        ),
        Mistake("no-threshold", lambda w, X: X @ w, "Those are the sums. Turn each into +1 or −1."),
        Mistake(
            "flipped",
            lambda w, X: -_side(X @ w),
            "The two outputs have changed places: a positive sum gives +1.",
        ),
        Mistake(
            "threshold-half",
            lambda w, X: _side(X @ w - 0.5),
            "You compare the sum with 0.5. The perceptron's threshold is 0.",
        ),
        Mistake("bias-twice", lambda w, X: _side(X @ w + w[0]), _BIAS_TWICE),
        Mistake("bias-twice", lambda w, X: _side(X @ w[1:] + w[0]), _BIAS_TWICE),
        Mistake("bias-twice", lambda w, X: _side(linear.with_bias(X) @ w), _BIAS_TWICE),
        Mistake(
            "no-bias",
            lambda w, X: _side(X[:, 1:] @ w[1:]),
            "You left out the bias. Use all of `w` and all of `X`, the column of ones included.",
        ),
        Mistake(
            "if-on-array",
            lambda w, X: 1 if X @ w > 0 else -1,
            "`if` needs a single True or False, and you gave it one for each example. "
            "Use `np.where`, or loop over the rows.",
        ),
        Mistake("product-order", lambda w, X: _side(w @ X), _ORDER),
        Mistake("product-order", lambda w, X: _side(np.dot(w, X)), _ORDER),
        Mistake(
            "not-summed",
            lambda w, X: _side(X * w),
            "`X * w` multiplies but does not add up. `X @ w` gives one sum for each example.",
        ),
        Mistake("one-output", lambda w, X: _side(np.sum(X * w)), _ONE_OUTPUT),
        Mistake("one-output", lambda w, X: _side(X[0] @ w), _ONE_OUTPUT),
        Mistake("one-output", lambda w, X: _side(X[-1] @ w), _ONE_OUTPUT),
    ),
)


def _judge_nand(w: Array) -> Fault | None:
    corners, wanted = perceptron.GATE_INPUTS, perceptron.GATES["NAND"]
    outputs = tuple(perceptron.predict(w, corners))
    if outputs == wanted:
        return None
    wrong = corners[np.not_equal(outputs, wanted)]
    rows = " ".join(f"At ({x[1]:+.0f}, {x[2]:+.0f}) the sum is {w @ x:g}." for x in wrong)
    if w.any() and not (wrong @ w).any():
        return Fault("tie", rows)
    if outputs == perceptron.GATES["AND"]:
        return Fault("and")
    if tuple(perceptron.predict(np.roll(w, 1), corners)) == wanted:
        return Fault("bias-last", rows)
    if max(w[1:]) >= 0:
        return Fault("weight-sign", rows)
    return Fault("bias-low" if w[0] <= abs(w[1] - w[2]) else "bias-high", rows)


NAND_WEIGHTS = Exercise(
    id="perceptron.nand_weights",
    title="NAND by hand",
    reference=np.array([1.0, -1.0, -1.0]),
    judge=_judge_nand,
    hints=(
        "NAND is AND with every output reversed. What must happen to the sum, for that?",
        "You need $w_0 + w_1 + w_2 \\le 0$, and a positive sum on the other three rows.",
        "Find weights for AND in the lab, with no corner on the line, and negate all three.",
    ),
    mistakes=(
        Mistake("and", [-1, 1, 1], "That is AND. NAND gives the opposite output on every row."),
        Mistake("tie", [0, -1, -1], "The line runs through a corner, and a sum of 0 gives −1."),
        Mistake("bias-last", [-1, -1, 1], "That would be NAND if the bias came last. It is first."),
        Mistake(
            "weight-sign",
            [1, 1, 1],
            "Turning an input on must push NAND towards −1, so w₁ and w₂ are both negative.",
        ),
        Mistake(
            "bias-low",
            [-1, -1, -1],
            "The bias is too low: a single true input is enough to turn your gate off.",
        ),
        Mistake(
            "bias-high",
            [3, -1, -1],
            "The bias is too high: even two true inputs do not turn your gate off.",
        ),
    ),
)


def _examples(rng: np.random.Generator) -> Iterator[Case]:
    for features in (1, 2, 4):
        for side, target in [(-1, 1), (1, -1), (1, 1), (-1, -1)]:
            x = np.r_[1, rng.choice([-2.5, -1.5, 0.5, 2, 3], features)]
            w = rng.choice([-1.25, -0.5, 0.75, 1.5], features + 1)
            w[0] += side * rng.choice([0.25, 1.5, 2.25]) - w @ x
            yield w, x, target, float(rng.choice([0.1, 0.05, 0.3]))
    for target in (1, -1):
        yield np.array([-1.0, 2.0, 0.5]), np.array([1.0, -0.5, 4.0]), target, 0.1
        yield np.zeros(3), np.array([1.0, 3.0, -2.0]), target, 0.1


def _moving_by(factor: Callable[[Array, float], Array | float]) -> Callable[..., Array]:
    """An update with something else in the place of t − y, made from the sum and the target."""
    return lambda w, x, target, eta: w + eta * factor(w @ x, target) * x


def _update_in_place(w: Array, x: Array, target: float, eta: float) -> Array:
    w += eta * (target - _side(w @ x)) * x
    return w


def _update_weight_by_weight(w: Array, x: Array, target: float, eta: float) -> Array:
    w = w.copy()
    for j in range(len(w)):
        w[j] += eta * (target - _side(w @ x)) * x[j]
    return w


_HALF = "You move by η t x, half as far as this rule does: on a mistake, t − y is +2 or −2."

UPDATE = Exercise(
    id="perceptron.update",
    title="One update",
    reference=perceptron.update,
    inputs=_examples,
    builds_on=(PREDICT,),
    hints=(
        "Work out the output $y$ for this one example first. It is +1 or −1, not the sum.",
        r"The new weights are $\mathbf{w} + \eta\,(t - y)\,\mathbf{x}$.",
        "Set `y` to 1 if `w @ x > 0` and to −1 otherwise. Multiply `x` by `eta * (target - y)`, "
        "add that to `w`, and return the result.",
    ),
    mistakes=(
        Mistake(
            "wrong-way",
            _moving_by(lambda s, t: _side(s) - t),
            "You move away from the target. Add η (t − y) x: target minus output.",
        ),
        Mistake(
            "no-threshold",
            _moving_by(lambda s, t: t - s),
            "Your y is the weighted sum itself, which makes this the delta rule of lesson 4. "
            "The perceptron's y is thresholded to +1 or −1.",
        ),
        Mistake("sign", _moving_by(lambda s, t: t - np.sign(s)), _SIGN),
        Mistake("tie", _moving_by(lambda s, t: t + _side(-s)), _TIE),
        Mistake(
            "tie-is-mistake",
            _moving_by(lambda s, t: 2 * t * (t * s <= 0)),
            "You count every tie as a mistake. A sum of 0 gives −1, which is right if t is −1.",
        ),
        Mistake(
            "tie-is-right",
            _moving_by(lambda s, t: 2 * t * (t * s < 0)),
            "You never update on a tie, so zero weights would never move. A sum of 0 gives −1, "
            "which is a mistake if t is +1.",
        ),
        Mistake(
            "zero-one",
            _moving_by(lambda s, t: t - (s > 0)),
            "Your y is 1 or 0, but the targets are +1 and −1. The second output should be −1.",
        ),
        Mistake("half-step", _moving_by(lambda s, t: t * (_side(s) != t)), _HALF),
        Mistake("half-step", _moving_by(lambda s, t: t * (t * s <= 0)), _HALF),
        Mistake(
            "always-moves",
            _moving_by(lambda s, t: t),
            "You move by η t x even when the output is right. The factor is t − y.",
        ),
        Mistake(
            "change-only",
            lambda w, x, t, eta: perceptron.update(w, x, t, eta) - w,
            "That is the change Δw. Add it to `w`, and return the new weights.",
        ),
        Mistake(
            "no-input",
            lambda w, x, t, eta: w + eta * (t - _side(w @ x)),
            "Every weight moves by the same amount. Multiply each one's change by its input x.",
        ),
        Mistake(
            "weights-for-inputs",
            lambda w, x, t, eta: w + eta * (t - _side(w @ x)) * w,
            "You multiplied by the weights. The change is along the example, x.",
        ),
        Mistake(
            "no-learning-rate",
            lambda w, x, t, eta: perceptron.update(w, x, t, 1),
            "The learning rate is missing. Multiply the change by `eta`.",
        ),
        Mistake(
            "fixed-learning-rate",
            lambda w, x, t, eta: perceptron.update(w, x, t, 0.1),
            "You always use η = 0.1. Use the `eta` that is passed in.",
        ),
        Mistake(
            "bias-stays",
            lambda w, x, t, eta: np.r_[w[0], perceptron.update(w, x, t, eta)[1:]],
            "The bias never moves. It learns like any other weight, from its input of 1.",
        ),
        Mistake(
            "output-recomputed",
            _update_weight_by_weight,
            "You work out y again after each weight has moved, so it can change halfway. "
            "Compute it once, before the loop.",
        ),
        Mistake(
            "in-place",
            _update_in_place,
            "The result is right, but `w += ...` also overwrites the caller's array, so any record "
            "of earlier weights is lost. Return `w + ...` instead.",
        ),
    ),
)

EXERCISES = (PREDICT, NAND_WEIGHTS, UPDATE, train_exercise(UPDATE), pocket_exercise(PREDICT))
