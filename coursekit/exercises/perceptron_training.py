"""Exercises of 02_perceptron on a whole run: the training loop, and keeping the best weights."""

from collections.abc import Callable, Iterator

import numpy as np

from coursekit.arrays import Array
from coursekit.exercises.exercise import Case, Exercise, Fault, Mistake
from coursekit.models import linear, perceptron


def _noisy(rng: np.random.Generator, examples: int, features: int) -> tuple[Array, Array]:
    """Labels that no line fits: the first example comes again, with the other target."""
    X = linear.with_bias(rng.normal(0.4, 1.2, (examples, features)))
    t = rng.choice([-1, 1], examples)
    X[-1], t[0], t[-1] = X[0], 1, -1
    return X, t


def _runs(rng: np.random.Generator) -> Iterator[Case]:
    # Unrounded inputs never tie after the start, so rounding cannot change a run's course.
    for examples, features, eta, epochs in [(6, 1, 0.1, 1), (8, 2, 0.1, 2), (15, 3, 0.25, 5)]:
        yield *_noisy(rng, examples, features), eta, epochs
    X, t = _noisy(rng, 12, 2)
    t[1] = -1
    yield np.roll(X, -1, axis=0), np.roll(t, -1), 0.5, 3
    for features in (2, 3):
        X = linear.with_bias(rng.normal(1.0, 1.0, (30, features)))
        sums = X[:, 1:] @ rng.uniform(0.5, 1.5, features)
        sums -= np.median(sums)
        clear = np.abs(sums) > 0.3
        yield X[clear], np.where(sums[clear] > 0, 1, -1), 0.1, 300


def _judge_training(w: Array, X: Array, t: Array, eta: float, max_epochs: int) -> Fault | None:
    right = perceptron.train(X, t, eta, max_epochs)
    if not perceptron.mistakes(right, X, t):
        wrong = perceptron.mistakes(w, X, t)
        message = f"A line separates these examples, but your weights get {wrong} of them wrong."
        return Fault(None, message) if wrong else None
    if np.allclose(w, right, atol=1e-4):
        return None
    return Fault(
        None,
        f"No line fits these examples, so the run should last all `max_epochs` = {max_epochs}, and "
        f"end at {right.round(4).tolist()}. Do you start from zeros, not from random weights, and "
        "take the rows in the order given, without shuffling?",
    )


def _epoch(w: Array, X: Array, t: Array, eta: float) -> Array:
    for x, target in zip(X, t, strict=True):
        w = perceptron.update(w, x, target, eta)
    return w


def _repeating(epoch: Callable[..., Array], start: float = 0.0) -> Callable[..., Array]:
    """A training loop with something else in the place of an epoch."""

    def train(X: Array, t: Array, eta: float, max_epochs: int) -> Array:
        w = np.full(X.shape[1], start)
        for _ in range(max_epochs):
            w, before = epoch(w, X, t, eta), w
            if np.array_equal(w, before):
                break
        return w

    return train


def _until(stop: Callable[[Array, Array, float], bool]) -> Callable[..., Array]:
    """An epoch that ends after the first example for which `stop(w, x, target)` held."""

    def epoch(w: Array, X: Array, t: Array, eta: float) -> Array:
        for x, target in zip(X, t, strict=True):
            w, ending = perceptron.update(w, x, target, eta), stop(w, x, target)
            if ending:
                break
        return w

    return epoch


def _first_example(X: Array, t: Array, eta: float, max_epochs: int) -> Array:
    return perceptron.train(X[:1], t[:1], eta, 1)


def train_exercise(update: Exercise) -> Exercise:
    return Exercise(
        id="perceptron.train",
        title="The training loop",
        reference=perceptron.train,
        inputs=_runs,
        judge=_judge_training,
        builds_on=(update,),
        kit=(perceptron.corrections,),
        hints=(
            "You need two loops: epochs outside, examples inside. The weights carry over from "
            "each example to the next, and from each epoch to the next.",
            "Start from `np.zeros(X.shape[1])`. For each row, `w = update(w, x, target, eta)`.",
            "Inside `for _ in range(max_epochs)`, loop with `for x, target in zip(X, t)`. After "
            "that inner loop, `break` if `predict(w, X)` equals `t` everywhere. Return `w` last.",
        ),
        mistakes=(
            Mistake(
                "one-epoch",
                lambda X, t, eta, epochs: perceptron.train(X, t, eta, 1),
                "You end up with the weights of a single epoch. Is the `return` inside the loop "
                "over epochs, is `w` reset there, or does your test for stopping always succeed?",
            ),
            Mistake(
                "first-example",
                _first_example,
                "You stop after the first example. Is there a `return` inside the inner loop, or "
                "a `break` as soon as one example is right?",
            ),
            Mistake(
                "result-dropped",
                lambda X, t, eta, epochs: np.zeros(X.shape[1]),
                "The weights are still zero. `update` returns new weights and leaves the old ones "
                "alone, so keep its result: `w = update(...)`.",
            ),
            Mistake(
                "epoch-too-few",
                lambda X, t, eta, epochs: perceptron.train(X, t, eta, epochs - 1),
                "You run one epoch too few. `range(max_epochs)` runs exactly `max_epochs` times.",
            ),
            Mistake(
                "epoch-too-many",
                lambda X, t, eta, epochs: perceptron.train(X, t, eta, epochs + 1),
                "You run one epoch too many. `range(max_epochs)` runs exactly `max_epochs` times.",
            ),
            Mistake(
                "all-at-once",
                _repeating(lambda w, X, t, eta: w + eta * (t - perceptron.predict(w, X)) @ X),
                "You judge every example with the weights from the start of the epoch. Each one "
                "should meet the weights that the example before it left.",
            ),
            Mistake(
                "last-example",
                _repeating(lambda w, X, t, eta: perceptron.update(w, X[-1], t[-1], eta)),
                "Only the last example is ever used. Is the update inside the inner loop?",
            ),
            Mistake(
                "stops-at-right-example",
                _repeating(_until(lambda w, x, target: perceptron.predict(w, x) == target)),
                "You leave the epoch at the first example that is already right. Stop only when "
                "all of them are.",
            ),
            Mistake(
                "restarts-at-mistake",
                _repeating(_until(lambda w, x, target: perceptron.predict(w, x) != target)),
                "You leave the epoch at its first mistake. An epoch visits every example.",
            ),
            Mistake(
                "starts-from-ones",
                _repeating(_epoch, start=1.0),
                "You start with every weight at 1. Start from zeros.",
            ),
            Mistake(
                "fixed-learning-rate",
                lambda X, t, eta, epochs: perceptron.train(X, t, 0.1, epochs),
                "You always use η = 0.1. Pass on the `eta` that you are given.",
            ),
            Mistake(
                "weight-per-example",
                lambda X, t, eta, epochs: _epoch(np.zeros(len(X)), X, t, eta),
                "You made one weight for each example. There is one for each column: `X.shape[1]`.",
            ),
            Mistake(
                "three-weights",
                _repeating(lambda w, X, t, eta: _epoch(np.resize(w, 3), X, t, eta)),
                "You always make three weights. There is one for each column: `X.shape[1]`.",
            ),
            Mistake(
                "extra-bias",
                lambda X, t, eta, epochs: _epoch(np.zeros(X.shape[1] + 1), X, t, eta),
                "You made one weight too many. `X` already has its column of ones.",
            ),
        ),
    )


def _histories(rng: np.random.Generator) -> Iterator[Case]:
    # Rows are placed by rank, 0 the best, so that it comes first, last, and after a setback.
    for ranks in [(1, 0, 2), (2, 3, 0, 4, 1, 5), (0, 2, 1), (3, 1, 2, 0), (1, 4, 0, 3, 2)]:
        X = linear.with_bias(rng.normal(0, 1, (40, 3)))
        t = perceptron.predict(rng.normal(size=4) * [0.3, 1, 1, 1], X)
        rows = rng.normal(size=(60, 4)).round(2)
        _, distinct = np.unique(perceptron.mistakes(rows, X, t), return_index=True)
        history = rows[distinct[2 * np.array(ranks)]]
        history[np.argmin(ranks)] *= 8  # as good a classifier, with a far larger squared error
        yield history, X, t


def _judge_pocket(w: Array, history: Array, X: Array, t: Array) -> Fault | None:
    if not np.isclose(history, w, atol=1e-4).all(axis=1).any():
        return Fault(None, "Those weights are not a row of `history`. Return one row, unchanged.")
    made, fewest = perceptron.mistakes(w, X, t), perceptron.mistakes(history, X, t).min()
    message = f"The row that you chose makes {made} mistakes, and another makes only {fewest}."
    return Fault(None, message) if made > fewest else None


def _picking(row: Callable[[Array], Array | np.integer | int]) -> Callable[..., Array]:
    """A pocket that picks its row from the counts of mistakes in some other way."""
    return lambda history, X, t: history[row(perceptron.mistakes(history, X, t))]


def _adding_misses(score: Callable[[float], float]) -> Callable[..., Array]:
    """A pocket that ranks the rows by some function of the sum of y − t."""
    return lambda history, X, t: min(
        history, key=lambda w: score(sum(perceptron.predict(w, X) - t))
    )


_CANCELLING = "You add up the misses, so those of opposite signs cancel. Count where y ≠ t."


def pocket_exercise(predict: Exercise) -> Exercise:
    return Exercise(
        id="perceptron.pocket",
        title="The pocket",
        reference=perceptron.pocket,
        inputs=_histories,
        judge=_judge_pocket,
        builds_on=(predict,),
        kit=(perceptron.mistakes,),
        hints=(
            "Count the mistakes of each row of `history`, and then pick a row.",
            "Weights `w` make `np.sum(predict(w, X) != t)` mistakes.",
            "Put the counts in a list, find the position of the smallest with `np.argmin`, and "
            "return that row of `history`.",
        ),
        mistakes=(
            Mistake(
                "last",
                _picking(lambda counts: -1),
                "You always return the last row. When a row beats the record, do you lower the "
                "record as well as keep the row?",
            ),
            Mistake(
                "first",
                _picking(lambda counts: 0),
                "You always return the first row. Is the `return` inside the loop, does the "
                "record start at 0, or do you compare `t` with the sums in place of the outputs?",
            ),
            Mistake(
                "worst",
                _picking(np.argmax),
                "That is the row with the most mistakes. Did you count the right answers, or take "
                "the largest count?",
            ),
            Mistake(
                "position",
                lambda history, X, t: np.argmin(perceptron.mistakes(history, X, t)),
                "That is the position of the best row. Return the row itself.",
            ),
            Mistake(
                "count",
                lambda history, X, t: perceptron.mistakes(history, X, t).min(),
                "That is the smallest number of mistakes. Return the weights that make it.",
            ),
            Mistake(
                "beats-previous",
                _picking(lambda counts: np.flatnonzero(np.diff(counts, prepend=np.inf) < 0)[-1]),
                "You keep a row whenever it beats the one before. Compare it with the best so far.",
            ),
            Mistake(
                "stops-at-setback",
                _picking(lambda counts: np.argmax(np.diff(counts, append=np.inf) > 0)),
                "You stop looking at the first setback. Better weights may come later.",
            ),
            Mistake("signed-misses", _adding_misses(lambda total: total), _CANCELLING),
            Mistake("signed-misses", _adding_misses(np.negative), _CANCELLING),
            Mistake("signed-misses", _adding_misses(abs), _CANCELLING),
            Mistake(
                "squared-error",
                lambda history, X, t: min(history, key=lambda w: linear.error(w, X, t)),
                "You measure how far the sums are from the targets. Count wrong outputs instead.",
            ),
        ),
    )
