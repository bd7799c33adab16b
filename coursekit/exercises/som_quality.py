"""Exercises of 19_self_organizing_maps: judging a map."""

from collections.abc import Callable, Iterator

import numpy as np

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.exercises.exercise import Case, Exercise, Fault, Mistake
from coursekit.models import som
from coursekit.models.linear import standardise


def _maps(rng: np.random.Generator) -> Iterator[Case]:
    yield np.array([[[0.0], [3.0], [1.0]]]), np.array([[0.2], [0.7], [2.6]])
    for shape, examples in [((3, 4, 2), 40), ((5, 3, 3), 60), ((4, 6, 2), 90)]:
        yield rng.normal(size=shape), rng.normal(size=(examples, shape[2]))


def _share(
    torn: Callable[[Array, Array], Array], ranks: tuple[int, int] = (0, 1), axis: int = 1
) -> Callable[..., float]:
    """An answer written in terms of the rows and columns from one unit to the other."""

    def error(W: Array, X: Array) -> float:
        rows, columns = np.divmod(np.argsort(som.distances(W, X))[:, ranks], W.shape[axis])
        return float(np.mean(torn(rows[:, 0] - rows[:, 1], columns[:, 0] - columns[:, 1])))

    return error


def _apart(a: Array, b: Array) -> Array:
    return (abs(a) > 1) | (abs(b) > 1)


def _flat(W: Array, X: Array) -> float:
    return som.topographic_error(W.reshape(1, -1, W.shape[2]), X)


TOPOGRAPHIC_ERROR = Exercise(
    id="som.topographic_error",
    title="Count the folds",
    reference=som.topographic_error,
    inputs=_maps,
    hints=(
        "For each example, find its nearest and second-nearest units, and where they lie on the "
        "sheet.",
        "Two units touch if their rows differ by at most 1 and their columns do too.",
        "For each `x`, get the distances `d` as in exercise 1. Then `rows, columns = "
        "np.unravel_index(np.argsort(d, axis=None)[:2], d.shape)`. Count the example if either "
        "pair differs by more than 1, and divide the count by `len(X)`.",
    ),
    mistakes=(
        Mistake(
            "no-corners",
            _share(lambda a, b: abs(a) + abs(b) > 1),
            "You count diagonal neighbours as apart. Units that meet at a corner touch.",
        ),
        Mistake(
            "both-directions",
            _share(lambda a, b: (abs(a) > 1) & (abs(b) > 1)),
            "You ask for a gap in both the rows and the columns. A gap in either one is enough.",
        ),
        Mistake(
            "signed",
            _share(lambda a, b: (a > 1) | (b > 1)),
            "A gap counts in either direction. Take the absolute value of each difference.",
        ),
        Mistake(
            "signed",
            _share(lambda a, b: (a < -1) | (b < -1)),
            "A gap counts in either direction. Take the absolute value of each difference.",
        ),
        Mistake(
            "touching",
            _share(lambda a, b: ~_apart(a, b)),
            "That is the share whose two units do touch. The error is the rest.",
        ),
        Mistake(
            "count",
            lambda W, X: len(X) * som.topographic_error(W, X),
            "That is the number of such examples. Divide by N to get their share.",
        ),
        Mistake(
            "flat-index",
            _flat,
            "You compared flat indices, so the unit just below looks far away. Turn them into "
            "rows and columns first.",
        ),
        Mistake(
            "divided-by-rows",
            _share(_apart, axis=0),
            "You divided the flat index by the number of rows. A row is as long as the number of "
            "columns.",
        ),
        Mistake(
            "furthest",
            _share(_apart, ranks=(-1, -2)),
            "You took the two furthest units. `np.argsort` puts the nearest first.",
        ),
        Mistake(
            "second-and-third",
            _share(_apart, ranks=(1, 2)),
            "You took the second and third nearest. The two nearest are at positions 0 and 1.",
        ),
        Mistake(
            "always-apart",
            lambda W, X: 1.0,
            "Every example counts as an error. Neighbours differ by exactly 1, so test with `> 1`.",
        ),
    ),
)

_QUANTISATION, _TOPOGRAPHIC = 0.46, 0.15
_NARROWEST, _WIDEST = 0.01, 1000


def _judge_sigmas(answer: tuple[Array, Array]) -> Fault | None:
    first, last = map(float, answer)
    if not (_NARROWEST <= first <= _WIDEST and _NARROWEST <= last <= _WIDEST):
        return Fault("out-of-range")
    X, rng = standardise(datasets.vowels().X), np.random.default_rng(0)
    *_, (_, W) = som.train(som.random_map(10, 10, X, rng), X, 5000, rng, sigma=(first, last))
    quantisation, topographic = som.quantisation_error(W, X), som.topographic_error(W, X)
    if quantisation <= _QUANTISATION and topographic <= _TOPOGRAPHIC:
        return None
    errors = f"Quantisation error is {quantisation:.3f}, and topographic error {topographic:.3f}."
    if first < last:
        return Fault("widening", errors)
    if topographic > _TOPOGRAPHIC:
        return Fault("never-ordered" if first < 2 else "loose-too-long", errors)
    return Fault("stiff" if last > 0.15 else "wide-too-long", errors)


SIGMAS = Exercise(
    id="som.sigmas",
    title="Choose a schedule",
    reference=(3.0, 0.1),
    judge=_judge_sigmas,
    hints=(
        "The two widths have different jobs. Which one orders the sheet, and which one decides "
        "how closely it fits?",
        "At σ = 0.5 the winner still drags its nearest neighbours, with h = 0.14. You have some "
        "topographic error to spend.",
        "Keep the first σ near 3, and lower the last until both errors are within their limits.",
    ),
    mistakes=(
        Mistake(
            "out-of-range",
            (3, 0),
            f"Keep both widths between {_NARROWEST} and {_WIDEST}. A schedule that shrinks by a "
            "constant factor cannot reach 0.",
        ),
        Mistake(
            "widening",
            (0.1, 3),
            "Your neighbourhood widens, so the end undoes the fine fit. Give the first σ first.",
        ),
        Mistake(
            "never-ordered",
            (0.2, 0.1),
            "The neighbourhood starts too narrow, so the sheet never comes untangled.",
        ),
        Mistake(
            "loose-too-long",
            (2, 0.01),
            "σ falls so fast that the units spend most of the time on their own, and drift out of "
            "order.",
        ),
        Mistake(
            "stiff",
            (3, 0.5),
            "The sheet is in order but too stiff: to the end, neighbours hold each unit back from "
            "its own examples.",
        ),
        Mistake(
            "wide-too-long",
            (300, 0.15),
            "σ starts so wide that too few steps are left for the fine fit.",
        ),
    ),
)
