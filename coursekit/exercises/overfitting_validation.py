"""Exercises of 09_overfitting on using validation data: when to stop, and which model to keep."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from coursekit.arrays import Array
from coursekit.exercises.exercise import Case, Exercise, Fault, Mistake
from coursekit.models import polynomial
from coursekit.models.curve_network import early_stop
from coursekit.worlds import curves


def _error_curves(rng: np.random.Generator) -> Iterator[Case]:
    shapes = [
        ([9, 5, 6, 7, 3], 2),  # patience runs out just before a new best
        ([9, 5, 6, 7, 3, 4], 3),  # and here it just lasts
        ([9, 7, 5, 4], 2),
        ([3, 5, 6, 2], 1),
        ([9, 5, 5, 5, 4], 2),
        ([9, 4, 8, 7, 6, 5, 2], 3),  # falling, but not below the best
        ([9, 7, 8, 5, 6, 3, 4, 2, 6, 7, 1], 2),  # setbacks that are never two in a row
    ]
    for shape, patience in shapes:
        yield (np.array(shape) * rng.uniform(0.05, 0.3) + 0.1).round(2), patience
    yield (1 + np.linspace(-1, 0.6, 30) ** 2 + rng.normal(0, 0.05, 30)).round(3), 4


def _stopping(
    beats: Callable[[Array, int, int], bool] = lambda errors, now, best: errors[now] < errors[best],
    resets: bool = True,
    result: Callable[[int, int, bool], int] = lambda best, last, stopped: best,
) -> Callable[..., int]:
    """Early stopping with one of its parts changed."""

    def stop(errors: Array, patience: int) -> int:
        best = waited = 0
        for now in range(1, len(errors)):
            if beats(errors, now, best):
                best, waited = now, 0 if resets else waited
            elif (waited := waited + 1) >= patience:
                return result(best, now, True)
        return result(best, len(errors) - 1, False)

    return stop


def _counting_rises(errors: Array, patience: int) -> int:
    """Keeps the best epoch, but takes any fall for an improvement."""
    waited = 0
    for now in range(1, len(errors)):
        waited = 0 if errors[now] < errors[now - 1] else waited + 1
        if waited >= patience:
            return int(np.argmin(errors[:now]))
    return int(np.argmin(errors))


_PREVIOUS = "You compare each epoch with the one before. It has to beat the best so far."

EARLY_STOP = Exercise(
    id="overfitting.early_stop",
    title="Early stopping",
    reference=early_stop,
    inputs=_error_curves,
    hints=(
        "Walk through the errors in order, remembering the best epoch so far. You may not look "
        "past the point where you stop.",
        "At each epoch, either its error is below the best one's and it becomes the best, or you "
        "have now waited `epoch - best` epochs.",
        "Start with `best = 0` and loop with `enumerate`. If the error is lower than "
        "`errors[best]`, set `best`; otherwise `break` if `epoch - best >= patience`. "
        "Return `best` after the loop.",
    ),
    mistakes=(
        Mistake(
            "sees-the-future",
            lambda errors, patience: np.argmin(errors),
            "That is the best epoch of the whole list. Once patience runs out, training stops, "
            "and the later epochs never happen.",
        ),
        Mistake(
            "stopping-epoch",
            _stopping(result=lambda best, last, stopped: last),
            "You return the epoch at which training stops. Return the best one before it.",
        ),
        Mistake(
            "stopping-epoch",
            _stopping(result=lambda best, last, stopped: last if stopped else best),
            "You return the epoch at which training stops. Return the best one before it.",
        ),
        Mistake(
            "last-if-never-stopped",
            _stopping(result=lambda best, last, stopped: best if stopped else last),
            "When patience never runs out you return the last epoch. Return the best one then too.",
        ),
        Mistake(
            "waits-too-long",
            lambda errors, patience: early_stop(errors, patience + 1),
            "You wait one epoch too long. Stop when the count reaches `patience`: `>=`, not `>`.",
        ),
        Mistake(
            "waits-too-little",
            lambda errors, patience: early_stop(errors, max(patience - 1, 1)),
            "You stop one epoch too soon. The best epoch itself is not one of those that failed.",
        ),
        Mistake(
            "no-patience",
            lambda errors, patience: early_stop(errors, 1),
            "You stop at the first epoch that fails to improve. Wait for `patience` in a row.",
        ),
        Mistake("against-previous", _stopping(lambda e, now, best: e[now] < e[now - 1]), _PREVIOUS),
        Mistake(
            "against-previous", _stopping(lambda e, now, best: e[now] <= e[now - 1]), _PREVIOUS
        ),
        Mistake("against-previous", _counting_rises, _PREVIOUS),
        Mistake(
            "tie-improves",
            _stopping(lambda errors, now, best: errors[now] <= errors[best]),
            "You count an equal error as an improvement. It has to be strictly lower.",
        ),
        Mistake(
            "count-not-reset",
            _stopping(resets=False),
            "Your count of failed epochs never goes back to 0. A new best starts it afresh.",
        ),
        Mistake(
            "higher-is-better",
            lambda errors, patience: early_stop(-errors, patience),
            "You keep the highest value. These are errors, so lower is better.",
        ),
        Mistake(
            "error-for-epoch",
            lambda errors, patience: errors[early_stop(errors, patience)],
            "That is the best error. Return its position in the list.",
        ),
        Mistake(
            "counts-from-one",
            lambda errors, patience: early_stop(errors, patience) + 1,
            "Your epoch is one too high. The first entry is epoch 0.",
        ),
    ),
)

_CANDIDATES = list(product(range(10), (0, 0.001, 0.1)))
_TRAINING, _VALIDATION, _TEST = range(3)


def _errors() -> Array:
    """A row for each candidate: its training, validation and test error."""
    parts = curves.mystery()
    fits = (polynomial.fit(*parts[_TRAINING], *candidate) for candidate in _CANDIDATES)
    return np.array([[polynomial.rms(w, *part) for part in parts] for w in fits])


def _winner(part: int) -> Array:
    return np.array(_CANDIDATES[np.argmin(_errors()[:, part])])


def _judge_choice(answer: Array) -> Fault | None:
    matches = np.isclose(_CANDIDATES, answer, atol=1e-7).all(axis=1)
    if not matches.any():
        return Fault("not-a-candidate")
    errors, row = _errors(), np.argmax(matches)
    winners = errors.argmin(axis=0)
    if row == winners[_VALIDATION]:
        return None
    figures = f"Its validation error is {errors[row, _VALIDATION]:.3f}, and another's is lower."
    if row == winners[_TRAINING]:
        return Fault("training-error", figures)
    if row == winners[_TEST]:
        return Fault("test-error", figures)
    stiffer = errors[row, _TRAINING] > errors[winners[_VALIDATION], _TRAINING]
    return Fault("underfits" if stiffer else "overfits", figures)


def choice_exercise(fit_polynomial: Exercise) -> Exercise:
    return Exercise(
        id="overfitting.chosen",
        title="Choose a model",
        reference=lambda: _winner(_VALIDATION),
        judge=_judge_choice,
        builds_on=(fit_polynomial,),
        hints=(
            "Each of the three sets has one job. Which sets the weights, and which compares "
            "finished fits?",
            "Fit each of the 30 candidates on `training`, and score it with `rms` on `validation`.",
            "For each `(order, decay)` in `candidates`, compute "
            "`rms(fit_polynomial(*training, order, decay), *validation)`. Keep the lowest.",
        ),
        mistakes=(
            Mistake(
                "not-a-candidate",
                (0.001, 5),
                "That is not one of the `candidates`. Give the order first, and then the decay.",
            ),
            Mistake(
                "training-error",
                lambda: _winner(_TRAINING),
                "The most flexible candidate always wins on the points that it was fitted to. "
                "Fit on one set, compare on another, and keep the lowest error there.",
            ),
            Mistake(
                "test-error",
                lambda: _winner(_TEST),
                "That candidate wins on the test set. If that is how you chose it, its test error "
                "is no longer a fair estimate. Choose on the validation set.",
            ),
            Mistake("underfits", (2, 0.1), "That candidate is stiffer than the data calls for."),
            Mistake("overfits", (8, 0), "That candidate follows the training points too closely."),
        ),
    )
